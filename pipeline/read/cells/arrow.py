"""A long headed table as Arrow columns, so that a million hands or paytables need no object each."""

from collections.abc import Callable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError
from pipeline.runtime.arrays import Ints

from .headed import HeadedTable
from .rows import Row

_ROWS_AT_ONCE = 50_000


def as_columns(table: HeadedTable, fitted: Callable[[Row], list[str]], problems: dict[int, str]) -> pa.Table | None:
    """The column `line`, and one of text for each role. None if there are no rows.

    A row that is not as long as the header is `fitted`. If it cannot be, it is left empty, with its line in `problems`.
    """
    width, batches = len(table.header.cells), list[pa.Table]()
    while True:
        lines, cells = [], []  # Flat, as the garbage collector is slow over many small lists.
        for row in islice(table.rows, _ROWS_AT_ONCE):
            lines.append(row.line)
            try:
                cells += row.cells if len(row.cells) == width else fitted(row)
            except InputError as error:
                problems[row.line] = str(error)
                cells += [""] * width
        if not lines:
            return pa.concat_tables(batches).combine_chunks() if batches else None
        texts = {
            role: pc.utf8_trim_whitespace(pa.array(cells[at::width], pa.string())) for role, at in table.columns.items()
        }
        batches.append(pa.table({"line": lines} | texts))


def refuse_bad_rows(problems: dict[int, str], most: int = 20) -> None:
    lines = sorted(problems)
    rest = [f"{len(lines) - most:,} more rows cannot be read, from line {line} on." for line in lines[most : most + 1]]
    if lines:
        raise InputError(*(f"line {line}: {problems[line]}" for line in lines[:most]), *rest)


def alike_rows(columns: pa.Table) -> list[Ints]:
    """The numbers of the rows, in a group for each different row, and in the order of the file."""
    numbered = columns.append_column("row", pa.array(np.arange(len(columns))))
    grouped = numbered.group_by(columns.column_names, use_threads=False).aggregate([("row", "list")])
    return sorted((rows.values.to_numpy() for rows in grouped["row_list"]), key=lambda rows: rows[0])
