"""What every tabular format is read into. It stands apart, as `sheets` loads the readers that need it."""

from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    line: int  # Where it starts in the file, or its number in a workbook. 0 if the format cannot say.
    cells: list[str]


class Sheet(NamedTuple):
    rows: Iterable[Row]  # They may be read as they are asked for, so go through them once.
    titles: tuple[str, ...] = ()  # What names it from outside, the nearest first.
    before: str = ""  # The text that leads up to it.


def cell_text(value: object) -> str:
    """A value from a format that has real numbers. A fourth decimal keeps 1.125 from being taken for thousands."""
    if not isinstance(value, float):
        return "" if value is None else " ".join(str(value).split())
    text = f"{value:.15g}"
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text
