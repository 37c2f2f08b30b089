"""A sheet's rows as a grid, with each hand and each pay in a cell of its own.

A line that no separator has cut is parted into a name and the values that end it, and a line of nothing but values
continues the name above it, as a web table pastes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pipeline.errors import InputError
from pipeline.paytable.grammar import count_hand_words, is_hand, opening_hand
from pipeline.paytable.model import MAX_COINS
from pipeline.read.cells.rows import Row
from pipeline.read.tables.grid import MAX_COLUMNS, Cell, Grid, check_size, check_variety
from pipeline.read.tables.labels import HEADINGS, bet_in, is_summary
from pipeline.read.tables.numbers import NOT_OFFERED, PAY, is_number
from pipeline.read.tables.remarks import part_line, without_remarks
from pipeline.read.titles import names_a_game

MAX_LINE_LENGTH = 5_000

_LONGEST_ROW = 300
_MOST_NUMBERS_IN_A_NAME = 4  # "Four 2s-4s with A 2 3 4"
_FEWEST_ON_ONE_LINE = 5
_SAMPLE_ROWS = 100
_A_FLUSH = re.compile(r"(?i)flush|\bs?fl?\b")
_MARKUP = re.compile(
    r"[\x1a`\u2700-\u27bf\U0001f300-\U0001faff]|\*\*|(?<!\w)__|__(?!\w)"  # With emoji.
    r"|^ *(?:#+|[-*+•>]|\d\d?[.)]) (?= *\S)|(?<=[\dxs)])(?:[.!,;]+| /) *$"
)
_LEADER = re.compile(  # What leads from a name to its pay.
    r'(?:\. ?){2,}|…+|[-_·]{2,}|[\t→"]|\[(?=\d[\d.,]*\]$)|(?<=\d)\]$|[-=]>|=|(?<!\d):|:(?! ?1\b)'
    r"|(?<=[a-zA-Z]) [-–—](?=\d)"
    r"|(?i: (?:(?:pay|win|award|return)s(?: out| you)?|payout|is worth):? (?=x?\d)|(?<=[a-z]{4})-?(?=\d+$))"
)
_GLUED = re.compile(r"(?<=[^\W\d]|\))[-–—]?(?=[x×]?\d)")  # "Two Pair2x"
_NEXT_HAND = re.compile(r"(?<=[\dx)s])(?:\s*[;|•·]\s*|[,.]?\s+(?:/\s+|and )?|,(?!\d{3}))")
_WORD = re.compile(rf"(?P<value>(?:{PAY.pattern}|[\d.,]+ ?%|[-–—]|n/a)(?!\S))|\S+", re.IGNORECASE)


def merit(rows: list[Row]) -> int:
    """The most hands that have numbers beside them or head columns, in rows of one length."""
    start = next(
        (place for place, row in enumerate(rows) if _A_FLUSH.search(" ".join(row.cells))), 0
    )  # After any prose.
    grid, hands = as_grid(rows[max(start - 20, 0) :][:_SAMPLE_ROWS]), Counter[int]()
    lengths = {len(row) for row in grid if sum(is_number(cell.text) for cell in row) > 3}
    for row in grid:
        count = sum(is_hand(cell.text) for cell in row)
        if {len(row), len(row) + 1} & lengths if count > 3 else any(is_number(cell.text) for cell in row):
            hands[len(row)] += count
    return max(hands.values(), default=0)


def as_grid(sheet_rows: Iterable[Row]) -> Grid:
    rows = list(_plain_rows(sheet_rows))
    check_variety(text for row in rows for text in row.cells)
    if len(rows) <= _SAMPLE_ROWS:  # Among more, such a line is prose.
        rows = [Row(line, texts) for line, cells in rows for texts in _one_hand_each(cells)]
    ways = {texts[0]: _ways_to_part(texts[0]) for _, texts in rows if len(texts) == 1}
    pay_count = _usual_pay_count([way for _, texts in rows if len(texts) == 1 for way in ways[texts[0]]])
    grid: Grid = []
    is_open = False  # The last row began as a name alone.
    for line, texts in rows:
        if len(texts) == 1:
            texts = _parted(texts[0], ways[texts[0]], pay_count)
        row = [Cell(" ".join(text.split()), line or None) for text in texts]
        if not any(cell.text for cell in row):
            grid += [] if is_open else [row]
        elif is_open and all(_is_value(cell.text) or HEADINGS.fullmatch(cell.text) for cell in row):
            grid[-1] += row
        else:
            lacks_corner = len(row) > 1 and all(0 < (bet_in(cell.text) or 0) <= 2 * MAX_COINS for cell in row)
            lacks_corner &= not is_summary(row[0].text)
            grid.append([Cell("", line or None), *row] if lacks_corner else row)
            is_open = len(row) == 1
    return list(map(without_remarks, grid))


def _plain_rows(rows: Iterable[Row]) -> Iterator[Row]:
    width = 0
    for count, (line, cells) in enumerate(rows, 1):
        check_size(count, width := max(width, len(cells)))
        if sum(map(len, cells)) > MAX_LINE_LENGTH:
            raise InputError(f"line {line} is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
        yield Row(line, list(map(_plain, cells)) or [""])


def _plain(text: str) -> str:
    if date := re.fullmatch(r"\d\d(\d\d)-(0[2-9]|1[0-2])-(0[2-9]|1[0-2])", text):  # Excel's idea of 9/6 or 9/6/5.
        year, *pays = map(int, date.groups())
        return "/".join(map(str, sorted(pays, reverse=True) + ([year] if year < 10 else [])))
    text = re.sub(r"(?<![\d.,])(\d\d?)[\u00a0\u202f\u2009](?=\d{3}\b)", r"\1'", text)  # These spaces mark thousands.
    return _MARKUP.sub("", re.sub(r"[^\S\t]", " ", text.rstrip()))


def _one_hand_each(cells: list[str]) -> list[list[str]]:
    """A whole paytable may stand on one line: "Royal Flush 800; Straight Flush 50; ..."."""
    if len(cells) > 1 or count_hand_words(cells[0]) < _FEWEST_ON_ONE_LINE:
        return [cells]
    line = re.sub(r"(?<=[a-z]),(?=\d)", " ", cells[0])
    title, colon, rest = line.partition(": ")
    pieces, start = [], 0
    if colon and opening_hand(_spaced(rest)):
        pieces, line = [title], rest
    for gap in _NEXT_HAND.finditer(line):
        piece, rest = line[start : gap.start()], line[gap.end() :]
        if re.search("[;|•·]", gap[0]) or (_is_a_line(piece) and (rest[:1].isupper() or opening_hand(_spaced(rest)))):
            pieces.append(piece)
            start = gap.end()
    pieces.append(line[start:])
    return [[piece] for piece in pieces] if sum(map(_is_a_line, pieces)) >= _FEWEST_ON_ONE_LINE else [cells]


def _spaced(text: str) -> str:
    return _LEADER.sub(" ", text[:_LONGEST_ROW])


def _is_a_line(text: str) -> bool:
    return any(is_hand(way[0]) and len(way) > 1 for way in _ways_to_part(text))


def _ways_to_part(line: str) -> list[list[str]]:
    """Each way to read a line as a name and the values after it, most values first."""
    if len(line) > _LONGEST_ROW and not line[-1:].isdigit():  # Prose.
        return [[line]]
    ways = _cuts_between_words(line)
    if any(is_hand(way[0]) and len(way) > 1 for way in ways) or is_hand(line) or not re.search(r"\d", line):
        return ways
    for gap in list(_GLUED.finditer(line[:_LONGEST_ROW]))[::-1]:
        values = [word[0] for word in _WORD.finditer(line, gap.end())]
        if is_hand(line[: gap.start()]) and all(map(is_number, values)):
            return [[line[: gap.start()], *values]]
    return [parted] if (parted := part_line(line)) else ways


def _cuts_between_words(line: str) -> list[list[str]]:
    """A name may end in numbers, so there may be several."""
    line = _LEADER.sub(" ", line)
    words = list(_WORD.finditer(line))
    texts = [word[0] for word in words]
    if len(words) > MAX_COLUMNS:
        return [[line]]
    if sum(map(is_hand, texts)) >= max(len(texts) - 3, 6):  # "Name RF SF 4K FH FL ST"
        return [texts]
    first = max((place + 1 for place, word in enumerate(words) if not word["value"]), default=0)
    cuts = range(first, min(len(words), first + _MOST_NUMBERS_IN_A_NAME) + 1)
    ways = [[" ".join(texts[:cut]), *texts[cut:]] for cut in cuts] if first else [texts or [""]]
    if len(words) > 1 and words[0]["value"] and not is_hand(line):
        ways += [way for way in [[" ".join(texts[1:]), texts[0]]] if is_hand(way[0])]  # "800 Royal Flush"
    return ways


def _usual_pay_count(ways: list[list[str]]) -> int:
    if across := [len(way) for way in ways if sum(map(is_hand, way)) > 1]:
        return across[0]
    counts = Counter(len(way) - 1 for way in ways if is_hand(way[0]) and way[1:2] not in (["-"], ["–"], ["—"]))
    return max(counts, key=counts.__getitem__, default=0)


def _parted(line: str, ways: list[list[str]], pay_count: int) -> list[str]:
    """The way that gives a hand the usual number of pays; failing that, the line as a header or as it stands."""
    if not pay_count and is_hand(line):
        return [line]
    named = [way for way in ways if is_hand(way[0])]
    if fitting := [way for way in named or ways if len(way) == pay_count + 1] or named:
        return fitting[0] if fitting[0][1:] else [line]
    if len(columns := re.split(r"\s{2,}|\t", line.strip())) == pay_count + 1:
        return columns
    headings = list(HEADINGS.finditer(line))[-pay_count:]
    if len(headings) == pay_count and headings and not line[headings[-1].end() :].strip():
        header = [line[: headings[0].start()], *(heading[0] for heading in headings)]
        return [line] if pay_count == 1 and names_a_game(line) and not bet_in(header[1]) else header
    return ways[0] if ways[0][1:] else [line]


def _is_value(text: str) -> bool:
    return is_number(text) or text.casefold() in NOT_OFFERED or bool(re.fullmatch(r"[\d.,]+ ?%", text))
