"""Finding the tables in a grid: side by side, one after another, or turned on their side.

A table is a run of rows that each name a hand. What stands above it is its heading, whatever the words are, and what
stands below is notes. A row there that has the shape of a line is kept as one, so a misspelt hand is always reported.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.paytable.grammar import (
    closest_hand,
    find_hand,
    is_hand,
    opening_hand,
    parse_hand,
    resembles_hand,
    says_natural_royal,
)
from pipeline.paytable.model import MAX_COINS, check_line_count
from pipeline.paytable.pattern import NOTHING, Kind, Pattern
from pipeline.read.tables.grid import Cell, Grid, Row, check_size, check_variety
from pipeline.read.tables.labels import bet_in, is_corner, is_summary
from pipeline.read.tables.numbers import figures_in, is_number
from pipeline.read.titles import names_a_game

_FEWEST_LINES = 4  # Fewer rows than this do not make a further table, so repeats in them are errors.
_LONGEST_LINE = 12  # In words. Longer text is prose.
_METER = re.compile(r"(?i)(?:credit|bet|win)s?\b")  # On a machine's screen.
_NEAR = 20  # Text further from a table than this many rows is not about it.


@dataclass
class Block:
    """One table. Its rows are equally long, and start with the hand's name."""

    titles: list[str] = field(default_factory=list)
    headers: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    summaries: list[Row] = field(default_factory=list)
    notes: list[Cell] = field(default_factory=list)

    @property
    def patterns(self) -> set[Pattern]:
        return {pattern for row in self.rows if (pattern := find_hand(row[0].text))}


def find_blocks(grid: Grid, origin: str) -> list[Block]:
    check_size(len(grid), max(map(len, grid), default=0))
    check_variety(cell.text for row in grid for cell in row)
    grid = _upright(_rectangular(grid))
    starts = _name_columns(grid)
    blocks: list[Block] = []
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        strip = [row[start:end] + row[: start if start == starts[0] else 0] for row in grid]
        found = [_block(rows, lines, origin) for rows, lines in _tables(strip)]
        if len(blocks) == len(found) == 1 and not blocks[0].patterns & found[0].patterns:
            # A machine's screen often shows one paytable in two halves.
            blocks[0].rows = _rectangular([*blocks[0].rows, *found[0].rows])
        else:
            blocks += found
    # Hands named in passing, as in prose or a menu of games, are no table.
    return [block for block in blocks if any(map(_numbers, block.rows))]


def _rectangular(grid: Grid) -> Grid:
    width = max(map(len, grid), default=0)
    return [row + [Cell("", row[0].line_number if row else None)] * (width - len(row)) for row in grid]


def _upright(grid: Grid) -> Grid:
    """Turn a table that has its hands along the top, leaving the title above it in place."""
    across = [len({find_hand(cell.text) for cell in row} - {None}) for row in grid]
    if max(across, default=0) <= max([*_hands_by_column(grid), _FEWEST_LINES]):
        return grid
    top = across.index(max(across))
    rows = [row for row in grid[top + 1 :] if sum(bool(cell.text) for cell in row) > 1 and not is_summary(row[0].text)]
    rows.insert(0, grid[top])
    for row in [row for row in rows[1:] if sum(is_hand(cell.text) for cell in row) > _FEWEST_LINES]:
        if [cell.text for cell in row] != [cell.text for cell in rows[0]]:
            raise InputError(f"line {row[0].line_number} starts a table of other hands. Give it a file of its own.")
        rows.remove(row)
    if is_hand(rows[0][0].text) and not rows[0][-1].text and not all(is_number(row[0].text) for row in rows[1:]):
        rows[0] = rows[0][-1:] + rows[0][:-1]  # The header has no cell above the names.
    above = [[Cell(_text(row), row[0].line_number)] for row in grid[:top]]
    return _rectangular([*above, *map(list, zip(*rows, strict=True))])


def _hands_by_column(grid: Grid) -> list[int]:
    return [sum(map(is_hand, {cell.text for cell in column})) for column in zip(*grid, strict=True)]


def _name_columns(grid: Grid) -> list[int]:
    hands = _hands_by_column(grid)
    several = [index for index, count in enumerate(hands) if count >= 3]
    return several or ([hands.index(max(hands))] if any(hands) else [])


def _tables(rows: Grid) -> list[tuple[Grid, list[int]]]:
    """The rows of each table, and which of them are its lines. A hand that comes again starts the next table."""
    hands = {place: hand for place, row in enumerate(rows) if (hand := find_hand(row[0].text)) and not _sums_up(row)}
    for place in [place for place in hands if says_natural_royal(rows[place][0].text)]:
        hands[place] = replace(hands[place], natural=True)  # A plain royal beside it is the wild one.
    for place in [place for place in hands if _is_title(place, rows, hands)]:
        del hands[place]
    places = list(hands)
    cuts, seen = [0], dict[Pattern, int]()
    for count, (place, hand) in enumerate(hands.items()):
        if hand in seen and len(seen) >= _FEWEST_LINES:
            cut = _gap_before(place, seen[hand], rows, hands)
            starts_over = cut < place or seen[hand] == min(seen.values())
            if starts_over and len(places) - count + sum(each >= cut for each in seen.values()) >= _FEWEST_LINES:
                cuts.append(cut)
                seen = {earlier: each for earlier, each in seen.items() if each >= cut}
        seen.setdefault(hand, place)
    spans = zip(cuts, [*cuts[1:], len(rows)], strict=True)
    tables = [(rows[start:end], [each - start for each in range(start, end) if each in hands]) for start, end in spans]
    return [table for table in tables if table[1]]


def _is_title(place: int, rows: Grid, hands: dict[int, Pattern]) -> bool:
    """A row such as "Jacks or Better" names the game if the hand comes again, and it has no pay or heads a royal."""
    if hands[place].kind != Kind.ONE_PAIR or not names_a_game(rows[place][0].text):
        return False
    below = [hands[each] for each in range(place + 1, place + 5 * _NEAR) if each in hands]
    above = [hands[each] for each in range(place - _NEAR, place) if each in hands]
    ends_a_table = bool(above) and above[-1].kind != Kind.ONE_PAIR
    heads_a_royal = bool(below) and below[0].kind == Kind.ROYAL_FLUSH and not ends_a_table
    return replace(hands[place], natural=None) in below and (heads_a_royal or not _numbers(rows[place]))


def _gap_before(place: int, earlier: int, rows: Grid, hands: dict[int, Pattern]) -> int:
    """Where the last heading or blank row between two places starts; with none, the later place."""
    others = [each for each in range(place, earlier, -1) if each not in hands and not _sums_up(rows[each])]
    gap = next((each for each in others if _text(rows[each])), others[0] if others else place)
    while gap - 1 in others:
        gap -= 1
    return gap


def _block(rows: Grid, lines: list[int], origin: str) -> Block:
    block, first, last = Block(), lines[0], lines[-1]
    hands = [parse_hand(rows[place][0].text) for place in lines]
    falls = hands[0].kind > hands[-1].kind
    pay_count = max(len(_numbers(rows[place])) for place in lines)
    # Two rows count on either side, as a pay may stand under its name.
    sides = (range(first - 1, max(first - 3, -1), -1), range(last + 1, min(last + 3, len(rows))))
    touching = {place for side in sides for place in takewhile(lambda each: _may_be_a_line(rows[each]), side)}
    check_line_count(sum(len(_numbers(row)) == pay_count > 0 for row in rows), spare=_NEAR)
    for place in range(max(first - _NEAR, 0), min(last + _NEAR, len(rows))):
        row = rows[place]
        text, has_columns = _text(row), any(cell.text for cell in row[1:])
        if place in lines:
            block.rows.append(row)
        elif _sums_up(row):
            block.summaries.append(row)
        elif not text or any(text == _text(header) for header in block.headers):
            continue
        elif first < place < last:
            if has_columns or re.search(r"\d", text) or resembles_hand(text):
                block.rows.append(row)
            else:
                notices.tell(f"{origin}: line {row[0].line_number}, {quoted(text)}, is not a hand and was passed over.")
        elif _is_unread_line(row, rows[place + 1 : first], hands, pay_count, falls and place < first):
            block.rows.append(row)
        elif _may_be_a_line(row) and _has_a_stray_figure(
            row, [rows[each] for each in lines], place in touching, falls and place < first
        ):
            raise InputError(
                f"{row[0].place}: {quoted(text)} has a number, but is not a hand with its pay. "
                "Write it as one, such as 'Royal Flush, 250 (800 at 5)', or take it out."
            )
        elif place > last:
            block.notes.append(Cell(text, row[0].line_number))
        elif has_columns and (sum(bool(cell.text) for cell in row) > 1 or len(row) == 2):
            block.headers.append(row)
            block.titles += filter(names_a_game, [row[0].text])
        elif not is_corner(text):
            block.titles.append(text)
    return block


def _is_unread_line(row: Row, between: Grid, hands: list[Pattern], pay_count: int, is_above_the_best: bool) -> bool:
    """Whether a row beside a table is one of its lines, with a name or a pay that cannot be read."""
    name, numbers = row[0].text, _numbers(row)
    if _METER.match(name):
        return False
    has_pays = len(numbers) >= pay_count and not all(re.fullmatch(r"20[1-9]\d", number) for number in numbers)
    is_title = names_a_game(name) and (is_above_the_best or Kind.ONE_PAIR in {hand.kind for hand in hands})
    if has_pays and all(0 < (bet_in(number) or 0) <= 2 * MAX_COINS for number in numbers):
        is_header = is_corner(name) or is_title or (is_above_the_best and not closest_hand(name))
        return not is_header and (resembles_hand(name) or not names_a_game(name))
    if closest_hand(name) not in (None, NOTHING) and not names_a_game(name):
        return True
    if has_pays and not re.search(r"\b(?:is|are|was|you)\b", name):
        is_above_a_header = any(is_corner(other[0].text) and _text(other) for other in between)  # "Bar top 12"
        return not (is_corner(name) and len(numbers) > 1) and (resembles_hand(name) or not is_above_a_header)
    opening = opening_hand(name)  # "Royal Flush 800 (progressive)"
    if is_title or opening is None or opening in hands:
        return False
    has_a_figure = re.search(r" (?!20\d\d)\d+\b(?![/%])", _text(row))
    return bool(has_a_figure) or (opening.kind == Kind.ONE_PAIR and names_a_game(name))


def _may_be_a_line(row: Row) -> bool:
    return bool(_text(row)) and not _is_header(row)


def _is_header(row: Row) -> bool:
    """By its first cell. If that is empty, large numbers show that the row has only lost its name."""
    return is_corner(row[0].text) and bool(row[0].text or not figures_in(" ; ".join(_numbers(row)), least=11))


def _has_a_stray_figure(row: Row, lines: Grid, is_touching: bool, is_above_the_best: bool) -> bool:
    """Whether a title or a note has a number that could be a pay, and that the table does not account for."""
    name, text, hands = row[0].text, _text(row), [parse_hand(line[0].text) for line in lines]
    is_title = names_a_game(name) and (Kind.ONE_PAIR in {hand.kind for hand in hands} or not resembles_hand(name))
    is_about_a_hand = resembles_hand(text) and len(text.split()) <= _LONGEST_LINE
    if is_title or _METER.match(name) or not (is_about_a_hand or is_touching):
        return False
    figures = _digits(figures_in(text, least=MAX_COINS + 1 if is_above_the_best and not is_about_a_hand else 1))
    own = [line for line, hand in zip(lines, hands, strict=True) if is_about_a_hand and hand == _hand_within(text)]
    paid = {pay for line in own for pay in _digits(figures_in(" ; ".join(_numbers(line))))}
    return bool(figures - paid - {pay * MAX_COINS for pay in paid} - ({1, MAX_COINS} if own else set()))


def _digits(figures: list[str]) -> set[int]:
    return {int(re.sub("[.,]", "", figure)[:20]) for figure in figures}


def _hand_within(text: str) -> Pattern | None:
    words = text.split()
    return next(filter(None, (opening_hand(" ".join(words[start:])) for start in range(len(words)))), None)


def _sums_up(row: Row) -> bool:
    """Also a row for the hands that lose, by whatever name."""
    numbers, hand = _numbers(row)[:1], find_hand(row[0].text)
    pays_nothing = all(re.match(r"x?0+(?![.,]?\d*[1-9])", number) for number in numbers)
    return is_summary(row[0].text) or (pays_nothing and (hand == NOTHING or bool(numbers and not hand)))


def _numbers(row: Row) -> list[str]:
    return [cell.text for cell in row[1:] if is_number(cell.text)]


def _text(row: Row) -> str:
    return " ".join(cell.text for cell in row if cell.text)
