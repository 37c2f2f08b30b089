"""The sweep job, and what it would cost."""

import hashlib
import random
import shutil
import statistics
import time
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from pipeline.blocks import Blocks, Fact
from pipeline.errors import InputError
from pipeline.questions.sweep.grid import Solver
from pipeline.questions.sweep.ranges import boxes, size_of
from pipeline.questions.sweep.spec import Sweep
from pipeline.results import Result
from pipeline.runs.job import Job
from pipeline.runs.settings import Output
from pipeline.runs.summary import query_command
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.query import sweep_view_name
from pipeline.store.runs import Store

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

    from pipeline.runs.sweep_part import SweepPart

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
    from pipeline.runs.compute import Files
    from pipeline.runs.sweep_part import SweepUnit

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
