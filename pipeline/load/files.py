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
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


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
    from charset_normalizer import from_bytes  # Slow to import.

    # By the default threshold, a table's digits and symbols could count against its being text.
    decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if decoded is None or "\0" in str(decoded):
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, .xlsx or TOML.")
    text = re.sub(r"\x1b\[[\d;]*m", "", str(decoded))  # A terminal's colours.
    for old, new in (_UNSEEN | _LINE_ENDS).items():
        text = text.replace(old, new)
    return text


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path))
