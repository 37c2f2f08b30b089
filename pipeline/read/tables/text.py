"""A sheet's rows as a grid, with each hand and each pay in a cell of its own.

A line that no separator has cut is *parted* into a name and the values that end it. "Four Aces with 2 3 4 400" can be
parted in several ways, so the way is taken that gives it as many pays as most lines have. A line of nothing but values
continues the name above it, as a web table pastes.

A *remark* is other words beside a hand or its pay. One that only describes is dropped: "Flush (five of a suit)". One
that names the hand more exactly, or gives its pay at five coins, is taken in: "250 (rises to 800 at max bet)". Any
other might change the return, so it is left standing, and its row is then reported as unreadable.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from pipeline.errors import InputError
from pipeline.paytable.grammar import count_hand_words, find_hand, is_hand, opening_hand
from pipeline.paytable.pattern import ALL_RANKS, GROUP_SIZES, Kind
from pipeline.read.cells.rows import Row
from pipeline.read.titles import find_mention, mentions_short_deck, names_a_game

from .grid import (
    HEADINGS,
    MAX_COLUMNS,
    NOT_OFFERED,
    NUMBERING,
    PAY,
    GridRow,
    are_bets,
    bet_in,
    check_size,
    check_variety,
    figures_in,
    is_number,
    is_summary,
    match_pay,
    says,
)

MAX_LINE_LENGTH = 5_000

_LONGEST_ROW = 300
_MOST_NUMBERS_IN_A_NAME = 4  # "Four 2s-4s with A 2 3 4"
_FEWEST_ON_ONE_LINE = 5
_SAMPLE_ROWS = 100
_A_FLUSH = re.compile(r"(?i)flush|\bs?fl?\b")
_MARKUP = re.compile(
    r"[\x1a`\u2700-\u27bf\U0001f300-\U0001faff]|\*\*|(?<!\w)__|__(?!\w)"  # With emoji.
    r"|^ *(?:#+|[-*+•>]|\d\d?[.)]) (?= *\S)|(?<=[\dxs)])(?:[.!,;]+| /) *$"
    r"|^ *\d\d?(?:\.\d\d?)+\.? (?=[A-Z\d].*[a-z]\W+\d+$)"  # "4.2.1 Royal Flush 800"
)
_LEADER = re.compile(  # What leads from a name to its pay.
    r'(?:\. ?){2,}|…+|[-_·]{2,}|[\t→"]|\[(?=\d[\d.,]*\]$)|(?<=\d)\]$|[-=]>|=|(?<!\d):|:(?! ?1\b)'
    r"|(?<=[a-zA-Z]) [-–—](?=\d)"
    r"|(?i: (?:(?:pay|win|award|return)s(?: out| you)?|payout|is worth):? (?=x?\d)|(?<=[a-z]{4})-?(?=\d+$))"
)
_GLUED = re.compile(r"(?<=[^\W\d]|\))[-–—]?(?=[x×]?\d)")  # "Two Pair2x"
_NEXT_HAND = re.compile(r"(?<=[\dx)s])(?:\s*[;|•·]\s*|[,.]?\s+(?:/\s+|and )?|,(?!\d{3}))")
_WORD = re.compile(rf"(?P<value>(?:{PAY.pattern}|[\d.,]+ ?%|[-–—]|n/a)(?!\S))|\S+", re.IGNORECASE)

_BREAK = r"\s*[(\[:;]|[,.]\s|\s[-–—]\s|—"
_AFTER_A_PAY = rf"(?={_BREAK}| (?:with|at|on|for|when|if|each)\b)"
_PAY_FIRST = re.compile(rf"[\s,:=–—-]*+(?:(?:pay|win)s? )?(?P<pay>{PAY.pattern}){_AFTER_A_PAY}(?P<remark>.+)", re.I)
_PAY_LAST = re.compile(
    rf"(?P<remark>(?:{_BREAK}).*?)"
    rf"(?:[():;=]|(?<!\d)[.,–—-]|[.,] |\b(?:pay(?:s|out|off)?|wins?|prize)\b)[\s:=.]*(?P<pay>{PAY.pattern})\)?",
    re.IGNORECASE,
)
_LONGEST_NAME = 60
_MOST_PER_COIN = 1000  # A larger pay "at max bet" may be for the whole bet.


def merit(rows: list[Row]) -> int:
    """The most hands that have numbers beside them or head columns, in rows of one length."""
    after_prose = next((index for index, row in enumerate(rows) if _A_FLUSH.search(" ".join(row.cells))), 0)
    grid = [row.cells for row in as_grid(rows[max(after_prose - 20, 0) :][:_SAMPLE_ROWS])]
    lengths, hands = {len(cells) for cells in grid if sum(map(is_number, cells)) > 3}, Counter[int]()
    for cells in grid:
        count, length = sum(map(is_hand, cells)), len(cells)
        if {length, length + 1} & lengths if count > 3 else any(map(is_number, cells)):
            hands[length] += count
    return max(hands.values(), default=0)


def as_grid(sheet_rows: Iterable[Row]) -> list[GridRow]:
    rows, width = list[Row](), 0
    for line, cells in sheet_rows:
        check_size(len(rows) + 1, width := max(width, len(cells)))
        if sum(map(len, cells)) > MAX_LINE_LENGTH:
            raise InputError(f"line {line} is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
        rows.append(Row(line, list(map(_plain, cells)) or [""]))
    check_variety(text for row in rows for text in row.cells)
    if len(rows) <= _SAMPLE_ROWS:  # Among more, such a line is prose.
        rows = [Row(line, texts) for line, cells in rows for texts in _one_hand_each(cells)]
    uncut = [cells[0] for _, cells in rows if len(cells) == 1]
    ways = {text: _ways_to_part(text) for text in uncut}
    pay_count = _usual_pay_count([way for text in uncut for way in ways[text]])
    grid: list[Row] = []
    is_open = False  # The last row began as a name alone.
    for line, texts in rows:
        if len(texts) == 1:
            texts = _parted(texts[0], ways[texts[0]], pay_count)
        cells = [" ".join(text.split()) for text in texts]
        if not any(cells):
            grid += [] if is_open else [Row(line, cells)]
        elif is_open and all(map(_is_a_value, cells)):
            grid[-1].cells.extend(cells)
        else:
            is_open = len(cells) == 1
            lacks_corner = not is_open and are_bets(cells) and not (is_summary(cells[0]) or is_hand(cells[0]))
            grid.append(Row(line, ["", *cells] if lacks_corner else cells))
    return [GridRow(line, _without_remarks(*cells)) for line, cells in grid]


def _plain(text: str) -> str:
    if date := re.fullmatch(r"\d\d(\d\d)-(0[2-9]|1[0-2])-(0[2-9]|1[0-2])", text):  # Excel's idea of 9/6 or 9/6/5.
        year, *pays = map(int, date.groups())
        return "/".join(map(str, sorted(pays, reverse=True) + ([year] if year < 10 else [])))
    text = re.sub(r"(?<![\d.,])(\d\d?)[\u00a0\u202f\u2009](?=\d{3}\b)", r"\1'", text)  # These spaces mark thousands.
    return _MARKUP.sub("", re.sub(r"[^\S\t]", " ", text.rstrip()))


def _one_hand_each(cells: list[str]) -> list[list[str]]:
    """The rows of a line with several hands.

    Many are a whole paytable, "Royal Flush 800; Straight Flush 50; ...", and get a row each. A few are of tables that
    stand side by side, "Full House 9 Full House 8", and get a cell for each name and pay.
    """
    if len(cells) > 1 or count_hand_words(cells[0]) < 2:
        return [cells]
    line = re.sub(r"(?<=[a-z]),(?=\d)", " ", cells[0])
    title, colon, rest = line.partition(": ")
    pieces, start = [], 0
    if colon and _opens_with_a_hand(rest):
        pieces, line = [title], rest
    for gap in _NEXT_HAND.finditer(line):
        piece, rest = line[start : gap.start()], line[gap.end() :]
        if re.search("[;|•·]", gap[0]) or (
            _as_a_line(_ways_to_part(piece)) and (rest[:1].isupper() or _opens_with_a_hand(rest))
        ):
            pieces.append(piece)
            start = gap.end()
    pieces.append(line[start:])
    lines = [found for piece in pieces if (found := _as_a_line(_ways_to_part(piece)))]
    if len(lines) >= _FEWEST_ON_ONE_LINE:
        return [[piece] for piece in pieces]
    return [list(chain(*lines)) if len(lines) == len(pieces) > 1 and line == cells[0] else cells]


def _opens_with_a_hand(text: str) -> bool:
    return bool(opening_hand(_LEADER.sub(" ", text[:_LONGEST_ROW])))


def _as_a_line(ways: list[list[str]]) -> list[str] | None:
    return next((way for way in ways if way[1:] and is_hand(way[0])), None)


def _ways_to_part(line: str) -> list[list[str]]:
    """Each way to read a line as a name and the values after it, most values first."""
    if len(line) > _LONGEST_ROW and not line[-1:].isdigit():  # Prose.
        return [[line]]
    ways = _cuts_between_words(line)
    if _as_a_line(ways) or is_hand(line) or not re.search(r"\d", line):
        return ways
    for gap in list(_GLUED.finditer(line[:_LONGEST_ROW]))[::-1]:
        values = [word[0] for word in _WORD.finditer(line, gap.end())]
        if is_hand(line[: gap.start()]) and all(map(is_number, values)):
            return [[line[: gap.start()], *values]]
    return [parted] if (parted := _part_at_a_remark(line)) else ways


def _cuts_between_words(line: str) -> list[list[str]]:
    """A name may end in numbers, so there may be several."""
    line = _LEADER.sub(" ", line)
    words = list(_WORD.finditer(line))
    texts = [word[0] for word in words]
    if len(words) > MAX_COLUMNS:
        return [[line]]
    if sum(map(is_hand, texts)) >= max(len(texts) - 3, 6):  # "Name RF SF 4K FH FL ST"
        return [texts]
    first = max((index + 1 for index, word in enumerate(words) if not word["value"]), default=0)
    cuts = range(first, min(len(words), first + _MOST_NUMBERS_IN_A_NAME) + 1)
    ways = [[" ".join(texts[:cut]), *texts[cut:]] for cut in cuts] if first else [texts or [""]]
    if words and words[0]["value"] and not is_hand(line) and is_hand(name := " ".join(texts[1:])):
        ways.append([name, texts[0]])  # "800 Royal Flush"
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
    if not named and (NUMBERING.match(line) or find_mention(line[:_LONGEST_ROW])) and not figures_in(line):
        return [line]
    if fitting := [way for way in named or ways if len(way) == pay_count + 1] or named:
        return fitting[0] if fitting[0][1:] else [line]
    if len(columns := re.split(r"\s{2,}|\t", line.strip())) == pay_count + 1:
        return columns
    headings = list(HEADINGS.finditer(line))[-pay_count:]
    if len(headings) == pay_count and headings and not line[headings[-1].end() :].strip():
        header = [line[: headings[0].start()], *(heading[0] for heading in headings)]
        return [line] if pay_count == 1 and names_a_game(line) and not bet_in(header[1]) else header
    return ways[0] if ways[0][1:] else [line]


def _is_a_value(text: str) -> bool:
    """As against a name. A column's heading is one too."""
    is_percent = re.fullmatch(r"[\d.,]+ ?%", text)
    return bool(is_number(text) or text.casefold() in NOT_OFFERED or is_percent or HEADINGS.fullmatch(text))


def _part_at_a_remark(line: str) -> list[str] | None:
    """A whole line as a hand and its pay, where a remark stands between them or after them."""
    for name, rest in _openings(line, r"\b(?!\w)|(?<=\))"):
        for found in filter(None, (_PAY_FIRST.fullmatch(rest), _PAY_LAST.fullmatch(rest))):
            if taken := _taken_in(name, found["pay"], found["remark"]):
                return taken
    return None


def _without_remarks(name: str, *others: str) -> list[str]:
    """The same for a row of cells. A remark in a cell of its own counts for the row's one pay."""
    rest = list(others)
    if not any(is_number(text) or _PAY_FIRST.fullmatch(text) for text in rest):
        return [name, *rest]
    for opening, remark in [] if is_hand(name) else _openings(name, _BREAK)[:1]:
        name = (_taken_in(opening, "", remark) or [name])[0]
    for column, text in enumerate(rest if is_hand(name) else []):
        if is_number(text) or is_hand(text):
            continue
        if (found := _PAY_FIRST.fullmatch(text)) and (taken := _taken_in(name, found["pay"], found["remark"])):
            name, rest[column] = taken
        elif _gives_a_pay(text) and len(pays := list(filter(is_number, rest))) == 1:
            name, rest[rest.index(pays[0])] = _taken_in(name, pays[0], text) or (name, f"{pays[0]} ({text})")
    return [name, *rest]


def _openings(text: str, end: str) -> list[tuple[str, str]]:
    """Each hand that the text starts with, the longest first, and what follows it."""
    cuts = [found.start() for found in re.finditer(end, text[:_LONGEST_NAME])]
    return [(text[:cut], text[cut:]) for cut in reversed(cuts) if is_hand(text[:cut])]


def _taken_in(name: str, pay: str, remark: str) -> list[str] | None:
    """A hand and its pay, with what a remark adds to either. None if it might change the return in another way."""
    remark, written, hand = remark.strip(" ()[]:;,.-–—"), match_pay(pay), find_hand(name)
    is_of_five_coins = says("five coins", remark)
    if _gives_a_pay(remark):
        at_five, *more = figures_in(remark, least=6)
        if written and not written["at_five"] and not more and is_of_five_coins:
            return [name, f"{written['number']} ({at_five} at 5)"]
        return None
    if not hand or (is_of_five_coins and figures_in(pay, least=_MOST_PER_COIN + 1)):
        return None
    if is_hand(f"{name} {remark}"):  # "Four Aces (with 2-4)"
        return [f"{name} {remark}", pay]
    is_of_any_rank = hand.kind in GROUP_SIZES and hand.ranks == ALL_RANKS
    if is_of_any_rank and (narrower := find_hand(remark)) and narrower.kind == hand.kind == Kind.ONE_PAIR:
        return [remark, pay]  # "Pair (Jacks or Better)"
    may_narrow = (
        says("conditions", remark)
        or figures_in(remark, least=11)
        or find_mention(remark)
        or mentions_short_deck(remark)
        or (says("wild cards", remark) and not says("wild cards", name) and hand.kind != Kind.FIVE_OF_A_KIND)
        or (is_of_any_rank and says("ranks", remark) and not says("examples", remark))
    )
    return None if may_narrow else [name, pay]


def _gives_a_pay(remark: str) -> bool:
    return bool(figures_in(remark, least=6)) and (says("paying", remark) or not re.search(r"[^\W\d]{3}", remark))
