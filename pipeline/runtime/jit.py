"""Kernels: functions that Numba compiles to machine code, with the settings that they all share.

Importing Numba takes longer than most commands do, so nothing imports it until a kernel is first called.
With NUMBA_DISABLE_JIT=1 kernels run as Python, where a debugger can step through them.
"""

import functools
import hashlib
import inspect
import logging
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

import numpy as np

from . import cache

F = TypeVar("F", bound=Callable[..., Any])

_loading = threading.Lock()

log = logging.getLogger(__name__)


def kernel(function: F) -> F:
    """Compile on first call. Serial and free of the GIL: the executor owns the cores."""
    return cast(F, Kernel(function))


def inlined(function: F) -> F:
    """A piece of a kernel's inner loop. It counts no references, so it must not make or return an array.

    `_nrt` is not among Numba's documented options, but none of those stops the counting. With `forceinline` alone, or
    with `inline="always"`, a game of rules takes twice as long to simulate.
    """
    return cast(F, Kernel(function, forceinline=True, _nrt=False))


def vectorised(function: F) -> F:
    """An inlined piece whose sums may be taken in any order. Only for doubles that hold exact integers."""
    return cast(F, Kernel(function, forceinline=True, _nrt=False, fastmath={"reassoc", "nsz", "contract"}))


class Kernel:
    """Stands for the compiled function, in Python and inside other kernels."""

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self._options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        self._compiled: dict[object, Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        numba = _numba()
        if numba.config.DISABLE_JIT:
            with np.errstate(over="ignore"):  # Integers wrap around, as they do in machine code.
                return self.function(*arguments)
        kinds = _kind_of(arguments)
        if kinds not in self._compiled:
            with _loading:
                self._compiled[kinds] = self._compiled.get(kinds) or self._load(tuple(map(numba.typeof, arguments)))
        return self._compiled[kinds](*arguments)

    def __reduce__(self) -> str:
        return self.function.__qualname__

    @functools.cached_property
    def callee(self) -> Any:
        """What other kernels call. It is compiled into them, and stored with them."""
        return _numba().njit(no_cpython_wrapper=True, **self._options)(self.function)

    def _load(self, types: tuple[object, ...]) -> Any:
        try:
            return self._load_by_the_cache(types)
        except OSError:  # There is no room for its temporary files, and a cache must only save time.
            return _numba().njit(**self._options)(self.function)

    def _load_by_the_cache(self, types: tuple[object, ...]) -> Any:
        """Numba's own cache misses an edit to a callee, and trusts damaged files. So its files are kept in ours."""
        from tempfile import TemporaryDirectory

        numba = _numba()
        fingerprint = hashlib.sha256(b"".join(_ingredients((self, types)))).hexdigest()
        key = repr((fingerprint, types, numba.__version__, sys.version))
        stored = cache.recall(__name__, key) or {}
        if not stored:
            _announce_compiling()
        with TemporaryDirectory() as scratch:
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, scratch
            try:
                dispatcher = numba.njit(cache=True, **self._options)(self.function)
            finally:
                numba.config.CACHE_DIR = usual
            folder = Path(dispatcher.stats.cache_path)
            for name, content in stored.items():
                (folder / name).write_bytes(content)
            dispatcher.compile(types)
            if not dispatcher.stats.cache_hits and folder.is_relative_to(scratch):
                cache.remember(__name__, key, {file.name: file.read_bytes() for file in folder.iterdir()})
        dispatcher.disable_compile()
        return dispatcher


def _kind_of(value: object) -> object:
    """Values of one kind have one type in Numba, which takes far longer to work it out."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return (type(value), *map(_kind_of, value)) if isinstance(value, tuple) else _numba().typeof(value)


def _ingredients(value: Any) -> Iterator[bytes]:
    """All that machine code is made from: a kernel's source, the kernels and constants that it names, and fields."""
    if isinstance(value, Kernel):
        names, scope = _names_in(value.function.__code__), value.function.__globals__
        modules = [vars(scope[name]) for name in names if _is_our_module(scope.get(name))]
        yield value.function.__qualname__.encode() + Path(inspect.getfile(value.function)).read_bytes()
        for named in (space[name] for space in (scope, *modules) for name in names if name in space):
            yield from _ingredients(named) if named is not value else ()
    elif isinstance(value, tuple | _numba().types.BaseTuple):
        yield repr(getattr(value, "fields", ())).encode()
        for member in value:
            yield from _ingredients(member)
    elif callable(value) or inspect.ismodule(value):  # A library's, or the class of a named tuple.
        yield repr(getattr(value, "_fields", ())).encode()
    else:
        yield pickle.dumps(value)


def _is_our_module(value: object) -> bool:
    return inspect.ismodule(value) and value.__name__.startswith("pipeline.")


def _names_in(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for part in inner for name in _names_in(part))]


@functools.cache
def _numba() -> Any:
    import numba
    from numba.extending import typeof_impl

    typeof_impl.register(Kernel, lambda value, context: typeof_impl(value.callee, context))
    return numba


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling for this machine's processor. This takes a few seconds, once.")
