"""Pickling tasks for other processes, without the large values that the workers keep.

A pass over a game's states is many tasks, each of which needs the value of every state. Those values are sent once, and
each task's pickle only names them.

A worker with other code would give other answers, so it opens a task only if its `fingerprint` is the driver's.
"""

import io
import os
import pickle
import socket
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from sysconfig import get_python_version
from typing import Any, Generic, NamedTuple, TypeVar

from pipeline.errors import RunError
from pipeline.runtime.blas import one_blas_thread
from pipeline.runtime.cache import source_hash

H = TypeVar("H")

PACKAGE = "video-poker-pipeline"


class Parcel(NamedTuple, Generic[H]):
    pickled: bytes
    needs: dict[int, H]  # The executor's handle on each kept value that it names, by that value's `id`.


def pack(value: object, kept: Mapping[int, Mapping[int, H]]) -> Parcel[H]:
    """`kept` has, by the `id` of each kept value, the handles on it and on whatever it needs in turn."""
    needs: dict[int, H] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, member: object) -> int | None:
            needs.update(kept.get(id(member), {}))
            return id(member) if id(member) in kept else None

    (Packer if kept else pickle.Pickler)(content := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return Parcel(content.getvalue(), needs)


@cache
def fingerprint() -> str:
    return f"{PACKAGE} {version(PACKAGE)} ({source_hash()}) on Python {get_python_version()}"


def run_packed(driver_fingerprint: str, pickled: bytes, kept: Mapping[int, bytes]) -> Any:
    """On a worker: call the function that was packed."""
    if fingerprint() != driver_fingerprint:
        raise ImportError(f"a worker has {fingerprint()}, and this program is {driver_fingerprint}")
    opened: dict[int, Any] = {}

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: int) -> Any:
            if name not in opened:
                opened[name] = Unpacker(io.BytesIO(kept[name])).load()
            return opened[name]

    try:
        with one_blas_thread():
            return Unpacker(io.BytesIO(pickled)).load()()
    except (OSError, RunError) as error:
        if isinstance(error, RunError) and not isinstance(error.__cause__, OSError):
            raise
        # It is this machine's fault, such as a full disk. A bare OSError would pass for a lost connection.
        raise RunError(f"the worker on {socket.gethostname()} (process {os.getpid()}) failed: {error}") from error
