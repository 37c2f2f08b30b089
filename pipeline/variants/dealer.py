"""A game played with random cards, as the simulator takes it: a stream of deals, and what each hand won."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.runtime.arrays import Bools, Ints
from pipeline.variants.variant import Bet

_HANDS_PER_BLOCK = 2**15
DEALS_AHEAD = 256  # Kernels look this many hands up in one loop, which overlaps the waits for memory.


class Prize(NamedTuple):
    line: int  # One past the last line is "nothing".
    pay: Fraction  # Before taxes and tips, with any multiplier.


class Dealt(NamedTuple):
    """A block of deals, played in order."""

    prizes: Ints  # (deals, plays) each hand's, as a place in `Dealer.prizes`
    stakes: Ints  # (deals,) a place in `Dealer.stakes`
    fresh: Bools  # (deals,) the machine was in its starting state, so a session can begin here


class Dealer(ABC):
    def __init__(self, bet: Bet, expected: tuple[Figures, Figures]) -> None:
        """`expected` is what its play comes to in the long run, before and after taxes and tips."""
        self.bet, self.expected = bet, expected

    @property
    def prizes(self) -> Sequence[Prize]:
        return self.multiplied_prizes(1)

    def multiplied_prizes(self, largest: int) -> Sequence[Prize]:
        """Every line's once, then every line's twice, and so on."""
        pays = [*self.bet.paid_from.face_pays(self.bet.paid_coins), Fraction(0)]
        return [Prize(line, pay * times) for times in range(1, largest + 1) for line, pay in enumerate(pays)]

    @property
    def stakes(self) -> Sequence[int]:
        """The coins that each play of a deal may take."""
        return [self.bet.coins]

    @abstractmethod
    def deal(self, rng: np.random.Generator) -> Iterator[Dealt]:
        """Blocks without end, from the starting state. Each may overwrite the last."""

    def new_block(self) -> Dealt:
        """Its deals are all fresh and have the first stake, as in a game with no memory."""
        deals = DEALS_AHEAD * max(_HANDS_PER_BLOCK // DEALS_AHEAD // self.bet.plays, 1)
        return Dealt(np.zeros((deals, self.bet.plays), np.int64), np.zeros(deals, np.uint16), np.ones(deals, np.bool_))
