"""Weighing every single change to a chart at once. A *move* removes a line, inserts one, or does both.

A deal is played by the first line that fits it. Take that line out, and the second that fits plays it. Put a new line
above it, and the new one plays it if it fits. So whatever one move does to a deal depends only on its first line, its
second, and the new one.

Say the chart has "4 to a flush" above "low pair", and the deal is 8s 8h 5s 3s 2s. Those are its first and second lines.
Removing the first costs the difference between holding four spades and holding the eights. Inserting "3 to a straight
flush" above it costs the difference between four spades and 5s 3s 2s, and anywhere lower it costs nothing.

So for each pair of a first and a second line, `PairSums` adds up those differences over all the deals that have that
pair, for every candidate line. Any move's cost is then a sum of a few of its rows. After a move, only the deals whose
pair has changed are added again. `situations` says how deals are grouped into situations, and what cells and slots are.
"""

import math
import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .situations import ChartSituations

SMALLEST_GAIN = 1e-10
SEATS = 128  # A line keeps its *seat* in the sums while its index in the order changes. Seat 0 is the closing line's.
_SLOT_BITS = 6  # A choice is an index or a seat, with a slot in these low bits.
_SLOT_MASK = 2**_SLOT_BITS - 1


class Fits(NamedTuple):
    """Which candidate lines fit which cells, both ways round."""

    by_line: Bools  # (lines, cells)
    starts: Ints  # (cells + 1,) of each cell's entries in `lines`
    lines: Ints

    @classmethod
    def of(cls, by_line: Bools) -> "Fits":
        cells, lines = np.nonzero(by_line.T)
        starts = np.searchsorted(cells, np.arange(by_line.shape[1] + 1))
        return cls(np.ascontiguousarray(by_line), starts.astype(np.uint32), lines.astype(np.uint16))


class PairSums(NamedTuple):
    choices: Ints  # (situations, 2) the seat and slot of the first line that fits, and of the second; -1 at first
    members: Ints  # (SEATS, SEATS) by first and second seat: how many situations
    losses: Floats  # (SEATS, SEATS, 2) their loss by the first, and by the second
    changes: Floats  # (SEATS, SEATS, 2, lines) what each line would add by playing them instead of either

    @classmethod
    def empty(cls, situations: int, lines: int) -> "PairSums":
        # Few pairs occur, and pages of a map that are never touched take no memory.
        shape = SEATS, SEATS, 2, lines
        changes = np.frombuffer(mmap.mmap(-1, 8 * math.prod(shape))).reshape(shape)
        return cls(np.full((situations, 2), -1, np.int16), np.zeros(shape[:2], np.int64), np.zeros(shape[:3]), changes)


# A move puts a new `line` before the one at `index` in the order, and the loss grows by `change`.
_MOVE = np.dtype([("change", float), ("line", int), ("index", int)])


class ChartMoves(NamedTuple):
    """The best move of each kind, for each line of the order."""

    loss: float  # Of the chart as it is.
    removals: Floats  # (length,) the change in loss if that line just goes
    swaps: NDArray[np.void]  # (length,) that line goes, and a new one comes in
    growths: NDArray[np.void]  # (length + 1,) a new line stands for that one, which moves down; the last just inserts
    takeovers: Floats  # (length + 1, lines) the change in loss if a line played what it fits of that one's deals


def weigh_moves(
    situations: ChartSituations, fits: Fits, sums: PairSums, order: Ints, seats: Ints, costs: Floats
) -> ChartMoves:
    """Bring `sums` up to date for these lines in these seats. `costs` (lines,) is a charge for using each line."""
    length, (lines, cells) = len(order), fits.by_line.shape
    first_two = np.full((cells, 2), length << _SLOT_BITS, np.int32)
    _update(situations, fits, sums, order, seats, first_two, np.zeros(lines, np.int32))
    swaps, growths = np.zeros(length, _MOVE), np.zeros(length + 1, _MOVE)
    moves = ChartMoves(0.0, -costs[order], swaps, growths, np.zeros((length + 1, lines)))
    return moves._replace(loss=_weigh(sums, order, seats, costs, np.zeros((length + 1, length + 1)), moves))


@kernel
def _update(
    situations: ChartSituations, fits: Fits, sums: PairSums, order: Ints, seats: Ints, first_two: Ints, taken: Ints
) -> None:
    for index in range(len(order) - 1, -1, -1):  # The first two lines that fit each cell.
        for cell in range(len(first_two)):
            if fits.by_line[order[index], cell]:
                first_two[cell, 1], first_two[cell, 0] = first_two[cell, 0], index << _SLOT_BITS
    for situation in range(len(sums.choices)):
        cells = situations.cells[situations.starts[situation] : situations.starts[situation + 1]]
        first = second = len(order) << _SLOT_BITS  # The least choice wins: the first line, and then the first slot.
        for slot in range(len(cells)):
            first = min(first, first_two[cells[slot], 0] + slot)
        for slot in range(len(cells)):
            is_first = first_two[cells[slot], 0] == first & ~_SLOT_MASK
            second = min(second, first_two[cells[slot], int(is_first)] + slot)
        first = seats[first >> _SLOT_BITS] << _SLOT_BITS | first & _SLOT_MASK
        second = seats[second >> _SLOT_BITS] << _SLOT_BITS | second & _SLOT_MASK
        if first != sums.choices[situation, 0] or second != sums.choices[situation, 1]:
            if sums.choices[situation, 0] >= 0:
                _add_situation(situations, fits, sums, situation, -1, taken)
            sums.choices[situation, 0], sums.choices[situation, 1] = first, second
            _add_situation(situations, fits, sums, situation, 1, taken)


@inlined
def _add_situation(
    situations: ChartSituations, fits: Fits, sums: PairSums, situation: int, sign: int, taken: Ints
) -> None:
    start = situations.starts[situation]
    first, second = sums.choices[situation, 0], sums.choices[situation, 1]
    first_loss = situations.losses[start + (first & _SLOT_MASK)]
    second_loss = situations.losses[start + (second & _SLOT_MASK)]
    pair, stamp = (first >> _SLOT_BITS, second >> _SLOT_BITS), sign * (situation + 1)
    sums.members[pair] += sign
    sums.losses[pair][0] += sign * first_loss
    sums.losses[pair][1] += sign * second_loss
    over_first, over_second = sums.changes[pair][0], sums.changes[pair][1]
    for slot in range(start, situations.starts[situation + 1]):
        cell, loss = situations.cells[slot], situations.losses[slot]
        for index in range(np.uint64(fits.starts[cell]), np.uint64(fits.starts[cell + 1])):
            line = fits.lines[index]
            if taken[line] != stamp:  # A line takes the first slot that it fits.
                taken[line] = stamp
                over_first[line] += sign * (loss - first_loss)
                over_second[line] += sign * (loss - second_loss)


@kernel
def _weigh(sums: PairSums, order: Ints, seats: Ints, costs: Floats, drops: Floats, moves: ChartMoves) -> float:
    """Fill in the moves, and return the chart's loss. `drops` gets what each pair loses by falling to its second."""
    length, loss, takeovers, free_costs = len(order), 0.0, moves.takeovers, costs.copy()
    for line in order:
        loss, free_costs[line] = loss + costs[line], np.inf
    for first in range(length + 1):
        for second in range(first, length + 1):
            if sums.members[seats[first], seats[second]]:
                _add(takeovers[first], sums.changes[seats[first], seats[second], 0], 1)
                losses = sums.losses[seats[first], seats[second]]
                loss, drops[first, second] = loss + losses[0], losses[1] - losses[0]
    inserted = free_costs.copy()
    for gone in range(length, -1, -1):
        _add(inserted, takeovers[gone], 1)
        _consider(moves.growths[length], inserted, 0.0, gone)
        if gone == length:
            continue
        # Replace the line: its deals fall to their second choice, unless the new line stands before that.
        for drop in drops[gone]:
            moves.removals[gone] += drop
        changes = free_costs.copy()
        changes[order[gone]] = costs[order[gone]]
        for index in range(length, -1, -1):
            if index != gone:
                _add(changes, takeovers[index], 1)
            if index > gone and sums.members[seats[gone], seats[index]]:
                _add(changes, sums.changes[seats[gone], seats[index], 1], 1)
            _consider(moves.swaps[gone], changes, moves.removals[gone], index)
        # Split it: a new line stands for it, and it moves down past the second choices of its deals.
        dropped, changes = 0.0, inserted.copy()
        for passed in range(gone + 1, length):
            if sums.members[seats[gone], seats[passed]]:
                dropped += drops[gone, passed]
                _add(changes, sums.changes[seats[gone], seats[passed], 1], 1)
                _add(changes, sums.changes[seats[gone], seats[passed], 0], -1)
                _consider(moves.growths[gone], changes, dropped, passed + 1)
    return loss


@inlined
def _add(target: Floats, source: Floats, factor: int) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@inlined
def _consider(move: Any, changes: Floats, extra: float, index: int) -> None:
    """Make `move` the best of itself and of putting each line at `index`."""
    bar = move["change"] - SMALLEST_GAIN / 2
    for line, change in enumerate(changes):
        if change + extra < bar:
            move["change"], move["line"], move["index"] = change + extra, line, index
            bar = change + extra - SMALLEST_GAIN / 2
