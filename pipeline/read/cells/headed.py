"""Tables whose columns are known by their headings: floors, hand logs and rows of paytables.

A reader names the *roles* that it has a use for, and the headings that each goes by. In

    November, by machine
    Asset #;Game;Zone
    0120;9/6 JoB;Bar

the second line is the *header*, "Asset #" has the role `asset` and "Game" the role `game`, and "Zone" has none.

Each heading gets one role at most. Letter case and spacing do not count, but signs do: "Win %" is not the win, and
"Game #" is not the game. Where two columns fit a role equally well, we ask. The user's answer, `--column ROLE=HEADING`,
also serves for any heading that we have never heard of.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from pipeline import notices
from pipeline.errors import InputError, about, quoted, suggestion
from pipeline.paytable.words import bare_words
from pipeline.spelling import option, passing

from .rows import Row
from .sheets import read_sheets

MAX_TAGS = 10_000_000

NO_ROLE = "other"  # What a user calls a column that is to be passed over.

_ROWS_ABOVE_A_HEADER = 50

# A regular expression for a heading's `heading_words`, whose spaces may be left out; or a test of the heading itself.
Spelling = str | Callable[[str], object]
Chosen = Sequence[tuple[str, str]]  # Roles, and the headings that the user gave them.


@dataclass(eq=False)
class RoleRow:
    line: int
    cells: defaultdict[str, str]  # By role. One that the table lacks is empty.
    others: dict[str, str]  # By heading: the columns that have no role, or share one.


@dataclass
class HeadedTable:
    header: Row
    rows: Iterator[Row]  # Without blank rows and repeats of the header. Go through them once.
    above: str = ""  # The text before the header.
    columns: dict[str, int] = field(default_factory=dict)  # Of each role that was found.
    shared: dict[str, list[str]] = field(default_factory=dict)  # The headings of each role that may have several.

    @property
    def headings(self) -> dict[str, str]:
        """What was taken for each role."""
        taken = {role: self.header.cells[column].strip() for role, column in self.columns.items()}
        return taken | {role: ", ".join(headings) for role, headings in self.shared.items()}

    @property
    def roles(self) -> dict[str, str]:
        """What each heading was taken for."""
        taken = {heading: role for role, heading in self.headings.items()}
        taken |= {heading: role for role, headings in self.shared.items() for heading in headings}
        return {heading: taken.get(heading, NO_ROLE) for heading in map(str.strip, self.header.cells) if heading}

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


@dataclass(frozen=True)
class Roles:
    """What one reader looks for.

    >>> roles = Roles({"asset": ["asset( number)?", "machine"]}, needed=["asset"])
    >>> [table.headings for table in roles.read(b"May\\nMachine;Asset #\\nSlant top;0120")]
    [{'asset': 'Asset #'}]
    """

    spellings: Mapping[str, Sequence[Spelling]]  # The surest first. A later one counts only if no earlier one is there.
    needed: Collection[str]  # Where either of two roles will do, this has "deal|hand".
    shared: Collection[str] = ()  # Those that several columns may have, as jackpots do.

    def read(self, content: bytes, chosen: Chosen = ()) -> list[HeadedTable]:
        """A table for each sheet that has a header with the needed roles."""
        for role, _ in chosen:
            if role not in (known := [*self.spellings, NO_ROLE]):
                advice = suggestion(role, known) or f" The roles are {', '.join(known)}."
                raise InputError(about("column", f"{option('column')} has no role {quoted(role)}.{advice}"))
        tables = find_tables(content, lambda row: self._fitting(row, chosen), lambda found: not self.missing(found))
        for table in tables:
            header = table.header
            for _, heading in chosen:
                if heading_words(heading) not in map(heading_words, header.cells):
                    listed = ", ".join(map(quoted, header.cells))
                    raise InputError(about("column", f"no column is headed {quoted(heading)}. There are {listed}."))
            for role, columns in self._fitting(header, chosen).items():
                headings = [header.cells[column].strip() for column in columns]
                if role in self.shared and len(set(headings)) == len(headings):
                    table.shared[role] = headings
                elif len(columns) > 1:
                    raise InputError(about("column", f"line {header.line}: {_choice(role, *headings[:2])}"))
                else:
                    table.columns[role] = columns[0]
        return tables

    def missing(self, found: Collection[str]) -> list[str]:
        return [roles for roles in self.needed if set(roles.split("|")).isdisjoint(found)]

    def _fitting(self, row: Row, chosen: Chosen) -> dict[str, list[int]]:
        """The columns that could have each role. The user's choices come first."""
        free = {column: heading_words(cell) for column, cell in enumerate(row.cells) if cell.strip()}
        found: dict[str, list[int]] = {}

        def take(role: str, columns: list[int]) -> None:
            for column in columns:
                found.setdefault(role, []).append(column)
                del free[column]

        for role, heading in chosen:
            take(role, [column for column, words in free.items() if words == heading_words(heading)])
        found.pop(NO_ROLE, None)
        for role, spellings in self.spellings.items():
            for spelling in spellings:
                if role not in found:
                    take(role, [column for column, words in free.items() if _fits(spelling, row.cells[column], words)])
        return found


def heading_words(heading: str) -> str:
    """
    >>> heading_words("Win %"), heading_words("Asset#"), heading_words("COIN_IN ($)")
    ('win percent', 'asset number', 'coin in')
    """
    return bare_words(heading[:200].replace("%", " percent ").replace("#", " number "))


def _fits(spelling: Spelling, heading: str, words: str) -> bool:
    return bool(spelling(heading) if callable(spelling) else re.fullmatch(spelling.replace(" ", " ?"), words))


def _choice(role: str, first: str, second: str) -> str:
    doubt = f"{quoted(first)} and {quoted(second)} could each be the column `{role}`."
    if heading_words(first) == heading_words(second):
        return f"{doubt} Rename one."
    return f"{doubt} To say which, {passing('column', f'{role}={first}')} or {option('column', f'{role}={second}')}."


def find_tables(
    content: bytes, known_in: Callable[[Row], Collection[str]], is_enough: Callable[[Collection[str]], bool]
) -> list[HeadedTable]:
    """The header of a sheet is its first row in which enough headings are known."""

    def merit(rows: list[Row]) -> int:
        return max((len(known_in(row)) for row in rows[:_ROWS_ABOVE_A_HEADER]), default=0)

    tables, passed_over = [], []
    for number, sheet in enumerate(read_sheets(content, merit, MAX_TAGS), 1):
        rows, above = filled(sheet.rows), list[str]()
        for row in islice(rows, _ROWS_ABOVE_A_HEADER):
            if is_enough(known_in(row)):
                tables.append(HeadedTable(row, _without(row, rows), " ".join(above)))
                break
            above.append(" ".join(row.cells).strip())
        else:
            passed_over += [quoted(sheet.titles[0]) if sheet.titles else f"number {number}"] if above else []
    if tables and passed_over:
        notices.tell(f"Passed over, as a column that is needed is not there: the sheet {', '.join(passed_over[:8])}.")
    return tables


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row.cells).strip())


def _without(header: Row, rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if row.cells != header.cells)
