"""A session of so many deals: how it may end, and the chance of not lasting it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import scipy  # Loads scipy.fft when it is first used, which a report of a sweep never does.

from pipeline.errors import InputError
from pipeline.risk.wager import MOST_POINTS, TAIL, Wager, power, tail_start
from pipeline.runtime.arrays import Floats, Ints

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)

# Work is counted in multiplications. A step takes one for each point and pay, or by transform this many for each point.
_TRANSFORM_WORK = 176
_BINS = 60


@dataclass(frozen=True)
class ResultBin:
    """The chance of a result above `low`, and of at most `high`."""

    low: float
    high: float
    chance: float


@dataclass(frozen=True)
class Results:
    """In bets, for a player who plays every deal whatever happens."""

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
    at_most: Floats  # The chance of each or a lower one.
    error: float

    def quantile(self, share: float) -> float:
        return float(self.results[min(int(np.searchsorted(self.at_most, share)), len(self.results) - 1)])

    def up_to(self, levels: Any) -> Any:
        """The chance of a result of at most each."""
        return np.append(0, self.at_most)[np.searchsorted(self.results, levels, side="right")]

    @property
    def chance_ahead(self) -> float:
        return max(1 - float(self.up_to(0)), 0)

    def mean_of(self, values: Floats) -> float:
        return float(np.diff(self.at_most, prepend=0) @ values)

    def summary(self, mean: float, variance: float) -> Results:
        """The histogram's bins are whole bets wide, and two of them meet at breaking even."""
        low, high = self.quantile(0.001), self.quantile(0.999)
        width = max(math.ceil((high - low) / _BINS), 1)
        edges = [width * step for step in range(math.ceil(low / width) - 1, math.ceil(high / width) + 1)]
        bins = tuple(map(ResultBin, edges, edges[1:], np.diff(self.up_to(edges)).tolist()))
        percentiles = {percent: self.quantile(percent / 100) for percent in PERCENTILES}
        return Results(mean, math.sqrt(variance), percentiles, self.chance_ahead, self.error, bins)


def results(wagers: Sequence[Wager], hands: int) -> Results:
    return spread_of(wagers, hands).summary(hands * wagers[0].mean, hands * wagers[0].variance)


def spread_of(wagers: Sequence[Wager], hands: int) -> Spread:
    """The first wager's. A second, with pays rounded up, only widens the error."""
    spreads = []
    for wager in wagers:
        first, at_most = _distribution(wager, hands)
        places = np.arange(len(at_most)) + float(first - wager.cost * hands * wager.ticks)
        spreads.append(Spread(places / wager.ticks, at_most, _error(wager, hands)))
    return replace(spreads[0], error=spreads[0].error + spreads[-1].chance_ahead - spreads[0].chance_ahead)


def _distribution(wager: Wager, hands: int) -> tuple[int, Floats]:
    """The least total pay worth counting, and from there the chance of at most each. The transform wraps round."""
    mean = float(wager.pays @ wager.chances)
    below, above = (float(tail_start(sign * (wager.pays - mean), wager.chances, hands)) for sign in (-1, 1))
    first = max(math.floor(hands * mean - below), 0)
    points = min(math.ceil(hands * mean + above), hands * int(wager.pays[-1])) - first + 1
    if points > MOST_POINTS:
        raise InputError(
            f"the results of {hands:,} hands spread over more than {MOST_POINTS:,} values. Use fewer hands or doubles."
        )
    size = scipy.fft.next_fast_len(points, real=True)
    one_deal = np.bincount(wager.pays % size, wager.chances / wager.chances.sum(), size)
    chances = np.roll(scipy.fft.irfft(power(scipy.fft.rfft(one_deal), hands), size), -(first % size))
    return first, np.maximum.accumulate(np.cumsum(chances))


def _error(wager: Wager, hands: int) -> float:
    """The tails cut off, and an allowance for rounding at each deal."""
    return 2 * TAIL + hands * (1e-15 + (wager.plays > 1) * TAIL / 10)


@dataclass(frozen=True)
class Ruin:
    """Ruin is being unable to cover the next deal while the session has deals left."""

    wager: Wager
    hands: int

    @property
    def error(self) -> float:
        return _error(self.wager, self.hands)

    @property
    def work(self) -> int:
        """The size of `by_bankroll`'s job, in multiplications."""
        width = int(self._widths(np.array([self.hands // 2]))[0])
        return self.hands * width * min(len(self.wager.pays), _TRANSFORM_WORK)

    def by_bankroll(self, extra: Fraction = Fraction(0)) -> Floats:
        """The chance for a bankroll of 0, 1, 2... bets plus `extra`. Beyond the end it is below TAIL."""
        wager = self.wager
        # The total pay that a player needs, with the bankroll, to go on after each number of deals.
        step, start = wager.cost * wager.ticks, (wager.stake - extra) * wager.ticks
        scale = math.lcm(step.denominator, start.denominator)
        needed = -((-int(start * scale) - int(step * scale) * np.arange(self.hands, dtype=object)) // scale)
        shifts = np.diff(needed.astype(np.int64))[::-1].copy()
        widths = self._widths(np.arange(1, self.hands))
        if len(wager.pays) <= _TRANSFORM_WORK:
            from pipeline.risk.steps import step_back

            chances = step_back(wager.pays, wager.chances, shifts, widths)
        else:
            chances = _step_back_by_transform(wager, shifts, widths)
        by_tick = np.concatenate([np.ones(max(needed[0], 0)), chances, np.zeros(wager.ticks)])
        return np.asarray(np.clip(by_tick[:: wager.ticks], 0, 1))

    def _widths(self, deals_left: Ints) -> Ints:
        """How far above what is needed ruin is still possible, in ticks."""
        most_lost = np.minimum(
            tail_start(-self.wager.results, self.wager.chances, deals_left), deals_left * float(self.wager.stake)
        )
        return np.asarray(np.ceil(most_lost * self.wager.ticks) + 1, np.int64)


def _step_back_by_transform(wager: Wager, shifts: Ints, widths: Ints) -> Floats:
    """`step_back`, for a deal with many pays."""
    chances, size = np.zeros(0), 0
    for shift, width in zip(shifts.tolist(), widths.tolist(), strict=True):
        later = np.concatenate([np.ones(shift), chances])
        if size < 2 * max(len(later), width):
            size = scipy.fft.next_fast_len(int(2.1 * max(len(later), width)), real=True)
            within = wager.pays < size // 2  # A larger pay ends all risk.
            deal = scipy.fft.rfft(np.bincount(wager.pays[within], wager.chances[within], size)).conj()
        chances = scipy.fft.irfft(scipy.fft.rfft(later, size) * deal, size)[:width]
    return chances
