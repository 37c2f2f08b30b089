"""Real runs of very many Jacks or Better paytables, each drawn at random from wide ranges of pays."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import Figure, stored
from pipeline.runs.run_job import run_work
from pipeline.runs.settings import Cluster, Output, RunRequest
from pipeline.units.protocols import directly

_RANGES = {
    **{"royal_flush": (500, 1500), "straight_flush": (40, 80), "four_of_a_kind": (20, 35), "full_house": (6, 10)},
    **{"flush": (5, 7), "straight": (4, 5), "three_of_a_kind": (3, 3), "two_pair": (2, 2), "jacks_or_better": (1, 1)},
}
_SKIP_BOTH = ("--skip", "strategy,report")


def many_paytables() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        stored("run", write_table(20, folder), "--local")  # Compiles the kernels.
        few, many = (stored("run", write_files(count, folder), "--workers", 2) for count in (200, 700))
        yield Figure(
            "A further file, with strategy and report", (many.cpu_seconds - few.cpu_seconds) / 0.5, "ms of CPU", 20
        )
        table = stored("run", write_table(100_000, folder), "--workers", 2, *_SKIP_BOTH)
    yield Figure("Each of 100,000 rows, with neither", table.cpu_seconds / 100, "ms of CPU", 2.5)
    yield Figure("Its largest process", table.gigabytes, "GB", 2)


def driver_share() -> Iterator[Figure]:
    """The embedded scheduler is in the driver's process, and counts as part of it."""
    from flows.cluster import executor_for

    with tempfile.TemporaryDirectory() as folder, executor_for(Cluster(workers=2)) as executor:

        def seconds(source: str, *skip: str) -> float:
            started = time.process_time()
            run_work(RunRequest((source,), skip=skip), Output(tempfile.mkdtemp(dir=folder)))(executor, directly)
            return time.process_time() - started

        seconds(write_table(20, folder))
        few, many = (seconds(write_files(count, folder)) for count in (200, 700))
        yield Figure("The driver's part of a further file", (many - few) / 0.5, "ms of CPU", 0.5)
        rows = seconds(write_table(20_000, folder), "strategy", "report")
        yield Figure("Its part of each row of a table, with no strategy or report", rows / 20, "ms of CPU", 0.1)


def million() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        done = stored("run", write_table(1_000_000, folder), "--workers", 2, "--skip", "strategy")
    yield Figure("1,000,000 rows with a report and no strategy", done.seconds, "s")
    yield Figure("Its largest process", done.gigabytes, "GB", 2)


def write_table(count: int, folder: str) -> str:
    pq.write_table(_pays(count), path := Path(folder, f"{count}.parquet"))
    return str(path)


def write_files(count: int, folder: str) -> str:
    (path := Path(folder, str(count))).mkdir()
    for number, pays in enumerate(_pays(count).to_pylist()):
        lines = "".join(f"{hand} = {pay}\n" for hand, pay in pays.items())
        (path / f"{number}.toml").write_text(f'game = "jacks-or-better"\n[pays]\n{lines}')
    return str(path)


def _pays(count: int) -> pa.Table:
    rng = np.random.default_rng(0)
    return pa.table({hand: rng.integers(low, high + 1, count) for hand, (low, high) in _RANGES.items()})
