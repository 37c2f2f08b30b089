"""The grid of cells that every tabular format is first read into."""

from typing import NamedTuple, TypeAlias

from pipeline.errors import InputError

MAX_ROWS = 20_000
MAX_COLUMNS = 200
MAX_CELLS = 200_000


class Cell(NamedTuple):
    text: str
    line_number: int | None


Row: TypeAlias = list[Cell]
Grid: TypeAlias = list[Row]


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells."
        )


def typed_cell(value: object, line_number: int | None) -> Cell:
    """A cell from a format that has real numbers. Ten places cannot be mistaken for thousands."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() else f"{value:.10f}"
    return Cell("" if value is None else str(value).strip(), line_number)
