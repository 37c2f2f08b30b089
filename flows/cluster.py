"""A Dask cluster as an executor: the user's, or one started here on loopback."""

import logging
import pickle
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, TypeVar

import dask
import distributed
from distributed import Client, KilledWorker, LocalCluster, Security

from pipeline.batch.settings import Cluster
from pipeline.cache import is_empty, source_hash
from pipeline.errors import InputError, RunError
from pipeline.units.executors import available_cores, local_executor
from pipeline.units.protocols import Executor

T = TypeVar("T")

_LOOPBACK = "127.0.0.1"
_RETRIES = 2
_RESUME = "Finished units are kept: run the same command again to go on."

log = logging.getLogger(__name__)


@contextmanager
def executor_for(cluster: Cluster) -> Iterator[Executor]:
    with ExitStack() as stack:
        if cluster.local:
            yield stack.enter_context(local_executor(cluster.workers))
            return
        if cluster.scheduler:
            client = _connect(cluster)
        else:
            if is_empty():  # The workers' own notices are not shown.
                log.info("The workers compile for this machine first. This takes a few seconds, once.")
            embedded = _start_embedded(cluster.workers or available_cores())
            stack.callback(_close, embedded)
            client = Client(embedded, set_as_default=False)  # type: ignore[no-untyped-call, unused-ignore]
        stack.callback(_close, client)
        executor = DaskExecutor(client, cluster.timeout)
        executor.check_workers()
        yield executor


class DaskExecutor:
    def __init__(self, client: Client, timeout: int) -> None:
        self._client, self._timeout = client, timeout
        self._address = client.scheduler.address if client.scheduler else ""
        self._slots, self._counted_at = 0, 0.0
        self._guarded = _guard(source_hash())
        self._running: dict[Future[Any], distributed.Future[Any]] = {}

    def submit(self, function: Callable[[], T]) -> Future[T]:
        result: Future[T] = Future()
        with self._explained():
            remote = self._client.submit(self._guarded, pickle.dumps(function), pure=False, retries=_RETRIES)
        self._running[result] = remote
        remote.add_done_callback(lambda _: self._deliver(result))
        return result

    def slots(self) -> int:
        """Also the watchdog: a lost scheduler, or too long without a worker, ends the run."""
        started = time.monotonic()
        while not self._slots or time.monotonic() - self._counted_at > 1:
            with self._explained():
                self._slots = sum(self._client.nthreads(callback_timeout=self._timeout).values())
            self._counted_at = time.monotonic()
            if not self._slots:
                if self._counted_at - started > self._timeout:
                    raise RunError(
                        f"the cluster at {self._address} has had no workers for {self._timeout} s. "
                        "Start some with `dask worker`, or wait longer with --cluster-timeout."
                    )
                time.sleep(0.25)
        return self._slots

    def check_workers(self) -> None:
        """Refuse wrong workers now. Any that join later are checked with each unit that they take."""
        self.slots()
        with self._explained():
            answers = self._client.run(self._guarded, None, on_error="ignore", callback_timeout=4 * self._timeout)
        for answer in answers.values():
            _unwrap(answer)

    def _deliver(self, result: Future[Any]) -> None:
        remote = self._running.pop(result)  # Dropping it lets the cluster forget the result.
        with suppress(InvalidStateError):  # Cancelled meanwhile.
            try:
                with self._explained():
                    answer = remote.result(timeout=4 * self._timeout)
                result.set_result(_unwrap(answer))
            except Exception as error:
                result.set_exception(error)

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


def _guard(expected_hash: str) -> Callable[[bytes | None], tuple[str, Any]]:
    """A nested function travels by value, so it runs even where our package is missing, and can say so."""

    def vpoker_unit(pickled: bytes | None) -> tuple[str, Any]:
        import pickle
        import socket

        where = f"a Dask worker on {socket.gethostname()}"
        remedy = "Install the same release of video-poker-pipeline on every worker, and restart them."
        try:
            from pipeline.cache import source_hash
            from pipeline.jit import kernel  # noqa: F401 - importing Numba now overlaps the server's start.
        except ImportError as error:
            return f"{where} cannot import video-poker-pipeline ({error}). {remedy}", None
        if source_hash() != expected_hash:
            return f"{where} has other kernel code ({source_hash()}, not {expected_hash}). {remedy}", None
        return "", pickle.loads(pickled)() if pickled else None

    return vpoker_unit


def _unwrap(answer: tuple[str, T]) -> T:
    refusal, value = answer
    if refusal:
        raise RunError(refusal)
    return value


def _connect(cluster: Cluster) -> Client:
    files = {"tls_ca_file": cluster.tls_ca, "tls_client_cert": cluster.tls_cert, "tls_client_key": cluster.tls_key}
    for file in filter(None, files.values()):
        if not Path(file).is_file():
            raise InputError(f"{file}: there is no such certificate file.")
    security = Security(**{name: file for name, file in files.items() if file})
    try:
        with warnings.catch_warnings(action="ignore"):  # Versions of libraries may differ; our code may not.
            return Client(cluster.scheduler, timeout=cluster.timeout, security=security, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        certificates = ", and --tls-ca, --tls-cert and --tls-key" if "tls://" in str(cluster.scheduler) else ""
        raise RunError(
            f"cannot connect to a Dask scheduler at {cluster.scheduler} within {cluster.timeout} s "
            f"({error.__cause__ or error}). Check that it is running, and the address{certificates}."
        ) from error


def _start_embedded(workers: int) -> LocalCluster:
    # Dask's sampling profiler feeds only the dashboard, and takes a tenth of a small machine.
    with _deaf_to_interrupts(), dask.config.set({"distributed.worker.profile.enabled": False}):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",  # Even without a dashboard, Dask serves HTTP here.
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL + 1,
        )


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Threads and processes started inside inherit the mask, so Ctrl-C reaches only the driver."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _close(resource: Client | LocalCluster) -> None:
    try:
        resource.close(timeout=10)
    except Exception as error:  # Whatever made this fail is the error worth showing.
        log.debug("Dask did not close cleanly: %s", error)
