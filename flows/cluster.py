"""Reaching a Dask cluster: the user's, or one started here, on loopback, that admits only this process."""

import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import dask
from distributed import Client, LocalCluster, Security

from pipeline.errors import InputError, RunError
from pipeline.runs.settings import Cluster
from pipeline.runtime.blas import one_blas_thread
from pipeline.runtime.cache import is_empty
from pipeline.spelling import option
from pipeline.units.executors import available_cores, local_executor
from pipeline.units.protocols import Executor

from .environment import LOOPBACK
from .executor import DaskExecutor

# Each worker of ours runs this as it starts. Windows sends Ctrl-C to them all, and only the driver should answer.
_WORKER_PRELOAD = """
import atexit, gc, signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.set_threshold(200_000, 20, 20)
atexit.register(gc.freeze)  # Spares collecting every module on the way out.
import pipeline.runs.compute
"""

_WORKERS_VARIABLES = "distributed.nanny.pre-spawn-environ"
# Dask has glibc hand back freed memory at once. Each temporary array is then paged in anew, which doubles the CPU.
# With these, arrays of up to 32 MB come from the heap, which keeps 64 MB spare, and Arrow's come from there too.
_KEEPING_MEMORY = {
    "MALLOC_ARENA_MAX": 1,  # Or units, which run on a thread, would get a heap of their own that keeps nothing.
    "MALLOC_TRIM_THRESHOLD_": None,
    "MALLOC_MMAP_THRESHOLD_": 2**25,
    "MALLOC_TOP_PAD_": 2**26,
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_EMBEDDED_SETTINGS: dict[str, Any] = {
    # Dask always serves HTTP, to anyone. These leave it nothing to serve.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,  # It feeds only the dashboard, and takes a tenth of a small machine.
    # So do these two, which would keep a twenty-fifth of a core busy in each process.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    _WORKERS_VARIABLES: dask.config.get(_WORKERS_VARIABLES) | _KEEPING_MEMORY,
}

log = logging.getLogger(__name__)


@contextmanager
def executor_for(cluster: Cluster) -> Iterator[Executor]:
    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        if cluster.local:
            yield stack.enter_context(local_executor(cluster.workers))
            return
        if cluster.scheduler:
            client = _connect(cluster)
        else:
            if is_empty():  # The workers' own notices are not shown.
                log.info("The workers compile for this machine first. This takes a few seconds, once.")
            stack.enter_context(_without_the_users_script())
            stack.enter_context(_leaving_the_environment())
            embedded = _start_embedded(cluster.workers or available_cores())
            stack.callback(_close, embedded)
            client = Client(embedded, set_as_default=False)  # type: ignore[no-untyped-call, unused-ignore]
        stack.callback(_close, client)
        executor = DaskExecutor(client, cluster.timeout, writes_directly=not cluster.scheduler)
        if cluster.scheduler:
            executor.check_cluster()
        yield executor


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
        certificates = f", and {option('tls-ca')}, {option('tls-cert')} and {option('tls-key')}"
        raise RunError(
            f"cannot connect to a Dask scheduler at {cluster.scheduler} within {cluster.timeout} s "
            f"({error.__cause__ or error}). Check that it is running, and the address"
            f"{certificates if 'tls://' in str(cluster.scheduler) else ''}."
        ) from error


def _start_embedded(workers: int) -> LocalCluster:
    with _deaf_to_interrupts(), dask.config.set(_EMBEDDED_SETTINGS):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=LOOPBACK,
            security=True,  # TLS with a new key, or any user of this machine could have the workers run code.
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            preload=[_WORKER_PRELOAD],
            silence_logs=logging.CRITICAL + 1,
        )


@contextmanager
def _without_the_users_script() -> Iterator[None]:
    """A new process first runs its parent's script, which here would start a run again. It skips one named so."""
    script = sys.modules["__main__"]
    spec, script.__spec__ = getattr(script, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        script.__spec__ = spec


@contextmanager
def _leaving_the_environment() -> Iterator[None]:
    """Dask sets its workers' variables in this process, for them to inherit, and does not take them back."""
    before = {name: os.environ.get(name) for name in ("PYTHONHASHSEED", *_EMBEDDED_SETTINGS[_WORKERS_VARIABLES])}
    try:
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Processes started inside inherit the mask, which covers the second before they can run their preload."""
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
