"""Tables whose columns are known by their headings, such as hand logs and floors."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from pipeline.errors import InputError, quoted
from pipeline.paytable.words import bare_words
from pipeline.read.cells.rows import Row
from pipeline.read.cells.sheets import read_sheets

MAX_TAGS = 10_000_000

_ROWS_ABOVE_A_HEADER = 50


class HeadedTable(NamedTuple):
    header: Row
    places: dict[str, int]  # Of the columns that were asked for, and found.
    rows: Iterator[Row]  # Without blank rows and repeats of the header. Go through them once.
    title: str = ""  # Of its sheet.

    def cells(self, row: Row) -> list[str]:
        """One for each heading. More are an error, as they may all have moved along."""
        width, cells = len(self.header.cells), [cell.strip() for cell in row.cells]
        if any(cells[width:]):
            raise InputError(
                f"there are {len(cells)} cells, and the header has {width}. "
                "Put quotes round a cell that has the separator in it."
            )
        return cells[:width] + [""] * (width - len(cells))


def read_tables(content: bytes, headings: Mapping[str, str], needed: Collection[str]) -> list[HeadedTable]:
    """A table for each sheet that has a header with the `needed` columns. What stands above it is passed over.

    `headings` has, for each column's name, a regular expression for its heading in bare lower-case words. Where
    either of two columns will do, `needed` has "deal|hand".

    >>> (table,) = read_tables(b"May\\nAsset #;Game\\n0120;9/6 JoB", {"asset": "asset|machine"}, ["asset"])
    >>> [(row.line, table.cells(row)[table.places["asset"]]) for row in table.rows]
    [(3, '0120')]
    """

    def merit(rows: list[Row]) -> int:
        return max((len(_matches(row, headings)) for row in rows[:_ROWS_ABOVE_A_HEADER]), default=0)

    tables = []
    for sheet in read_sheets(content, merit, MAX_TAGS):
        rows = filled(sheet.rows)
        for row in islice(rows, _ROWS_ABOVE_A_HEADER):
            found = _matches(row, headings)
            if all(found.keys() & names.split("|") for names in needed):
                tables.append(HeadedTable(row, _places(row, found), _without(row, rows), "".join(sheet.titles[:1])))
                break
    return tables


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row.cells).strip())


def _without(header: Row, rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if row.cells != header.cells)


def _matches(row: Row, headings: Mapping[str, str]) -> dict[str, list[int]]:
    words = [bare_words(cell[:200]) for cell in row.cells]
    found = {
        name: [place for place, text in enumerate(words) if re.fullmatch(heading, text)]
        for name, heading in headings.items()
    }
    return {name: places for name, places in found.items() if places}


def _places(header: Row, found: dict[str, list[int]]) -> dict[str, int]:
    """Of two headings that could be one column's, the one that is its very name, unless it numbers the rows."""
    places = {}
    for name, fitting in found.items():
        fitting = [place for place in fitting if "#" not in header.cells[place]] or fitting
        meant = [place for place in fitting if bare_words(header.cells[place]) == bare_words(name)] or fitting
        if len(meant) > 1:
            both = " and ".join(quoted(header.cells[place]) for place in meant[:2])
            raise InputError(f"line {header.line}: {both} could each be the column `{name}`. Rename one.")
        places[name] = meant[0]
    return places
