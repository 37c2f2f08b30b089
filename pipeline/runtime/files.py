"""Writing a file on this machine."""

import os
from collections.abc import Iterable
from pathlib import Path

from pipeline.errors import InputError
from pipeline.spelling import option

UNFINISHED_SUFFIX = ".unfinished"


def write_atomically(path: Path, *content: bytes | memoryview, durable: bool = True) -> None:
    """Readers see all of the file or none of it. A `durable` one also survives a loss of power."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(16).hex()}{UNFINISHED_SUFFIX}")
    try:
        with draft.open("wb") as file:
            file.writelines(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_to_replace(paths: Iterable[Path]) -> None:
    if in_the_way := [path for path in paths if path.exists() or path.is_symlink()]:
        advice = f"Use {option('force', True)} to replace it."
        raise InputError(*(f"{path} is already there. {advice}" for path in in_the_way))
