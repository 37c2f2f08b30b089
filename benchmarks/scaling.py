"""How long a job would take on a large cluster, from its real units and the measured cost of Dask.

The job really runs, on one core, planned for the large cluster. A clock of our own says when each thing would happen:
a unit starts when the driver has sent it and a core is free, and the driver can do one thing at a time. A core pays
for a draw table or a shortlist that it does not have yet, and for copying what workers keep from another.
"""

import hashlib
import heapq
import logging
import pickle
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from benchmarks.many_paytables import write_files, write_table
from benchmarks.measure import Figure
from benchmarks.workers import LONG_LADDERS, TEN_PLAYS
from pipeline.engine.tables import table_for_run
from pipeline.questions.sweep.spec import load_sweep
from pipeline.read.catalogue import catalogue
from pipeline.runs.compute import Files
from pipeline.runs.returns_part import ReturnsUnit
from pipeline.runs.run_job import run_work
from pipeline.runs.settings import Cluster, Output, RunRequest
from pipeline.runs.sweep_job import estimate, prepare_sweep
from pipeline.runtime.blas import one_blas_thread
from pipeline.units.executors import as_finished, local_executor
from pipeline.units.protocols import Executor, Work, directly
from pipeline.units.shipping import pack

T = TypeVar("T")

CORES = (10, 100, 1000)
_SEARCH = str(Path(__file__).with_name("sweeps") / "double-double-billion.sweep.toml")
_STRATEGIES_TIMED = 1_000  # Later units of that game are charged the same for each, and do not write theirs.


class Scaled(NamedTuple):
    name: str
    work: Callable[[Output], Work[Any]]
    target: tuple[int, float] | None = None  # So many cores should be so many times as fast as the fewest.


@dataclass(frozen=True)
class DaskCosts:
    """CPU seconds of the driver and the scheduler together."""

    unit: float
    byte_sent: float
    byte_received: float

    @classmethod
    def measure(cls) -> "DaskCosts":
        with _dask(2) as executor:

            def seconds_each(function: Callable[[], Any], units: int) -> float:
                tasks = dict.fromkeys(range(units), function)
                return _timed(lambda: sum(1 for _ in as_finished(executor, tasks)))[1] / units

            size, unit = 5_000_000, min(seconds_each(int, 300) for _ in range(2))
            sent, received = seconds_each(partial(len, bytes(size)), 30), seconds_each(partial(bytes, size), 30)
        return cls(unit, (sent - unit) / size, (received - unit) / size)


@dataclass
class Measured:
    """What one job's tasks gave, and how long each took. Clusters of two sizes may be given the same task."""

    tasks: dict[str, tuple[Any, float]] = field(default_factory=dict)
    tables: dict[object, float] = field(default_factory=dict)
    strategies: dict[object, list[float]] = field(default_factory=dict)

    def compute(self, function: Any, held: set[object]) -> tuple[Any, float]:
        """`held` is the tables that its core has."""
        unit = next(iter(getattr(function, "args", ())), None)
        if not isinstance(unit, ReturnsUnit):
            key = hashlib.sha256(pickled := pickle.dumps(function)).hexdigest()
            return self.tasks.get(key) or self.tasks.setdefault(key, _timed(pickle.loads(pickled)))
        table = unit.paytables.first.game, unit.partition, unit.partitions
        self.tables.setdefault(table, _timed(partial(table_for_run, *table))[1])
        if (key := repr(unit)) not in self.tasks:
            self.tasks[key] = self._returns(function, unit, self.strategies.setdefault(table, []))
        (receipt, contents), seconds = self.tasks[key]
        if folder := function.args[2]:
            seconds += _timed(lambda: [(folder / name).write(content) for name, content in contents.items()])[1]
        seconds += 0 if table in held else self.tables[table]
        held.add(table)
        return (receipt, {} if folder else contents), seconds

    def _returns(self, function: Any, unit: ReturnsUnit, timed: list[float]) -> tuple[Any, float]:
        plain, run_id = replace(unit, with_strategy=False), function.args[1]
        if unit.with_strategy and len(timed) >= _STRATEGIES_TIMED:
            value, seconds = _timed(partial(function.func, plain, run_id, None))
            return value, seconds + len(unit.paytables) * sum(timed) / len(timed)
        value, seconds = _timed(partial(function.func, unit, run_id, None))
        extra = seconds - _timed(partial(plain.compute, Files(run_id)))[1]
        timed += [extra / len(unit.paytables)] * len(unit.paytables)
        return value, seconds


class SimulatedCluster:
    backlog = 500
    writes_directly = False

    def __init__(self, cores: int, costs: DaskCosts, measured: Measured) -> None:
        self._costs, self._measured = costs, measured
        self._cores: list[tuple[float, int, set[object]]] = [(0.0, core, set()) for core in range(cores)]
        self._running: list[tuple[float, int, float, Future[Any], Any]] = []
        self._kept: dict[int, dict[int, tuple[int, int]]] = {}  # A handle is a number and a size.
        self._preparing: dict[object, float] = {}
        self._order, self._clock, self._read_at = count(), 0.0, time.process_time()
        self.units, self.unit_seconds, self.dask_seconds, self.driver_seconds, self.bytes = 0, 0.0, 0.0, 0.0, 0

    def now(self) -> float:
        """All CPU time since the last reading was the driver's own."""
        spent, self._read_at = time.process_time() - self._read_at, time.process_time()
        self.driver_seconds += spent
        self._clock += spent
        return self._clock

    def submit(self, function: Callable[[], T], memory: int = 0) -> Future[T]:
        self.now()
        pickled, needs = pack(function, self._kept)
        self._send(pickled)
        free_at, core, held = heapq.heappop(self._cores)
        value, seconds = (
            self._in_round(function, max(needs.values()), held) if needs else self._measured.compute(function, held)
        )
        seconds += self._costs.byte_sent * sum(size for _, size in {*needs.values()} - held)
        end, size = max(self._clock, free_at) + seconds, len(pickle.dumps(value))
        heapq.heappush(self._cores, (end, core, held | {*needs.values()}))
        receiving, result = self._costs.unit / 2 + self._costs.byte_received * size, Future[T]()
        heapq.heappush(self._running, (end, next(self._order), receiving, result, value))
        self.units, self.unit_seconds, self.bytes = self.units + 1, self.unit_seconds + seconds, self.bytes + size
        self._read_at = time.process_time()
        return result

    def _in_round(self, function: Callable[[], T], kept: object, held: set[object]) -> tuple[T, float]:
        """A round's first task is run twice. What the second saves, such as a shortlist, each core must make too."""
        if kept not in self._preparing:
            self._preparing[kept] = max(_timed(function)[1] - _timed(function)[1], 0)
        value, seconds = _timed(function)
        return value, seconds + (0 if kept in held else self._preparing[kept])

    @contextmanager
    def keeping(self, *values: object) -> Iterator[None]:
        before = self._kept.copy()
        for value in values:
            pickled, needs = pack(value, self._kept)
            self._send(pickled)
            self._kept[id(value)] = needs | {id(value): (next(self._order), len(pickled))}
        yield
        self._kept = before

    def slots(self) -> int:
        """The driver asks this before each wait, so here the next unit finishes."""
        if self._running:
            end, _, receiving, result, value = heapq.heappop(self._running)
            self._clock = max(self.now(), end)
            self._pay(receiving)
            result.set_result(value)
        return len(self._cores)

    def _send(self, pickled: bytes) -> None:
        self._pay(self._costs.unit / 2 + self._costs.byte_sent * len(pickled))
        self.bytes += len(pickled)

    def _pay(self, seconds: float) -> None:
        self._clock += seconds
        self.dask_seconds += seconds


def simulate(job: Scaled, cores: int, costs: DaskCosts, measured: Measured) -> Figure:
    with tempfile.TemporaryDirectory() as out, one_blas_thread():
        cluster = SimulatedCluster(cores, costs, measured)
        job.work(Output(out, direct_write=True))(cluster, directly)
        seconds = cluster.now()
    shares = (
        f"{cluster.units:,} units of {cluster.unit_seconds:.0f} s in all; the driver's own work "
        f"{cluster.driver_seconds:.1f} s, and Dask {cluster.dask_seconds:.1f} s for {cluster.bytes / 1e6:,.0f} MB"
    )
    return Figure(f"{job.name} on {cores:,} cores ({shares})", seconds, "s")


def scale(job: Scaled, costs: DaskCosts) -> Iterator[Figure]:
    measured, seconds = Measured(), {}
    for cores in CORES:
        yield (figure := simulate(job, cores, costs, measured))
        seconds[cores] = figure.value
    if job.target:
        cores, times = job.target
        yield Figure(f"{cores:,} cores against {CORES[0]}", seconds[CORES[0]] / seconds[cores], "times", at_least=times)


def jobs(folder: str) -> list[Scaled]:
    return [
        Scaled("The catalogue", partial(run_work, RunRequest())),
        Scaled("100,000 paytables", partial(run_work, RunRequest((write_table(100_000, folder),))), (1000, 10)),
        Scaled("A search of a billion paytables", lambda output: prepare_sweep(load_sweep(_SEARCH), output)),
        Scaled("Ten-play Bonus Streak", partial(run_work, RunRequest((TEN_PLAYS,)))),
        Scaled("Long ladders", partial(run_work, RunRequest((LONG_LADDERS,))), (100, 5)),
    ]


def scaling() -> Iterator[Figure]:
    costs = DaskCosts.measure()
    yield Figure("Dask's cost for a unit", 1e3 * costs.unit, "ms")
    yield Figure("For each MB sent", 1e9 * costs.byte_sent, "ms")
    yield Figure("For each MB received", 1e9 * costs.byte_received, "ms")
    one_of_each = {type(paytable.feature): paytable.id for paytable in reversed(catalogue())}
    with tempfile.TemporaryDirectory() as folder, local_executor() as executor:
        run_work(RunRequest(tuple(one_of_each.values())), Output(folder))(executor, directly)  # Compiles the kernels.
        estimate(load_sweep(_SEARCH))
        for job in jobs(folder):
            yield from scale(job, costs)


def simulation_check() -> Iterator[Figure]:
    """The same job for real and simulated, on as many workers as this machine can really run."""
    costs = DaskCosts.measure()
    with tempfile.TemporaryDirectory() as folder:
        warm_up, job = (Scaled("", partial(run_work, RunRequest((write_files(n, folder),)))) for n in (200, 400))
        simulate(warm_up._replace(work=partial(run_work, RunRequest(("9/6 job",)))), 1, costs, Measured())
        for workers in (1, 2):
            with _dask(workers) as executor:
                warm_up.work(Output(tempfile.mkdtemp(dir=folder)))(executor, directly)
                started = time.perf_counter()
                job.work(Output(tempfile.mkdtemp(dir=folder)))(executor, directly)
                real = time.perf_counter() - started
            yield Figure(f"400 files on {workers} workers, by the clock", real, "s")
            yield Figure("The same, simulated", simulate(job, workers, costs, Measured()).value, "s")


@contextmanager
def _dask(workers: int) -> Iterator[Executor]:
    from flows.cluster import executor_for

    logging.disable(logging.INFO)  # Dask would log each worker's start.
    with executor_for(Cluster(workers=workers)) as executor:
        yield executor


def _timed(action: Callable[[], T]) -> tuple[T, float]:
    """In this process's CPU, which has the embedded scheduler's."""
    started = time.process_time()
    return action(), time.process_time() - started
