"""The sweep job, and what it would cost."""

from __future__ import annotations

import hashlib
import random
import shutil
import statistics
import time
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from pipeline.blocks import Blocks, Fact
from pipeline.errors import InputError
from pipeline.questions.sweep.games import Solver
from pipeline.questions.sweep.spec import Sweep
from pipeline.results import Result
from pipeline.runs.job import Job
from pipeline.runs.settings import Output
from pipeline.runs.summary import query_command
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.query import sweep_view_name
from pipeline.store.runs import Store

if TYPE_CHECKING:
    pass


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

    digest = hashlib.sha256(repr((sweep.games, sweep.keep)).encode()).hexdigest()[:16]
    inputs = [{"from": sweep.origin, "paytables": sweep.games.size, "keep": repr(sweep.keep), "spec_hash": digest}]
    sql = f"SELECT * FROM {sweep_view_name(sweep.name)} ORDER BY rtp DESC LIMIT 10"
    return Job("sweep", store, output, [SweepPart(sweep)], inputs, query_command(output.out, sql))


def estimate(sweep: Sweep) -> SweepEstimate:
    """Times one box of the grid on this machine."""
    from pipeline.questions.sweep.evaluate import Columns
    from pipeline.runs.compute import Files
    from pipeline.runs.sweep_part import SweepUnit

    if not (grid := sweep.grid):
        rows, seconds = _sample(sweep)
        return SweepEstimate(sweep.games.size, rows, rows * BYTES_PER_ROW, round(seconds, 1), bool(sweep.keep))
    SweepUnit(0, next(grid.boxes(1)), Columns.of(grid), {}).compute(Files(""))  # Loads the kernels and the table.
    *_, box = islice(grid.boxes(_TIMED_PAYTABLES), 1 + min(grid.size // (2 * _TIMED_PAYTABLES), 10_000))
    started = time.perf_counter()
    SweepUnit(0, box, Columns.of(grid), {}).compute(Files(""))
    seconds = (time.perf_counter() - started) * grid.size / box.size
    rows = _estimate_rows(sweep)
    return SweepEstimate(grid.size, rows, rows * BYTES_PER_ROW, round(seconds, 1), bool(sweep.keep))


def _estimate_rows(sweep: Sweep) -> int:
    return _sample(sweep)[0] if sweep.keep else sweep.games.size


def _sample(sweep: Sweep) -> tuple[int, float]:
    """The rows and seconds of the whole grid, from a seeded sample. If it has no match, it counts half of one."""
    games, solver, kept, seconds = sweep.games, Solver(sweep.games), 0, list[float]()
    for number in random.Random(0).sample(range(games.size), min(_SAMPLED_PAYTABLES, games.size)):
        started, point = time.perf_counter(), map(int, np.unravel_index(number, games.shape))
        kept += len(list(solver.kept(tuple(range(place, place + 1) for place in point), sweep.keep)))
        seconds.append(time.perf_counter() - started)
        if sum(seconds[1:]) > _SAMPLING_SECONDS:
            break
    rows = kept if len(seconds) == games.size else games.size * max(2 * kept, 1) // (2 * len(seconds))
    return rows, games.size * statistics.median(seconds)


def _check_disk(sweep: Sweep, folder: Location) -> None:
    if not folder.path:
        return
    free = shutil.disk_usage(next(path for path in (folder.path, *folder.path.parents) if path.exists())).free
    if sweep.games.size * BYTES_PER_ROW > free and (needed := _estimate_rows(sweep) * BYTES_PER_ROW) > free:
        raise InputError(
            f"{sweep.origin}: its rows need about {needed / 1e9:,.1f} GB, and the disk has {free / 1e9:,.1f} GB free. "
            f"Narrow [keep], use larger steps, or choose another {option('out')}."
        )
