"""The Numba settings that every kernel shares.

Importing this module imports Numba, so commands that must start quickly import kernels late.
"""

import functools
import logging
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from pipeline import cache

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def kernel(function: F) -> F:
    """Compile on first call. Serial and free of the GIL: the executor owns the cores."""
    return _cached(function)


def vectorised(function: F) -> F:
    """A kernel whose sums may be taken in any order. Only for doubles that hold exact integers."""
    return _cached(function, fastmath={"reassoc", "nsz", "contract"}, forceinline=True)


def inlined(function: F) -> F:
    """A piece of a kernel's inner loop. It counts no references, so it must not make or return an array."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy", _nrt=False)(function))


def _cached(function: F, **options: object) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


class _KernelCache(NullCache):  # type: ignore[misc]
    """Numba's own cache misses edits to a callee in another file, and trusts damaged files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        stored = cache.recall(self._function.__module__, self._key(signature, context))
        if stored is None:
            _announce_compiling()
            return None
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        key = self._key(signature, compiled.target_context)
        cache.remember(self._function.__module__, key, compiled._reduce())

    def _key(self, signature: Any, context: Any) -> str:
        machine = context.codegen().magic_tuple()
        return repr((self._function.__qualname__, signature, machine, numba.__version__, sys.version))


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling for this machine. This takes a few seconds, once.")
