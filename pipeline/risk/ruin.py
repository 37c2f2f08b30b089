"""Ruin: being unable to cover the next deal while the session has deals left.

A player's *place* is how many ticks they have above the smallest stake. Stepping back from the last deal gives the
chance of ruin from every place at once. Stepping forward from one place gives how its sessions end.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
import scipy

from pipeline.risk.session import Spread
from pipeline.risk.steps import add_moves
from pipeline.risk.walk import Grid
from pipeline.runtime.arrays import Floats, Ints

# Work is counted in multiplications. A step takes one for each place and move, or by transform this many for each pair
# of a state and a landing.
_TRANSFORM_WORK = 176


def work(grid: Grid, deals: int, bankroll: Fraction | None = None) -> float:
    """Of `ruin_by_bankroll`, or with a bankroll of `stopped_sessions`."""
    half = (deals + 1) // 2
    bets = grid.reach(-1, half) if bankroll is None else float(bankroll) + grid.reach(1, half)
    per_place = min(len(grid.pays), _TRANSFORM_WORK * int(np.count_nonzero(grid.wins.weighted(1))))
    return float(deals * (bets * grid.ticks + 1) * (per_place + grid.chain.landings.size / 8))


def ruin_by_bankroll(grid: Grid, deals: int) -> Floats:
    """The chance for a bankroll of 0, 1, 2... bets. Beyond the end it is below TAIL."""
    needed, is_short = _needed(grid, deals, Fraction(0)), _is_short(grid)
    widths = np.ceil(grid.reach(-1, np.arange(1, deals)) * grid.ticks).astype(np.int64) + is_short.shape[1] + 1
    moves, ruin = _Moves(grid.wins.states, grid.wins.ends, grid.pays, grid.wins.chances), is_short.astype(float)
    for shift, width in zip(np.diff(needed)[::-1].tolist(), widths.tolist(), strict=True):
        landed = np.ones((len(grid.chain.landings), shift + ruin.shape[1]))
        landed[:, shift:] = _mixed(grid.chain.landings, ruin)
        ruin = moves.applied(landed, len(ruin), width)
        ruin[:, : is_short.shape[1]][is_short] = 1
    by_tick = np.concatenate([np.ones(needed[0]), ruin[grid.chain.start], np.zeros(grid.ticks)])
    return np.asarray(np.clip(by_tick[:: grid.ticks], 0, 1))


def stopped_sessions(grid: Grid, deals: int, bankroll: Fraction) -> tuple[Spread, float]:
    """How sessions end that stop at ruin, and the chance that they do."""
    needed, is_short, (landings, states) = _needed(grid, deals, bankroll), _is_short(grid), grid.chain.landings.shape
    if bankroll < grid.stakes[grid.chain.start]:
        return Spread(np.zeros(1), np.ones(1), 0), 1
    spent = np.arange(deals + 1) * float(grid.cost * grid.ticks)
    widths = np.ceil(spent[1:] + grid.reach(1, np.arange(1, deals + 1)) * grid.ticks - needed).astype(np.int64) + 1
    moves, short = _Moves(grid.wins.ends, grid.wins.states, -grid.pays, grid.wins.chances), is_short.shape[1]
    playing, ended = np.zeros((states, 1 - needed[0])), []
    playing[grid.chain.start, -1] = 1
    for deal, shift in enumerate(np.diff(needed).tolist()):
        arrived = _mixed(grid.chain.landings.T, moves.applied(playing, landings, max(widths[deal], shift + short)))
        playing = arrived[:, shift:]
        ended.append(np.append(arrived[:, :shift].sum(axis=0), (playing[:, :short] * is_short).sum(axis=0)))
        playing[:, :short][is_short] = 0
    ended.append(moves.applied(playing, landings, widths[-1]).sum(axis=0))
    # Each piece starts at the least total pay that let the player make its deal. Whole ticks cancel before dividing.
    results = np.concatenate(
        [
            (np.arange(len(piece)) + float(least - grid.cost * grid.ticks * played)) / grid.ticks
            for played, (least, piece) in enumerate(zip(needed.tolist(), ended, strict=True), 1)
        ]
    )
    order, chances = np.argsort(results, kind="stable"), np.concatenate(ended)
    ruined = float(np.clip(chances[: -len(ended[-1])].sum(), 0, 1))
    return Spread(results[order], chances[order], grid.error(deals)), ruined


def _needed(grid: Grid, deals: int, bankroll: Fraction) -> Ints:
    """(deals,) the total pay, in ticks, that with the bankroll covers the smallest stake before each deal."""
    step, start = grid.cost * grid.ticks, (min(grid.stakes) - bankroll) * grid.ticks
    scale = math.lcm(step.denominator, start.denominator)
    return np.asarray(-((-int(start * scale) - int(step * scale) * np.arange(deals, dtype=object)) // scale), np.int64)


def _is_short(grid: Grid) -> Any:
    """(states, places): the first few places do not cover a state whose stake is above the smallest."""
    extra = np.array([int((stake - min(grid.stakes)) * grid.ticks) for stake in grid.stakes])
    return np.arange(extra.max()) < extra[:, None]


def _mixed(weights: Floats, rows: Floats) -> Floats:
    return rows if weights.size == 1 else weights @ rows


class _Moves:
    """One deal as a linear map: target[row, place] is the sum of chance * source[other, place + offset]."""

    def __init__(self, rows: Ints, others: Ints, offsets: Ints, chances: Floats) -> None:
        self._moves = rows, others, offsets, chances
        self._pairs, self._pair_of = np.unique([rows, others], axis=1, return_inverse=True)
        self._size = 0
        self._waves: Any = None

    def applied(self, source: Floats, rows: int, width: int) -> Floats:
        _, _, offsets, chances = self._moves
        if len(chances) <= _TRANSFORM_WORK * self._pairs.shape[1]:
            return add_moves(*self._moves, np.ascontiguousarray(source), rows, width)
        if self._size < 2 * (longest := max(source.shape[1], width)):
            size = self._size = scipy.fft.next_fast_len(int(2.1 * longest), real=True)
            is_near = np.abs(offsets) < size // 2  # The others reach past the end, and would wrap round.
            places = (self._pair_of * size + offsets % size)[is_near]
            by_pair = np.bincount(places, chances[is_near], self._pairs.shape[1] * size)
            self._waves = scipy.fft.rfft(by_pair.reshape(-1, size)).conj()
        sources, targets = scipy.fft.rfft(source, self._size), np.zeros((rows, self._size // 2 + 1), complex)
        for (row, other), waves in zip(self._pairs.T, self._waves, strict=True):
            targets[row] += sources[other] * waves
        return np.asarray(scipy.fft.irfft(targets, self._size)[:, :width])
