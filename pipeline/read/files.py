"""Reading a user's file, within the limit of size."""

import re
import sys
from pathlib import Path

from pipeline.errors import InputError

MAX_FILE_BYTES = 1_000_000
STDIN = "-"
SWEEP_SUFFIX = ".sweep.toml"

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


def within_limit(content: bytes, limit: int = MAX_FILE_BYTES) -> bytes:
    if len(content) > limit:
        raise InputError(f"the file is larger than the limit of {limit:,} bytes.")
    return content


def decode(content: bytes) -> str:
    """The text, with every kind of line ending as a newline."""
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
