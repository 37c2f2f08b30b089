"""What the solutions of games with a memory share. Their figures are floats, and the return has a proven bound."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from pipeline.engine.figures import HandFrequency
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.lookahead import TIED
from pipeline.engine.pricing import Pricing
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.pattern import NOTHING
from pipeline.results import Number
from pipeline.runtime.arrays import Floats
from pipeline.variants.cabinet import Cabinet
from pipeline.variants.solution import Solution

_CHART_TICKS = 2**16


def line_pays(paytable: Paytable) -> Floats:
    """(lines,) at five coins, with "nothing" last."""
    return np.array([*paytable.pays(MAX_COINS), 0], np.float64)


def frequencies(paytable: Paytable, chances: Sequence[Number]) -> tuple[HandFrequency, ...]:
    lines = zip([*paytable.game.patterns, NOTHING], [*paytable.pays(MAX_COINS), Fraction(0)], chances, strict=True)
    hands = [HandFrequency(line.hand_id, line.name, pay, None, chance) for line, pay, chance in lines]
    return tuple(sorted(hands, key=lambda hand: -hand.pay))


def by_hand(paytable: Paytable, amounts: Sequence[Number]) -> dict[str, Number]:
    return {line.hand_id: amount for line, amount in zip([*paytable.game.patterns, NOTHING], amounts, strict=True)}


def rank_by_worth(paytable: Paytable, deal: Sequence[int], worth: Callable[[Floats], Floats]) -> RankedHolds:
    """`worth` takes the line chances (32, lines) of the holds. Equal worths keep the tie rule's order."""
    deal_class, holds = rank_deal(paytable, MAX_COINS, deal)
    lines = [line.hand_id for line in (*paytable.game.patterns, NOTHING)]
    worths = worth(np.array([[hold.outcomes[line] / hold.draws for line in lines] for hold in holds]))
    are_equal = np.abs(worths - worths[:, None]) <= TIED * np.abs(worths).max()
    worths = np.where(are_equal, worths, -np.inf).max(axis=1)
    ranked = [
        replace(hold, cost=float(worths.max() - own), tied=bool(equals.sum() > 1))
        for hold, own, equals in zip(holds, worths, are_equal, strict=True)
    ]
    return RankedHolds(deal_class, tuple(sorted(ranked, key=lambda hold: hold.cost)))


def chart_pricing(pricing: Pricing, worths: Floats) -> Pricing:
    """For a chart to aim at: these worths (categories,) in place of the pays."""
    pays = np.round((worths - worths.min()) * _CHART_TICKS).astype(np.int64)
    return replace(pricing, pays=pays, ticks=_CHART_TICKS)


class MemoryCabinet(Cabinet):
    """It keeps the state between deals."""

    def __init__(self, solution: Solution) -> None:
        super().__init__(solution)
        self.state: Hashable = self.bet.showing

    @property
    def showing(self) -> str:
        return f"{self.bet.variant.state_label}: {self.state_text if self.state_text.strip(',') else 'none'}"

    @property
    def state_text(self) -> str:
        return self.bet.variant.format_state(self.state)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return replace(self.bet, state=self.state).solve().rank(deal)
