"""A game played with random cards, as the simulator takes it: a stream of deals, and what each staked and won."""

from __future__ import annotations  # Or naming `np.random` would import it.

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from pipeline.cards.classify import class_of_hands, deal_classes
from pipeline.cards.dealing import draw_unseen, number_of
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.engine.figures import Figures
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined

from .variant import Bet

_HANDS_PER_BLOCK = 2**15
DEALS_AHEAD = 256  # Kernels look this many hands up in one loop, which overlaps the waits for memory.


class Dealt(NamedTuple):
    """A block of deals, played in order. Amounts are coins for the whole deal, before taxes and tips."""

    lines: Ints  # (deals, plays) One past the last line is "nothing".
    wins: Floats  # (deals,)
    stakes: Ints  # (deals,)
    fresh: Bools  # (deals,) The machine is put back in its starting state, so a session can begin here.


Draw = Callable[[Ints, "np.random.Generator"], None]  # Fills in the lines (deals, plays) that hands end in.
Play = Callable[[Dealt, Ints, "np.random.Generator"], object]  # Given a block to fill in, and the machine's memory.


class Dealer:
    def __init__(self, bet: Bet, expected: Figures, play: Play, memory_size: int = 0) -> None:
        """`expected` is what its play comes to in the long run, before taxes and tips.

        `play` fills in the lines and the wins, and the stakes if they vary. It keeps the machine's state in
        `memory_size` whole numbers, which it resets wherever the block says `fresh`.
        """
        self.bet, self.expected, self._play, self._memory_size = bet, expected, play, memory_size
        self.pays = coins_won(bet)
        # So many to the coin make every win a whole number.
        self.ticks = math.lcm(*((pay * bet.paid_coins).denominator for pay in bet.paid_from.face_pays(bet.paid_coins)))

    def deal(self, rng: np.random.Generator, session: int) -> Iterator[Dealt]:
        """Blocks without end, each overwriting the last. A memory is wiped after every `session` deals."""
        plays, memory = self.bet.plays, np.zeros(self._memory_size, np.int64)
        deals = DEALS_AHEAD * max(_HANDS_PER_BLOCK // DEALS_AHEAD // plays, 1)
        stakes = np.full(deals, self.bet.coins * plays)
        block = Dealt(np.zeros((deals, plays), np.int64), np.zeros(deals), stakes, np.ones(deals, np.bool_))
        for played in count(0, deals):
            if len(memory):
                block.fresh[:] = False
                block.fresh[-played % session :: session] = True
            self._play(block, memory, rng)
            yield block


def coins_won(bet: Bet) -> Floats:
    """(lines,) with "nothing" last."""
    return np.array([*(pay * bet.paid_coins for pay in bet.paid_from.face_pays(bet.paid_coins)), 0], float)


def plain_dealer(bet: Bet, expected: Figures, draw: Draw) -> Dealer:
    """Each hand wins what its line pays, and nothing is remembered."""

    def play(block: Dealt, memory: Ints, rng: np.random.Generator) -> None:
        draw(block.lines, rng)
        np.einsum("dp->d", pays.take(block.lines, mode="wrap"), out=block.wins)

    pays = coins_won(bet)
    return Dealer(bet, expected, play)


class Shoe(NamedTuple):
    """Real cards for a dealer whose holds depend on a state.

    A deal is played as its class's representative, which has the same draws: Jh Js 9s 4s 2s stands for Jd Jc 9c 4c 2c.
    That way a strategy is one hold a class. A set of cards is a 64-bit mask.
    """

    size: int
    removed: int  # The cards that a short deck lacks, as a mask.
    deals: Ints  # (classes, 5)
    class_of_hand: Ints
    category_of_hand: Ints

    @classmethod
    def of(cls, deck: Deck, category_of_hand: Ints) -> Shoe:
        classes, class_of_hand = deal_classes(deck), class_of_hands(deck)
        return cls(deck.size, deck.removed, classes.deals.astype(np.int8), class_of_hand, category_of_hand)


@inlined
def deal_class(shoe: Shoe, rng: np.random.Generator) -> int:
    return int(shoe.class_of_hand[number_of(draw_unseen(shoe.size, shoe.removed, HAND_SIZE, rng))])


@inlined
def draw_category(shoe: Shoe, deal: int, hold: int, rng: np.random.Generator) -> int:
    seen, held = shoe.removed, 0
    for position in range(HAND_SIZE):
        card = 1 << int(shoe.deals[deal, position])
        seen, held = seen | card, held | card * (int(hold) >> position & 1)
    return int(shoe.category_of_hand[number_of(held | draw_unseen(shoe.size, seen, HAND_SIZE - HOLD_SIZES[hold], rng))])
