"""Text as a grid of cells.

Lines are cut at the delimiter that gives most hands their pays. A line that is still whole is parted into a name and
the values that end it, and a line of nothing but values continues the name above it, as a web table pastes.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pipeline.errors import InputError
from pipeline.load.tables.grid import MAX_COLUMNS, Cell, Grid, check_size, check_variety
from pipeline.load.tables.labels import HEADINGS, bet_in
from pipeline.load.tables.numbers import NOT_OFFERED, PAY, is_number
from pipeline.load.titles import names_a_game
from pipeline.paytable.grammar import is_hand

MAX_LINE_LENGTH = 5_000

_GAP = "  "
_DELIMITERS = ("\t", "|", ";", _GAP, ",")
_LONGEST_ROW = 300
_SAMPLE_LINES = 100
_MOST_NUMBERS_IN_A_NAME = 4  # "Four 2s-4s with A 2 3 4"
_MARKUP = re.compile(r"[\x1a`]|\*\*|^ *(?:#+|[-*•>]|\d\d?[.)]) (?= *[^\s|])")
_LEADER = re.compile(  # What leads from a name to its pay.
    r"(?:\. ?){2,}|…+|[-_·]{2,}|[\t→]|[-=]>|=|(?<!\d):|:(?! ?1\b)|(?i: (?:pay|win)s (?=x?\d)|(?<=[a-z]{4})-?(?=\d+$))"
)
_WORD = re.compile(rf"(?P<value>(?:{PAY.pattern}|[\d.,]+ ?%|[-–—]|n/a)(?!\S))|\S+", re.IGNORECASE)


def text_grid(text: str) -> Grid:
    lines = text.split("\n")
    check_size(len(lines), 1)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"line {number} is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    lines = list(map(_without_markup, lines))
    # The sample is from where hands are likely, as a page may open with any amount of prose.
    start = next((place for place, line in enumerate(lines) if re.search(r"(?i)flush|\bs?fl?\b", line)), 0)
    sample = list(islice(filter(str.strip, lines[max(start - 20, 0) :]), _SAMPLE_LINES))
    present = [mark for mark in _DELIMITERS if sum(mark in line for line in sample) >= min(len(sample), 2)]
    found = sorted([*present, None], key=lambda mark: mark == ",")  # On a tie, commas are those of "4,000".
    return _cut(lines, max(found, key=lambda mark: _score(_cut(sample, mark))))


def _without_markup(line: str) -> str:
    if re.fullmatch(r"[\s|:+=_─━═┼┬┴├┤┌┐└┘-]{3,}|\s*(?:```|~~~)\w*\s*|sep=.", line):
        return ""
    line = re.sub(r"(?<![\d.,])(\d\d?)[\u00a0\u202f\u2009](?=\d{3}\b)", r"\1'", line)  # These spaces mark thousands.
    return re.sub("[│┃║]", "|", _MARKUP.sub("", re.sub(r"[^\S\t]", " ", line)))


def _score(grid: Grid) -> int:
    """The most hands that have numbers beside them or head columns, in rows of one length."""
    hands = Counter[int]()
    lengths = {len(row) for row in grid if sum(is_number(cell.text) for cell in row) > 3}
    for row in grid:
        count = sum(is_hand(cell.text) for cell in row)
        if {len(row), len(row) + 1} & lengths if count > 3 else any(is_number(cell.text) for cell in row):
            hands[len(row)] += count
    return max(hands.values(), default=0)


def _cut(lines: list[str], delimiter: str | None) -> Grid:
    rows = list(_delimited(lines, delimiter))
    check_size(len(rows), max((len(texts) for _, texts in rows), default=0))
    check_variety(text for _, texts in rows for text in texts)
    ways = {texts[0]: _ways_to_part(texts[0]) for _, texts in rows if len(texts) == 1}
    pay_count = _usual_pay_count([way for _, texts in rows if len(texts) == 1 for way in ways[texts[0]]])
    grid: Grid = []
    is_open = False  # The last row began as a name alone.
    for number, texts in rows:
        if len(texts) == 1:
            texts = _parted(texts[0], ways[texts[0]], pay_count)
        row = [Cell(" ".join(text.split()), number) for text in texts]
        if not any(cell.text for cell in row):
            grid += [] if is_open else [row]
        elif is_open and all(_is_value(cell.text) or HEADINGS.fullmatch(cell.text) for cell in row):
            grid[-1] += row
        else:
            lacks_corner = all(bet_in(cell.text) for cell in row) and len(row) > 1
            grid.append([Cell("", number)] * lacks_corner + row)
            is_open = len(row) == 1
    return grid


def _delimited(lines: list[str], delimiter: str | None) -> Iterator[tuple[int, list[str]]]:
    """The number of each row's first line, and its cells."""
    if delimiter == _GAP:
        lines, delimiter = [re.sub(" {2,}", "\t", line.strip()) for line in lines], "\t"
    elif delimiter == "|":
        lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter or "\0", skipinitialspace=True)
    start = 1
    try:
        for texts in reader:
            yield start, texts or [""]
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {start}: a quotation mark is never closed.") from None


def _ways_to_part(line: str) -> list[list[str]]:
    """Each way to read a line as a name and the values after it, most values first. A name may end in numbers."""
    if len(line) > _LONGEST_ROW and not line.rstrip()[-1:].isdigit():  # Prose.
        return [[line]]
    line = _LEADER.sub(" ", re.sub(r"(?<=\d)[.,;] *$", "", line))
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
