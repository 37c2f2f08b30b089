"""A game played with random cards, as the simulator takes it: a stream of deals, and what each staked and won."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.games.variant import Bet
from pipeline.runtime.arrays import Bools, Floats, Ints

_HANDS_PER_BLOCK = 2**15
DEALS_AHEAD = 256  # Kernels look this many hands up in one loop, which overlaps the waits for memory.


class Dealt(NamedTuple):
    """A block of deals, played in order. Amounts are coins for the whole deal, before taxes and tips."""

    lines: Ints  # (deals, plays) One past the last line is "nothing".
    wins: Floats  # (deals,)
    stakes: Ints  # (deals,)
    fresh: Bools  # (deals,) The machine is put back in its starting state, so a session can begin here.


class Dealer(ABC):
    def __init__(self, bet: Bet, expected: Figures) -> None:
        """`expected` is what its play comes to in the long run, before taxes and tips."""
        self.bet, self.expected = bet, expected
        self._pays = [pay * bet.paid_coins for pay in (*bet.paid_from.face_pays(bet.paid_coins), Fraction(0))]
        self.pays: Floats = np.array(self._pays, np.float64)  # (lines,) in coins

    @property
    def ticks(self) -> int:
        """So many to the coin make every win a whole number."""
        return math.lcm(*(pay.denominator for pay in self._pays))

    def deal(self, rng: np.random.Generator, session: int) -> Iterator[Dealt]:
        """Blocks without end, each overwriting the last. A memory is wiped after every `session` deals."""
        deals = DEALS_AHEAD * max(_HANDS_PER_BLOCK // DEALS_AHEAD // self.bet.plays, 1)
        lines, stakes = np.zeros((deals, self.bet.plays), np.int64), np.full(deals, self.bet.coins * self.bet.plays)
        block, memory, played = Dealt(lines, np.zeros(deals), stakes, np.ones(deals, np.bool_)), self.new_memory(), 0
        while True:
            if len(memory):
                block.fresh[:] = False
                block.fresh[-played % session :: session] = True
            self.play(block, memory, rng)
            played += deals
            yield block

    def new_memory(self) -> Ints:
        """Room for the machine's state, if it has one."""
        return np.zeros(0, np.int64)

    @abstractmethod
    def play(self, block: Dealt, memory: Ints, rng: np.random.Generator) -> None:
        """Fill in the lines and the wins, and the stakes if they vary."""


class PlainDealer(Dealer):
    """Each hand wins what its line pays, and nothing is remembered."""

    def play(self, block: Dealt, memory: Ints, rng: np.random.Generator) -> None:
        self.draw(block.lines, rng)
        np.einsum("dp->d", self.pays.take(block.lines, mode="wrap"), out=block.wins)

    @abstractmethod
    def draw(self, lines: Ints, rng: np.random.Generator) -> None: ...
