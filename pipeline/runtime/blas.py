"""Matrix products on one thread. The executor owns the cores, and with more threads a sum's last digits would vary."""

import functools
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

T = TypeVar("T")

_settled: list[bool] = []  # Filled once this process is known to have started with one.


def start_with_one_blas_thread() -> None:
    """For a program of our own. Before NumPy loads this costs nothing, and spares setting a limit later."""
    if "numpy" not in sys.modules and os.environ.setdefault("OPENBLAS_NUM_THREADS", "1") == "1":
        _settled.append(True)


def one_blas_thread() -> AbstractContextManager[object]:
    if _settled:
        return nullcontext()
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit


def on_one_blas_thread(function: Callable[[], T]) -> T:
    with one_blas_thread():
        return function()


@functools.cache
def _controller() -> Any:
    import numpy  # noqa: F401 - only a library that is loaded can be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
