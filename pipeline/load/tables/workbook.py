"""The sheets of an Excel workbook as grids, as Excel shows them."""

import datetime
import io
import re
import warnings
import zipfile
from typing import Any

import openpyxl
from defusedxml.ElementTree import iterparse

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.load.tables.grid import MAX_COLUMNS, Cell, Grid, Sheet, check_size, typed_cell

MAX_UNPACKED_BYTES = 20_000_000
MAX_TAGS = 240_000  # A cell with a value has four.


def workbook_sheets(content: bytes) -> list[Sheet]:
    """A formula counts as the value last saved for it."""
    try:
        _check_unpacked_size(content)
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            shown = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return [Sheet(_grid(s), () if re.fullmatch(r"\w+ ?\d|Sheet", s.title) else (s.title,)) for s in shown]
    except InputError:
        raise
    except Exception as error:  # A damaged archive can fail anywhere in the zip and XML readers.
        raise InputError(f"this is not a readable .xlsx workbook ({error}). Save it again, or as CSV.") from None


def _check_unpacked_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        if sum(archive.read(name).count(b"<") for name in archive.namelist() if name.endswith(".xml")) > MAX_TAGS:
            raise InputError(f"the workbook is too large. The limit is about {MAX_TAGS // 4:,} cells.")


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # Some programs record the wrong size, which would cut rows off.
    hidden_rows, hidden_columns = _hidden(sheet)
    if hidden_rows or hidden_columns:
        notices.tell(f"the hidden rows and columns of the sheet {quoted(sheet.title)} were passed over.")
    grid: Grid = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_cell(cell, number) for place, cell in enumerate(cells, 1) if place not in hidden_columns]
        while row and not row[-1].text:
            row.pop()
        check_size(number, len(row))
        grid += [] if number in hidden_rows else [row]
    return grid


def _hidden(sheet: Any) -> tuple[set[int], set[int]]:
    """The numbers of the hidden rows and columns, which openpyxl leaves out when it streams a sheet."""
    rows, columns, number = set[int](), set[int](), 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag, values = element.tag.rpartition("}")[2], element.attrib
            number = int(values.get("r", number + 1)) if tag == "row" else number
            if values.get("hidden") in ("1", "true") or float(values.get("ht", values.get("width", 1))) == 0:
                if tag == "row":
                    rows.add(number)
                elif tag == "col":
                    columns.update(range(int(values["min"]), min(int(values["max"]), 100 * MAX_COLUMNS) + 1))
            element.clear()
    return rows, columns


def _cell(cell: Any, number: int) -> Cell:
    value = None if cell.value is None or cell.font.strike else cell.value  # What is struck out is an old pay.
    if isinstance(value, datetime.date) and 1 < value.day <= 12 and value.month > 1:  # It was typed as 9/6 or 9/6/5.
        pays = sorted((value.day, value.month), reverse=True) + [value.year % 100] * (value.year % 100 < 10)
        return Cell("/".join(map(str, pays)), number)
    if isinstance(value, int | float) and "%" in cell.number_format:
        is_scaled = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)  # A sign in quotes is only printed.
        places = len(re.split("[^0]", cell.number_format.partition(".")[2])[0])
        return Cell(f"{value * (100 if is_scaled else 1):.{places}f}%", number)
    return typed_cell(value, number)
