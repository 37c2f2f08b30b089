"""Reading a user's file, within the limit of size and in whatever encoding it has."""

import codecs
import re
import sys
from pathlib import Path

from pipeline.errors import InputError

MAX_FILE_BYTES = 1_000_000
STDIN = "-"
SWEEP_SUFFIX = ".sweep.toml"

_BOMS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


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
    try:
        text = content.decode(_encoding(content))
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, .xlsx or TOML.")
    return re.sub("\r+\n|[\r\u2028\f]", "\n", text)


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path))


def _encoding(content: bytes) -> str:
    for mark, encoding in _BOMS.items():
        if content.startswith(mark):
            return encoding
    if b"\0" in content:
        import charset_normalizer

        guess = charset_normalizer.from_bytes(content, cp_isolation=["utf_16_le", "utf_16_be"], threshold=0.9).best()
        return guess.encoding if guess else "utf-8"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
