"""The kernels that move a walk's chances on by a deal."""

import numpy as np

from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

_TILE = 1024  # Places that stay in the processor's cache while every move is added to them.


@kernel
def add_moves(
    rows: Ints, others: Ints, offsets: Ints, chances: Floats, source: Floats, count: int, width: int
) -> Floats:
    """(count, width): for each move, its chance times source[other, place + offset] is added at [row, place]."""
    target = np.zeros((count, width))
    for tile in range(0, width, _TILE):
        for move in range(len(chances)):
            first = max(tile, -offsets[move])
            _add(target[rows[move], first : tile + _TILE], chances[move], source[others[move], first + offsets[move] :])
    return target


@kernel
def step_between(moves: Ints, chances: Floats, start: int, width: int, hands: int) -> Floats:
    """A walk of at most `hands` moves that stops outside 0 to `width`: the mean number made from each place."""
    now, later, visits = np.zeros(width), np.zeros(width), np.zeros(width)
    now[start] = 1
    for _ in range(hands):
        _add(visits, 1.0, now)
        later[:] = 0
        for move in range(len(moves)):
            _add(later[max(moves[move], 0) :], chances[move], now[max(-moves[move], 0) :])
        now, later = later, now
    return visits


@inlined
def _add(target: Floats, weight: float, source: Floats) -> None:
    for index in range(min(len(target), len(source))):
        target[index] += weight * source[index]
