"""A Dask cluster as an executor. It turns each way that a cluster can fail or stall into one plain error."""

import functools
import logging
import math
import pkgutil
import socket
import sysconfig
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar

import distributed
from dask.task_spec import Task
from dask.utils import apply
from distributed import Client, KilledWorker

from pipeline.errors import InputError, RunError
from pipeline.runtime.cache import source_hash
from pipeline.spelling import option
from pipeline.units.executors import in_order
from pipeline.units.shipping import PACKAGE, Parcel, fingerprint, pack

T = TypeVar("T")

_RETRIES = 2
_WATCH_SECONDS = 1
_IDLE_SECONDS = 3  # Longer than a worker takes to say that it has started a unit.
_HEARTBEATS_A_SECOND = 200  # Dask takes no more from all workers together, so each of many reports seldom.
_REPORT_SECONDS = 60
_RESUME = "Finished units are kept: run the same command again to go on."
_MOST_NAMED = 3  # Of the workers that are paused.

# A worker is told this by name. Had it to unpickle a function of ours, one without our package would drop its
# connection, and could not say what is wrong.
_RUN_PACKED = Task(None, pkgutil.resolve_name, "pipeline.units.shipping:run_packed")

# What every process of the cluster is asked, in this order, and what is said of one that answers otherwise than we do.
_MUST_AGREE: dict[Callable[[], str], str] = {
    sysconfig.get_python_version: "runs Python {theirs}, and this program runs {ours}",
    functools.partial(version, PACKAGE): "has video-poker-pipeline {theirs}, and this program is {ours}",
    source_hash: "has other kernel code ({theirs}, not {ours})",
}

log = logging.getLogger(__name__)


class _Worker:
    """What the scheduler says of one."""

    def __init__(self, address: str, identity: dict[str, Any]) -> None:
        self.address, self.threads, metrics = address, identity["nthreads"], identity["metrics"]
        self.memory, self.memory_limit = metrics.get("memory", 0), identity["memory_limit"] or math.inf  # In bytes.
        self.is_paused = identity["status"] == "paused"  # Dask gives it no new work while it is near its limit.
        self.is_computing = metrics.get("task_counts", {}).get("executing", 0) > 0


class _Sent(NamedTuple):
    parcel: "Parcel[distributed.Future[bytes]]"
    memory: int
    remote: "distributed.Future[Any]"


class _LazyFuture(Future[T]):
    """It is fetched when it is read, once. Till then it stays on its worker, so a slow disk cannot fill our memory."""

    def __init__(self, fetch: Callable[["_LazyFuture[T]"], T]) -> None:
        super().__init__()
        self._fetch = fetch

    def result(self, timeout: float | None = None) -> T:
        super().result(timeout)
        return self._fetch(self)


class DaskExecutor:
    backlog = 500  # An adaptive cluster grows only by the work that it can see.

    def __init__(self, client: Client, timeout: int, writes_directly: bool) -> None:
        """A cluster that computes nothing for `timeout` seconds, while units wait, ends the run."""
        self._client, self._timeout, self.writes_directly = client, timeout, writes_directly
        self._scheduler: Any = client.scheduler
        self._address = client.scheduler.address if client.scheduler else ""
        self._sent: dict[_LazyFuture[Any], _Sent] = {}
        self._kept: dict[int, dict[int, distributed.Future[bytes]]] = {}
        self._workers: list[_Worker] = []
        self._watched_at = self._warned_at = -math.inf
        self._busy_at = self._finished_at = time.monotonic()

    def submit(self, function: Callable[[], T], memory: int = 0) -> Future[T]:
        result = _LazyFuture[T](self._fetch)
        result.add_done_callback(lambda _: result.cancelled() and self._sent.pop(result))
        if not self._sent:
            self._busy_at = self._finished_at = time.monotonic()
        self._send(result, pack(function, self._kept), memory)
        return result

    @contextmanager
    def keeping(self, *values: object) -> Iterator[None]:
        """Each is a task's result, which workers copy from each other. Unlike scattered data, it outlives a worker."""
        before = self._kept.copy()
        try:
            for value in values:
                pickled, needs = pack(value, self._kept)
                self._kept[id(value)] = needs | {id(value): self._submit("kept", bytes, pickled)}
            yield
        finally:
            self._kept = before

    def slots(self) -> int:
        """Never 0: an adaptive cluster starts its first worker only once it has been given work."""
        if time.monotonic() - self._watched_at > _WATCH_SECONDS:
            self._watch()
        return max(1, sum(worker.threads for worker in self._workers if not worker.is_paused))

    def check_cluster(self) -> None:
        """Refuse an odd scheduler or worker now. Workers that join later are checked with each unit that they take."""
        self._refuse_odd_processes()
        self._watch()
        if not self._workers:  # Wait for one with a unit that does nothing, so as to plan for a cluster that is there.
            in_order(self, [int])
            self._watch()

    def _refuse_odd_processes(self) -> None:
        for question, complaint in _MUST_AGREE.items():
            ours = question()
            if odd := [(name, answer) for name, answer in self._ask_all(question).items() if answer != ours]:
                name, theirs = odd[0]
                fault = complaint.format(theirs=theirs, ours=ours)
                if isinstance(theirs, Exception):
                    fault = f"cannot import {PACKAGE} ({theirs})"
                more = f", and {len(odd) - 1} more differ too" if odd[1:] else ""
                raise RunError(
                    f"{name} on {self._ask_all(socket.gethostname).get(name)} {fault}{more}. Install the same Python "
                    f"and the same release of {PACKAGE} on the scheduler and every worker, and restart them."
                )

    def _ask_all(self, question: Callable[[], str]) -> dict[str, Any]:
        """Each process's answer, or its error. A worker that cannot be reached is left out."""
        with self._explained():
            try:
                answers = {"the scheduler": self._client.run_on_scheduler(question)}
            except ImportError as error:
                answers = {"the scheduler": error}
            workers = self._client.run(question, on_error="return", callback_timeout=4 * self._timeout)
        return answers | {
            f"the worker {at}": answer for at, answer in workers.items() if not isinstance(answer, OSError)
        }

    def _send(self, result: _LazyFuture[Any], parcel: Parcel[Any], memory: int) -> None:
        roomy = [worker.address for worker in self._workers if memory <= worker.memory_limit]
        if self._workers and not roomy:
            largest = _gigabytes(max(worker.memory_limit for worker in self._workers))
            raise RunError(
                f"one unit needs about {_gigabytes(memory)} of memory, and the largest worker at {self._address} "
                f"has {largest}. Start one with a larger --memory-limit. {_RESUME}"
            )
        where = {"workers": roomy, "allow_other_workers": True} if len(roomy) < len(self._workers) else {}
        remote = self._submit("vpoker", apply, _RUN_PACKED, [fingerprint(), parcel.pickled, parcel.needs], **where)
        self._sent[result] = _Sent(parcel, memory, remote)
        remote.add_done_callback(functools.partial(self._deliver, result))

    def _submit(self, kind: str, *call: Any, **where: Any) -> "distributed.Future[Any]":
        with self._explained(), warnings.catch_warnings(action="ignore"):  # Dask would advise scattering what is large.
            return self._client.submit(*call, key=f"{kind}-{uuid.uuid4()}", retries=_RETRIES, **where)

    def _deliver(self, result: _LazyFuture[Any], remote: "distributed.Future[Any]") -> None:
        """Dask calls this on a thread that Python waits for at exit, so it must never wait for the network."""
        if (sent := self._sent.get(result)) and sent.remote is remote:  # Or else it was sent again.
            self._busy_at = self._finished_at = time.monotonic()
            with suppress(InvalidStateError):  # Cancelled meanwhile, or delivered before.
                result.set_result(None)

    def _fetch(self, result: _LazyFuture[Any]) -> Any:
        while not self._sent[result].remote.done():  # Its worker has died since, and it is being computed again.
            time.sleep(_WATCH_SECONDS)
            self._watch()
        remote = self._sent.pop(result).remote  # The cluster forgets a result that nobody holds.
        try:
            with self._explained():
                return remote.result(timeout=4 * self._timeout)
        except (ImportError, SyntaxError, AttributeError):  # As from a worker that joined late, with other code.
            self._refuse_odd_processes()
            raise

    def _watch(self) -> None:
        with self._explained():
            identity = self._client.sync(self._scheduler.identity, n_workers=-1, callback_timeout=self._timeout)
        self._workers = [_Worker(address, each) for address, each in identity["workers"].items()]
        now = self._watched_at = time.monotonic()
        waiting = {result: sent for result, sent in self._sent.copy().items() if not sent.remote.done()}
        computing = sum(worker.is_computing for worker in self._workers)
        if computing or not waiting:
            self._busy_at = now
        unheard = len(self._workers) / _HEARTBEATS_A_SECOND
        if now - unheard - self._busy_at > min(_IDLE_SECONDS, self._timeout):
            self._answer_idleness(now, waiting)
        elif waiting and now - max(self._finished_at, self._warned_at) > _REPORT_SECONDS:
            self._warned_at = now
            paused = sum(worker.is_paused for worker in self._workers)
            log.info(
                "No unit has finished for %d s. Of %d workers, %d are computing and %d are paused for lack of memory.",
                now - self._finished_at,
                len(self._workers),
                computing,
                paused,
            )

    def _answer_idleness(self, now: float, waiting: dict[_LazyFuture[Any], _Sent]) -> None:
        state, remedy = _why_idle(self._workers)
        if now - self._busy_at > self._timeout:
            raise RunError(
                f"the cluster at {self._address} {state} for {self._timeout} s. "
                f"{remedy}, or wait longer with {option('cluster-timeout')}. {_RESUME}"
            )
        if {worker.is_paused for worker in self._workers} == {True, False}:
            # Dask leaves a unit with a worker that paused before starting it, though others are idle.
            for result, sent in waiting.items():
                self._send(result, sent.parcel, sent.memory)
                sent.remote.cancel()
        elif self._warned_at < self._busy_at:
            self._warned_at = now
            log.warning("The cluster %s for %d s. The run fails at %d s.", state, now - self._busy_at, self._timeout)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (InputError, RunError):
            raise
        except KilledWorker as error:
            raise RunError(
                f"one unit killed every worker that took it, perhaps for lack of memory. {_RESUME}"
            ) from error
        except BaseException as error:
            is_lost = isinstance(error, OSError | distributed.CancelledError) or self._client.status != "running"
            if is_lost and not isinstance(error, KeyboardInterrupt):
                raise RunError(f"lost the Dask scheduler at {self._address}. {_RESUME}") from error
            raise


def _why_idle(workers: list[_Worker]) -> tuple[str, str]:
    """Why none of these workers computes, though units are waiting; and the remedy."""
    if not workers:
        return "has had no workers", "Start some with `dask worker`"
    paused = [worker for worker in workers if worker.is_paused]
    if not paused:
        return "has started no unit", "Look at its scheduler's log"
    named = ", ".join(
        f"{worker.address} holds {_gigabytes(worker.memory)} of {_gigabytes(worker.memory_limit)}"
        for worker in paused[:_MOST_NAMED]
    )
    return (
        f"has had {len(paused)} of {len(workers)} workers paused for lack of memory ({named}), and none computing,",
        "Restart them with a larger --memory-limit",
    )


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"
