"""Matrix products on one thread. The executor owns the cores, and with more threads a sum's last digits would vary."""

import functools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_THREADS = "OPENBLAS_NUM_THREADS"

# The limit is the whole process's, so the first caller in sets it, and the last one out lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


def start_with_one_blas_thread() -> None:
    """For a program of our own. Before NumPy loads this costs nothing, and spares setting a limit later."""
    global _callers
    if "numpy" not in sys.modules and os.environ.setdefault(_THREADS, "1") == "1":
        _callers += 1  # One that never leaves.


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _callers
    with _lock:
        if not _callers:
            from concurrent.futures import ThreadPoolExecutor

            keeper = _limit.enter_context(ThreadPoolExecutor(1))  # Only the thread that set a limit may lift it.
            limit = keeper.submit(_controller(_has_scipy()).limit, limits=1, user_api="blas").result()
            _limit.callback(keeper.submit, limit.restore_original_limits)
            if not _has_scipy() and _THREADS not in os.environ:
                os.environ[_THREADS] = "1"
                _limit.callback(keeper.submit, _lift_from_scipy, limit.get_original_num_threads()["blas"])
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


def _has_scipy() -> bool:
    """It has a BLAS of its own, which only the environment can limit before it is loaded."""
    return any(f"scipy.{part}" in sys.modules for part in ("linalg", "special"))


def _lift_from_scipy(threads: int | None) -> None:
    os.environ.pop(_THREADS, None)
    if _has_scipy():
        _controller(True).limit(limits=threads, user_api="blas")


@functools.cache
def _controller(has_scipy: bool) -> Any:
    import numpy  # noqa: F401 - only a library that is loaded can be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
