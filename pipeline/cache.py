"""A disk cache for what is slow to build. It only saves time: a damaged entry is a miss."""

import functools
import hashlib
import logging
import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from pipeline.files import UNFINISHED_SUFFIX, write_atomically

T = TypeVar("T")

SIZE_LIMIT = 2**30
_CHECKSUM_BYTES = 4
_PACKAGE = Path(__file__).parent
_FOUNDATIONS = ("cards", "paytable", "engine")

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("VPOKER_CACHE") or platformdirs.user_cache_dir("video-poker-pipeline"))


def is_empty() -> bool:
    return not any(cache_folder().glob("*.cached"))


@functools.cache
def source_hash(module: str = "pipeline") -> str:
    """A hash of the code that `module` can depend on: its own folder and the foundations, or all."""
    _, *path = module.split(".")
    own = [*_FOUNDATIONS, "/".join(path[:2]) if path[0] == "variants" else path[0]] if path else ["."]
    shared = [_PACKAGE / "jit.py", *(_PACKAGE / "variants").glob("*.py")]
    files = {*shared, *(file for name in own for file in (_PACKAGE / name).rglob("*.py"))}
    digest = hashlib.sha256()
    for file in sorted(files, key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def recall(module: str, key: str) -> Any:
    """What this version of `module` stored under `key`, or None."""
    try:
        content = memoryview(_path(module, key).read_bytes())
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    if checksum == _checksum(payload):
        # Whatever stops an entry from loading, such as an upgraded library, rebuilding mends it.
        with suppress(Exception):
            return pickle.loads(payload)
    log.info("A cache entry was damaged; rebuilding it.")
    return None


def remember(module: str, key: str, value: object) -> None:
    path = _path(module, key)
    payload = pickle.dumps(value, protocol=5)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, _checksum(payload) + payload, durable=False)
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


def _checksum(payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES)


def _evict_oldest(folder: Path) -> None:
    entries = [(path.stat(), path) for kind in (".cached", UNFINISHED_SUFFIX) for path in folder.glob(f"*{kind}")]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > SIZE_LIMIT:
            path.unlink()


@functools.cache
def _say_unwritable(folder: Path) -> None:
    log.warning("Cannot write to the cache in %s, so each start is slow. Set VPOKER_CACHE to move it.", folder)
