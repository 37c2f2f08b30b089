"""The true distribution of the total of many deals, from a few hundred numbers.

The Fourier transform of a sum is the product of its terms' transforms. After a thousand deals the pairs and two pairs
have smoothed the total so well that all but its lowest frequencies are below 1e-12, while the royals still make it far
from normal. Adding up those few frequencies gives the chance of any range of totals, to about 1e-9, in a millisecond.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pipeline.games.odds import Chain, common_divisor
from pipeline.games.wins import TAIL
from pipeline.results import Number

_MOST_LANDINGS = 16  # A game with a memory takes a power of a matrix this wide at each frequency.
_BLOCK = 256  # Frequencies that are computed, and remembered, together.
_MOST_BLOCKS = 256
_DOUBLINGS = 30  # Enough for a billion free deals in a row.
_OUTLINE_POINTS = 2048
_FEW_DEALS = 300  # So few may leave gaps between their totals, which only high frequencies show.
_ROUND_WIDTH = 375  # Times a power of two, it is a multiple of the usual bets.
SLOPES = 2.0 ** np.arange(-27, 7)  # For Chernoff's bound, per unit of money.


class Wager:
    """The result of a deal of one game, in coins. It remembers its transforms, which the machines of a floor share."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._waves: dict[tuple[float, int], Any] = {}
        self._growths: dict[float, Any] = {}

    @classmethod
    def of(cls, chain: Chain | None) -> "Wager | None":
        """None for a game with too many states."""
        return cls(chain) if chain and len(chain.landings) <= _MOST_LANDINGS else None

    def log_transform(self, turn: float, block: int, deals: int) -> Any:
        """For a block of frequencies. At frequency 1, a coin is this share of a full turn."""
        if (turn, block) not in self._waves:
            matrices = self._matrices(2j * np.pi * turn * frequencies(block))
            self._waves[turn, block] = np.log(matrices.ravel()) if self.chain.is_independent else matrices
        waves = self._waves[turn, block]
        return deals * waves if self.chain.is_independent else np.log(self.chain.session_transform(waves, deals))

    def log_growth(self, coin: float, deals: int) -> Any:
        """The logarithm of the mean of exp(slope * total), for each slope down and then up. An overflow is infinite."""
        if coin not in self._growths:
            matrices = self._matrices(coin * np.append(-SLOPES, SLOPES))
            square = self.chain.landings @ matrices
            is_finite = np.isfinite(square).all(axis=(1, 2))
            factors = np.full(len(square), np.inf)
            factors[is_finite] = np.abs(np.linalg.eigvals(square[is_finite])).max(axis=1)
            self._growths[coin] = np.log(factors), matrices / factors[:, None, None]
        rates, scaled = self._growths[coin]
        return deals * rates + (0 if self.chain.is_independent else np.log(self.chain.session_transform(scaled, deals)))

    def _matrices(self, exponents: Any) -> Any:
        """(exponents, states, landings)"""
        matrices = np.zeros((len(exponents), *self.chain.landings.T.shape), exponents.dtype)
        for step in self.chain.steps:
            cost = np.exp(-exponents * float(self.chain.stakes[step.state]))
            matrices[:, step.state, step.landing] += step.odds.transform(exponents) * cost
        return matrices


class PaidGames(Wager):
    """A wager whose step is a whole game: a deal, then any number of free ones, and then a landing on a paid state.

    With F for one free deal's transform, "any number" is 1 + F + F² + ..., or (1 + F)(1 + F²)(1 + F⁴)... Where that
    has no limit it overflows, and `Total` passes over such a slope.
    """

    def __init__(self, chain: Chain) -> None:
        is_paid = np.array(chain.stakes) > 0
        self._to_free = chain.landings * ~is_paid
        self._ending = chain.landings @ is_paid  # (landings,) the chance that the game ends there
        to_paid = chain.landings * is_paid / np.where(self._ending, self._ending, 1)[:, None]
        super().__init__(replace(chain, landings=to_paid))

    def _matrices(self, exponents: Any) -> Any:
        games = super()._matrices(exponents)
        free = self._to_free @ games
        for _ in range(_DOUBLINGS if self._to_free.any() else 0):
            games, free = games + games @ free, free @ free
        return games * self._ending


class Deals(NamedTuple):
    wager: Wager
    number: int
    coin: Fraction = Fraction(1)  # Its value in money.


class Total:
    """The result, in money, of all these deals. It is a whole number of `unit`, such as $1.25 on a quarter machine.

    Chernoff's bound gives a *window* of totals that the result all but never leaves. A transform treats that window as
    a circle, so one that did leave it would be counted at the other end.
    """

    def __init__(self, parts: Sequence[Deals]) -> None:
        self.unit = common_divisor({part.wager.chain.spacing * part.coin for part in parts})
        with np.errstate(all="ignore"):
            growths = sum(part.wager.log_growth(float(part.coin), part.number) for part in parts)
            bounds = np.where(np.isfinite(growths), growths - math.log(TAIL), np.inf).reshape(2, -1) / SLOPES
            down, up = np.minimum(bounds.min(axis=1) / float(self.unit), 2**60)  # `of` refuses a window so wide.
            self._first: int = math.floor(-down)
            self._last: int = math.ceil(up)
            # Windows have few widths in money, so that the totals of different machines share their transforms.
            doublings = math.ceil(math.log2((self._last - self._first + 2) * self.unit / _ROUND_WIDTH))
            self._size = math.ceil(_ROUND_WIDTH * Fraction(2) ** doublings / self.unit)
            transform = self._transform(parts)
        self._angles = 2 * np.pi / self._size * np.arange(1, len(transform) + 1)
        # A frequency's sum over a run of totals is a geometric series.
        self._series = transform * np.exp(-1j * self._angles * (self._first % self._size))
        self._series /= np.expm1(-1j * self._angles)

    @classmethod
    def of(cls, parts: Sequence[Deals]) -> "Total | None":
        """None if a giant award makes the window so wide that its frequencies cannot tell one bet from the next."""
        total, stake = cls(parts), max(part.coin * max(part.wager.chain.stakes) for part in parts)
        has_faded = len(total._series) < _BLOCK * (_MOST_BLOCKS - 1)
        return total if has_faded or total.unit * total._size <= 2 * len(total._series) * stake else None

    def at_most(self, result: Fraction) -> float:
        return self._up_to(math.floor(result / self.unit))

    def at_least(self, result: Fraction) -> float:
        return 1 - self._up_to(math.ceil(result / self.unit) - 1)

    def quantile(self, share: float) -> Fraction:
        """The least result that is not passed with this chance."""
        cell = int(np.searchsorted(self._outline, share))
        low, high = (self._first + edge * self._size // len(self._outline) for edge in (cell - 2, cell + 1))
        if not self._up_to(low) < share <= self._up_to(high):  # Between a few deals' totals, the outline ripples.
            low, high = self._first, self._last
        below: int = bisect_left(range(low, high), share, key=self._up_to)
        return self.unit * (low + below)

    def return_range(self, staked: Number, confidence: float) -> tuple[float, float]:
        """With as much chance below it as above it."""
        low, high = (float(1 + self.quantile((1 + side * confidence) / 2) / staked) for side in (-1, 1))
        return low, high

    @cached_property
    def _outline(self) -> Any:
        """`_up_to` at evenly spaced totals, by one Fourier transform. It narrows the search for a quantile."""
        points = max(2 ** len(self._series).bit_length(), _OUTLINE_POINTS)
        waves = (np.fft.fft(np.append(0, self._series), points) - self._series.sum()).real
        return np.maximum.accumulate(np.arange(points) / points + 2 * waves / self._size)

    def _up_to(self, units: int) -> float:
        """The chance of at most so many. Frequency 0 spreads it evenly over the window, and the others correct that."""
        if not self._first <= units < self._last:
            return float(units >= self._last)
        count = units - self._first + 1
        waves = float((self._series @ np.expm1(-1j * self._angles * count)).real)
        return min(max((count + 2 * waves) / self._size, 0.0), 1.0)

    def _transform(self, parts: Sequence[Deals]) -> Any:
        """At the frequencies from 1 up, until they fade."""
        width = self.unit * self._size
        turns, blocks = [float(part.coin / width) for part in parts], []
        is_few = sum(part.number for part in parts) < _FEW_DEALS
        may_revive = len(parts) > 1 and is_few and self._size < _MOST_BLOCKS * _BLOCK
        for block in range(min(math.ceil(self._size // 2 / _BLOCK), _MOST_BLOCKS)):
            logs = (part.wager.log_transform(turn, block, part.number) for part, turn in zip(parts, turns, strict=True))
            blocks.append(np.nan_to_num(np.exp(sum(logs))))
            if not may_revive and np.abs(blocks[-1][_BLOCK // 2 :]).max() < TAIL:
                break
        transform = np.concatenate(blocks)[: self._size // 2]
        # Each frequency also stands for its mirror image, unless it is its own.
        transform[(self._size - 1) // 2 :] /= 2
        return transform[: np.flatnonzero(np.abs(transform) > TAIL / 100).max(initial=0) + 1]


def frequencies(block: int) -> Any:
    return np.arange(block * _BLOCK, (block + 1) * _BLOCK) + 1
