"""All 32 holds of one deal, ranked as the optimizer ranks them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from typing import NamedTuple

from pipeline.cards.notation import card_name, format_cards
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.cards.symmetry import relabel
from pipeline.engine.figures import HandFrequency, PayDistribution, hand_frequencies
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import DrawTable, load_table, scale_multipliers
from pipeline.paytable.amounts import format_exact
from pipeline.paytable.model import Game, Paytable
from pipeline.results import NOT_A_KEY, Number, Record


@dataclass(frozen=True, repr=False)
class Hold(Record, PayDistribution):
    """The cards kept, and how their draws end. `ev` and `variance` are those of one hand's pay."""

    hands: tuple[HandFrequency, ...] = field(metadata=NOT_A_KEY)
    cards: tuple[str, ...]
    positions: tuple[int, ...]  # Where those cards are in the deal, from 0.
    tied: bool  # Another hold is worth the same.
    _: KW_ONLY
    cost: Number = Fraction(0)  # What playing it loses against the best hold, in bets over all plays.
    net_ev: Fraction | None = field(default=None, metadata={"needs": "net_ev"})  # After taxes and tips.

    derived = ("ev", "ev_exact", "variance", "draws", "outcomes")
    headline = ("cards", "ev", "cost")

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


class RankedHolds(NamedTuple):
    deal_class: str  # The deal that stands for this one in the strategy table.
    holds: tuple[Hold, ...]  # Best first.


def rank_deal(
    paytable: Paytable, coins: int, deal: Sequence[int], plays: int = 1, table: DrawTable | None = None
) -> RankedHolds:
    relabelled = relabel(paytable.deck, deal)
    representative = sorted(relabelled, reverse=True)
    table = table or load_table(paytable.game)
    outcomes = table.outcomes[table.hold_outcomes[:, table.classes.row_of(representative)]]
    multipliers = scale_multipliers(paytable.deck.card_count)[HOLD_SIZES, None]
    counts = price_paytable(table.categories, paytable, coins).by_line(outcomes) // multipliers
    positions = [relabelled.index(card) for card in representative]
    dealt = [card_name(card) for card in deal]
    holds = rank_holds(paytable.game, paytable.pays(coins), counts.tolist(), dealt, positions, plays)
    return RankedHolds(format_cards(representative), holds)


def rank_holds(
    game: Game,
    pays: Sequence[Fraction],
    counts: Sequence[Sequence[int]],
    dealt: Sequence[str],
    positions: Sequence[int],
    plays: int = 1,
) -> tuple[Hold, ...]:
    """Order holds by value and the tie rule.

    `counts` (32, lines) has the draws of each hold, whose bit i keeps the card at `dealt[positions[i]]`.
    """
    results = [PayDistribution(hand_frequencies(game.patterns, pays, row)) for row in counts]
    worths = [result.ev * plays for result in results]
    holds_with_worth, best = Counter(worths), max(worths)

    def merit(hold: int) -> tuple[object, ...]:
        chances = [Fraction(count, sum(counts[hold])) for count in counts[hold]]
        return (worths[hold], -results[hold].variance, chances, hold.bit_count(), -hold)

    def describe(hold: int) -> Hold:
        kept = tuple(sorted(position for bit, position in enumerate(positions) if hold >> bit & 1))
        cards, tied = tuple(dealt[position] for position in kept), holds_with_worth[worths[hold]] > 1
        return Hold(results[hold].hands, cards, kept, tied, cost=best - worths[hold])

    return tuple(describe(hold) for hold in sorted(range(len(counts)), key=merit, reverse=True))
