"""Evaluating a few hundred neighbouring paytables at once.

Each paytable has a *lane*. An open choice is decided in all the lanes by the same few passes, each of which the
processor takes several lanes at a time. Doubles hold every value and count exactly, so the lanes agree with the
optimizer to the last hand.

For Ks Qs Js Ts 9s, a few passes find by how much the royal draw leads the straight flush in each lane, one pass marks
the lanes where it is ahead, and a few more add the difference in their final hands to those lanes.
"""

from typing import NamedTuple

import numpy as np

from pipeline.engine.ties import prefers
from pipeline.questions.sweep.narrow import Choices, PayBox, fill_breakers, pay_columns
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined

TILE_SIZE = 256
_LANES_AT_ONCE = 32  # Passes cover a multiple of this many lanes, so that none has a scalar tail.
_CACHE_LINE = 8  # In doubles.
_ROUNDING = 1e-12  # Sums of squared pays are rounded. Those closer than this share are compared in integers.


class Axes(NamedTuple):
    lines: Ints  # (axes,)
    pays: Floats  # (axes, most values) in ticks
    shape: Ints  # (axes,)


class Scale(NamedTuple):
    keep: Floats  # (3, 2) the range of each figure
    ticks: int
    total: int  # Of all combinations.


class Tile(NamedTuple):
    numbers: Ints  # (lanes,) in the grid
    line_pays: Floats  # (lanes, lines + 1)
    pays: Floats  # (columns, lanes)
    combinations: Floats  # (columns, lanes)
    varies: Bools  # (columns,) its pay is not the same in all the lanes
    winners: Floats  # (lanes,) which member of the choice in hand is best so far,
    best: Floats  # and its lead over the first
    work: Floats  # (lanes,)
    steps: Ints  # (axes,) along each

    @classmethod
    def empty(cls, columns: int, lines: int) -> "Tile":
        """Passes are twice as fast for rows that start on a cache line, and are not a power of two apart."""
        count, width = 2 * columns + 3, TILE_SIZE + _CACHE_LINE
        room = np.zeros(count * width + _CACHE_LINE)
        rows = room[-room.ctypes.data // 8 % _CACHE_LINE :][: count * width].reshape(count, width)
        (pays, combinations), (winners, best, work) = np.split(rows[3:], 2), rows[:3]
        numbers, line_pays = np.zeros(TILE_SIZE, np.int64), np.zeros((TILE_SIZE, lines))
        varies, steps = np.zeros(columns, np.bool_), np.zeros(lines - 1, np.int64)
        return cls(numbers, line_pays, pays, combinations, varies, winners, best, work, steps)


@inlined
def evaluate_tile(
    left: tuple[Ints, Choices, int, Ints],
    corners: tuple[Ints, Ints],
    box: PayBox,
    axes: Axes,
    scale: Scale,
    tile: Tile,
    numbers: Ints,
    figures: Floats,
    found: int,
) -> int:
    """Add the paytables that are kept to the `found` in `numbers` and `figures`, and return how many there are now.

    `left` is the vectors, the open choices, their count, and the settled combinations. This overwrites `box`.
    """
    vectors, choices, count, settled = left
    lanes = _lay_out(corners[0], corners[1], box, axes, tile)
    for choice in range(count):
        members = choices.members[choices.starts[choice] : choices.starts[choice + 1]]
        _decide(vectors, members, choices.weights[choice], box, tile, lanes)
        for column in range(len(settled)):
            settled[column] += choices.weights[choice] * vectors[members[0], column]
    for lane in range(lanes):
        paid = squared = hits = 0.0
        for column in range(len(settled)):
            hands, pay = settled[column] + tile.combinations[column, lane], tile.pays[column, lane]
            paid = paid + hands * pay
            squared = squared + hands * pay * pay
            hits = hits + hands * (pay > 0)
        numbers[found], rtp, is_kept = tile.numbers[lane], paid / scale.total / scale.ticks, True
        figures[0, found], figures[1, found] = rtp, squared / scale.total / scale.ticks**2 - rtp**2
        figures[2, found] = hits / scale.total
        for figure in range(3):
            is_kept &= scale.keep[figure, 0] <= figures[figure, found] <= scale.keep[figure, 1]
        found += is_kept
    return found


@inlined
def _lay_out(first: Ints, last: Ints, box: PayBox, axes: Axes, tile: Tile) -> int:
    """Give each paytable from `first` to `last` its lane. Returns how many there are."""
    index, lanes, axis = tile.steps, 0, 0
    for column in range(len(box.low)):
        tile.varies[column] = box.low[column] != box.high[column]
    for each in range(len(index)):
        index[each] = first[each]
    while axis >= 0:
        number = 0
        for each in range(len(index)):
            number = number * axes.shape[each] + index[each]
            tile.line_pays[lanes, np.uint64(axes.lines[each])] = axes.pays[each, np.uint64(index[each])]
        pay_columns(box.column_lines, tile.line_pays[lanes], box.low)
        for column in range(len(box.low)):
            tile.pays[column, lanes], tile.combinations[column, lanes] = box.low[column], 0
        tile.numbers[lanes], lanes, axis = number, lanes + 1, len(index) - 1
        while axis >= 0 and index[axis] == last[axis]:
            index[axis], axis = first[axis], axis - 1
        index[axis] += 1
    return lanes


@inlined
def _decide(vectors: Ints, members: Ints, weight: int, box: PayBox, tile: Tile, lanes: int) -> None:
    """Add to each lane's combinations what its best vector has over the first."""
    first, winners, best, work = vectors[members[0]], tile.winners, tile.best, tile.work
    padded = lanes + -lanes % _LANES_AT_ONCE
    for lane in range(padded):
        winners[lane] = best[lane] = 0
    for member in range(1, len(members)):
        vector, fixed, ties = vectors[members[member]], 0.0, 0
        for column in range(len(first)):
            fixed += (vector[column] - first[column]) * (not tile.varies[column]) * box.low[column]
        for lane in range(padded):
            work[lane] = fixed
        for column in range(len(first)):
            _add_multiple(work, tile.pays[column], (vector[column] - first[column]) * tile.varies[column], padded)
        for lane in range(padded):
            lead, so_far, winner = work[lane], best[lane], winners[lane]
            ties += lead == so_far
            winners[lane], best[lane] = float(member) if lead > so_far else winner, max(lead, so_far)
        for lane in range(lanes if ties else 0):
            if work[lane] == best[lane] and winners[lane] != member:
                wins = _wins_tie(vectors, members[member], members[int(winners[lane])], box, tile, lane)
                winners[lane] = member if wins else winners[lane]
    for member in range(1, len(members)):
        vector = vectors[members[member]]
        for lane in range(padded):
            work[lane] = (winners[lane] == member) * float(weight)
        for column in range(len(first)):
            _add_multiple(tile.combinations[column], work, vector[column] - first[column], padded)


@inlined
def _add_multiple(target: Floats, source: Floats, factor: int, count: int) -> None:
    for lane in range(count if factor else 0):
        target[lane] += factor * source[lane]


@inlined
def _wins_tie(vectors: Ints, vector: int, holder: int, box: PayBox, tile: Tile, lane: int) -> bool:
    """By the tie rule, which the variances nearly always decide."""
    more_squares = size = 0.0
    for column in range(vectors.shape[1]):
        term = (vectors[vector, column] - vectors[holder, column]) * tile.pays[column, lane] ** 2
        more_squares, size = more_squares + term, size + abs(term)
    if abs(more_squares) > _ROUNDING * size:
        return more_squares < 0
    for line in range(len(box.line_low)):
        box.line_low[line] = box.line_high[line] = tile.line_pays[lane, line]
    for column in range(len(box.low)):
        box.low[column] = box.high[column] = tile.pays[column, lane]
    return prefers(vectors, vector, holder, box.breakers[: fill_breakers(box)]) > 0
