"""Evaluating a box of paytables by halving it until no choice is open.

In a box with no open choice one strategy is best throughout, and each paytable costs a dot product.
"""

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.jit import inlined, kernel
from pipeline.sweep.narrow import Box, Choices, narrow, pay_columns

_SMALL_BOX = 16  # Paytables. Listing these is quicker than halving further to skip some.
_SLACK = 1e-9  # Bounds are rounded doubles, so a box is skipped only if it misses by more than this.


@kernel
def descend(
    vectors: Ints,
    choices: Choices,
    settled: Ints,
    column_lines: Ints,
    axis_lines: Ints,
    axis_pays: Floats,
    shape: Ints,
    keep: Floats,
    ticks: int,
    total: int,
) -> tuple[Ints, Floats]:
    """The number in the grid (n,) and the return, variance and hit frequency (3, n) of each paytable kept.

    `axis_pays` is (axes, most values), `keep` is (3, 2), and `total` counts all combinations.
    """
    axes, columns, size, levels = len(shape), len(settled), 1, 2
    for length in shape:
        size *= length
        levels += int(np.log2(length)) + 1
    # Level 0 holds the input, and level d + 1 what stays open in the box being visited at depth d.
    weights = np.empty((levels, len(choices.weights)), np.int64)
    starts = np.zeros((levels, len(choices.starts)), np.uint32)
    members = np.empty((levels, len(choices.members) + 1), np.uint32)
    sums, counts = np.empty((levels, columns), np.int64), np.empty(levels, np.int64)
    _copy(choices.weights, weights[0])
    _copy(choices.starts, starts[0])
    _copy(choices.members, members[0])
    _copy(settled, sums[0])
    counts[0] = len(choices.weights)

    # The stack of boxes to visit: a depth, and the first and last index on each axis.
    depths, firsts, lasts = (
        np.zeros(levels, np.int64),
        np.zeros((levels, axes), np.int64),
        np.empty((levels, axes), np.int64),
    )
    for axis in range(axes):
        lasts[0, axis] = shape[axis] - 1
    box = Box(column_lines, np.zeros(axes + 1), np.zeros(axes + 1), np.empty(columns), np.empty(columns))
    doubt, index = np.empty(columns), np.empty(axes, np.int64)
    numbers, figures = np.empty(size, np.int64), np.empty((3, size))  # Pages never touched take no memory.
    found, top = 0, 0
    while top >= 0:
        depth, first, last = depths[top], firsts[top], lasts[top]
        paytables = 1
        for axis in range(axes):
            box.line_low[axis_lines[axis]] = axis_pays[axis, first[axis]]
            box.line_high[axis_lines[axis]] = axis_pays[axis, last[axis]]
            paytables *= last[axis] - first[axis] + 1
        pay_columns(column_lines, box.line_low, box.low)
        pay_columns(column_lines, box.line_high, box.high)
        _copy(sums[depth], sums[depth + 1])
        parent = Choices(weights[depth], starts[depth], members[depth])
        child = Choices(weights[depth + 1], starts[depth + 1], members[depth + 1])
        counts[depth + 1], least, most = narrow(vectors, parent, counts[depth], box, child, sums[depth + 1], doubt)
        least, most = least / total / ticks, most / total / ticks
        straddles = paytables > _SMALL_BOX and (least < keep[0, 0] or most > keep[0, 1])
        if least > keep[0, 1] + _SLACK or most < keep[0, 0] - _SLACK:
            top -= 1
        elif counts[depth + 1] or straddles:
            if straddles:  # Halve where the return moves most, so that a half can be skipped.
                _copy(sums[depth + 1], doubt)
            axis = _axis_to_halve(box, axis_lines, doubt)
            depths[top] = depths[top + 1] = depth + 1
            _copy(first, firsts[top + 1])
            _copy(last, lasts[top + 1])
            lasts[top + 1, axis] = (first[axis] + last[axis]) // 2
            firsts[top, axis] = lasts[top + 1, axis] + 1
            top += 1
        else:
            _copy(first, index)
            for _ in range(paytables):
                number = 0
                for axis in range(axes):
                    number = number * shape[axis] + index[axis]
                    box.line_low[axis_lines[axis]] = axis_pays[axis, index[axis]]
                pay_columns(column_lines, box.line_low, box.low)
                numbers[found] = number
                found += _record(sums[depth + 1], box.low, total, ticks, keep, figures, found)
                _advance(index, first, last)
            top -= 1
    return numbers[:found], figures[:, :found]


@inlined
def _record(combinations: Ints, pays: Floats, total: int, ticks: int, keep: Floats, figures: Floats, row: int) -> bool:
    """Write one paytable's figures, and say whether to keep them."""
    paid = squared = 0.0
    hits = 0
    for column in range(len(pays)):
        paid += combinations[column] * pays[column]
        squared += combinations[column] * pays[column] * pays[column]
        hits += combinations[column] if pays[column] > 0 else 0
    rtp = paid / total / ticks
    figures[0, row], figures[1, row], figures[2, row] = rtp, squared / total / ticks**2 - rtp**2, hits / total
    is_kept = True
    for figure in range(3):
        is_kept &= keep[figure, 0] <= figures[figure, row] and figures[figure, row] <= keep[figure, 1]
    return is_kept


@inlined
def _axis_to_halve(box: Box, axis_lines: Ints, importance: Floats) -> int:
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
def _advance(index: Ints, first: Ints, last: Ints) -> None:
    axis = len(index) - 1
    while axis >= 0 and index[axis] == last[axis]:
        index[axis] = first[axis]
        axis -= 1
    if axis >= 0:
        index[axis] += 1


@inlined
def _copy(source: Ints, target: Ints | Floats) -> None:
    """Slice assignment does the same, but takes seconds to compile."""
    for place in range(len(source)):
        target[place] = source[place]
