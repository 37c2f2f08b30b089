"""Ruin: being unable to cover the next deal while the session has deals left.

A player's *level* is their bankroll in whole ticks, counted so that the first few levels cannot cover a deal. Stepping
back from the last deal gives the chance of ruin from every level at once. Stepping forward from one level gives when
and where its sessions are ruined. Either way, only the levels from which ruin is still possible are followed.

With one bet left and two deals to play, ruin is a loss on the first: 54.5% in 9/6 Jacks or Better. With three deals it
is that, plus the chance of each pay times the ruin over two deals from the level that the pay leads to.
"""

import math
from fractions import Fraction

import numpy as np
import scipy

from pipeline.runtime.arrays import Floats, Ints

from .session import Stops
from .steps import step_all
from .walk import Grid, Moves

# Work is counted in multiplications. A step takes one for each level and move, or by transform this many for each pair
# of states.
_TRANSFORM_WORK = 176


def work(grid: Grid, deals: int) -> float:
    """Of one pass, forward or back."""
    levels = grid.reach(-1, (deals + 1) // 2) * grid.ticks + 1
    return float(deals * levels * min(len(grid.moves.pays), _TRANSFORM_WORK * len(grid.moves.pairs[0])))


def ruin_by_bankroll(grid: Grid, deals: int) -> Floats:
    """The chance for a bankroll of 0, 1, 2... bets. Beyond the end it is below TAIL."""
    firsts, short = _first_levels(grid, deals, Fraction(0)), _short_levels(grid)
    at_last_deal = (np.arange(short.max()) < short[:, None]).astype(float)
    ruin, _ = _step(grid.moves, at_last_deal, np.diff(firsts)[::-1].copy(), _widths(grid, deals)[1:], short, 1)
    return np.asarray(np.clip(np.append(ruin[grid.chain.start, -firsts[0] :], 0)[:: grid.ticks], 0, 1))


def stops(grid: Grid, deals: int, bankroll: Fraction) -> Stops:
    """The bankroll must cover the first deal."""
    firsts, short, moves = _first_levels(grid, deals, bankroll), _short_levels(grid), grid.moves
    start = np.zeros((len(short), 1 - firsts[0]))
    start[grid.chain.start, -1] = 1
    forward = Moves(moves.following, moves.states, -moves.pays, moves.chances)
    return Stops(firsts, _step(forward, start, -np.diff(firsts), _widths(grid, deals)[-2::-1].copy(), short, 0)[1])


def _first_levels(grid: Grid, deals: int, bankroll: Fraction) -> Ints:
    """(deals,) the total pay, in ticks, that puts a player at level 0 before each deal."""
    step, start = grid.cost * grid.ticks, (min(grid.stakes) - bankroll) * grid.ticks
    scale = math.lcm(step.denominator, start.denominator)
    covering = -((-int(start * scale) - int(step * scale) * np.arange(deals, dtype=object)) // scale)
    return np.asarray(covering - _margin(grid), np.int64)


def _margin(grid: Grid) -> int:
    """The levels below the smallest stake: enough that no deal can take a player under level 0."""
    return math.ceil(max(grid.stakes) * grid.ticks)


def _short_levels(grid: Grid) -> Ints:
    """(states,) how many levels do not cover the stake."""
    margin, least = _margin(grid), min(grid.stakes)
    return np.array([margin + int((stake - least) * grid.ticks) for stake in grid.stakes])


def _widths(grid: Grid, deals: int) -> Ints:
    """(deals,) the levels from which ruin is possible, when 0, 1, 2... deals come before the last."""
    return np.asarray(np.ceil(grid.reach(-1, np.arange(deals)) * grid.ticks) + _short_levels(grid).max() + 1, np.int64)


def _step(moves: Moves, values: Floats, shifts: Ints, widths: Ints, short: Ints, fill: int) -> tuple[Floats, Floats]:
    """As `step_all`. Where a deal has many moves, each step is a product of Fourier transforms."""
    (rows, others), size = moves.pairs, 0
    if len(moves.pays) <= _TRANSFORM_WORK * len(rows):
        return step_all(moves, values, shifts, widths, short, fill)
    is_short, margin = np.arange(short.max()) < short[:, None], int(np.abs(shifts).max(initial=0))
    caught = np.zeros((len(shifts) + 1, *is_short.shape))
    for step, (shift, width) in enumerate(zip(shifts.tolist(), widths.tolist(), strict=True)):
        if not 2 * (longest := max(values.shape[1], width) + margin) <= size <= 3 * longest:
            size = scipy.fft.next_fast_len(int(2.2 * longest), real=True)
            waves = moves.waves(size, np.abs(moves.pays) < size // 2).conj()  # A larger pay ends all risk.
        sources, targets = scipy.fft.rfft(values, size), np.zeros((len(short), size // 2 + 1), complex)
        for row, other, wave in zip(rows, others, waves, strict=True):
            targets[row] += sources[other] * wave
        values = np.roll(scipy.fft.irfft(targets, size), shift, axis=1)[:, :width]
        caught[step + 1] = values[:, : short.max()] * is_short
        values[:, : short.max()][is_short] = fill
    return values, caught
