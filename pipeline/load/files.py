"""Reading a user's file, within the limit of size and in whatever encoding it has."""

import re
import sys
from pathlib import Path

from pipeline.errors import InputError

MAX_FILE_BYTES = 1_000_000
STDIN = "-"
SWEEP_SUFFIX = ".sweep.toml"

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def read_bytes(path: str | Path) -> bytes:
    try:
        if path == STDIN:
            content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from None
    return within_limit(content)


def within_limit(content: bytes) -> bytes:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    return content


def decode(content: bytes) -> str:
    """The text, with every kind of line ending as a newline."""
    from charset_normalizer import from_bytes

    text = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if text is None or "\0" in str(text):
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, .xlsx or TOML.")
    return re.sub("\r+\n|[\r\u2028\f]", "\n", str(text))


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path))
