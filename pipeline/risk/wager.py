"""What one deal pays, over all its hands and after doubling. These figures are floats, from exact counts."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.paytable.double_up import NO_DOUBLE_UP, DoubleUp
from pipeline.runtime.arrays import Floats, Ints
from pipeline.variants.solution import Odds
from pipeline.variants.variant import Bet

TAIL = 1e-12  # The most chance that any one truncation leaves out.
MOST_POINTS = 2**24
FINEST_TICKS = 20  # Where pays must lie on a grid, it has at most this many points to the bet.

_MOST_TRANSFORMED = 4e8  # Points over all outcomes: about half a minute.
_SLOPES = np.geomspace(1e-9, 30, 160)


@dataclass(frozen=True)
class Wager:
    """A deal stakes `stake` bets, and pays `pays / ticks` bets with these chances."""

    pays: Ints  # Ascending.
    chances: Floats  # They sum to less than 1 if some deals end the play.
    ticks: int
    plays: int
    cashback: Fraction
    stake: Fraction

    @property
    def cost(self) -> Fraction:
        return self.stake * (1 - self.cashback)

    @property
    def results(self) -> Floats:
        return np.asarray(self.pays / self.ticks - float(self.cost))

    @property
    def mean(self) -> float:
        return float(self.results @ self.chances)

    @property
    def variance(self) -> float:
        return float((self.results - self.mean) ** 2 @ self.chances)


@dataclass(frozen=True)
class Play:
    """A way to play a paytable: the holds fall into a few outcomes, each with its own chance of every line."""

    pays: Sequence[Fraction]  # For each line, and then "nothing".
    coins: int
    outcome_chances: Floats  # (outcomes,)
    line_chances: Floats  # (outcomes, lines)
    cashback: Fraction
    plays: int = 1
    double_up: DoubleUp = NO_DOUBLE_UP
    fee: Fraction = Fraction(0)  # Staked on each play beyond the bet that wins are paid on.

    @classmethod
    def of(cls, bet: Bet, odds: Odds, double_up: DoubleUp = NO_DOUBLE_UP) -> "Play":
        chances, fee = (odds.outcome_chances, odds.line_chances), bet.stake / bet.plays - 1
        return cls(odds.pays, bet.paid_coins, *chances, bet.paytable.cashback, bet.plays, double_up, fee)

    @property
    def stake(self) -> Fraction:
        return self.plays * (1 + self.fee)

    def until_hit(self, line: int) -> "Play":
        """Without the deals in which any hand makes this line."""
        return replace(self, line_chances=self.line_chances * (np.arange(len(self.pays)) != line))

    def wagers(self, on_grid: bool) -> list[Wager]:
        """One; or if the pays are too fine for a grid, one with some rounded down and one with them rounded up."""
        ticks, limit = 1, FINEST_TICKS if on_grid or self.plays > 1 else math.inf
        for line in np.argsort(-self.outcome_chances @ self.line_chances):  # Rare lines are the ones to round.
            finer = math.lcm(ticks, self.pays[line].denominator)
            ticks = finer if finer <= limit else ticks
        if any((pay * ticks).denominator > 1 for pay in self.pays):
            ticks *= max(FINEST_TICKS // 4 // ticks, 1)
            return [self.wager(ticks, math.floor), self.wager(ticks, math.ceil)]
        return [self.wager(ticks)]

    def wager(self, ticks: int, rounded: Callable[[Fraction], int] = int) -> Wager:
        pays: Ints = np.array([rounded(pay * ticks) for pay in self.pays])
        chances: Floats = self.outcome_chances @ self.line_chances
        if self.plays > 1:
            chances = self._total_of_hands(pays)
            pays = np.arange(len(chances))
        stake = self.double_up.largest_stake
        largest, lost = math.inf if stake is None else math.floor(stake * ticks / self.coins), 0.0
        for _ in range(self.double_up.doubles):
            doubled = (pays > 0) & (pays <= largest)
            pays, chances = pays << doubled, chances / (1 + doubled)
            lost += chances[doubled].sum()
        distinct, owners = np.unique(np.append(pays, 0), return_inverse=True)
        summed = np.asarray(np.bincount(owners, np.append(chances, lost)), np.float64)
        return Wager(distinct[summed > 0], summed[summed > 0], ticks, self.plays, self.cashback, self.stake)

    def _total_of_hands(self, pays: Ints) -> Floats:
        """Given the outcome, the hands are independent. So mix each outcome's own convolution power."""
        reach = np.minimum(
            tail_start(pays.astype(np.float64), self.line_chances, self.plays, TAIL / 100),
            self.plays * (pays * (self.line_chances > 0)).max(axis=1),
        )
        sizes = 2 ** np.ceil(np.log2(np.maximum(reach, 1) + 1)).astype(np.int64)
        if sizes.max() > MOST_POINTS or sizes.sum() > _MOST_TRANSFORMED:
            raise InputError(f"these pays are too large to combine over {self.plays} plays. Use fewer plays.")
        total = np.zeros(sizes.max())
        for size in np.unique(sizes).tolist():
            waves = np.exp(-2j * np.pi / size * (np.outer(pays % size, np.arange(size // 2 + 1)) % size))
            members = np.flatnonzero(sizes == size)
            transform = sum(
                self.outcome_chances[rows] @ power(self.line_chances[rows] @ waves, self.plays)
                for rows in np.array_split(members, 1 + len(members) * size // 2**17)
            )
            total[:size] += np.fft.irfft(transform, size)
        return np.where(total > 1e-17, total, 0)  # Below that is the transform's rounding.


def power(values: Any, exponent: int) -> Any:
    """By squaring, which for complex arrays is both faster and more accurate than `**`."""
    result = values
    for bit in f"{exponent:b}"[1:]:
        result = result * result * values if bit == "1" else result * result
    return result


def tail_start(values: Floats, chances: Floats, counts: Any, tail: float = TAIL) -> Any:
    """A level that a running sum of `counts` draws ever passes with a chance below `tail` (Chernoff and Doob).

    Either `chances` may have a row for each of several distributions, or `counts` may be an array.
    """
    with np.errstate(divide="ignore"):
        slopes = _SLOPES.reshape(-1, *[1] * chances.ndim)
        growths = np.maximum(np.logaddexp.reduce(slopes * values + np.log(chances), axis=-1), 0)
    levels = ((counts * growth - math.log(tail)) / slope for growth, slope in zip(growths, _SLOPES, strict=True))
    return functools.reduce(np.minimum, levels)
