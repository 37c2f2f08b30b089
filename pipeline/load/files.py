"""Reading a user's file, within the limit of size and in whatever encoding it has."""

import codecs
import json
import re
import sys
from pathlib import Path

from pipeline.errors import InputError

MAX_FILE_BYTES = 1_000_000
STDIN = "-"
SWEEP_SUFFIX = ".sweep.toml"

_UNSEEN = re.compile(r"[\u200b\u200e\u200f\ufeff]|\x1b\[[\d;]*m")  # Marks of no width, and a terminal's colours.
_WINDOWS = "as-windows-1252"  # What a byte means where it is not Unicode.
codecs.register_error(_WINDOWS, lambda at: (at.object[at.start : at.end].decode("cp1252", "replace"), at.end))  # type: ignore[union-attr]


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
    text = content.decode(json.detect_encoding(content), errors=_WINDOWS)  # UTF-8, -16 or -32, marked or not.
    if re.search(r"[\0-\x08]", text):
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, .xlsx or TOML.")
    return re.sub("\r+\n|[\r\u2028\f]", "\n", _UNSEEN.sub("", text))


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path))
