"""A user's file: its bytes, within a limit of size, and its text."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.errors import InputError, located, quoted
from pipeline.spelling import option

MAX_FILE_BYTES = 1_000_000
STDIN = "-"
SWEEP_SUFFIX = ".sweep.toml"

Given = str | os.PathLike[str] | bytes  # A file's name, or its content.

_LINE_ENDS = dict.fromkeys(["\r\r\n", "\r\n", "\r", "\u2028", "\f"], "\n")
_UNSEEN = dict.fromkeys("\u200b\u200e\u200f\ufeff", "")


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path == STDIN:
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from None
    return within_limit(content, limit)


@contextmanager
def opened(file: Given, what: str, limit: int) -> Iterator[tuple[bytes, Path | None]]:
    """A table's bytes, and the folder where the files that it names are. One that came as bytes may open no file.

    A problem raised inside names the file, or else `what` it is.
    """
    if isinstance(file, bytes):
        with located(what):
            yield within_limit(file, limit), None
    else:
        with located(name := os.fspath(file)):
            yield read_bytes(name, limit), Path(name).absolute().parent


def check_target(to: str | os.PathLike[str] | None, suffixes: list[str], force: bool, source: Given, what: str) -> None:
    """Before any work is done: that a result may be saved as `to`, which must not be `what` it was read from."""
    from pipeline.runtime.files import refuse_to_replace  # Most commands write nothing.

    if not to:
        return
    target = Path(to)
    if target.suffix.casefold() not in suffixes:
        raise InputError(f"{option('to')} is {quoted(to)}. Give a name that ends in {' or '.join(suffixes)}.")
    if not isinstance(source, bytes) and target.resolve() == Path(source).resolve():
        raise InputError(f"{option('to')} would replace {what} itself. Give another name.")
    refuse_to_replace([] if force else [target])


def within_limit(content: bytes, limit: int = MAX_FILE_BYTES) -> bytes:
    if len(content) > limit:
        raise InputError(f"the file is larger than the limit of {limit:,} bytes.")
    return content


def decode(content: bytes) -> str:
    """The text, with every kind of line ending as a newline."""
    if content.isascii():
        text = content.decode()
    else:
        from bs4 import UnicodeDammit  # Slow to import.

        text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            "this is not text in UTF-8, Windows-1252, or UTF-16 with its byte order mark. "
            "Save it as CSV, .xlsx or TOML."
        )
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # A terminal's colours.
    for old, new in (_UNSEEN | _LINE_ENDS).items():
        text = text.replace(old, new)
    return text


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path))
