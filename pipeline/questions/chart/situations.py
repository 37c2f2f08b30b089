"""Deals as the search for a chart sees them.

Shapes that the same candidate lines fit are one *cell*: if no candidate tells 7-8 of hearts from 8-9 of clubs, the two
holds are in one cell. Deals that offer the same cells in the same order are one *situation*, since every chart plays
them alike. A situation has a *slot* for each of its cells, with the return lost by playing that cell in all its deals.

Dealt Ks Ts 9h 3s 2d, the slots are "discard all", then the cells of Ks Ts, of 9h Ts and of Ks, among others. Holds that
no candidate fits take no slot, and nor does a hold whose cell came earlier, since the tie rule would never reach it.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.subsets import HOLDS
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import kernel

from .chart import Judge
from .choices import load_choices

MOST_SITUATIONS = 30_000  # A search takes a sample of about this many, where there are more.
FINE = 2.0  # The loss counted for breaking a top hand: more than any saving of lines can make up for.


class ChartSituations(NamedTuple):
    """Situation i has the slots from `starts[i]` to `starts[i + 1]`. The first is the closing line's, with cell 0."""

    starts: Ints
    cells: Ints  # (slots,)
    losses: Floats  # (slots,)


class _Judged(NamedTuple):
    holds: Ints  # As in Choices.
    shape_of: Ints
    wild_holds: Ints
    hold_outcomes: Ints  # As in DrawTable.
    evs: Floats  # (outcomes,)
    best_evs: Floats  # (classes,)
    chances: Floats  # (classes,)
    are_fined: Bools  # (classes,) for any hold but the best


def best_cells(judge: Judge, rows: Ints, cell_of_shape: Ints) -> tuple[Floats, Floats]:
    """For each cell: the chance that it has a best hold of one of these deals, and that times the hold's value."""
    need, worth = np.zeros((2, int(cell_of_shape.max()) + 1))
    _add_best_holds(_deals_of(judge), rows, cell_of_shape, judge.best.holds, judge.best.tied, need, worth)
    return need, worth


def find_situations(judge: Judge, rows: Ints, cell_of_shape: Ints, with_fines: bool = False) -> ChartSituations:
    """Those of some classes of deals. Cell 0 is for the shapes that no line fits."""
    most_slots = len(rows) * (HOLDS + 1)  # Room that is never touched takes no memory.
    found = ChartSituations(np.zeros(len(rows) + 1, np.uint32), np.zeros(most_slots, np.uint16), np.zeros(most_slots))
    known = np.zeros(len(rows), np.int64), np.zeros(2 << len(rows).bit_length(), np.uint32)
    scratch = np.full(int(cell_of_shape.max()) + 1, -1), *np.zeros((2, HOLDS + 1), np.int64)
    count = _add_deals(_deals_of(judge, with_fines), rows, cell_of_shape, known, scratch, found)
    slots = found.starts[count]
    return _sample(ChartSituations(found.starts[: count + 1], found.cells[:slots], found.losses[:slots]))


def _deals_of(judge: Judge, with_fines: bool = False) -> _Judged:
    choices = load_choices(judge.deck)
    return _Judged(
        choices.holds,
        choices.shape_of,
        choices.wild_holds,
        judge.table.hold_outcomes,
        judge.evs,
        judge.evs[judge.best.outcomes],
        judge.chances,
        judge.are_top_hands & with_fines,
    )


@kernel
def _add_best_holds(
    deals: _Judged, rows: Ints, cell_of_shape: Ints, best_holds: Ints, tied: Bools, need: Floats, worth: Floats
) -> None:
    for row in rows:
        best = deals.best_evs[row]
        for index in range(HOLDS):
            hold = deals.holds[row, index]
            if hold == best_holds[row] or (tied[row] and deals.evs[deals.hold_outcomes[hold, row]] == best):
                cell = cell_of_shape[deals.shape_of[row, index]]
                need[cell] += deals.chances[row]
                worth[cell] += deals.chances[row] * best


@kernel
def _add_deals(
    deals: _Judged,
    rows: Ints,
    cell_of_shape: Ints,
    known: tuple[Ints, ...],
    scratch: tuple[Ints, ...],
    found: ChartSituations,
) -> int:
    """Returns how many situations there are. Each is known by a hash of its cells, and `numbers` counts from 1."""
    (hashes, numbers), (last_seen, cells, holds), count = known, scratch, 0
    for row in rows:
        size, digest, last_seen[0], holds[0] = 1, 0, row, deals.wild_holds[row]
        for index in range(HOLDS):  # With no branch, since it would be hard to predict.
            cell = cell_of_shape[deals.shape_of[row, index]]
            cells[size], holds[size] = cell, deals.holds[row, index]
            size, last_seen[cell] = size + (last_seen[cell] != row), row
        for slot in range(size):
            digest = (digest + cells[slot]) * 0x2545F4914F6CDD1D
            digest ^= digest >> 29
        bucket = digest & len(numbers) - 1
        while numbers[bucket] and hashes[numbers[bucket] - 1] != digest:
            bucket = bucket + 1 & len(numbers) - 1
        if not numbers[bucket]:
            numbers[bucket], hashes[count], found.starts[count + 1] = count + 1, digest, found.starts[count] + size
            count += 1
        start, best = found.starts[numbers[bucket] - 1], deals.best_evs[row]
        for slot in range(size):
            found.cells[start + slot] = cells[slot]
            shortfall = best - deals.evs[deals.hold_outcomes[holds[slot], row]]
            is_fined = deals.are_fined[row] and shortfall > 0
            found.losses[start + slot] += FINE if is_fined else shortfall * deals.chances[row]
    return count


def _sample(every: ChartSituations) -> ChartSituations:
    """Keep each situation with a chance that follows its worst loss, and scale up its losses to stand for the rest.

    So those in which a careless line would cost much, such as a dealt royal, are all kept as they are.
    """
    if len(every.starts) <= MOST_SITUATIONS:
        return every
    stakes, sizes = np.maximum.reduceat(every.losses, every.starts[:-1]), np.diff(every.starts)
    chances = np.minimum(stakes * MOST_SITUATIONS / stakes.sum(), 1)
    for _ in range(4):  # What the certain ones cannot use goes to the others.
        chances = np.minimum(chances * MOST_SITUATIONS / chances.sum(), 1)
    is_kept = np.diff(np.floor(np.cumsum(chances)), prepend=0) > 0  # Evenly spaced, which errs less than chance.
    slots = np.repeat(is_kept, sizes)
    starts = np.concatenate([[0], np.cumsum(sizes[is_kept])]).astype(np.uint32)
    return ChartSituations(
        starts, every.cells[slots], every.losses[slots] / np.repeat(chances[is_kept], sizes[is_kept])
    )
