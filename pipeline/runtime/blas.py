"""Matrix products on one thread. The executor owns the cores, and with more threads a sum's last digits would vary."""

import functools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# The limit is the whole process's, so the first caller in sets it, and the last one out lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


def start_with_one_blas_thread() -> None:
    """For a program of our own. Before NumPy loads this costs nothing, and spares setting a limit later."""
    global _callers
    if "numpy" not in sys.modules and os.environ.setdefault("OPENBLAS_NUM_THREADS", "1") == "1":
        _callers += 1  # One that never leaves.


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _callers
    with _lock:
        if not _callers:
            from concurrent.futures import ThreadPoolExecutor

            keeper = _limit.enter_context(ThreadPoolExecutor(1))  # Only the thread that set a limit may lift it.
            limit = keeper.submit(_controller().limit, limits=1, user_api="blas").result()
            _limit.callback(keeper.submit, limit.restore_original_limits)
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@functools.cache
def _controller() -> Any:
    import numpy  # noqa: F401 - only a library that is loaded can be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
