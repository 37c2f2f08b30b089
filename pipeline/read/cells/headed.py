"""Tables whose columns are known by their headings: floors, hand logs and rows of paytables.

A reader names the *roles* that it has a use for, and the headings that each goes by. In

    November, by machine
    Asset #;Game;Zone
    0120;9/6 JoB;Bar

the second line is the *header*, "Asset #" has the role `asset` and "Game" the role `game`, and "Zone" has none.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from pipeline.errors import InputError, quoted
from pipeline.paytable.words import bare_words

from .rows import Row
from .sheets import read_sheets

MAX_TAGS = 10_000_000

_ROWS_ABOVE_A_HEADER = 50


@dataclass
class RoleRow:
    line: int
    cells: defaultdict[str, str]  # By role. One that the table lacks is empty.
    others: dict[str, str]  # By the heading of each column that has no role.


@dataclass
class HeadedTable:
    header: Row
    rows: Iterator[Row]  # Without blank rows and repeats of the header. Go through them once.
    above: str = ""  # The text before the header.
    columns: dict[str, int] = field(default_factory=dict)  # Of each role that was found.

    def cells(self, row: Row) -> list[str]:
        """One for each heading. More are an error, as they may all have moved along."""
        width, cells = len(self.header.cells), [cell.strip() for cell in row.cells]
        if any(cells[width:]):
            raise InputError(
                f"there are {len(cells)} cells, and the header has {width}. "
                "Put quotes round a cell that has the separator in it."
            )
        return cells[:width] + [""] * (width - len(cells))

    def by_role(self, row: Row) -> RoleRow:
        texts, taken = self.cells(row), self.columns.values()
        headings = enumerate(map(str.strip, self.header.cells))
        others = {heading: texts[column] for column, heading in headings if heading and column not in taken}
        return RoleRow(row.line, defaultdict(str, {role: texts[at] for role, at in self.columns.items()}), others)


def read_tables(content: bytes, headings: Mapping[str, str], needed: Collection[str]) -> list[HeadedTable]:
    """A table for each sheet that has a header with the `needed` roles.

    `headings` has, for each role, a regular expression for its heading in bare lower-case words. Where either of two
    roles will do, `needed` has "deal|hand".

    >>> (table,) = read_tables(b"May\\nAsset #;Game\\n0120;9/6 JoB", {"asset": "asset|machine"}, ["asset"])
    >>> [(row.line, table.cells(row)[table.columns["asset"]]) for row in table.rows]
    [(3, '0120')]
    """

    def roles_in(row: Row) -> dict[str, list[int]]:
        """The columns that could have each role."""
        words, found = [bare_words(cell[:200]) for cell in row.cells], {}
        for role, heading in headings.items():
            if fitting := [column for column, text in enumerate(words) if re.fullmatch(heading, text)]:
                found[role] = fitting
        return found

    tables = find_tables(content, roles_in, lambda roles: not missing_roles(roles, needed))
    for table in tables:
        table.columns = {role: _meant(table.header, role, fitting) for role, fitting in roles_in(table.header).items()}
    return tables


def find_tables(
    content: bytes, known_in: Callable[[Row], Collection[str]], is_enough: Callable[[Collection[str]], bool]
) -> list[HeadedTable]:
    """The header of a sheet is its first row in which enough headings are known."""

    def merit(rows: list[Row]) -> int:
        return max((len(known_in(row)) for row in rows[:_ROWS_ABOVE_A_HEADER]), default=0)

    tables = []
    for sheet in read_sheets(content, merit, MAX_TAGS):
        rows, above = filled(sheet.rows), list[str]()
        for row in islice(rows, _ROWS_ABOVE_A_HEADER):
            if is_enough(known_in(row)):
                tables.append(HeadedTable(row, _without(row, rows), " ".join(above)))
                break
            above.append(" ".join(row.cells).strip())
    return tables


def missing_roles(found: Collection[str], needed: Iterable[str]) -> list[str]:
    return [roles for roles in needed if set(roles.split("|")).isdisjoint(found)]


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row.cells).strip())


def _without(header: Row, rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if row.cells != header.cells)


def _meant(header: Row, role: str, fitting: list[int]) -> int:
    """Of two columns that could have a role, the one headed by its very name, unless that numbers the rows."""
    fitting = [column for column in fitting if "#" not in header.cells[column]] or fitting
    meant = [column for column in fitting if bare_words(header.cells[column]) == bare_words(role)] or fitting
    if len(meant) > 1:
        both = " and ".join(quoted(header.cells[column]) for column in meant[:2])
        raise InputError(f"line {header.line}: {both} could each be the column `{role}`. Rename one.")
    return meant[0]
