"""A sweep as a part of a run: each unit is a run of consecutive paytables of the grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.engine.figures import distribution_under_best_play
from pipeline.runtime.arrays import Floats, Ints
from pipeline.sweep.evaluate import Columns, evaluate
from pipeline.sweep.spec import FIGURES, Grid, Sweep
from pipeline.units.protocols import Combined, Write, failed_check

ROWS_PER_FILE = 1_000_000
SMALLEST_UNIT = 125_000  # Below this, narrowing all deals to the unit's box outweighs the rest.
ENOUGH_UNITS = 200  # Unless they would be too large: sending out more takes the driver longer than it saves.
LARGEST_FILTERED_UNIT = 8_000_000  # Even if all of it is kept, it fits a worker's memory.


@dataclass(frozen=True)
class SweepUnit:
    number: int
    box: Grid
    columns: Columns
    keep: dict[str, tuple[float, float]]

    def compute(self, write: Write) -> int:
        numbers, figures = evaluate(self.box, self.columns, self.keep)
        if len(numbers):
            self._check(int(numbers[len(numbers) // 2]), figures[:, len(numbers) // 2])
        for file, start in enumerate(range(0, len(numbers), ROWS_PER_FILE)):
            rows = slice(start, start + ROWS_PER_FILE)
            write("sweep", _columns(self.box, numbers[rows], figures[:, rows]), self.number, file)
        return len(numbers)

    def _check(self, number: int, figures: Floats) -> None:
        """One row of each unit is solved again by the one-at-a-time engine."""
        pays = self.box.pays_at([int(place) for place in np.unravel_index(number, self.box.shape)])
        exact = distribution_under_best_play(self.box.game, pays)
        for found, expected in zip(figures, (exact.ev, exact.variance, exact.hit_frequency), strict=True):
            if not math.isclose(found, expected, rel_tol=1e-12, abs_tol=1e-12):
                raise failed_check(f"the sweep and the engine disagree on the pays {'-'.join(map(str, pays))}.")


@dataclass(frozen=True)
class SweepPart:
    sweep: Sweep
    name: str = "sweep"

    def plan(self, slots: int) -> list[SweepUnit]:
        grid, keep = self.sweep.grid, self.sweep.keep
        size = min(
            max(grid.size // min(2 * slots, ENOUGH_UNITS), SMALLEST_UNIT),
            LARGEST_FILTERED_UNIT if keep else ROWS_PER_FILE,
        )
        return [SweepUnit(number, box, Columns.of(grid), keep) for number, box in enumerate(grid.boxes(size))]

    def combine(self, units: Sequence[SweepUnit], summaries: Sequence[int], write: Write) -> Combined:
        grid, rows = self.sweep.grid, sum(summaries)
        if sum(unit.box.size for unit in units) != grid.size or (not self.sweep.keep and rows != grid.size):
            raise failed_check(f"the sweep does not cover its {grid.size:,} paytables.")
        if rows:
            return Combined()
        write("sweep", _columns(grid, np.empty(0, np.int64), np.empty((len(FIGURES), 0))))
        return Combined([f"{self.sweep.origin}: no paytable of the grid matches [keep]."])


def _columns(box: Grid, numbers: Ints, figures: Floats) -> dict[str, Any]:
    pays: dict[str, Any] = {}
    for axis in reversed(box.axes):
        values = np.array(axis.pays) / box.ticks
        if len(values) > 1:
            numbers, places = np.divmod(numbers, len(values))
        pays[box.game.patterns[axis.line].hand_id] = values[places] if len(values) > 1 else float(values[0])
    return {**pays, **dict(zip(FIGURES, figures, strict=True))}
