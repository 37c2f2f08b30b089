"""Compiling kernels, and keeping their machine code. Only this module imports Numba, or leans on its private parts."""

import functools
import logging
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.extending import typeof_impl

from pipeline.runtime import cache
from pipeline.runtime.linker import MachineCode, assemble

log = logging.getLogger(__name__)


def dispatcher_for(function: Callable[..., Any], is_stored: bool, options: Mapping[str, object], stand_in: type) -> Any:
    """Where the function names an object of the class `stand_in`, it calls that object's `dispatcher`."""
    _see_through(stand_in)
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if is_stored:
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def compile_bare(dispatcher: Any, arguments: tuple[Any, ...]) -> MachineCode:
    """For arguments of the same kinds as these."""
    _announce_compiling()
    dispatcher.compile(kinds := tuple(map(numba.typeof, arguments)))
    compiled = dispatcher.overloads[kinds]
    return assemble(dispatcher.inspect_llvm(kinds), compiled.fndesc.mangled_name, str(compiled.signature.return_type))


@functools.cache
def _see_through(stand_in: type) -> None:
    typeof_impl.register(stand_in, lambda value, context: typeof_impl(value.dispatcher, context))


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
    log.info("Compiling for this machine's processor. This takes a few seconds, once.")
