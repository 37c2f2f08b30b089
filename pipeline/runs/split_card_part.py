"""Split Card as a part of a run: the paytables that have a [split_card] section."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from pipeline import notices
from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.cards.symmetry import DealClasses
from pipeline.cards.text_columns import cards_column
from pipeline.engine.figures import PayDistribution
from pipeline.engine.tables import common_scale
from pipeline.errors import Problems
from pipeline.games.split_card.game import SplitCardDetails, SplitGame
from pipeline.games.split_card.rules import BET, SHOWN_NAMES
from pipeline.games.split_card.solver import Played
from pipeline.games.split_card.storage import RETURNS_PART, STRATEGY_PART
from pipeline.games.split_card.variant import SplitCard
from pipeline.games.variant import Bet, Variant
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.results import Row
from pipeline.runs.rows import frequency_rows, return_row
from pipeline.runtime.arrays import Ints
from pipeline.units.grouping import Numbered, by_game
from pipeline.units.protocols import Combined, Wanted, Write, failed_check

PAYTABLES_PER_UNIT = 4
_ROWS_PER_FILE = 1_600_000


@dataclass(frozen=True)
class SplitCardUnit:
    """Some paytables of one game."""

    paytables: tuple[Numbered, ...]
    with_strategy: bool

    def compute(self, write: Write) -> list[dict[str, Any]]:
        return [self._solve(numbered, write) for numbered in self.paytables]

    def _solve(self, numbered: Numbered, write: Write) -> dict[str, Any]:
        bet = Bet(numbered.paytable, cast(Variant, numbered.paytable.feature), BET, MAX_COINS)
        game = SplitGame(bet)
        figures = game.figures_of(game.totals(game.plain[1]), game.totals(game.split[1]))
        details = cast(SplitCardDetails, figures.details)
        _check(game, *game.plain, details.not_dealt, HAND_SIZE)
        _check(game, *game.split, details.dealt, HAND_SIZE - 1)
        ordinary_holds, ordinary_values = game.ordinary_play
        if self.with_strategy:
            ordinary = {
                "ordinary_hold": cards_column(game.plain[0].deals, ordinary_holds),
                "ordinary_ev": game.evs(ordinary_values, game.plain[1].cases),
            }
            write("split_card_strategy", _strategy(game, *game.plain, False) | ordinary, numbered.number, 0)
            for file, start in enumerate(range(0, len(game.split[0]), _ROWS_PER_FILE), 1):
                columns = _strategy(game, *game.split, True, slice(start, start + _ROWS_PER_FILE))
                write("split_card_strategy", columns | dict.fromkeys(ordinary), numbered.number, file)
        net = figures if bet.net == bet else SplitGame(bet.net).figures()
        returns = return_row(bet, figures, net) | details.to_dict()
        returns |= {"paytable_hash": bet.paid_from.hash, "ordinary_holds_cost": float(game.ordinary_holds_cost())}
        return {"returns": returns, "frequencies": _frequencies(frequency_rows(bet, figures), details)}


@dataclass(frozen=True)
class SplitCardPart:
    paytables: Sequence[Paytable]
    with_strategy: bool
    played: frozenset[str]  # The ids of those whose own top bet it is. The others only describe it.
    name: str = RETURNS_PART

    def plan(self, slots: int) -> list[SplitCardUnit]:
        most = min(PAYTABLES_PER_UNIT, math.ceil(len(self.paytables) / slots))
        groups = sorted(by_game(self.paytables, most), key=len, reverse=True)
        return [SplitCardUnit(group, self.with_strategy) for group in groups]

    def combine(self, units: Sequence[SplitCardUnit], summaries: Sequence[Any], write: Write) -> Combined:
        solved = sorted((each for summary in summaries for each in summary), key=lambda s: s["returns"]["paytable_id"])
        returns = [each["returns"] for each in solved]
        write.rows("split_card_returns", returns)
        write.rows("split_card_hit_frequencies", [row for each in solved for row in each["frequencies"]])
        played = {row["paytable_id"]: row["rtp"] for row in returns if row["paytable_id"] in self.played}
        return Combined(top_bet_returns=played)


def split_card_parts(paytables: Sequence[Paytable], wanted: Wanted) -> Iterator[SplitCardPart]:
    """For the paytables that play it; if it is asked for, also for those that only describe it."""
    is_asked = bool({RETURNS_PART, STRATEGY_PART} & set(wanted.parts))
    featured, problems = [], Problems()
    played = frozenset(paytable.id for paytable in paytables if isinstance(paytable.feature, SplitCard))
    for paytable in paytables:
        if paytable.id in played or (is_asked and paytable.offered and not paytable.feature):
            settings = SplitCard.usual(RETURNS_PART, paytable, None, ())
            featured.append(paytable.with_feature(settings))
            with problems.gather():
                settings.paid_from(paytable)
    problems.raise_any()
    if featured:
        yield SplitCardPart(featured, STRATEGY_PART in wanted.parts, played)
    elif is_asked:
        notices.warn("No paytable has a [split_card] section, so the run has no Split Card part.")


def _check(game: SplitGame, classes: DealClasses, played: Played, result: PayDistribution, naturals: int) -> None:
    deck, weights = game.paytable.deck, _weights(classes, played)
    cases = 3 * JOKER * math.comb(deck.size - 1, naturals)
    if weights.sum() != cases or result.total_combinations != cases * common_scale(deck.size):
        raise failed_check(f"{game.paytable.id}: the Split Card probabilities do not sum to 1.")
    if not math.isclose(np.sum(weights * game.evs(played.values, played.cases)) / cases, result.ev, rel_tol=1e-12):
        raise failed_check(f"{game.paytable.id}: the Split Card strategy does not add up to the return.")


def _weights(classes: DealClasses, played: Played) -> Ints:
    return classes.weights * played.cases.astype(np.int64)


def _strategy(
    game: SplitGame, classes: DealClasses, played: Played, dealt: bool, rows: slice = slice(None)
) -> dict[str, Any]:
    return {
        "paytable_id": game.paytable.id,
        "coins": BET,
        "split_card_dealt": dealt,
        "deal": cards_column(classes.deals[rows], names=SHOWN_NAMES),
        "weight": _weights(classes, played)[rows],
        "hold": cards_column(classes.deals[rows], played.holds[rows], SHOWN_NAMES),
        "ev": game.evs(played.values[rows], played.cases[rows]),
        "tied": played.tied[rows],
    }


def _frequencies(rows: list[Row], details: SplitCardDetails) -> list[Row]:
    return [
        row
        | {
            "rate": float(details.rate),
            "probability_dealt": float(dealt.probability),
            "probability_not_dealt": float(not_dealt.probability),
        }
        for row, dealt, not_dealt in zip(rows, details.dealt.hands, details.not_dealt.hands, strict=True)
    ]
