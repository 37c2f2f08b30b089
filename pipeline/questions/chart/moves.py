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
from typing import NamedTuple

import numpy as np

from pipeline.questions.chart.situations import ChartSituations
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined, kernel

SMALLEST_GAIN = 1e-10
SEATS = 128  # A line keeps its *seat* in the sums while its *place* in the order changes. Seat 0 is the closing line's.
_SLOT_BITS = 6  # A choice is a place or a seat, with a slot in these low bits.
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
    changes: Floats  # (SEATS, SEATS, 2, lines) what each line would add by playing them in place of either

    @classmethod
    def empty(cls, situations: int, lines: int) -> "PairSums":
        # Few pairs occur, and pages of a map that are never touched take no memory.
        shape = SEATS, SEATS, 2, lines
        changes = np.frombuffer(mmap.mmap(-1, 8 * math.prod(shape))).reshape(shape)
        return cls(np.full((situations, 2), -1, np.int16), np.zeros(shape[:2], np.int64), np.zeros(shape[:3]), changes)


class ChartMoves(NamedTuple):
    """A move is its change in loss, a new line, and a place."""

    loss: float  # Of the chart as it is.
    removals: Floats  # (places,) only the change in loss
    swaps: Floats  # (places, 3) that line goes, and the new one stands before the place
    growths: Floats  # (places + 1, 3) the new line pushes that one down to the place; the last just inserts
    takeovers: Floats  # (places + 1, lines) the change in loss if the line played what it fits of the place's deals


def weigh_moves(
    situations: ChartSituations, fits: Fits, sums: PairSums, order: Ints, seats: Ints, costs: Floats
) -> ChartMoves:
    """Bring `sums` up to date for these lines in these seats. `costs` (lines,) is a charge for using each line."""
    length, (lines, cells) = len(order), fits.by_line.shape
    cell_places = np.full((cells, 2), length << _SLOT_BITS, np.int32)
    _update(situations, fits, sums, order, seats, cell_places, np.zeros(lines, np.int32))
    moves = ChartMoves(
        0.0, -costs[order], np.zeros((length, 3)), np.zeros((length + 1, 3)), np.zeros((length + 1, lines))
    )
    scratch = np.zeros((length + 1, length + 1)), *np.zeros((3, lines))
    return moves._replace(loss=_weigh(sums, order, seats, costs, scratch, moves))


@kernel
def _update(
    situations: ChartSituations, fits: Fits, sums: PairSums, order: Ints, seats: Ints, cell_places: Ints, taken: Ints
) -> None:
    for place in range(len(order) - 1, -1, -1):  # The first two places that fit each cell.
        for cell in range(len(cell_places)):
            if fits.by_line[order[place], cell]:
                cell_places[cell, 1], cell_places[cell, 0] = cell_places[cell, 0], place << _SLOT_BITS
    for situation in range(len(sums.choices)):
        cells = situations.cells[situations.starts[situation] : situations.starts[situation + 1]]
        first = second = len(order) << _SLOT_BITS  # The least choice wins: the first place, and then the first slot.
        for slot in range(len(cells)):
            first = min(first, cell_places[cells[slot], 0] + slot)
        for slot in range(len(cells)):
            is_first = cell_places[cells[slot], 0] == first & ~_SLOT_MASK
            second = min(second, cell_places[cells[slot], int(is_first)] + slot)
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
    first = sums.choices[situation, 0]
    second = sums.choices[situation, 1]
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
def _weigh(
    sums: PairSums, order: Ints, seats: Ints, costs: Floats, scratch: tuple[Floats, ...], moves: ChartMoves
) -> float:
    """Fill in the moves, and return the chart's loss."""
    (drops, free_costs, inserted, changes), takeovers = scratch, moves.takeovers
    length, loss = len(order), 0.0
    _copy(free_costs, costs)
    for line in order:
        loss, free_costs[line] = loss + costs[line], np.inf
    for first in range(length + 1):
        for second in range(first, length + 1):
            if sums.members[seats[first], seats[second]]:
                _add(takeovers[first], sums.changes[seats[first], seats[second], 0], 1)
                losses = sums.losses[seats[first], seats[second]]
                loss, drops[first, second] = loss + losses[0], losses[1] - losses[0]
    _copy(inserted, free_costs)
    for gone in range(length, -1, -1):
        _add(inserted, takeovers[gone], 1)
        _consider(moves.growths[length], inserted, 0.0, gone)
        if gone == length:
            continue
        # Replace the line: its deals fall to their second choice, unless the new line stands before that.
        for drop in drops[gone]:
            moves.removals[gone] += drop
        _copy(changes, free_costs)
        changes[order[gone]] = costs[order[gone]]
        for place in range(length, -1, -1):
            if place != gone:
                _add(changes, takeovers[place], 1)
            if place > gone and sums.members[seats[gone], seats[place]]:
                _add(changes, sums.changes[seats[gone], seats[place], 1], 1)
            _consider(moves.swaps[gone], changes, moves.removals[gone], place)
        # Split it: a new line takes its place, and it moves down past the second choices of its deals.
        dropped = 0.0
        _copy(changes, inserted)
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
def _copy(target: Floats, source: Floats) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@inlined
def _consider(move: Floats, changes: Floats, extra: float, place: int) -> None:
    """Make `move` the best of itself and of putting each line at `place`."""
    bar, better = move[0] - extra - SMALLEST_GAIN / 2, 0
    for line in range(len(changes)):  # This loop vectorises, and seldom finds any.
        better += changes[line] < bar
    for line in range(len(changes) if better else 0):
        if changes[line] + extra < move[0] - SMALLEST_GAIN / 2:
            move[0], move[1], move[2] = changes[line] + extra, line, place
