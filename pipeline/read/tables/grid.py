"""The grid of cells that every tabular format is first read into."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from pipeline.errors import InputError, quoted
from pipeline.paytable.model import MAX_LINES

MAX_ROWS = 20_000
MAX_COLUMNS = 200
MAX_CELLS = 200_000
MAX_TEXTS = 3_000
MAX_TAGS = 240_000  # Of a workbook or a web page.


class Cell(NamedTuple):
    text: str
    line_number: int | None

    @property
    def place(self) -> str:
        return f"line {self.line_number}" if self.line_number else quoted(self.text)


Row: TypeAlias = list[Cell]
Grid: TypeAlias = list[Row]


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells."
        )


def check_variety(texts: Iterable[str]) -> None:
    """Each different text is tried as a hand's name, which is the costly step."""
    if len({text.rstrip("0123456789.,% ") for text in texts}) > MAX_TEXTS:
        raise InputError(
            f"the table has more than the limit of {MAX_TEXTS:,} different names. "
            f"A paytable has at most {MAX_LINES} lines."
        )
