"""Kernels: functions that Numba compiles to machine code, with the settings that they all share.

Importing Numba takes longer than most commands do, so nothing imports it until a kernel is first called.
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pipeline.runtime import cache

if TYPE_CHECKING:
    from pipeline.runtime.linker import MachineCode

F = TypeVar("F", bound=Callable[..., Any])


class Kernel:
    """Stands for the compiled function, in Python and inside other kernels."""

    def __init__(self, function: Callable[..., Any], is_stored: bool, **options: object) -> None:
        functools.update_wrapper(self, function)
        self._function, self._is_stored, self._options = function, is_stored, options

    @functools.cached_property
    def dispatcher(self) -> Any:
        """Numba's own object, which has `inspect_asm` and the like."""
        from pipeline.runtime.machine_code import dispatcher_for

        return dispatcher_for(self._function, self._is_stored, self._options, stand_in=Kernel)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.dispatcher(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._function.__qualname__


class BareKernel(Kernel):
    """Once it has been compiled, Python calls its stored machine code directly."""

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        super().__init__(function, is_stored=False, no_cpython_wrapper=True, _nrt=False, **options)
        self._linked: dict[object, Callable[[list[Any]], Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        from pipeline.runtime import linker

        flat: list[Any] = []
        if (kinds := linker.flatten(arguments, flat)) not in self._linked:
            key = repr((self._function.__qualname__, kinds, linker.processor()))
            code = cache.cached(self._function.__module__, key, lambda: self._compile(arguments))
            self._linked[kinds] = linker.link(code)
        return self._linked[kinds](flat)

    def _compile(self, arguments: tuple[Any, ...]) -> "MachineCode":
        from pipeline.runtime.machine_code import compile_bare

        return compile_bare(self.dispatcher, arguments)


def kernel(function: F) -> F:
    """Compile on first call. Serial and free of the GIL: the executor owns the cores."""
    return cast(F, Kernel(function, is_stored=True, nogil=True))


def bare(function: F) -> F:
    """A kernel that only fills the arrays that it is given, and returns at most one number.

    It compiles several times as fast, and from then on is called without importing Numba.
    """
    return cast(F, BareKernel(function))


def vectorised(function: F) -> F:
    """A bare kernel whose sums may be taken in any order. Only for doubles that hold exact integers."""
    return cast(F, BareKernel(function, fastmath={"reassoc", "nsz", "contract"}, forceinline=True))


def inlined(function: F) -> F:
    """A piece of a kernel's inner loop. It counts no references, so it must not make or return an array."""
    return cast(F, Kernel(function, is_stored=False, forceinline=True, no_cpython_wrapper=True, _nrt=False))
