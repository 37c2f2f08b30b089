"""How a session of so many deals may end.

Two deals pay 3 ticks in all if they pay 0 and 3, or 1 and 2, and so on: the chances of a total are a convolution of
those of one deal. A Fourier transform turns that into a product, so the transform of 2,000 deals is that of one deal to
the power 2,000, and one inverse transform gives the chance of every total. With a memory, it is a matrix's power.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from pipeline.errors import InputError
from pipeline.games.odds import power
from pipeline.games.wins import MOST_POINTS
from pipeline.runtime.arrays import Floats, Ints

from .steps import carry_on
from .walk import Grid

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)

_BINS = 60


@dataclass(frozen=True)
class ResultBin:
    """The chance of a result above `low`, and of at most `high`."""

    low: float
    high: float
    chance: float


@dataclass(frozen=True)
class Results:
    """Of a session, in bets."""

    mean: float
    standard_deviation: float
    percentiles: dict[int, float]
    chance_ahead: float
    error: float  # Bounds that of each chance behind these figures.
    histogram: tuple[ResultBin, ...] = ()  # It leaves out at most 0.1% at each end.


@dataclass(frozen=True)
class Spread:
    """Every way in which a session may end."""

    results: Floats  # Ascending, in bets.
    chances: Floats
    error: float

    @cached_property
    def at_most(self) -> Floats:
        """The chance of each result or a lower one."""
        return np.maximum.accumulate(np.cumsum(self.chances))

    def quantiles(self, shares: Any) -> Any:
        return self.results[np.minimum(np.searchsorted(self.at_most, shares), len(self.results) - 1)]

    def up_to(self, levels: Any) -> Any:
        """The chance of a result of at most each."""
        return np.append(0, self.at_most)[np.searchsorted(self.results, levels, side="right")]

    @property
    def chance_ahead(self) -> float:
        return max(1 - float(self.up_to(0)), 0)

    @property
    def moments(self) -> tuple[float, float]:
        mean = float(self.chances @ self.results)
        return mean, max(float(self.chances @ (self.results - mean) ** 2), 0)

    def summary(self, mean: float, variance: float) -> Results:
        """The histogram's bins are whole bets wide, and two of them meet at breaking even."""
        low, high, *percentiles = self.quantiles(np.array([0.1, 99.9, *PERCENTILES]) / 100).tolist()
        width = max(math.ceil((high - low) / _BINS), 1)
        edges = [width * step for step in range(math.ceil(low / width) - 1, math.ceil(high / width) + 1)]
        bins = tuple(map(ResultBin, edges, edges[1:], np.diff(self.up_to(edges)).tolist()))
        by_percent = dict(zip(PERCENTILES, percentiles, strict=True))
        return Results(mean, math.sqrt(variance), by_percent, self.chance_ahead, self.error, bins)


class Stops(NamedTuple):
    """Where sessions stop early: before a deal, in a state, having been paid `firsts[deal] + level` ticks."""

    firsts: Ints  # (deals,)
    chances: Floats  # (deals, states, levels)


def window(grid: Grid, deals: int) -> tuple[int, int]:
    """The least total pay worth counting, in ticks, and how many follow. Any beyond them would wrap round."""
    spent = grid.cost * deals * grid.ticks
    first = max(math.floor(spent - grid.reach(-1, deals) * grid.ticks), 0)
    return first, math.ceil(spent + grid.reach(1, deals) * grid.ticks) - first + 1


def spreads_of(grid: Grid, deals: int, stops: Stops | None = None) -> tuple[Spread, Spread]:
    """Of one who plays every deal, and of one with these stops. A session's Fourier transform is a power of a deal's.

    Sessions with `stops` are all sessions, less how those that stop would have ended, plus how they do end.
    """
    (first, points), moves, cost = window(grid, deals), grid.moves, grid.cost * grid.ticks
    if points * len(moves.pairs[0]) > MOST_POINTS:
        raise InputError(f"the results of {deals:,} hands spread over too many values. Use fewer hands or doubles.")
    size = scipy.fft.next_fast_len(points, real=True)
    if grid.chain.is_independent and not stops:
        transforms = power(moves.waves(size), deals)
    else:
        firsts, stopping = stops or Stops(np.zeros(deals, np.int64), np.zeros((deals, len(grid.stakes), 0)))
        transforms = carry_on(moves.waves(size), *moves.pairs, grid.chain.start, firsts, stopping, size)
    chances = np.roll(scipy.fft.irfft(transforms, size), -(first % size), axis=1)
    results = np.arange(size) + float(first - cost * deals)
    whole = Spread(results / grid.ticks, chances[0], grid.error(deals))
    if not stops:
        return whole, whole
    # In whole numbers until the last division, so that breaking even is exactly 0.
    lowest = stops.firsts.astype(object) * cost.denominator - np.arange(deals, dtype=object) * cost.numerator
    early = np.add.outer((lowest / cost.denominator).astype(float), np.arange(stops.chances.shape[2]))
    results, owners = np.unique(np.append(results, early), return_inverse=True)
    stopped: Any = np.bincount(owners, np.append(chances[0] - chances[1], stops.chances.sum(axis=1)))
    return whole, Spread(results / grid.ticks, stopped, whole.error)
