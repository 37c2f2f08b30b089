"""How long a job would take on a large cluster, from its real units and the measured cost of Dask.

The job really runs, on one core, planned for the large cluster. A clock of our own says when each thing would happen:
a unit starts when the driver has sent it and a core is free, and the driver can do one thing at a time.
"""

import hashlib
import heapq
import logging
import pickle
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.measure import Figure
from benchmarks.workers import TEN_PLAYS
from pipeline.batch.job import Job
from pipeline.batch.run_job import prepare_run
from pipeline.batch.settings import Cluster, Output, RunRequest
from pipeline.batch.sweep_job import estimate, prepare_sweep
from pipeline.load.catalogue import catalogue
from pipeline.sweep.spec import load_sweep
from pipeline.units.executors import as_finished, local_executor

T = TypeVar("T")

Known = dict[bytes, tuple[Any, float]]  # The result and seconds of each unit, as two clusters may get the same one.

_SEARCH = str(Path(__file__).with_name("sweeps") / "double-double-billion.sweep.toml")
CORES = (10, 100, 1000)
JOBS: dict[str, Callable[[Output], Job]] = {
    "The catalogue": partial(prepare_run, RunRequest()),
    "A search of a billion paytables": lambda output: prepare_sweep(load_sweep(_SEARCH), output),
    "Ten-play Bonus Streak": partial(prepare_run, RunRequest((TEN_PLAYS,))),
}


@dataclass(frozen=True)
class DaskCosts:
    """CPU seconds of the driver and the scheduler together."""

    unit: float
    byte_sent: float
    byte_received: float

    @classmethod
    def measure(cls) -> "DaskCosts":
        from flows.cluster import executor_for

        logging.disable(logging.INFO)  # Dask would log each worker's start.
        with executor_for(Cluster(workers=2)) as executor:

            def seconds_each(function: Callable[[], Any], units: int) -> float:
                started = time.process_time()  # The embedded scheduler is in this process.
                for _ in as_finished(executor, dict.fromkeys(range(units), function)):
                    pass
                return (time.process_time() - started) / units

            size, unit = 5_000_000, min(seconds_each(int, 300) for _ in range(2))
            sent, received = seconds_each(partial(len, bytes(size)), 30), seconds_each(partial(bytes, size), 30)
        return cls(unit, (sent - unit) / size, (received - unit) / size)


class SimulatedCluster:
    backlog = 1
    writes_directly = False

    def __init__(self, cores: int, costs: DaskCosts, known: Known) -> None:
        self._costs, self._known, self._free_at = costs, known, [0.0] * cores
        self._running: list[tuple[float, int, float, Future[Any], Any]] = []
        self._order, self._clock, self._read_at = count(), 0.0, time.process_time()
        self.units, self.unit_seconds, self.dask_seconds, self.driver_seconds = 0, 0.0, 0.0, 0.0

    def now(self) -> float:
        """All CPU time since the last reading was the driver's own."""
        spent, self._read_at = time.process_time() - self._read_at, time.process_time()
        self.driver_seconds += spent
        self._clock += spent
        return self._clock

    def submit(self, function: Callable[[], T], memory: int = 0) -> Future[T]:
        self.now()
        pickled = pickle.dumps(function)
        self._pay(self._costs.unit / 2 + self._costs.byte_sent * len(pickled))
        if (key := hashlib.sha256(pickled).digest()) not in self._known:
            started = time.process_time()
            self._known[key] = pickle.loads(pickled)(), time.process_time() - started
        value, seconds = self._known[key]
        end = max(self._clock, heapq.heappop(self._free_at)) + seconds
        heapq.heappush(self._free_at, end)
        receiving, result = self._costs.unit / 2 + self._costs.byte_received * len(pickle.dumps(value)), Future[T]()
        heapq.heappush(self._running, (end, next(self._order), receiving, result, value))
        self.units, self.unit_seconds, self._read_at = self.units + 1, self.unit_seconds + seconds, time.process_time()
        return result

    def slots(self) -> int:
        """The driver asks this before each wait, so here the next unit finishes."""
        if self._running:
            end, _, receiving, result, value = heapq.heappop(self._running)
            self._clock = max(self.now(), end)
            self._pay(receiving)
            result.set_result(value)
        return len(self._free_at)

    def _pay(self, seconds: float) -> None:
        self._clock += seconds
        self.dask_seconds += seconds


def simulate(job: str, cores: int, costs: DaskCosts, known: Known) -> Figure:
    with tempfile.TemporaryDirectory() as out:
        cluster = SimulatedCluster(cores, costs, known)
        JOBS[job](Output(out))(cluster)
        seconds = cluster.now()
    shares = (
        f"{cluster.units:,} units of {cluster.unit_seconds:.0f} s in all; the driver's own work "
        f"{cluster.driver_seconds:.1f} s, and Dask {cluster.dask_seconds:.1f} s"
    )
    return Figure(f"{job} on {cores:,} cores ({shares})", seconds, "s")


def scaling() -> Iterator[Figure]:
    costs = DaskCosts.measure()
    yield Figure("Dask's cost for a unit", 1e3 * costs.unit, "ms")
    yield Figure("For each MB sent", 1e9 * costs.byte_sent, "ms")
    yield Figure("For each MB received", 1e9 * costs.byte_received, "ms")
    _compile()
    for job in JOBS:
        known: Known = {}
        yield from (simulate(job, cores, costs, known) for cores in CORES)


def _compile() -> None:
    """Small jobs that need the same kernels."""
    one_of_each = {type(paytable.feature): paytable.id for paytable in reversed(catalogue())}
    with tempfile.TemporaryDirectory() as out, local_executor() as executor:
        prepare_run(RunRequest(tuple(one_of_each.values())), Output(out))(executor)
    estimate(load_sweep(_SEARCH))
