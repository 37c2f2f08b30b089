"""All 32 holds of one deal, ranked as the optimizer ranks them.

The optimizer keeps only each deal's winner. A player who asks about Jh Js 9s 4s 2s also wants to know what the four
spades would cost, so here the deal's row of the draw table is read back, and each hold is valued in exact fractions.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import card_name, format_cards
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.cards.symmetry import kept_positions
from pipeline.paytable.amounts import format_exact
from pipeline.paytable.model import Game, Paytable
from pipeline.results import NOT_A_KEY, Number, Record
from pipeline.runtime.arrays import Ints

from .figures import HandFrequency, PayDistribution, frequencies_of_each
from .pricing import price_paytable
from .tables import DrawTable, load_table, scale_multipliers
from .ties import merits


class Appraisal(NamedTuple):
    """Of a hold whose worth is more than its lines' pays. Amounts are in bets."""

    worth: Number  # Over all plays, with the value of the next state.
    spread: Number  # The variance that the tie rule goes by.
    ev: Fraction  # Of one play.
    variance: Fraction | None


@dataclass(frozen=True, repr=False)
class Hold(Record, PayDistribution):
    """The cards kept, and how their draws end. `ev` and `variance` are those of one hand's win."""

    hands: tuple[HandFrequency, ...] = field(metadata=NOT_A_KEY)
    cards: tuple[str, ...]
    positions: tuple[int, ...]  # Where those cards are in the deal, from 0.
    tied: bool  # Another hold is worth the same.
    _: KW_ONLY
    cost: Number = Fraction(0)  # What playing it loses against the best hold, in bets over all plays.
    net_ev: Fraction | None = field(default=None, metadata={"needs": "net_ev"})  # After taxes and tips.
    appraisal: Appraisal | None = field(default=None, metadata=NOT_A_KEY)

    derived = ("ev", "ev_exact", "variance", "draws", "outcomes")
    headline = ("cards", "ev", "cost")

    @cached_property
    def ev(self) -> Fraction:
        return self.appraisal.ev if self.appraisal else self.moment(1)

    @property
    def variance(self) -> Fraction | None:  # type: ignore[override]
        """None where only the mean of a multiplier or prize is known."""
        return self.appraisal.variance if self.appraisal else super().variance

    @property
    def ev_exact(self) -> str:
        return format_exact(self.ev)

    @property
    def draws(self) -> int:
        return self.total_combinations

    @property
    def outcomes(self) -> dict[str, int]:
        """The draws that end in each line."""
        return {hand.hand_id: hand.combinations or 0 for hand in self.hands}


@dataclass(frozen=True)
class Offer:
    """An optional rule, and the best answer to it."""

    name: str
    take: bool
    gain: float  # Of taking it over declining, in five-coin bets.
    terms: str  # What taking it gives, in words: "8x".


class RankedHolds(NamedTuple):
    deal_class: str  # The deal that stands for this one in the strategy table.
    holds: tuple[Hold, ...]  # Best first.
    offers: tuple[Offer, ...] = ()
    showing: str = ""  # The rolls that these holds are for.

    def multiplied(self, times: Fraction) -> RankedHolds:
        """When every win counts so many times, on average over the plays."""

        def scaled(hold: Hold) -> Hold:
            own = Appraisal(0, 0, hold.ev * times, hold.variance and hold.variance * times**2)
            return replace(hold, cost=hold.cost * times, appraisal=own)

        return self._replace(holds=tuple(map(scaled, self.holds)))


class Located(NamedTuple):
    """A deal in a draw table."""

    names: list[str]
    deal_class: str
    row: int
    positions: list[int]  # Bit i of a hold keeps the card at `names[positions[i]]`.
    outcomes: Ints  # (32, categories) on the table's scale
    draws: Ints  # The same as plain counts.


def locate(deck: Deck, table: DrawTable, deal: Sequence[int]) -> Located:
    row, positions = table.classes.find(deck, deal)
    outcomes = table.outcomes[table.hold_outcomes[:, row]]
    draws = outcomes // scale_multipliers(deck.card_count)[HOLD_SIZES, None]
    return Located(list(map(card_name, deal)), format_cards(table.classes.deals[row]), row, positions, outcomes, draws)


def rank_deal(paytable: Paytable, coins: int, deal: Sequence[int], plays: int = 1) -> RankedHolds:
    table = load_table(paytable.game)
    found = locate(paytable.deck, table, deal)
    counts = price_paytable(table.categories, paytable, coins).by_line(found.draws).tolist()
    holds = rank_holds(paytable.game, paytable.pays(coins), counts, found.names, found.positions, plays)
    return RankedHolds(found.deal_class, holds)


def rank_holds(
    game: Game,
    pays: Sequence[Fraction],
    counts: Sequence[Sequence[int]],
    dealt: Sequence[str],
    positions: Sequence[int],
    plays: int = 1,
    appraisals: Sequence[Appraisal] = (),
) -> tuple[Hold, ...]:
    """Order holds by value and the tie rule.

    `counts` (32, lines) has the draws of each hold, whose bit i keeps the card at `dealt[positions[i]]`.
    """
    frequencies = frequencies_of_each(game.patterns, pays, counts)
    # Fractions are slow, so the chances are compared as counts out of one total, and the pays as ticks.
    total, ticks = math.lcm(*map(sum, counts)), math.lcm(*(pay.denominator for pay in pays))
    scaled = np.array(counts, object) * np.array([[total // sum(row)] for row in counts], object)
    line_pays = np.array([*(int(pay * ticks) for pay in pays), 0], object)
    worths = [each.worth for each in appraisals] or [Fraction(win * plays, total * ticks) for win in scaled @ line_pays]
    # Among equal worths, the sums of squares are in the order of the variances.
    spreads = [each.spread for each in appraisals] or scaled @ line_pays**2
    merit, best, holds_worth = merits(worths, spreads, scaled), max(worths), Counter(worths)

    def describe(hold: int) -> Hold:
        kept = kept_positions(hold, positions)
        cards, tied = tuple(dealt[position] for position in kept), holds_worth[worths[hold]] > 1
        appraisal = appraisals[hold] if appraisals else None
        return Hold(frequencies[hold], cards, kept, tied, cost=best - worths[hold], appraisal=appraisal)

    return tuple(map(describe, sorted(range(len(counts)), key=lambda hold: (-merit[hold], -hold.bit_count(), hold))))
