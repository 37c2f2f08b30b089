"""Evaluating a few hundred neighbouring paytables at once.

Each paytable has a *lane*. An open contest is decided in all the lanes by the same few passes, each of which the
processor takes several lanes at a time. Doubles hold every value and count exactly, so the lanes agree with the
optimizer to the last hand.

For Ks Qs Js Ts 9s, a few passes find by how much the royal draw leads the straight flush in each lane, one pass marks
the lanes where it is ahead, and a few more add the difference in their final hands to those lanes.
"""

from typing import NamedTuple

import numpy as np

from pipeline.engine.shortlist import Contests
from pipeline.engine.ties import prefers
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined

from .narrow import PayBox, fill_breakers, pay_columns

TILE_SIZE = 256
_LANES_AT_ONCE = 32  # Passes cover a multiple of this many lanes, so that none has a scalar tail.
_CACHE_LINE = 8  # In doubles.
_ROUNDING = 1e-12  # Sums of squared pays are rounded. Those closer than this share are compared in integers.


class Sweeping(NamedTuple):
    """A box of the grid, and what to keep of it. A *corner* (lines + 1,) has an index into each line's pays."""

    pays: Floats  # (lines + 1, most values) in ticks. The last line is "nothing".
    strides: Ints  # (lines + 1,) what one step along each adds to a paytable's number in the box
    keep: Floats  # (3, 2) the range of the return, the variance and the hit frequency
    ticks: int  # To the coin.
    total: int  # Of all combinations.


class Tile(NamedTuple):
    numbers: Ints  # (lanes,) in the box
    line_pays: Floats  # (lanes, lines + 1)
    pays: Floats  # (columns, lanes)
    combinations: Floats  # (columns, lanes)
    varies: Bools  # (columns,) its pay is not the same in all the lanes
    winners: Floats  # (lanes,) the slot of the contest in hand that is best so far,
    best: Floats  # and its lead over the first
    work: Floats  # (lanes,)

    @classmethod
    def empty(cls, columns: int, lines: int) -> "Tile":
        """Passes are twice as fast for rows that start on a cache line, and are not a power of two apart."""
        count, width = 2 * columns + 3, TILE_SIZE + _CACHE_LINE
        room = np.zeros(count * width + _CACHE_LINE)
        rows = room[-room.ctypes.data // 8 % _CACHE_LINE :][: count * width].reshape(count, width)
        (pays, combinations), (winners, best, work) = np.split(rows[3:], 2), rows[:3]
        numbers, line_pays = np.zeros(TILE_SIZE, np.int64), np.zeros((TILE_SIZE, lines))
        return cls(numbers, line_pays, pays, combinations, np.zeros(columns, np.bool_), winners, best, work)


@inlined
def evaluate_tile(
    vectors: Ints,
    contests: Contests,
    settled: Floats,
    box: PayBox,
    search: Sweeping,
    tile: Tile,
    lanes: int,
    kept: Floats,
) -> int:
    """Fill rows of `kept` with the number and three figures of each lane that is kept, and return how many they are.

    This overwrites `box` and `settled`.
    """
    found = 0
    for contest, weight in enumerate(contests.weights):
        entrants = contests.entrants[contests.starts[contest] : contests.starts[contest + 1]]
        _decide(vectors, entrants, weight, box, tile, lanes)
        for column in range(len(settled)):
            settled[column] += weight * vectors[entrants[0], column]
    for lane in range(lanes):
        paid = squared = hits = 0.0
        for column in range(len(settled)):
            hands, pay = settled[column] + tile.combinations[column, lane], tile.pays[column, lane]
            paid += hands * pay
            squared += hands * pay * pay
            hits += hands * (pay > 0)
        rtp, is_kept = paid / search.total / search.ticks, True
        variance = squared / search.total / search.ticks**2 - rtp**2
        kept[found, 0] = tile.numbers[lane]
        for index, figure in enumerate((rtp, variance, hits / search.total)):
            kept[found, 1 + index] = figure
            is_kept &= search.keep[index, 0] <= figure <= search.keep[index, 1]
        found += is_kept
    return found


@inlined
def lay_out(first: Ints, last: Ints, corner: Ints, box: PayBox, search: Sweeping, tile: Tile, lanes: int) -> None:
    """Give each paytable from `first` to `last` its lane. `corner` starts at the first, and turns as an odometer."""
    for column in range(len(box.low)):
        tile.varies[column] = box.low[column] != box.high[column]
    for lane in range(lanes):
        number = 0
        for line in range(len(corner)):
            number += search.strides[line] * corner[line]
            tile.line_pays[lane, line] = search.pays[line, np.uint64(corner[line])]
        tile.numbers[lane] = number
        pay_columns(box.column_lines, tile.line_pays[lane], box.low)
        for column in range(len(box.low)):
            tile.pays[column, lane], tile.combinations[column, lane] = box.low[column], 0
        for line in range(len(corner)):
            if corner[line] < last[line]:
                corner[line] += 1
                break
            corner[line] = first[line]


@inlined
def _decide(vectors: Ints, entrants: Ints, weight: float, box: PayBox, tile: Tile, lanes: int) -> None:
    """Add to each lane's combinations what its best vector has over the first."""
    first, winners, best, work = vectors[entrants[0]], tile.winners, tile.best, tile.work
    padded = lanes + -lanes % _LANES_AT_ONCE
    for lane in range(padded):
        winners[lane] = best[lane] = 0
    for slot in range(1, len(entrants)):
        vector, fixed, ties = vectors[entrants[slot]], 0.0, 0
        for column in range(len(first)):
            fixed += (vector[column] - first[column]) * (not tile.varies[column]) * box.low[column]
        for lane in range(padded):
            work[lane] = fixed
        for column in range(len(first)):
            _add_multiple(work, tile.pays[column], (vector[column] - first[column]) * tile.varies[column], padded)
        for lane in range(padded):
            lead, so_far, winner = work[lane], best[lane], winners[lane]
            ties += lead == so_far
            winners[lane], best[lane] = float(slot) if lead > so_far else winner, max(lead, so_far)
        for lane in range(lanes if ties else 0):
            if work[lane] == best[lane] and winners[lane] != slot:
                wins = _wins_tie(vectors, entrants[slot], entrants[int(winners[lane])], box, tile, lane)
                winners[lane] = slot if wins else winners[lane]
    for slot in range(1, len(entrants)):
        vector = vectors[entrants[slot]]
        for lane in range(padded):
            work[lane] = (winners[lane] == slot) * weight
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
        more_squares += term
        size += abs(term)
    if abs(more_squares) > _ROUNDING * size:
        return more_squares < 0
    for line in range(len(box.line_low)):
        box.line_low[line] = box.line_high[line] = tile.line_pays[lane, line]
    for column in range(len(box.low)):
        box.low[column] = box.high[column] = tile.pays[column, lane]
    return prefers(vectors, vector, holder, box.breakers[: fill_breakers(box)]) > 0
