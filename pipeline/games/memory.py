"""What the solutions of games with a memory share. Their figures are floats, and the return has a proven bound."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import cast

import numpy as np

from pipeline.engine.figures import HandFrequency
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import Shortlist
from pipeline.engine.tables import DrawTable
from pipeline.engine.ties import levelled
from pipeline.games.cabinet import Cabinet, FinalHand
from pipeline.games.multiplied import Multiplied
from pipeline.games.solution import StateHolds
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.pattern import NOTHING
from pipeline.results import Number
from pipeline.runtime.arrays import Floats

_CHART_TICKS = 2**16


def line_pays(paytable: Paytable) -> Floats:
    """(lines,) at five coins, with "nothing" last."""
    return np.array([*paytable.pays(MAX_COINS), 0], np.float64)


def frequencies(paytable: Paytable, chances: Sequence[Number], total: int | None = None) -> tuple[HandFrequency, ...]:
    """Exact chances are also given as counts out of `total`."""
    lines = zip([*paytable.game.patterns, NOTHING], [*paytable.pays(MAX_COINS), Fraction(0)], chances, strict=True)
    hands = [
        HandFrequency(line.hand_id, line.name, pay, total and int(chance * total), chance)
        for line, pay, chance in lines
    ]
    return tuple(sorted(hands, key=lambda hand: -hand.pay))


def by_hand(paytable: Paytable, amounts: Sequence[Number]) -> dict[str, Number]:
    return {line.hand_id: amount for line, amount in zip([*paytable.game.patterns, NOTHING], amounts, strict=True)}


def rank_by_worth(paytable: Paytable, deal: Sequence[int], worth: Callable[[Floats], Floats]) -> RankedHolds:
    """`worth` takes the line chances (32, lines) of the holds. Equal worths keep the tie rule's order."""
    ranked = rank_deal(paytable, MAX_COINS, deal)
    lines = [line.hand_id for line in (*paytable.game.patterns, NOTHING)]
    worths = levelled(worth(np.array([[hold.outcomes[line] / hold.draws for line in lines] for hold in ranked.holds])))
    holds = [
        replace(hold, cost=max(worths) - own, tied=worths.count(own) > 1)
        for hold, own in zip(ranked.holds, worths, strict=True)
    ]
    return ranked._replace(holds=tuple(sorted(holds, key=lambda hold: hold.cost)))


def listed_holds(state: str, table: DrawTable, shortlist: Shortlist, worths: Floats, evs: Floats) -> StateHolds:
    """From what each of the shortlist's outcomes is worth in one state, and what it pays before any multiplier."""
    contests, contest_of = shortlist.contests, shortlist.contest_of
    places, _ = contests.places(worths[:, None])
    evs, tied = evs[contests.winners(places)[:, 0]], contests.are_tied(worths)
    return StateHolds(state, table.classes, shortlist.holds_in(places[:, 0]), evs[contest_of], tied[contest_of])


def chart_pricing(pricing: Pricing, worths: Floats) -> Pricing:
    """For a chart to aim at: these worths (categories,) in place of the pays."""
    pays = np.round((worths - worths.min()) * _CHART_TICKS).astype(np.int64)
    return replace(pricing, pays=pays, ticks=_CHART_TICKS)


class MultipliedCabinet(Cabinet):
    """Each play has a multiplier of its own."""

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        settings, paid = cast(Multiplied, self.bet.variant), super().settle(hands, are_dealt, rng)
        lines = [[*self.paytable.game.patterns, None].index(hand.line) for hand in paid]
        state, self.state = self.state, settings.next_state(self.paytable, self.state, lines)
        return multiplied(paid, settings.multipliers_showing(state))


def multiplied(hands: Sequence[FinalHand], multipliers: Sequence[int]) -> list[FinalHand]:
    pairs = zip(hands, multipliers, strict=True)
    return [replace(hand, win=hand.win * times, multiplier=Fraction(times)) for hand, times in pairs]
