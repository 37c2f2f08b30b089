"""Matrix products on one thread. The executor owns the cores, and with more threads a sum's last digits would vary."""

import functools
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

T = TypeVar("T")


def one_blas_thread() -> AbstractContextManager[object]:
    """The command, and the workers that Dask starts, have it so from the beginning."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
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
