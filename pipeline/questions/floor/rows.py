"""Which rows of an export are games, and whether its totals agree with them.

    Asset   Game      Denom  Coin In   Win
    01205   9/6 DDB   25¢    37,500    1,000     a game
            7/5 BP    $1     20,000    (1,500)   another game of the cabinet above
    01205 Total              57,500    (500)     a total
    Prepared by Slot Ops                         a remark

Each row is classified once. A total must be the sum of some games. That catches a file with a row too few or too many,
and it also checks us: a machine that we took for a total would add up to nothing.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from pipeline import notices
from pipeline.errors import InputError
from pipeline.paytable.amounts import find_decimal_mark, read_number
from pipeline.read.cells.headed import HeadedTable, RoleRow
from pipeline.runtime.arrays import Floats

from .names import Named
from .stated import StatedHold

MAX_ROWS = 100_000
ROUNDING = 1  # Of money. An export may round each figure to this.
FIGURES = ("coin_in", "coin_out", "win", "games")

# A word of its own, so that an asset may be called TOTAL-7.
_ENDS_IN_TOTAL = re.compile(r"(?i)(.*[\s*])?((sub|grand)[ -]?)?totals?[:* ]*")
_OTHER_TOTAL = re.compile(r"(?i)(.*\s)?((sub|grand)[ -]?)?totals?[\s:].*|(sum|average|all( games| machines)?):?")
_AVERAGE = re.compile(r"(?i)\b(average|avg|mean)\b")
_MOST_LISTED = 1_000  # Problems, or lines of one problem.


@dataclass(eq=False)
class FloorRow(RoleRow):
    """A game on a machine."""

    named: Named
    denomination: Fraction | None  # None where the row is of several.
    stated_hold: StatedHold | None = None
    contribution: Fraction = Fraction(0)
    meters: tuple[tuple[str, Fraction], ...] = ()  # Each progressive's hand, and the coins that it shows.
    coin_in: Fraction = Fraction(0)
    coin_out: Fraction = Fraction(0)
    games: int | None = None
    untested: str = ""  # Why the file does not allow a test of it.

    @property
    def asset(self) -> str:
        return self.cells["asset"]


class RowProblems(defaultdict[str, list[int]]):
    """The lines that have each problem, so that the user hears of them all at once."""

    def __init__(self) -> None:
        super().__init__(list)

    def raise_any(self, *advice: str) -> None:
        ordered = sorted(self, key=self.__getitem__)
        said = [f"{lines_text(self[problem], _MOST_LISTED)}: {problem}" for problem in ordered[:_MOST_LISTED]]
        if len(ordered) > _MOST_LISTED:
            said.append(f"There are {len(ordered) - _MOST_LISTED:,} more problems.")
        if said:
            raise InputError(*said, *advice)


def lines_text(lines: Sequence[int], most: int = 8) -> str:
    more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {', '.join(map(str, lines[:most]))}{more}"


def is_blank(cell: str) -> bool:
    """Empty, or a word such as "N/A" or "offline" where a number belongs. A dash is 0."""
    return not re.search(r"\d|^\W*[-–—]\W*$", cell)


class SortedRows:
    """The rows of one table."""

    def __init__(self, table: HeadedTable, problems: RowProblems) -> None:
        self.games: list[RoleRow] = []
        self._totals: list[tuple[int, RoleRow]] = []  # Each with the number of games above it.
        self._breaks = {0}  # Where a run of games may start or end.
        self._continued: set[RoleRow] = set()  # The games that have no asset of their own.
        asset, remarks = "", []
        for written in table.rows:
            try:
                row = table.by_role(written)
            except InputError as error:
                problems[str(error)].append(written.line)
                continue
            cells, texts = row.cells, [text for cell in written.cells if (text := cell.strip())]
            game = cells["paytable"] or cells["game"]
            has_figures = not all(is_blank(cells[role]) for role in FIGURES if cells[role] != texts[0] or texts[1:])
            labels = [cells["asset"]] if game and cells["asset"] else [text for text in texts if text != game]
            is_total = any(map(_ENDS_IN_TOTAL.fullmatch, texts)) or any(map(_OTHER_TOTAL.fullmatch, labels))
            if not is_total and len(texts) > 1 and (game or (cells["asset"] and has_figures)):
                if not cells["asset"]:  # A cabinet's number may stand only on its first game.
                    self._continued.add(row)
                asset = cells["asset"] = cells["asset"] or asset
                self.games.append(row)
                if len(self.games) > MAX_ROWS:
                    break
                continue
            self._breaks.add(len(self.games))
            if has_figures and not any(map(_AVERAGE.search, texts)):
                self._totals.append((len(self.games), row))
            else:
                remarks.append(row.line)
            # It may also stand alone above its games. After any other break, nothing says whose they are.
            asset = "" if is_total or " " in cells["asset"] else cells["asset"]
        self._breaks.add(len(self.games))
        self.mark = find_decimal_mark(game.cells[role] for game in self.games for role in FIGURES)
        if remarks:
            notices.tell(f"Passed over, as no game is named there: {lines_text(remarks)}.")

    def check_totals(self) -> None:
        if self._continued:
            self._check_for_a_hidden_total()
        for above, total in self._totals:
            stated = self._numbers(total)
            given = np.flatnonzero(~np.isnan(stated[:-1]))
            for sums in self._possible_sums(above):
                slack = ROUNDING * (1 + sums[:, -1:] / 2)
                if (np.abs(sums[:, given] - stated[given]) <= slack).all(axis=1).any():
                    break
            else:
                last = max((each for each in self._breaks if each < above), default=0)
                own, every = self._running[above] - self._running[[last, 0]]
                nearest = min(own, every, key=lambda sums: np.abs(sums - stated)[given].sum())
                worst = given[np.abs(nearest - stated)[given].argmax()]
                raise InputError(
                    f"line {total.line} is read as a total, but its {FIGURES[worst].replace('_', '-')} is "
                    f"{stated[worst]:,.2f}, and the rows above come to {nearest[worst]:,.2f}. Mend the rows, or take "
                    "this one out. If it is a machine, give it an asset and a game, without the word 'total'."
                )

    def _check_for_a_hidden_total(self) -> None:
        """A game with no asset continues the cabinet above, unless it is the sum of the rows above that are like it."""
        sums, section = defaultdict[object, Floats](lambda: np.zeros(len(FIGURES) + 1)), 0
        for index, (row, numbers) in enumerate(zip(self.games, np.diff(self._running, axis=0), strict=True)):
            section += index in self._breaks
            game = row.cells["game"], row.cells["paytable"]
            for likeness in product([None, section, *filter(all, row.others.items())], [None, game]):
                above = sums[likeness]
                is_their_sum = above[-1] > 1 and abs(above[0] - numbers[0]) < ROUNDING < numbers[0]
                if is_their_sum and row in self._continued and np.allclose(above[:-1], numbers[:-1], 0, ROUNDING):
                    raise InputError(
                        f"line {row.line} has no asset, and is the sum of some rows above. It could be their total, "
                        f"or a game of {row.cells['asset']}. Write 'Total' or that asset in its asset's cell."
                    )
                above += numbers

    def _possible_sums(self, above: int) -> Iterator[Floats]:
        """What a total may be of, the likeliest first: the games from it to a break, or those alike in some column."""
        breaks = self._ordered_breaks
        nearby = breaks[max(breaks.searchsorted(above) - 1, 0) :][:3]
        for ends in (nearby, breaks):
            yield (self._running[above] - self._running[ends]) * np.sign(above - ends)[:, None]
        yield self._group_sums

    def _numbers(self, row: RoleRow) -> Floats:
        """Its figures, with NaN for one that it lacks; and a 1, which counts the rows of a sum."""
        numbers = np.array([*(np.nan for _ in FIGURES), 1])
        for index, role in enumerate(FIGURES):
            with suppress(InputError):
                numbers[index] = read_number(row.cells[role], role, self.mark)
        return numbers

    @functools.cached_property
    def _ordered_breaks(self) -> np.ndarray:
        return np.array(sorted(self._breaks))

    @functools.cached_property
    def _running(self) -> Floats:
        """(games + 1, numbers) the sums of the first so many games."""
        return np.nancumsum([np.zeros(len(FIGURES) + 1), *map(self._numbers, self.games)], axis=0)

    @functools.cached_property
    def _group_sums(self) -> Floats:
        """For each text of each column: over the whole table, and between each two breaks."""
        groups, section = defaultdict[object, list[int]](list), 0
        for index, game in enumerate(self.games):
            section += index in self._breaks
            for column, text in (game.others | game.cells).items():
                if text and column not in FIGURES:
                    groups[column, text, None].append(index)
                    groups[column, text, section].append(index)
        numbers = np.diff(self._running, axis=0)
        return np.array([self._running[0], *(numbers[rows].sum(axis=0) for rows in groups.values())])
