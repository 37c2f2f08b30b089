"""Pickling tasks for other processes, without the large values that the workers keep.

A pass over a game's states is many tasks, each of which needs the value of every state. Those values are sent once, and
each task's pickle only names them.
"""

import io
import pickle
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

H = TypeVar("H")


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


def unpack(pickled: bytes, kept: Mapping[int, bytes]) -> Any:
    opened: dict[int, Any] = {}

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: int) -> Any:
            if name not in opened:
                opened[name] = Unpacker(io.BytesIO(kept[name])).load()
            return opened[name]

    return Unpacker(io.BytesIO(pickled)).load()
