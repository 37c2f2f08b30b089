"""A floor as a workbook. Holds, wins and totals are formulas with their values stored; all text is written as text."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from pipeline.results import Row

_FORMATS = {
    "#,##0.00;(#,##0.00)": ("coin_in", "coin_out", "theoretical_win", "actual_win", "difference", "earns"),
    "0.00%": (
        "actual_hold",
        "hold_low",
        "hold_high",
        "detectable",
        "stated_hold",
        "contribution",
        "given_up",
        "given_up_low",
        "given_up_high",
    ),
    "0.0000%": ("theoretical_hold", "new_hold"),
    "0.0000000%": ("chance_loose", "chance_tight"),
    "#,##0": ("games", "machines"),
}
_FORMULAS = {
    "actual_win": "={coin_in}-{coin_out}",
    "actual_hold": "={actual_win}/{coin_in}",
    "theoretical_win": "={coin_in}*{theoretical_hold}",
    "difference": "={actual_win}-{theoretical_win}",
}


def write_workbook(total: Row, assumes: Sequence[str], sheets: Mapping[str, Sequence[Row]]) -> bytes:
    """The first sheet sums that of the machines. A sheet with no rows is left out."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        styles = {key: book.add_format({"num_format": form}) for form, keys in _FORMATS.items() for key in keys}
        bold, summary = book.add_format({"bold": True}), book.add_worksheet("Summary")
        summary.set_column(0, 1, 22)
        letters, cells = _letters(sheets["Machines"]), {key: f"B{row}" for row, key in enumerate(total, 1)}
        formulas = {key: f"=SUM(Machines!{letters[key]}:{letters[key]})" for key in total}
        formulas |= {
            f"{kind}_hold": f"={cells[f'{kind}_win']}/{cells['coin_in']}" for kind in ("theoretical", "actual")
        }
        for row, (key, value) in enumerate(total.items()):
            summary.write_string(row, 0, _heading(key), bold)
            _write(summary, (row, 1), value, styles.get(key), formulas[key])
        for row, sentence in enumerate(assumes, len(total) + 1):
            summary.write_string(row, 0, sentence)
        for name, rows in sheets.items():
            if rows:
                _write_table(book.add_worksheet(name), rows, styles, bold)
    return content.getvalue()


def _write_table(sheet: Any, rows: Sequence[Row], styles: Mapping[str, Any], bold: Any) -> None:
    letters = _letters(rows)
    for column, key in enumerate(letters):
        sheet.write_string(0, column, _heading(key), bold)
        sheet.set_column(column, column, 36 if key in ("name", "paytable_id", "paytable_ids") else 17)
    references = {key: f"{letter}{{0}}" for key, letter in letters.items()}
    formulas = {key: formula.format(**references) for key, formula in _FORMULAS.items() if "coin_out" in letters}
    for number, row in enumerate(rows, 1):
        for column, key in enumerate(letters):
            _write(sheet, (number, column), row.get(key), styles.get(key), formulas.get(key, "").format(number + 1))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(rows), len(letters) - 1)


def _write(sheet: Any, cell: tuple[int, int], value: Any, style: Any, formula: str) -> None:
    if isinstance(value, str | list):
        sheet.write_string(*cell, value if isinstance(value, str) else " ".join(value))
    elif value is not None and formula:
        sheet.write_formula(*cell, formula, style, value)
    elif value is not None:
        sheet.write_number(*cell, value, style)


def _letters(rows: Sequence[Row]) -> dict[str, str]:
    return {key: xl_col_to_name(at) for at, key in enumerate(dict.fromkeys(key for row in rows for key in row))}


def _heading(key: str) -> str:
    return key.replace("_", " ").capitalize()
