"""Text as a grid. Each way of splitting lines is tried, and the one that finds most pays is kept."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from pipeline.errors import InputError
from pipeline.load.tables.grid import MAX_COLUMNS, Cell, Grid, Row, check_size
from pipeline.load.tables.labels import HEADINGS, is_corner, is_summary
from pipeline.load.tables.numbers import is_number, percent_in
from pipeline.paytable.grammar import is_hand

MAX_LINE_LENGTH = 5_000

_SAMPLE_LINES = 300
_LEADER = re.compile(r"(?:\.\s?){2,}|…+|[-_·]{2,}|\t|(?:\s[-–—]\s|[:=])(?=[\s\d.,]*\d(?: for 1)?\s*$)|\s+pays?\s")


def text_grid(text: str) -> Grid:
    lines = text.split("\n")
    check_size(len(lines), 1)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"line {number} is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    lines = [_without_markup(line) for line in lines]
    readers = [*(lambda part, mark=mark: _delimited(part, mark) for mark in "\t|;,"), _spaced, _cell_per_line]
    grid = max(readers, key=lambda read: _score(read(lines[:_SAMPLE_LINES])))(lines)
    check_size(len(grid), max(map(len, grid), default=0))
    return grid


def _without_markup(line: str) -> str:
    if re.fullmatch(r"[\s|:+=_─━═┼┬┴├┤┌┐└┘-]*|```\w*|sep=.", line):
        return ""
    line = re.sub(r"\x1b\[[\d;]*m|[\u200b-\u200f\ufeff\x1a`]|\*\*|^ *(?:#+|[-*•>]) ", "", line)
    return re.sub("[│┃║]", "|", line)


def _score(grid: Grid) -> int:
    """Hands that have a number beside or below them."""
    score = 0
    for row, below in pairwise([*grid, []]):
        hands = sum(is_hand(cell.text) for cell in row)
        if any(is_number(cell.text) for cell in (below if hands > 3 else row)):
            score += hands
    return score


def _delimited(lines: list[str], delimiter: str) -> Grid:
    grid, start = [], 1
    reader = csv.reader([line + "\n" for line in lines], delimiter=delimiter, skipinitialspace=delimiter != "\t")
    with suppress(csv.Error):
        for cells in reader:
            if delimiter == "|" and cells and not cells[0].strip():
                cells = cells[1:]
            grid.append([Cell(" ".join(cell.split()), start) for cell in cells])
            start = reader.line_num + 1
        return grid
    return []


def _spaced(lines: list[str]) -> Grid:
    """Lines such as "Full House .... 9". A name may end in a number, so go by the usual count of pays."""
    splits = [list(_splits(_LEADER.sub("  ", line).strip())) for line in lines]
    counts = Counter(len(ways[0]) for ways in splits if ways and is_hand(ways[0][0]))
    usual = counts.most_common(1)[0][0] if counts else 0
    grid = []
    for number, (line, ways) in enumerate(zip(lines, splits, strict=True), 1):
        named = [way for way in ways if is_hand(way[0])]
        ways = [way for way in named if len(way) == usual] or named or ways
        cells = _spaced_columns(line, usual) or (ways[0] if ways else [line.strip()])
        grid.append([Cell(cell, number) for cell in cells])
    return grid


def _splits(line: str) -> Iterator[list[str]]:
    """The ways to part a line into a name and numbers, most numbers first."""
    words = re.split(" +", line)
    first_number = len(words)
    while first_number > 1 and (is_number(words[first_number - 1]) or words[first_number - 1].endswith("%")):
        first_number -= 1
    if len(words) - first_number <= MAX_COLUMNS:
        for cut in range(first_number, min(len(words), first_number + 5)):
            yield [" ".join(words[:cut]), *words[cut:]]
    if len(words) > 1 and is_number(words[0]) and not is_hand(line) and is_hand(" ".join(words[1:])):
        yield [" ".join(words[1:]), words[0]]


def _spaced_columns(line: str, usual: int) -> list[str]:
    """The cells of a header, or of a line whose columns stand clear of each other; otherwise none."""
    cells = re.split(" {2,}", _LEADER.sub("  ", line).strip())
    if len(cells) >= max(usual, 2) and not any(re.fullmatch(r"[\d.,]+( [\d.,]+)+", cell) for cell in cells[:-1]):
        return cells
    headings, corner = HEADINGS.findall(line), HEADINGS.sub("", line).strip()
    return [corner, *headings] if headings and len(headings) == usual - 1 and is_corner(corner) else []


def _cell_per_line(lines: list[str]) -> Grid:
    """A web table as it pastes: each name is followed by its pays, one to a line."""
    grid: Grid = []
    for number, line in enumerate(lines, 1):
        cell = Cell(line.strip(), number)
        if grid and (is_number(cell.text) or _continues_summary(grid[-1], cell) or cell.text in ("–", "—", "n/a")):
            grid[-1].append(cell)
        elif cell.text:
            grid.append([cell])
    return _gather_headers(grid)


def _continues_summary(row: Row, cell: Cell) -> bool:
    return is_summary(row[0].text) and bool(percent_in(cell.text))


def _gather_headers(grid: Grid) -> Grid:
    """Join the lone lines above a table's first hand into its header, if they are one."""
    gathered: Grid = []
    for row in grid:
        pays = len(row) - 1
        above = gathered[-pays:] if pays and is_hand(row[0].text) else []
        if above and len(above) == pays and all(len(line) == 1 for line in above):
            corner = gathered[-pays - 1 : -pays]
            has_corner = bool(corner) and len(corner[0]) == 1 and is_corner(corner[0][0].text)
            if has_corner or all(HEADINGS.fullmatch(line[0].text) for line in above):
                first = corner[0][0] if has_corner else Cell("", above[0][0].line_number)
                gathered[-pays - has_corner :] = [[first, *(line[0] for line in above)]]
        gathered.append(row)
    return gathered
