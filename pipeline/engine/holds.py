"""All 32 holds of one deal, ranked as the optimizer ranks them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from pipeline.cards.notation import card_name, format_cards
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.cards.symmetry import relabel
from pipeline.engine.analysis import PayDistribution, hand_frequencies
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import load_table, scale_multipliers
from pipeline.paytable.model import Game, Paytable


@dataclass(frozen=True)
class Hold(PayDistribution):
    """The cards kept, and how their draws end."""

    cards: tuple[str, ...]
    positions: tuple[int, ...]  # Where those cards are in the deal, from 0.
    tied: bool  # Another hold has the same expected value.


@dataclass(frozen=True)
class HandAnalysis:
    deal_class: str  # The deal that stands for this one in the strategy table.
    holds: tuple[Hold, ...]  # Best first.


def analyze_hand(paytable: Paytable, cards: str, coins: int | None = None) -> HandAnalysis:
    """Rank the holds of a deal such as "As Td 2c 2d 9h" at a bet, by default the largest."""
    deal, pays = paytable.deck.parse_deal(cards), paytable.pays(coins)
    relabelled = relabel(paytable.deck, deal)
    representative = sorted(relabelled, reverse=True)
    table = load_table(paytable.game)
    outcomes = table.outcomes[table.hold_outcomes[:, table.classes.row_of(representative)]]
    multipliers = scale_multipliers(paytable.deck.size)[HOLD_SIZES, None]
    counts = price_paytable(table.categories, paytable, coins).by_line(outcomes) // multipliers
    positions = [relabelled.index(card) for card in representative]
    holds = rank_holds(paytable.game, pays, counts.tolist(), [card_name(card) for card in deal], positions)
    return HandAnalysis(format_cards(representative), holds)


def rank_holds(
    game: Game,
    pays: Sequence[Fraction],
    counts: Sequence[Sequence[int]],
    dealt: Sequence[str],
    positions: Sequence[int],
) -> tuple[Hold, ...]:
    """Order holds by value and the tie rule.

    `counts` (32, lines) has the draws of each hold, whose bit i keeps the card at `dealt[positions[i]]`.
    """
    results = [PayDistribution(hand_frequencies(game.patterns, pays, row)) for row in counts]
    holds_with_value = Counter(result.ev for result in results)

    def merit(hold: int) -> tuple[object, ...]:
        chances = [Fraction(count, sum(counts[hold])) for count in counts[hold]]
        return (results[hold].ev, -results[hold].variance, chances, hold.bit_count(), -hold)

    def describe(hold: int) -> Hold:
        kept = tuple(sorted(position for bit, position in enumerate(positions) if hold >> bit & 1))
        tied = holds_with_value[results[hold].ev] > 1
        return Hold(results[hold].hands, tuple(dealt[position] for position in kept), kept, tied)

    return tuple(describe(hold) for hold in sorted(range(len(counts)), key=merit, reverse=True))
