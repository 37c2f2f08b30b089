"""A sweep as a part of a run: each unit is a box of consecutive paytables of the grid.

An ordinary game's paytables are solved together, and any other's one at a time. Either way, one row of each unit is
then solved again as `analyze` would solve it, and the run fails if they disagree.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline import notices
from pipeline.games.registry import solve
from pipeline.games.variant import assumes_text
from pipeline.questions.sweep.descend import solve_together
from pipeline.questions.sweep.grid import Solver
from pipeline.questions.sweep.ranges import Region, boxes, size_of
from pipeline.questions.sweep.spec import FIGURES, Sweep
from pipeline.units.protocols import Combined, Write, failed_check

ROWS_PER_FILE = 1_000_000
SMALLEST_UNIT = 125_000  # Below this, narrowing all deals to the unit's box outweighs the rest.
ENOUGH_UNITS = 200  # Unless they would be too large: sending out more takes the driver longer than it saves.
LARGEST_FILTERED_UNIT = 8_000_000  # Even if all of it is kept, it fits a worker's memory.
_MOST_UNITS = 50_000


@dataclass(frozen=True)
class SweepUnit:
    number: int
    sweep: Sweep
    box: Region

    def compute(self, write: Write) -> int:
        """Gives the number of rows that it wrote."""
        return self._write_together(write) if self.sweep.is_plain else self._write_one_by_one(write)

    def _write_together(self, write: Write) -> int:
        numbers, figures = solve_together(self.sweep, self.box)
        shape, assumes = tuple(map(len, self.box)), assumes_text(self.sweep.grid.lowest)
        if len(numbers):
            middle = len(numbers) // 2
            offsets = np.unravel_index(numbers[middle], shape)
            point = [indexes[at] for indexes, at in zip(self.box, offsets, strict=True)]
            self._check(point, figures[:, middle], 1e-12)
        for file, start in enumerate(range(0, len(numbers), ROWS_PER_FILE)):
            rows = slice(start, start + ROWS_PER_FILE)
            columns, left = dict[str, Any](), numbers[rows]
            for dial, indexes in zip(self.sweep.grid.dials[::-1], self.box[::-1], strict=True):
                values = dial.values.floats(indexes)
                if len(values) > 1:
                    left, at = np.divmod(left, len(values))
                columns[dial.column] = values[at] if len(values) > 1 else float(values[0])
            columns |= zip(FIGURES, figures[:, rows], strict=True)
            write("sweep", columns | ({"assumes": assumes} if assumes else {}), self.number, file)
        return len(numbers)

    def _write_one_by_one(self, write: Write) -> int:
        solver = Solver(self.sweep.grid)
        if points := list(solver.kept(self.box, self.sweep.keep)):
            middle = points[len(points) // 2]
            self._check(middle, [solver.outline(middle).rtp], 1e-8)
            write("sweep", solver.columns(points), self.number, 0)
        return len(points)

    def _check(self, point: Sequence[int], found: Iterable[float], tolerance: float) -> None:
        """`found` has the first so many of FIGURES. A game of many states would take too long to solve again."""
        with notices.held_back():
            solution = solve(self.sweep.grid.bet_at(point))
            if solution.has_many_states:
                return
            exact = solution.figures
        for ours, theirs in zip(found, (exact.rtp, exact.variance or 0, exact.hit_frequency), strict=False):
            if not math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=1e-12):
                raise failed_check(f"the sweep and the engine disagree {self.sweep.grid.describe(point)}.")


@dataclass(frozen=True)
class SweepPart:
    sweep: Sweep
    name: str = "sweep"

    def plan(self, slots: int) -> list[SweepUnit]:
        grid, keep = self.sweep.grid, self.sweep.keep
        if self.sweep.is_plain:
            least, most = SMALLEST_UNIT, LARGEST_FILTERED_UNIT if keep else ROWS_PER_FILE
        elif solve(grid.lowest).has_many_states:
            least = most = 1
        else:
            least, most = (4, 250) if grid.lowest.variant.state_label else (50, 5_000)
            most *= 8 if keep else 1
        size = min(max(grid.size // min(2 * slots, ENOUGH_UNITS), least), most)
        size = size if self.sweep.is_plain else max(size, grid.size // _MOST_UNITS)
        return [SweepUnit(number, self.sweep, box) for number, box in enumerate(boxes(grid.shape, size))]

    def combine(self, units: Sequence[SweepUnit], summaries: Sequence[int], write: Write) -> Combined:
        grid, rows = self.sweep.grid, sum(summaries)
        if sum(size_of(unit.box) for unit in units) != grid.size or (not self.sweep.keep and rows != grid.size):
            raise failed_check(f"the sweep does not cover its {grid.size:,} paytables.")
        if rows:
            return Combined()
        write("sweep", Solver(grid).columns([]))
        return Combined([f"{self.sweep.origin}: no paytable of the grid matches [keep]."])
