"""Kernels: functions that Numba compiles to machine code, with the settings that they all share.

Importing Numba takes longer than most commands do, so nothing imports it until a kernel is first called.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class Kernel:
    """Stands for the compiled function, in Python and inside other kernels."""

    def __init__(self, function: Callable[..., Any], is_stored: bool, **options: object) -> None:
        functools.update_wrapper(self, function)
        self._function, self._is_stored, self._options = function, is_stored, options

    @functools.cached_property
    def dispatcher(self) -> Any:
        """Numba's own object, which has `inspect_asm` and the like."""
        from pipeline.machine_code import dispatcher_for

        return dispatcher_for(self._function, self._is_stored, self._options, stand_in=Kernel)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.dispatcher(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._function.__qualname__


def kernel(function: F) -> F:
    """Compile on first call. Serial and free of the GIL: the executor owns the cores."""
    return cast(F, Kernel(function, is_stored=True, nogil=True))


def bare(function: F) -> F:
    """A kernel that makes no array, and only fills those that it is given. It compiles several times as fast."""
    return cast(F, Kernel(function, is_stored=True, nogil=True, _nrt=False))


def vectorised(function: F) -> F:
    """A kernel whose sums may be taken in any order. Only for doubles that hold exact integers."""
    fastmath = {"reassoc", "nsz", "contract"}
    return cast(F, Kernel(function, is_stored=True, nogil=True, fastmath=fastmath, forceinline=True))


def inlined(function: F) -> F:
    """A piece of a kernel's inner loop. It counts no references, so it must not make or return an array."""
    return cast(F, Kernel(function, is_stored=False, forceinline=True, no_cpython_wrapper=True, _nrt=False))
