"""The sweep job, and what it would cost. Each unit is a box of consecutive paytables of the grid.

An ordinary game's paytables are solved together, and any other's one at a time. Either way, one row of each unit is
then solved again as `analyze` would solve it, and the run fails if they disagree.
"""

import hashlib
import math
import random
import shutil
import statistics
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from pipeline import notices
from pipeline.blocks import Blocks, Fact
from pipeline.errors import InputError
from pipeline.games.registry import solve
from pipeline.games.variant import assumes_text
from pipeline.questions.sweep.descend import solve_together
from pipeline.questions.sweep.grid import Solver
from pipeline.questions.sweep.ranges import Region, boxes, size_of
from pipeline.questions.sweep.spec import FIGURES, Sweep
from pipeline.results import Result
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.query import sweep_view_name
from pipeline.store.runs import Store
from pipeline.units.protocols import Combined, Write, failed_check

from .job import Job
from .settings import Output
from .summary import query_command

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
            least, most = (4, 250) if grid.lowest.variant.memory else (50, 5_000)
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


BYTES_PER_ROW = 22  # Three doubles hardly compress; the pays compress to almost nothing.
_SAMPLED_PAYTABLES = 400
_SAMPLING_SECONDS = 5
_TIMED_PAYTABLES = 250_000


@dataclass(frozen=True, repr=False)
class SweepEstimate(Result):
    paytables: int
    estimated_rows: int
    estimated_bytes: int
    estimated_core_seconds: float  # With [keep], an upper estimate: it counts the boxes that are skipped.
    is_sampled: bool  # With [keep], the rows are estimated from a sample.

    headline = ("paytables", "estimated_rows", "estimated_bytes", "estimated_core_seconds")

    def layout(self) -> Blocks:
        bound = "at most about" if self.is_sampled else "about"
        yield Fact("Paytables", f"{self.paytables:,}")
        yield Fact(
            "Rows", f"{self.estimated_rows:,}", "from a sample, so rough if few match" if self.is_sampled else ""
        )
        yield Fact("Disk", f"about {self.estimated_bytes / 1e6:,.1f} MB")
        yield Fact("Time", f"{bound} {self.estimated_core_seconds:,.1f} s on one core like this one")


def prepare_sweep(sweep: Sweep, output: Output) -> Job:
    store = Store(Location.of(output.out)).sweep(sweep.name)
    _check_disk(sweep, store.root)

    digest = hashlib.sha256(repr((sweep.grid, sweep.keep)).encode()).hexdigest()[:16]
    inputs = [{"from": sweep.origin, "paytables": sweep.grid.size, "keep": repr(sweep.keep), "spec_hash": digest}]
    sql = f"SELECT * FROM {sweep_view_name(sweep.name)} ORDER BY rtp DESC LIMIT 10"
    return Job("sweep", store, output, [SweepPart(sweep)], inputs, query_command(output.out, sql))


def estimate(sweep: Sweep) -> SweepEstimate:
    """From a little of the work, timed on this machine."""
    rows, seconds = _sample(sweep) if sweep.keep or not sweep.is_plain else (sweep.grid.size, 0.0)
    seconds = _time_a_box(sweep) if sweep.is_plain else seconds
    return SweepEstimate(sweep.grid.size, rows, rows * BYTES_PER_ROW, round(seconds, 1), bool(sweep.keep))


def _time_a_box(sweep: Sweep) -> float:
    """The seconds of the whole grid, from a box near its middle in which nothing is skipped."""
    from .compute import Files

    grid, unfiltered = sweep.grid, replace(sweep, keep={})
    SweepUnit(0, unfiltered, next(boxes(grid.shape, 1))).compute(Files(""))  # Loads the kernels and the table.
    *_, box = islice(boxes(grid.shape, _TIMED_PAYTABLES), 1 + min(grid.size // (2 * _TIMED_PAYTABLES), 10_000))
    started = time.perf_counter()
    SweepUnit(0, unfiltered, box).compute(Files(""))
    return (time.perf_counter() - started) * grid.size / size_of(box)


def _sample(sweep: Sweep) -> tuple[int, float]:
    """The rows and seconds of the whole grid, from a seeded sample. If it has no match, it counts half of one."""
    grid, solver, kept, seconds = sweep.grid, Solver(sweep.grid), 0, list[float]()
    for number in random.Random(0).sample(range(grid.size), min(_SAMPLED_PAYTABLES, grid.size)):
        started, point = time.perf_counter(), map(int, np.unravel_index(number, grid.shape))
        kept += len(list(solver.kept(tuple(range(index, index + 1) for index in point), sweep.keep)))
        seconds.append(time.perf_counter() - started)
        if sum(seconds[1:]) > _SAMPLING_SECONDS:
            break
    rows = kept if len(seconds) == grid.size else grid.size * max(2 * kept, 1) // (2 * len(seconds))
    return rows, grid.size * statistics.median(seconds)


def _check_disk(sweep: Sweep, folder: Location) -> None:
    if not folder.path:
        return
    free = shutil.disk_usage(next(path for path in (folder.path, *folder.path.parents) if path.exists())).free
    needed = sweep.grid.size * BYTES_PER_ROW
    if needed > free and sweep.keep:
        needed = _sample(sweep)[0] * BYTES_PER_ROW
    if needed > free:
        raise InputError(
            f"{sweep.origin}: its rows need about {needed / 1e9:,.1f} GB, and the disk has {free / 1e9:,.1f} GB free. "
            f"Narrow [keep], use larger steps, or choose another {option('out')}."
        )
