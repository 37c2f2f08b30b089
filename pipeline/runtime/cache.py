"""A disk cache for what is slow to build. It only saves time: a damaged entry is a miss."""

import functools
import hashlib
import logging
import mmap
import os
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from operator import sub
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from pipeline.errors import InputError, quoted

from .files import UNFINISHED_SUFFIX, write_atomically

T = TypeVar("T")

_USUAL_GIGABYTES = 1
# Small entries, such as compiled kernels, are the dearest to rebuild for their size. Tables cannot push them out.
_SMALL_BYTES, _SMALL_SHARE = 2**20, 0.1
_CHECKSUM_BYTES = 4
_ALIGNMENT = 64
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"from ((?:pipeline|\.)[\w.]*) import (\([^)]*|.*)")

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("VPOKER_CACHE") or platformdirs.user_cache_dir("video-poker-pipeline"))


def is_empty() -> bool:
    return not any(cache_folder().glob("*.cached"))


def has_room() -> bool:
    """It is less than half full."""
    with suppress(OSError):  # Another process may be evicting.
        return sum(path.stat().st_size for path in cache_folder().glob("*.cached")) < _size_limit() / 2
    return False


@functools.cache
def source_hash(module: str = "pipeline") -> str:
    """A hash of the code that `module` can depend on: all that it imports, however indirectly. By default, of all."""
    if module == "pipeline":
        paths = (file.relative_to(_PACKAGE.parent).with_suffix("") for file in _PACKAGE.rglob("*.py"))
        modules = [".".join(path.parts) for path in paths]
    else:
        modules = [module]
        for each in modules:  # It grows as we go.
            modules += [imported for imported in _read_module(each)[1] if imported not in modules]
    return hashlib.sha256(b"".join(_read_module(each)[0] for each in sorted(modules))).hexdigest()[:16]


@functools.cache
def _read_module(module: str) -> tuple[bytes, set[str]]:
    """Its source, and the modules that it imports. A package has neither, and stands for those that are named."""
    file, imported = _file_of(module), set[str]()
    text = file.read_text("utf-8") if file else ""
    for source, names in _IMPORT.findall(text):
        if source.startswith("."):
            source = (module.rpartition(".")[0] + source).removesuffix(".")
        members = {f"{source}.{name}" for name in re.findall(r"\b[a-z_]+\b", names)}
        imported |= {source} if _file_of(source) else members
    return text.encode(), imported


@functools.cache
def _file_of(module: str) -> Path | None:
    file = _PACKAGE.parent / f"{module.replace('.', '/')}.py"
    return file if file.is_file() else None


def recall(module: str, key: str) -> Any:
    """What this version of `module` stored under `key`, or None. Its arrays are mapped from the file, not copied."""
    try:
        with _path(module, key).open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        with suppress(OSError):
            os.utime(file.name)  # What has gone unused the longest is evicted first.
    except (OSError, ValueError):  # An empty file cannot be mapped.
        return None
    if content[-_CHECKSUM_BYTES:] == _checksum(content[:-_CHECKSUM_BYTES]):
        # Whatever stops an entry from loading, such as an upgraded library, rebuilding mends it.
        with suppress(Exception):
            payload, sizes = pickle.loads(content)
            ends = list(accumulate(map(_padded, reversed(sizes)), sub, initial=len(content) - _CHECKSUM_BYTES))
            arrays = [content[start : start + size] for start, size in zip(ends[:0:-1], sizes, strict=True)]
            return pickle.loads(payload, buffers=arrays)
    log.info("A cache entry was damaged; rebuilding it.")
    return None


def remember(module: str, key: str, value: object) -> None:
    """An entry is a pickle, then the bytes of each array in it, then a checksum."""
    path, buffers = _path(module, key), list[pickle.PickleBuffer]()
    payload = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    arrays = [buffer.raw() for buffer in buffers]
    pieces: list[bytes | memoryview] = []
    for piece in (memoryview(pickle.dumps((payload, [len(array) for array in arrays]))), *arrays):
        pieces += piece, bytes(_padded(len(piece)) - len(piece))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, *pieces, _checksum(*pieces), durable=False)
    except OSError:
        _say_unwritable(path.parent)
    with suppress(OSError):  # Another process may be evicting too.
        _evict_oldest(path.parent)


def cached(module: str, key: str, build: Callable[[], T]) -> T:
    value: T | None = recall(module, key)
    if value is None:
        value = build()
        remember(module, key, value)
    return value


def _path(module: str, key: str) -> Path:
    name = hashlib.sha256(f"{source_hash(module)} {module} {key}".encode()).hexdigest()[:32]
    return cache_folder() / f"{name}.cached"


def _padded(size: int) -> int:
    return size + -size % _ALIGNMENT


def _checksum(*pieces: bytes | memoryview) -> bytes:
    return functools.reduce(lambda so_far, piece: zlib.crc32(piece, so_far), pieces, 0).to_bytes(_CHECKSUM_BYTES)


def _evict_oldest(folder: Path) -> None:
    entries = [(path.stat(), path) for kind in (".cached", UNFINISHED_SUFFIX) for path in folder.glob(f"*{kind}")]
    room = {True: _SMALL_SHARE * _size_limit(), False: (1 - _SMALL_SHARE) * _size_limit()}
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        is_small = status.st_size <= _SMALL_BYTES
        room[is_small] -= status.st_size
        if room[is_small] < 0:
            path.unlink()


def _size_limit() -> float:
    text = os.environ.get("VPOKER_CACHE_GB") or _USUAL_GIGABYTES
    try:
        return float(text) * 2**30
    except ValueError:
        raise InputError(f"VPOKER_CACHE_GB is {quoted(text)}. Give a number of gigabytes, such as 4.") from None


@functools.cache
def _say_unwritable(folder: Path) -> None:
    log.warning("Cannot write to the cache in %s, so each start is slow. Set VPOKER_CACHE to move it.", folder)
