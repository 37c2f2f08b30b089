"""Calling a bare kernel's stored machine code, with no Numba. Only LLVM is loaded, which takes a sixth of the time.

Numba's code is a C function. It takes a place for its result and one for an exception, and then each argument in turn:
a number as itself, a tuple as its members, and an array as two owners (none here), its size, item size, address, shape
and strides. It returns a status.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm
import numpy as np

_NUMBERS: dict[str, Any] = {"bool": ctypes.c_bool, "int64": ctypes.c_int64, "float64": ctypes.c_double}
_RETURNED, _RETURNED_NONE = 0, -2


class MachineCode(NamedTuple):
    object_file: bytes
    symbol: str
    returns: str  # A key of _NUMBERS, or "none".


def flatten(argument: Any, flat: list[Any]) -> object:
    """Add an argument's C values to the list. Returns its kind: arguments of one kind share their machine code."""
    if isinstance(argument, tuple):
        return type(argument).__name__, *(flatten(member, flat) for member in argument)
    array = np.asarray(argument)
    if argument is not array:
        flat.append(np.ctypeslib.as_ctypes_type(array.dtype)(argument))
        return array.dtype.str
    flat += map(ctypes.c_ssize_t, (0, 0, array.size, array.itemsize, array.ctypes.data, *array.shape, *array.strides))
    layout = "C" if array.flags.c_contiguous else "F" if array.flags.f_contiguous else "any"
    return array.dtype.str, array.ndim, layout, array.flags.writeable


@functools.cache
def processor() -> tuple[str, str, str, str]:
    """What machine code is made for, and by."""
    return (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
        llvmlite.__version__,
    )


def assemble(llvm_text: str, symbol: str, returns: str) -> MachineCode:
    module = llvm.parse_assembly(llvm_text)
    called = [function.name for function in module.functions if function.is_declaration]
    if helpers := [name for name in called if name.startswith(("numba", "NRT", "Py"))]:
        raise TypeError(f"a bare kernel cannot use Numba's own helpers, and this one calls {', '.join(helpers)}.")
    if returns not in (*_NUMBERS, "none"):
        raise TypeError(f"a bare kernel returns at most one number, and this one returns {returns}.")
    return MachineCode(_target().emit_object(module), symbol, returns)


def link(code: MachineCode) -> Callable[[list[Any]], Any]:
    """The function of what `flatten` lists. It releases the GIL."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    function = ctypes.CFUNCTYPE(ctypes.c_int)(engine.get_function_address(code.symbol))
    engine.detach()  # The code stays for as long as the process does.

    def call(flat: list[Any]) -> Any:
        result, exception = _NUMBERS.get(code.returns, ctypes.c_void_p)(), ctypes.c_void_p()
        if function(ctypes.byref(result), ctypes.byref(exception), *flat) not in (_RETURNED, _RETURNED_NONE):
            raise RuntimeError(f"the kernel {code.symbol} raised an exception")
        return result.value if code.returns in _NUMBERS else None

    return call


def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name, features, _ = processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)
