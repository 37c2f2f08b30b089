"""Kernels that weigh every single change to an order of lines at once.

What a change does to a deal depends only on the first and second lines that fit it. So deals are summed by
that pair, and after a change only the deals whose pair changed are summed again.
"""

import math
import mmap
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.cards.subsets import HOLDS
from pipeline.jit import inlined, kernel

SMALLEST_GAIN = 1e-10
SEATS = 128  # A line keeps its seat while its place in the order changes. Seat 0 is the closing line's.
_CLOSING = HOLDS  # The slot of the closing line's hold.


class Groups(NamedTuple):
    """Shapes that the same lines fit are one cell, and deals with the same cells are one group."""

    cells: Ints  # (groups, 33) in the tie rule's order, up to a 0
    losses: Floats  # (groups, 33) the return lost by playing each slot's hold; last, the closing line's
    starts: Ints  # (cells + 1,) of each cell's entries in `lines`
    lines: Ints


class PairSums(NamedTuple):
    choices: Ints  # (groups, 4) the seat and slot of the first line that fits, then of the second; -1 at first
    members: Ints  # (SEATS, SEATS) by first and second seat: how many groups
    losses: Floats  # (SEATS, SEATS, 2) their loss by the first, and by the second
    changes: Floats  # (SEATS, SEATS, 2, lines) what each line would add by playing them in place of either


class Moves(NamedTuple):
    """A move is its change in loss, a new line, and a place."""

    loss: float
    removals: Floats  # (places,) only the change in loss
    swaps: Floats  # (places, 3) that line goes, and the new one stands before the place
    growths: Floats  # (places + 1, 3) the new line pushes that one down to the place; the last just inserts
    overtakings: Floats  # (places, places) the change in loss if the second line played the first one's groups


def group_deals(cells: Ints, losses: Floats, closing_losses: Floats, fits: Bools) -> Groups:
    """`cells` and `losses` (deals, 32) are in the tie rule's order; `fits` is (cells, lines). Cell 0 fits none."""
    signatures, group_of = np.unique(_signatures(cells, len(fits)), return_inverse=True)
    cell_numbers, lines = np.nonzero(fits)
    starts = np.searchsorted(cell_numbers, np.arange(len(fits) + 1))
    groups = Groups(
        np.zeros((len(signatures), HOLDS + 1), np.uint16),
        np.zeros((len(signatures), HOLDS + 1)),
        starts,
        lines.astype(np.uint16),
    )
    _sum_groups(cells, losses, group_of, groups)
    groups.losses[:, _CLOSING] = np.bincount(group_of, closing_losses)
    return groups


def new_pair_sums(groups: Groups, lines: int) -> PairSums:
    # Few pairs occur, and zeros that are never touched take no memory.
    shape = (SEATS, SEATS)
    return PairSums(
        np.full((len(groups.cells), 4), -1),
        np.zeros(shape, np.int64),
        np.zeros((*shape, 2)),
        _untouched((*shape, 2, lines)),
    )


def _untouched(shape: tuple[int, ...]) -> Floats:
    return np.frombuffer(mmap.mmap(-1, 8 * math.prod(shape))).reshape(shape)


@kernel
def _signatures(cells: Ints, cell_count: int) -> Ints:
    """A hash of each deal's distinct cells, in order."""
    signatures, seen = np.empty(len(cells), np.uint64), np.full(cell_count, -1)
    for deal in range(len(cells)):
        signature, seen[0] = np.uint64(0), deal
        for cell in cells[deal]:
            if seen[cell] != deal:
                seen[cell], signature = deal, (signature + np.uint64(cell)) * np.uint64(0x9E3779B97F4A7C15)
                signature ^= signature >> np.uint64(29)
        signatures[deal] = signature
    return signatures


@kernel
def _sum_groups(cells: Ints, losses: Floats, group_of: Ints, groups: Groups) -> None:
    seen = np.full(len(groups.starts), -1)
    for deal in range(len(cells)):
        slot, seen[0] = 0, deal
        for place in range(HOLDS):
            if seen[cells[deal, place]] != deal:
                groups.cells[group_of[deal], slot] = cells[deal, place]
                groups.losses[group_of[deal], slot] += losses[deal, place]
                slot, seen[cells[deal, place]] = slot + 1, deal


@kernel
def update(groups: Groups, sums: PairSums, cell_places: Ints, seats: Ints) -> None:
    """`cell_places` (cells, 2) has the first two places that fit each cell, and `seats` each place's seat."""
    taken, closing, stamp = np.zeros(sums.changes.shape[3], np.int64), len(seats) - 1, 0
    for group in range(len(groups.cells)):
        first = second = closing * 64 + _CLOSING  # A place and a slot, so that the least is the choice.
        slot = 0
        while groups.cells[group, slot]:
            first = min(first, cell_places[groups.cells[group, slot], 0] * 64 + slot)
            slot += 1
        for other in range(slot):
            cell = groups.cells[group, other]
            second = min(second, cell_places[cell, int(cell_places[cell, 0] == first >> 6)] * 64 + other)
        first_slot = _CLOSING if first >> 6 == closing else first & 63
        second_slot = _CLOSING if second >> 6 == closing else second & 63
        choice, old = (seats[first >> 6], first_slot, seats[second >> 6], second_slot), sums.choices[group]
        if choice != (old[0], old[1], old[2], old[3]):
            for sign in (-1, 1):
                if sign > 0:
                    old[0], old[1], old[2], old[3] = choice
                if old[0] >= 0:
                    stamp += 1
                    _add_group(groups, sums, group, sign, taken, stamp)


@inlined
def _add_group(groups: Groups, sums: PairSums, group: int, sign: int, taken: Ints, stamp: int) -> None:
    first, first_slot, second, second_slot = sums.choices[group]
    first_loss, second_loss = groups.losses[group, first_slot], groups.losses[group, second_slot]
    sums.members[first, second] += sign
    sums.losses[first, second, 0] += sign * first_loss
    sums.losses[first, second, 1] += sign * second_loss
    over_first, over_second, slot = sums.changes[first, second, 0], sums.changes[first, second, 1], 0
    while groups.cells[group, slot]:
        cell, loss = groups.cells[group, slot], groups.losses[group, slot]
        for index in range(np.uint64(groups.starts[cell]), np.uint64(groups.starts[cell + 1])):
            line = groups.lines[index]
            if taken[line] != stamp:  # A line takes the first hold that it fits.
                taken[line] = stamp
                over_first[line] += sign * (loss - first_loss)
                over_second[line] += sign * (loss - second_loss)
        slot += 1


@kernel
def weigh_moves(sums: PairSums, order: Ints, seats: Ints, costs: Floats) -> Moves:
    """`costs` (lines,) is a charge for having each line in the chart."""
    length, loss = len(order), costs[order].sum()
    free_costs, changes = costs.copy(), np.empty(len(costs))
    free_costs[order] = np.inf
    # What each line would add by playing the groups of each place that it fits.
    takeovers, drops = np.zeros((length + 1, len(costs))), np.zeros((length + 1, length + 1))
    for first in range(length + 1):
        for second in range(first, length + 1):
            if sums.members[seats[first], seats[second]]:
                _add(takeovers[first], sums.changes[seats[first], seats[second], 0], 1)
                by_first, by_second = sums.losses[seats[first], seats[second]]
                loss, drops[first, second] = loss + by_first, by_second - by_first
    removals, swaps, growths = -costs[order], np.zeros((length, 3)), np.zeros((length + 1, 3))
    inserted = free_costs.copy()
    for gone in range(length, -1, -1):
        _add(inserted, takeovers[gone], 1)
        _consider(growths[length], inserted, 0, gone)
        if gone == length:
            continue
        # Replace the line: its groups fall to their second choice, unless the new line stands before that.
        removals[gone] += drops[gone].sum()
        _copy(changes, free_costs)
        changes[order[gone]] = costs[order[gone]]
        for place in range(length, -1, -1):
            if place != gone:
                _add(changes, takeovers[place], 1)
            if place > gone and sums.members[seats[gone], seats[place]]:
                _add(changes, sums.changes[seats[gone], seats[place], 1], 1)
            _consider(swaps[gone], changes, removals[gone], place)
        # Split it: a new line takes its place, and it moves down past the second choices of its groups.
        dropped = 0.0
        _copy(changes, inserted)
        for passed in range(gone + 1, length):
            if sums.members[seats[gone], seats[passed]]:
                dropped += drops[gone, passed]
                _add(changes, sums.changes[seats[gone], seats[passed], 1], 1)
                _add(changes, sums.changes[seats[gone], seats[passed], 0], -1)
                _consider(growths[gone], changes, dropped, passed + 1)
    return Moves(loss, removals, swaps, growths, takeovers[:length][:, order])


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
