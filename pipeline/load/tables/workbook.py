"""The sheets of an Excel workbook as grids."""

import io
import warnings
import zipfile
from typing import Any

import openpyxl

from pipeline.errors import InputError
from pipeline.load.tables.grid import Cell, Grid, check_size, typed_cell

MAX_UNPACKED_BYTES = 20_000_000


def workbook_grids(content: bytes) -> dict[str, Grid]:
    """Each visible sheet by its name. A formula counts as the value last saved for it."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return {sheet.title: _grid(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:  # A damaged archive can fail anywhere in the zip and XML readers.
        raise InputError(f"this is not a readable .xlsx workbook ({error}). Save it again, or as CSV.") from None


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # Some programs record the wrong size, which would cut rows off.
    grid: Grid = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_cell(cell, number) for cell in cells]
        while row and not row[-1].text:
            row.pop()
        check_size(number, len(row))
        grid.append(row)
    return grid


def _cell(cell: Any, number: int) -> Cell:
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        places = cell.number_format.partition(".")[2].partition("%")[0].count("0")
        return Cell(f"{cell.value:.{places}%}", number)
    return typed_cell(cell.value, number)
