"""A Dask cluster as an executor. It turns each way that a cluster can fail or stall into one plain error."""

import functools
import inspect
import logging
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import distributed
from distributed import Client, KilledWorker

from pipeline.errors import InputError, RunError
from pipeline.runtime.blas import on_one_blas_thread
from pipeline.spelling import option
from pipeline.units.executors import as_finished
from pipeline.units.shipping import Parcel, pack

from . import inspector
from .workers import Worker, gigabytes, why_idle

T = TypeVar("T")

_RETRIES = 2
_WATCH_SECONDS = 1
_IDLE_SECONDS = 3  # Longer than a worker takes to say that it has started a unit.
_REPORT_SECONDS = 60
_RESUME = "Finished units are kept: run the same command again to go on."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sent:
    parcel: "Parcel[distributed.Future[bytes]]"
    memory: int
    remote: "distributed.Future[Any]"


class _Result(Future[T]):
    """It is fetched when it is read, once. Till then it stays on its worker, so a slow disk cannot fill our memory."""

    def __init__(self, fetch: Callable[["_Result[T]"], T]) -> None:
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
        self._sent: dict[_Result[Any], _Sent] = {}
        self._kept: dict[int, dict[int, distributed.Future[bytes]]] = {}
        self._workers: list[Worker] = []
        self._watched_at = self._warned_at = -float("inf")
        self._busy_at = self._finished_at = time.monotonic()

    def submit(self, function: Callable[[], T], memory: int = 0) -> Future[T]:
        result = _Result[T](self._fetch)
        result.add_done_callback(lambda _: result.cancelled() and self._sent.pop(result))
        if not self._sent:
            self._busy_at = self._finished_at = time.monotonic()
        self._send(result, pack(functools.partial(on_one_blas_thread, function), self._kept), memory)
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
        with self._explained():
            scheduler = self._client.run_on_scheduler(_inspected(None))
            workers = self._client.run(_inspected(None), on_error="ignore", callback_timeout=4 * self._timeout)
        answers = {"the scheduler": scheduler} | {f"the worker {address}": each for address, each in workers.items()}
        _refuse([f"{name} {difference}" for name, (difference, _) in answers.items() if difference])
        if not workers:  # Wait for one with a unit that does nothing, so as to plan for a cluster that is there.
            list(as_finished(self, {"first": int}))
        self._watch()

    def _send(self, result: _Result[Any], parcel: Parcel[Any], memory: int) -> None:
        roomy = [worker.address for worker in self._workers if worker.has_room_for(memory)]
        if self._workers and not roomy:
            largest = gigabytes(max(worker.memory_limit for worker in self._workers))
            raise RunError(
                f"one unit needs about {gigabytes(memory)} of memory, and the largest worker at {self._address} "
                f"has {largest}. Start one with a larger --memory-limit. {_RESUME}"
            )
        where = {"workers": roomy, "allow_other_workers": True} if len(roomy) < len(self._workers) else {}
        remote = self._submit("vpoker", _inspected(parcel.pickled), {"kept": parcel.needs}, **where)
        self._sent[result] = _Sent(parcel, memory, remote)
        remote.add_done_callback(functools.partial(self._deliver, result))

    def _submit(self, kind: str, *call: Any, **where: Any) -> "distributed.Future[Any]":
        with self._explained(), warnings.catch_warnings(action="ignore"):  # Dask would advise scattering what is large.
            return self._client.submit(*call, key=f"{kind}-{uuid.uuid4()}", retries=_RETRIES, **where)

    def _deliver(self, result: _Result[Any], remote: "distributed.Future[Any]") -> None:
        """Dask calls this on a thread that Python waits for at exit, so it must never wait for the network."""
        if (sent := self._sent.get(result)) and sent.remote is remote:  # Or else it was sent again.
            self._busy_at = self._finished_at = time.monotonic()
            with suppress(InvalidStateError):  # Cancelled meanwhile, or delivered before.
                result.set_result(None)

    def _fetch(self, result: _Result[Any]) -> Any:
        while not self._sent[result].remote.done():  # Its worker has died since, and it is being computed again.
            time.sleep(_WATCH_SECONDS)
            self._watch()
        remote = self._sent.pop(result).remote  # The cluster forgets a result that nobody holds.
        with self._explained():
            difference, value = remote.result(timeout=4 * self._timeout)
            if difference:
                _refuse([f"the worker {' '.join(self._client.who_has([remote])[remote.key])} {difference}"])
        return value

    def _watch(self) -> None:
        with self._explained():
            identity = self._client.sync(self._scheduler.identity, n_workers=-1, callback_timeout=self._timeout)
        self._workers = [Worker.of(address, each) for address, each in identity["workers"].items()]
        now = self._watched_at = time.monotonic()
        waiting = {result: sent for result, sent in self._sent.copy().items() if not sent.remote.done()}
        computing = sum(worker.is_computing for worker in self._workers)
        if computing or not waiting:
            self._busy_at = now
        if now - self._busy_at > min(_IDLE_SECONDS, self._timeout):
            self._answer_idleness(now, waiting)
        elif waiting and now - max(self._finished_at, self._warned_at) > _REPORT_SECONDS:
            self._warned_at = now
            log.info(
                "No unit has finished for %d s. Of %d workers, %d are computing and %d are paused for lack of memory.",
                *(now - self._finished_at, len(self._workers), computing, sum(w.is_paused for w in self._workers)),
            )

    def _answer_idleness(self, now: float, waiting: dict[_Result[Any], _Sent]) -> None:
        state, remedy = why_idle(self._workers)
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


def _inspected(pickled: bytes | None) -> Callable[..., tuple[str, Any]]:
    """`inspector.run_if_alike`, made of builtins and text, which every Python can unpickle.

    Its argument, if it gets one, is the local names, with what the workers keep.
    """
    source, driver = _inspector()
    names = {"source": source, "driver": driver, "pickled": pickled, "kept": {}}
    return functools.partial(eval, "exec(source, globals()) or run_if_alike(driver, pickled, kept)", names)


@functools.cache
def _inspector() -> tuple[str, dict[str, str]]:
    return inspect.getsource(inspector), inspector.describe()


def _refuse(differences: list[str]) -> None:
    if differences:
        more = f", and {len(differences) - 1} more differ too" if differences[1:] else ""
        raise RunError(
            f"{differences[0]}{more}. Install the same Python and the same release of {inspector.PACKAGE} "
            "on the scheduler and every worker, and restart them."
        )
