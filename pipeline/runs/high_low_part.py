"""High/Low as a part of a run: one unit for each table size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.cards.many import cards_column
from pipeline.engine.tables import common_scale
from pipeline.questions.high_low.draws import DrawStrategy
from pipeline.questions.high_low.ranking import HIGH_KINDS, LOW_KINDS, kind_number
from pipeline.questions.high_low.rules import DECK, TABLE_SIZES, Rules
from pipeline.questions.high_low.showdowns import model_errors
from pipeline.questions.high_low.strategy import MODEL, load_strategy
from pipeline.questions.high_low.tables import STARTING_KINDS, Hands, load_hands
from pipeline.results import Row
from pipeline.units.protocols import Combined, Write, failed_check

from .each_paytable import (
    Findings,
    write_findings,
)

CHECKING_HANDS = 6_000_000


@dataclass(frozen=True)
class HighLowUnit:
    rules: Rules
    players: int

    def compute(self, write: Write) -> Findings:
        hands, strategy = load_hands(self.rules), load_strategy(self.rules, self.players)
        _check(hands, strategy)
        deals, weights, kinds = hands.classes.deals, hands.classes.weights, hands.starting_kinds()
        labels = {"rules": self.rules.value, "model": MODEL, "players": self.players}
        columns = {
            "deal": cards_column(deals),
            "weight": weights,
            "kind": pa.DictionaryArray.from_arrays(kinds.astype(np.int32), list(STARTING_KINDS)),
            "hold": cards_column(deals, strategy.holds.astype(np.uint8)),
            "share": strategy.shares,
            "tied": strategy.tied,
        }
        write("high_low_strategy", labels | columns, self.players)
        starts = [
            {
                **labels,
                "kind": STARTING_KINDS[kind],
                "weight": weights[kinds == kind].sum(),
                "share": np.average(strategy.shares, weights=weights * (kinds == kind)),
                "model_error": sampled.error,
                "standard_error": sampled.standard_error,
                "best_reply_gain": strategy.best_reply_gain,
            }
            for kind, sampled in enumerate(model_errors(strategy, kinds, CHECKING_HANDS // self.players))
        ]
        frequencies = [labels | row for row in _frequencies(hands, strategy)]
        return Findings({"high_low_starts": starts, "high_low_frequencies": frequencies})


@dataclass(frozen=True)
class HighLowPart:
    rules: Rules
    name: str = "high-low"

    def plan(self, slots: int) -> list[HighLowUnit]:
        """The fullest table takes longest, so it goes first."""
        return [HighLowUnit(self.rules, players) for players in reversed(TABLE_SIZES)]

    def combine(self, units: object, summaries: Sequence[Any], write: Write) -> Combined:
        return write_findings(reversed(summaries), write)


def _check(hands: Hands, strategy: DrawStrategy) -> None:
    if strategy.combinations.sum() != DECK.deal_count * common_scale(DECK.size) or strategy.combinations.min() < 0:
        raise failed_check(f"High/Low for {strategy.players}: the probabilities do not sum to 1.")
    if not math.isclose(np.average(strategy.shares, weights=hands.classes.weights), 1 / strategy.players, abs_tol=1e-6):
        raise failed_check(f"High/Low for {strategy.players}: the players' shares do not add up to the pot.")


def _frequencies(hands: Hands, strategy: DrawStrategy) -> list[Row]:
    total, rows = int(strategy.combinations.sum()), []
    for side, names, values in (("high", HIGH_KINDS, hands.highs), ("low", LOW_KINDS, hands.lows)):
        for kind in np.unique(kind_number(values))[::-1]:
            count = int(strategy.combinations[kind_number(values) == kind].sum())
            hand = {"hand_id": names[kind].lower().replace(" ", "_"), "hand": names[kind]}
            rows.append({"side": side, **hand, "combinations": count, "probability": count / total})
    return rows
