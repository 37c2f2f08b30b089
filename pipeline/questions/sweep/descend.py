"""Evaluating a box of paytables by halving it.

Each half has fewer open choices than the whole, and one that misses `keep` is skipped. A box that is small enough is a
*tile*, whose paytables decide the choices that are left side by side.

With the royal paying from 500 to 3,000, Ks Qs Js Ts 9s is open: the royal draw overtakes the straight flush at
2,275. Halve the box at 1,750. In the lower half that deal is settled, and none of its paytables looks at it again.
"""

from typing import NamedTuple

import numpy as np

from pipeline.questions.sweep.narrow import Choices, PayBox, narrow, pay_columns
from pipeline.questions.sweep.tile import TILE_SIZE, Axes, Scale, Tile, evaluate_tile
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

_SLACK = 1e-9  # Bounds are rounded doubles, so a box is skipped only if it misses by more than this.


class _Levels(NamedTuple):
    """Level 0 holds the input, and level d + 1 what stays open in the box being visited at depth d."""

    counts: Ints  # (levels,) of choices
    weights: Ints  # (levels, ...) these three as in Choices
    starts: Ints
    members: Ints
    settled: Ints  # (levels, columns)


class _Stack(NamedTuple):
    """The boxes still to visit."""

    depths: Ints
    firsts: Ints  # (levels, axes) the first index on each axis
    lasts: Ints


def descend(
    vectors: Ints, choices: Choices, settled: Ints, box: PayBox, axes: Axes, scale: Scale
) -> tuple[Ints, Floats]:
    """The number in the grid (n,) and the return, variance and hit frequency (3, n) of each paytable kept."""
    size = int(axes.shape.prod())
    depth = 2 + sum(length.bit_length() for length in axes.shape.tolist())
    start = np.array(len(choices.weights)), choices.weights, choices.starts, np.pad(choices.members, (0, 1)), settled
    levels = _Levels(*(np.repeat(each[None], depth, axis=0) for each in start))
    stack = _Stack(
        np.zeros(depth, np.int64), np.zeros((depth, len(axes.shape)), np.int64), np.tile(axes.shape - 1, (depth, 1))
    )
    scratch, tile = (np.empty(len(settled)), np.empty(2)), Tile.empty(len(settled), len(box.line_low))
    numbers, figures = np.empty(size, np.int64), np.empty((3, size))  # Pages never touched take no memory.
    found = _descend(vectors, levels, stack, box, axes, scale, tile, scratch, numbers, figures)
    return numbers[:found], figures[:, :found]


@kernel
def _descend(
    vectors: Ints,
    levels: _Levels,
    stack: _Stack,
    box: PayBox,
    axes: Axes,
    scale: Scale,
    tile: Tile,
    scratch: tuple[Floats, Floats],
    numbers: Ints,
    figures: Floats,
) -> int:
    counts, weights, starts, members, sums = levels
    depths, firsts, lasts = stack
    doubt, bounds = scratch
    found, top = 0, 0
    while top >= 0:
        depth, first, last, paytables = depths[top], firsts[top], lasts[top], 1
        for axis, line in enumerate(axes.lines):
            box.line_low[line] = axes.pays[axis, first[axis]]
            box.line_high[line] = axes.pays[axis, last[axis]]
            paytables *= last[axis] - first[axis] + 1
        pay_columns(box.column_lines, box.line_low, box.low)
        pay_columns(box.column_lines, box.line_high, box.high)
        _copy(sums[depth], sums[depth + 1])
        parent = Choices(weights[depth], starts[depth], members[depth])
        child = Choices(weights[depth + 1], starts[depth + 1], members[depth + 1])
        counts[depth + 1] = narrow(vectors, parent, counts[depth], box, child, sums[depth + 1], doubt, bounds)
        least, most = bounds[0] / scale.total / scale.ticks, bounds[1] / scale.total / scale.ticks
        if least > scale.keep[0, 1] + _SLACK or most < scale.keep[0, 0] - _SLACK:
            top -= 1
        elif paytables > TILE_SIZE:
            # Where part of the box misses `keep`, halve where the return moves most, so as to skip a half.
            if least < scale.keep[0, 0] or most > scale.keep[0, 1]:
                _copy(sums[depth + 1], doubt)
            axis = _axis_to_halve(box, axes.lines, doubt)
            depths[top] = depths[top + 1] = depth + 1
            _copy(first, firsts[top + 1])
            _copy(last, lasts[top + 1])
            lasts[top + 1, axis] = (first[axis] + last[axis]) // 2
            firsts[top, axis] = lasts[top + 1, axis] + 1
            top += 1
        else:
            left = vectors, child, counts[depth + 1], sums[depth + 1]
            found = evaluate_tile(left, (first, last), box, axes, scale, tile, numbers, figures, found)
            top -= 1
    return found


@inlined
def _axis_to_halve(box: PayBox, axis_lines: Ints, importance: Floats) -> int:
    best, best_score = 0, -1.0
    for axis, line in enumerate(axis_lines):
        if box.line_high[line] > box.line_low[line]:
            score = 0.0
            for column in range(len(importance)):
                for place in range(box.column_lines.shape[1]):
                    if box.column_lines[column, place] == line:
                        score += abs(importance[column]) * max(box.line_high[line] - box.low[column], 0.0)
                        break
            if score > best_score:
                best, best_score = axis, score
    return best


@inlined
def _copy(source: Ints, target: Ints | Floats) -> None:
    """Slice assignment does the same, but takes seconds to compile."""
    for place in range(len(source)):
        target[place] = source[place]
