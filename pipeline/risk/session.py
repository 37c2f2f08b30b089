"""How a session of so many deals may end, for a player who plays them all."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # Loads scipy.fft when it is first used, which a report of a sweep never does.

from pipeline.errors import InputError
from pipeline.risk.walk import Grid
from pipeline.runtime.arrays import Floats
from pipeline.variants.wins import MOST_POINTS

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)

_BINS = 60
_ENTRIES_AT_ONCE = 2**18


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

    @property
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


def spread_of(grid: Grid, deals: int) -> Spread:
    """A session's Fourier transform is a power of one deal's. Results beyond its window would wrap round."""
    wins, (landings, states) = grid.wins, grid.chain.landings.shape
    spent = grid.cost * deals * grid.ticks
    first = max(math.floor(spent - grid.reach(-1, deals) * grid.ticks), 0)
    points = math.ceil(spent + grid.reach(1, deals) * grid.ticks) - first + 1
    if points * landings > MOST_POINTS:
        raise InputError(f"the results of {deals:,} hands spread over too many values. Use fewer hands or doubles.")
    size = scipy.fft.next_fast_len(points, real=True)
    chances = wins.chances / wins.weighted(1).sum(axis=1)[wins.states]  # A power would magnify any shortfall.
    pairs, pair_of = np.unique(wins.states * landings + wins.ends, return_inverse=True)
    by_pair = np.bincount(pair_of * size + grid.pays % size, chances, len(pairs) * size)
    waves = scipy.fft.rfft(by_pair.reshape(len(pairs), size)).T

    def transform(some_waves: Any) -> Any:
        matrices = np.zeros((len(some_waves), states * landings), complex)
        matrices[:, pairs] = some_waves
        return grid.chain.session_transform(matrices.reshape(-1, states, landings), deals)

    blocks = np.array_split(waves, 1 + len(waves) * states * landings // _ENTRIES_AT_ONCE)
    spread = np.roll(scipy.fft.irfft(np.concatenate(list(map(transform, blocks))), size), -(first % size))
    return Spread((np.arange(size) + float(first - spent)) / grid.ticks, spread, grid.error(deals))
