"""A file as sheets of cells. Its format is told by its content, and text is cut at the separator that reads best.

`Royal Flush;4,000` could be cut at the semicolon or at the comma, and only a reader who knows what a paytable looks
like can choose. So the caller gives a *merit*, which scores a sample of rows, and each separator is tried.
"""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from pipeline.errors import InputError
from pipeline.read.files import decode

from .rows import Row, Sheet

WORKBOOK_START = b"PK\x03\x04"

_GAP, _WHOLE_LINES = "  ", ""
_SEPARATORS = ("\t", "|", ";", _GAP, _WHOLE_LINES, ",")  # On a tie the first wins: commas may be those of "4,000".
_SAMPLE_ROWS = 500
_HTML = re.compile(r"<(?:table|tr|td|html|div|li|p|br)[\s/>]", re.IGNORECASE)
_DRAWN = re.compile(r"\n[ \t]*(?:[|:+=_─━═┼┬┴├┤┌┐└┘ -]{3,}|(?:```|~~~)\w* *|sep=.)(?=\n)")  # Rules and fences.


Merit = Callable[[list[Row]], int]  # How well some rows read, as the kind of table that the caller expects.


def read_sheets(content: bytes, merit: Merit, most_tags: int) -> list[Sheet]:
    """The tables of a file. A workbook or web page may have `most_tags` tags, of which a cell takes two to four."""
    if content.startswith(WORKBOOK_START):
        from .workbook import workbook_sheets

        return workbook_sheets(content, most_tags)
    return text_sheets(decode(content), merit, most_tags)


def text_sheets(text: str, merit: Merit, most_tags: int) -> list[Sheet]:
    if _HTML.search(text):
        from .page import page_sheets

        sheets, text = page_sheets(text, most_tags)
        if sheets:
            return sheets
    lines = _DRAWN.sub("\n", f"\n{text}\n")[1:].splitlines(keepends=True)
    return [Sheet(_rows(lines, max(_SEPARATORS, key=lambda separator: merit(_sample(lines, separator)))))]


def _sample(lines: list[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # If this separator wins, the fault is met again and reported.
        rows.extend(islice((row for row in _rows(lines, separator) if any(row.cells)), _SAMPLE_ROWS))
    is_used = sum(len(row.cells) > 1 for row in rows) >= min(len(rows), 2)
    return rows if is_used or separator == _WHOLE_LINES else []


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    if separator in ("\t", ";", ","):
        return _quoted_rows(lines, separator)
    return (Row(number, _split(line, separator)) for number, line in enumerate(lines, 1))


def _split(line: str, separator: str) -> list[str]:
    """Markdown and aligned text know no quoting."""
    line = re.sub("[│┃║]", "|", line.strip())
    if separator == "|":
        cells = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
        return [re.sub(r'\*\*|`|^"|"$', "", cell.strip()) for cell in cells]
    return re.split(r"\s{2,}|\t", line) if separator == _GAP else [line]


def _quoted_rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start, above = 1, list[str]()
    try:
        for cells in reader:
            end = reader.line_num
            if end > start or end == len(lines):
                _check_quotes(lines[start - 1 : end], separator, len(above))
            yield Row(start, cells)
            start, above = end + 1, cells or above
    except csv.Error:
        raise InputError(f"line {start}: a quotation mark is never closed. Close it, or take it out.") from None


def _check_quotes(lines: list[str], separator: str, width: int) -> None:
    """A cell may hold a line break. But one that holds whole rows has swallowed them."""
    cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict='"' in "".join(lines[1:])))
    inner = [line for cell in cells for line in cell.split("\n")[1:]]
    is_open = "".join(cells[-1:]).endswith("\n") and not lines[-1].rstrip().endswith('"')
    with_numbers = [line.replace(f"{separator} ", "") for line in inner if re.search(r"\d", line)]  # Prose has ", ".
    if is_open or any(line.count(separator) == width - 1 > 0 for line in with_numbers):
        raise csv.Error
