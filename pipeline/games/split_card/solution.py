"""Split Card behind the interface that all games have, and with random cards. `game.py` does the solving.

A set of cards is a 64-bit mask, in which the split card has its original's bit.
"""

import random
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import NamedTuple, cast

import numpy as np

from pipeline.cards.dealing import draw_unseen, gather_holds, held_cards, number_of, spread_holds
from pipeline.cards.notation import ACE, HAND_SIZE, JOKER
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.engine.figures import Figures
from pipeline.engine.holds import RankedHolds
from pipeline.games.dealer import DEALS_AHEAD, Dealer, plain_dealer
from pipeline.games.odds import Chain
from pipeline.games.solution import Cabinet, Solution
from pipeline.paytable.pattern import NOTHING
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined, kernel

from .game import SplitGame
from .rules import LOWER, SAME, faces_of, shown_split
from .symmetry import spread_split_holds, symmetry_deck
from .tables import FIRST_LINE_ROW
from .variant import SplitCard

# What is noted of each deal. A split card's column is `4 * rank + face`, as in the tables.
_NATURALS, _CARD, _COLUMN, _IS_DEALT, _HOLD = range(5)


class SplitLookups(NamedTuple):
    deck_size: int
    rate: float
    line_of_hand: Ints  # (hands,) without the split card, by number
    hold_of_deal: Ints  # (hands,) as `held_cards` takes it
    four_classes: Ints  # (4, sets of four) by the split card's suit
    split_lines: Ints  # (classes, 52) by column
    split_holds: Ints  # (4, sets of four, 26) bit 0 for the split card, and the rest as `held_cards` takes them


@kernel
def _play(lookups: SplitLookups, lines: Ints, rng: np.random.Generator) -> None:
    deals = np.empty((_HOLD + 1, DEALS_AHEAD), np.int64)
    for start in range(0, len(lines), DEALS_AHEAD):
        _deal(lookups, deals, rng)
        _draw(lookups, deals, lines[start : start + DEALS_AHEAD], rng)


@inlined
def _deal(lookups: SplitLookups, deals: Ints, rng: np.random.Generator) -> None:
    for deal in range(DEALS_AHEAD):
        card, face = divmod(int(rng.random() * 3 * JOKER), 3)
        is_dealt = int(rng.random() < lookups.rate)
        naturals = draw_unseen(lookups.deck_size, 1 << card, HAND_SIZE - is_dealt, rng)
        deals[_NATURALS, deal] = naturals
        deals[_CARD, deal] = card
        deals[_COLUMN, deal] = card & ~3 | face
        deals[_IS_DEALT, deal] = is_dealt
        deals[_HOLD, deal] = number_of(naturals, HAND_SIZE - is_dealt)
    for deal in range(DEALS_AHEAD):
        number = deals[_HOLD, deal]
        if deals[_IS_DEALT, deal]:
            rank, face = deals[_COLUMN, deal] >> 2, deals[_COLUMN, deal] & 3
            shown = 2 * ((rank - (face == LOWER)) % (ACE + 1)) + (face != SAME)
            deals[_HOLD, deal] = lookups.split_holds[deals[_CARD, deal] & 3, number, shown]
        else:
            deals[_HOLD, deal] = lookups.hold_of_deal[np.uint64(number)]


@inlined
def _draw(lookups: SplitLookups, deals: Ints, lines: Ints, rng: np.random.Generator) -> None:
    for deal in range(DEALS_AHEAD):
        naturals, is_dealt, hold = deals[_NATURALS, deal], deals[_IS_DEALT, deal], deals[_HOLD, deal]
        split = 1 << deals[_CARD, deal]
        held = held_cards(naturals, hold >> is_dealt) | split * (hold & is_dealt)
        for play in range(lines.shape[1]):
            hand = held | draw_unseen(lookups.deck_size, naturals | split * is_dealt, HAND_SIZE - HOLD_SIZES[hold], rng)
            if hand & split:  # Its line is known at once, and is marked by complementing it.
                member = lookups.four_classes[deals[_CARD, deal] & 3, number_of(hand ^ split, HAND_SIZE - 1)]
                lines[deal, play] = ~np.int64(lookups.split_lines[member, deals[_COLUMN, deal]])
            else:
                lines[deal, play] = number_of(hand)
    for deal in range(DEALS_AHEAD):
        for play in range(lines.shape[1]):
            number = lines[deal, play]
            lines[deal, play] = ~number if number < 0 else lookups.line_of_hand[number]


_game = lru_cache(maxsize=1)(SplitGame)  # Asking about one deal after another builds the tables once.


class SplitCardSolution(Solution):
    has_holds_by_class = False
    hold_depends_on = "the split card"

    @cached_property
    def game(self) -> SplitGame:
        return _game(self.bet)

    @cached_property
    def figures(self) -> Figures:
        return self.game.figures()

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return self.game.rank(deal)

    def chain(self, holds: Ints | None = None) -> Chain | None:
        """The plays of one deal share a split card that may be hidden, which makes too many cases to list."""
        if self.bet.plays > 1 or holds is not None:
            return None
        paytable = self.bet.paid_from
        chances = {hand.hand_id: hand.probability for hand in self.figures.hands}
        by_line = [chances[line.hand_id] for line in (*paytable.game.patterns, NOTHING)]
        return Chain.paid_by_line(self.bet, (np.ones(1), np.array([by_line], np.float64)))

    def dealer(self, holds: Ints | None) -> Dealer:
        """It holds what is best after taxes and tips. A chart plays only the deals without the split card."""
        gross, net, deck = self.game, _game(self.bet.net), self.bet.paytable.deck
        table, split_holds = net.table, net.split[1].holds
        hold_of_deal = (
            spread_holds(symmetry_deck(deck), net.plain[1].holds) if holds is None else spread_holds(deck, holds)
        )
        lookups = SplitLookups(
            deck.size,
            float(gross.settings.rate_played),
            table.line_of_hand.astype(np.uint8),
            hold_of_deal,
            table.class_of[table.first_rows[4] : -1].T.copy(),
            table.hand_rows - np.uint8(FIRST_LINE_ROW),
            spread_split_holds(deck, split_holds),
        )
        expected = gross.figures_with(gather_holds(net.plain[0].deals, hold_of_deal), split_holds)
        return plain_dealer(self.bet, expected, partial(_play, lookups))

    def cabinet(self) -> Cabinet:
        return SplitCardCabinet(self)


class SplitCardCabinet(Cabinet):
    @property
    def _rate(self) -> Fraction:
        return cast(SplitCard, self.bet.variant).rate_played

    @property
    def showing(self) -> str:
        return f"Split card rate: {float(self._rate):.1%}."

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        deck = [card for cards in super().deal(rng) for card in cards]
        card, is_dealt = rng.randrange(JOKER), rng.random() < self._rate
        deck.remove(card)
        index = rng.randrange(HAND_SIZE) if is_dealt else rng.randint(HAND_SIZE, len(deck))
        deck.insert(index, shown_split(card, rng.randrange(3)))
        return deck[:HAND_SIZE], deck[HAND_SIZE:]

    def readings(self, hand: Sequence[int]) -> Sequence[Sequence[int]]:
        return list(combinations([face for card in hand for face in faces_of(card)], HAND_SIZE))
