"""A bankroll as a random walk, whose moves come from a game's chain. Amounts are in bets.

Weigh each move by exp(slope * result), and the moves between states form a matrix. Its largest eigenvalue is the
factor by which a deal multiplies the mean of exp(slope * bankroll). That one number bounds how far a session can
stray, and gives the chance of ruin in play without end. With independent deals the matrix is a single number.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy  # Loads scipy.fft when it is first used, which a report of a sweep never does.

from pipeline.games.odds import Chain
from pipeline.games.wins import FINEST_TICKS, TAIL, Rounding, Wins, round_down, round_up, ticks_for
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp, Money
from pipeline.runtime.arrays import Floats, Ints

_FEW_LANDINGS = 16  # With more, eigenvalues are slow, so fewer slopes are tried.


@dataclass(frozen=True)
class Walk:
    wins: Wins  # After taxes, tips and doubling.
    bet_coins: int
    cashback: Fraction

    @classmethod
    def bracket(
        cls, chain: Chain, bet_coins: int, money: Money | None = None, double_up: DoubleUp = NO_DOUBLE_UP
    ) -> list["Walk"]:
        """One walk; or if pays had to be rounded, one with them rounded down and one with them rounded up."""
        needed = math.lcm(*(Fraction(pay, bet_coins).denominator for step in chain.steps for pay in step.odds.pays))
        is_fine = needed > FINEST_TICKS and any(step.odds.plays > 1 for step in chain.steps)
        gross = [Wins.of(chain, bet_coins, each) for each in ((round_down, round_up) if is_fine else (round_down,))]
        return [cls(each.kept(money, double_up), bet_coins, (money or Money()).cashback) for each in gross]

    @property
    def chain(self) -> Chain:
        return self.wins.chain

    @cached_property
    def stakes(self) -> list[Fraction]:
        """(states,)"""
        return [Fraction(coins, self.bet_coins) for coins in self.chain.stakes]

    @cached_property
    def results(self) -> Floats:
        """(moves,) what each adds to the bankroll."""
        return (self.wins.amounts - self.wins.stakes * float(1 - self.cashback)) / self.bet_coins

    def growth(self, slope: float) -> tuple[float, Floats]:
        """The largest eigenvalue of the weighted matrix, and its eigenvector: a weight for each state."""
        matrix, landings = self.wins.weighted(np.exp(slope * self.results)), self.chain.landings
        values, vectors = np.linalg.eig(landings @ matrix)
        weights = matrix @ np.abs(vectors[:, values.real.argmax()])
        return float(values.real.max()), np.maximum(weights / (weights.max() or 1), 1e-150)

    def reach(self, sign: int, deals: Any) -> Any:
        """How far down (-1) or up (1) a session of so many deals ever gets, but for a chance of TAIL.

        This is Chernoff's bound, which by Doob's inequality holds for the whole path. `deals` may be an array.
        """
        level = deals * max((sign * self.results).max(), 0)
        least = np.minimum if np.ndim(deals) else min
        for slope, rate, head_start in self._bounds[sign]:
            level = least(level, (deals * rate + head_start - math.log(TAIL)) / slope)
        return level

    @cached_property
    def _bounds(self) -> dict[int, list[tuple[float, float, float]]]:
        """For each sign, some slopes. With each, the logarithms of a deal's growth and of the first state's weight."""

        def bound(sign: int, slope: float) -> tuple[float, float, float]:
            if len(self.chain.stakes) == 1:  # The matrix is one number. A run's report asks this of each paytable.
                return slope, math.log(max(self.wins.chances @ np.exp(sign * slope * self.results), 1)), 0
            # Any weights give a true bound, with the most that a deal multiplies any one of them. So it still holds
            # where the eigenvector has lost its digits, as it does after a long run of states that never recur.
            weights = self.growth(sign * slope)[1]
            matrix = self.wins.weighted(np.exp(sign * slope * self.results))
            factor = (matrix @ (self.chain.landings @ weights) / weights).max()
            return slope, math.log(max(factor, 1)), math.log(weights[self.chain.start] / weights.min())

        slopes = np.geomspace(1e-6, 60, 80 if len(self.chain.landings) <= _FEW_LANDINGS else 16)
        return {
            sign: [bound(sign, s) for s in (slopes / max((sign * self.results).max(), 1)).tolist()] for sign in (-1, 1)
        }

    def grids(self) -> list["Grid"]:
        """As `bracket`. There is none if the stakes of the states differ by amounts too fine for a grid."""
        largest = max(self.stakes)
        gaps = [largest - stake for stake in self.stakes]
        refunds = [gap * (1 - self.cashback) for gap in gaps]
        coarsest = math.lcm(*(amount.denominator for amount in gaps + refunds))
        if coarsest > FINEST_TICKS:
            return []
        bets = self.wins.amounts / self.bet_coins
        ticks = ticks_for(bets, self.wins.chances, coarsest)
        refunded = np.array([int(refund * ticks) for refund in refunds])[self.wins.states]

        def grid(rounded: Rounding) -> Grid:
            pays = rounded(bets * ticks)
            wins = replace(self.wins, amounts=pays * self.bet_coins / ticks)
            return Grid(wins, self.bet_coins, self.cashback, ticks, pays + refunded)

        low, high = grid(round_down), grid(round_up)
        return [low] if np.array_equal(low.pays, high.pays) else [low, high]


class Moves(NamedTuple):
    """From state to state. Each array is (moves,)."""

    states: Ints
    following: Ints
    pays: Ints  # In ticks.
    chances: Floats

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each state and following state that some move joins."""
        return np.divmod(np.unique(self._pair_numbers), self.following.max() + 1)

    def waves(self, size: int, counted: Any = True) -> Any:
        """(pairs, frequencies) the Fourier transform of the pays, of all moves or of those `counted`."""
        pairs, pair_of = np.unique(self._pair_numbers, return_inverse=True)
        by_pair = np.bincount(pair_of * size + self.pays % size, self.chances * counted, len(pairs) * size)
        return scipy.fft.rfft(by_pair.reshape(-1, size))

    @property
    def _pair_numbers(self) -> Any:
        return self.states * (self.following.max() + 1) + self.following


@dataclass(frozen=True)
class Grid(Walk):
    """A walk on whole ticks. Every deal costs the same, and one with a smaller stake is paid the difference back."""

    ticks: int  # To the bet.
    pays: Ints  # (moves,) in ticks

    @property
    def cost(self) -> Fraction:
        """In bets. With cash back it need not be a whole number of ticks."""
        return max(self.stakes) * (1 - self.cashback)

    @cached_property
    def moves(self) -> Moves:
        return Moves(*self.wins.by_state(self.pays))

    def error(self, deals: int) -> float:
        """In any chance: the tails cut off, and an allowance for rounding at each deal."""
        has_plays = any(step.odds.plays > 1 for step in self.chain.steps)
        return 2 * TAIL + deals * (1e-15 * len(self.stakes) + (TAIL / 10 if has_plays else 0))
