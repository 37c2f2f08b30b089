"""Finding the tables in a grid: side by side, one after another, or turned on their side.

A table is a run of *lines*, which are rows that name a hand. What stands above it is its heading, whatever the words
are, and what stands below is notes:

    9/6 Jacks or Better       a title
    Hand          1     5     a header
    Royal Flush   250   4000  a line
    Fuul House    9     45    no hand, but it has the shape of a line
    Total         ...         a summary
    Malfunction voids pays    a note

A row with the shape of a line is kept as one, so a misspelt hand is always reported, and never passed over.
"""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from pipeline.errors import InputError, quoted
from pipeline.paytable.grammar import closest_hand, find_hand, is_hand, opening_hand, resembles_hand, says_natural_royal
from pipeline.paytable.model import MAX_COINS, check_line_count
from pipeline.paytable.pattern import NOTHING, Kind, Pattern
from pipeline.read.draft import Aside
from pipeline.read.titles import is_a_title, names_a_game

from .grid import (
    GridRow,
    are_bets,
    check_size,
    check_variety,
    digits_of,
    figures_in,
    hand_within,
    is_corner,
    is_number,
    is_summary,
    says,
)

Grid = list[GridRow]

_FEWEST_LINES = 4  # Fewer rows than this do not make a further table, so repeats in them are errors.
_LONGEST_LINE = 12  # In words. Longer text is prose.
_METER = re.compile(r"(?i)(?:credit|bet|win)s?\b")  # On a machine's screen.
_NEAR = 20  # Text further from a table than this many rows is not about it.


class Block:
    """One table. Its rows are equally long, and start with the hand's name."""

    def __init__(self) -> None:
        self.titles: list[str] = []
        self.headers: Grid = []
        self.rows: Grid = []
        self.summaries: Grid = []
        self.notes: list[Aside] = []

    @property
    def hands(self) -> set[Pattern]:
        return {row.hand for row in self.rows if row.hand}


def find_blocks(grid: Grid) -> list[Block]:
    grid = _rectangular(grid)
    check_variety(cell for row in grid for cell in row.cells)
    grid = _upright(grid)
    counts = _hands_by_column(grid)
    if not any(counts):
        return []
    starts = [column for column, count in enumerate(counts) if count >= 3] or [counts.index(max(counts))]
    blocks: list[Block] = []
    for start, end in pairwise([*starts, None]):
        before = start if start == starts[0] else 0  # Columns to the left of the first names go to their right.
        strip = [GridRow(row.line, row.cells[start:end] + row.cells[:before]) for row in grid]
        found = [_block(rows) for rows in _tables(strip) if any(row.hand for row in rows)]
        if len(blocks) == len(found) == 1 and not blocks[0].hands & found[0].hands:
            # A machine's screen often shows one paytable in two halves.
            blocks[0].rows = _rectangular(blocks[0].rows + found[0].rows)
        else:
            blocks += found
    # Hands named in passing, as in prose or a menu of games, are no table.
    return [block for block in blocks if any(row.numbers for row in block.rows)]


def _rectangular(grid: Grid) -> Grid:
    width = max((len(row.cells) for row in grid), default=0)
    check_size(len(grid), width)
    return [GridRow(row.line, row.cells + [""] * (width - len(row.cells))) for row in grid]


def _upright(grid: Grid) -> Grid:
    """Turn a table that has its hands along the top, leaving the title above it as it is."""
    across = [len(set(map(find_hand, row.cells)) - {None}) for row in grid]
    if max(across, default=0) <= max([*_hands_by_column(grid), _FEWEST_LINES]):
        return grid
    top = across.index(max(across))
    names, rows = grid[top].cells, []
    for row in grid[top + 1 :]:
        if len(row.filled) <= 1 or is_summary(row.name) or row.cells == names:
            continue
        if sum(map(is_hand, row.cells)) > _FEWEST_LINES:
            raise InputError(f"line {row.line} starts a table of other hands. Give it a file of its own.")
        rows.append(row.cells)
    if is_hand(names[0]) and not names[-1] and not all(is_number(cells[0]) for cells in rows):
        names = ["", *names[:-1]]  # The header has no cell above the paytables' names.
    above = [GridRow(row.line, [row.text]) for row in grid[:top]]
    turned = [GridRow(grid[top].line, list(cells)) for cells in zip(names, *rows, strict=True)]
    return _rectangular(above + turned)


def _hands_by_column(grid: Grid) -> list[int]:
    return [sum(map(is_hand, set(column))) for column in zip(*(row.cells for row in grid), strict=True)]


def _tables(rows: Grid) -> list[Grid]:
    """The rows of each table. A hand that comes again starts the next."""
    for row in [row for index, row in enumerate(rows) if _is_title(index, rows)]:
        row.hand = None
    # A plain royal beside one that says "natural" is the wild one, and so no repeat.
    hands = [
        (index, replace(row.hand, natural=True) if says_natural_royal(row.name) else row.hand)
        for index, row in enumerate(rows)
        if row.hand
    ]
    cuts, seen = [0], dict[Pattern, int]()  # Where each hand of this table first stood.
    for count, (index, hand) in enumerate(hands):
        if hand in seen and len(seen) >= _FEWEST_LINES:
            cut = _gap_before(index, seen[hand], rows)
            starts_over = cut < index or seen[hand] == min(seen.values())
            after_cut = {earlier: first for earlier, first in seen.items() if first >= cut}
            if starts_over and len(after_cut) + len(hands) - count >= _FEWEST_LINES:
                cuts.append(cut)
                seen = after_cut
        seen.setdefault(hand, index)
    return [rows[start:end] for start, end in pairwise([*cuts, None])]


def _is_title(index: int, rows: Grid) -> bool:
    """A row such as "Jacks or Better" names the game if the hand comes again, and it has no pay or heads a royal."""
    row = rows[index]
    if not (row.hand and row.hand.kind == Kind.ONE_PAIR and names_a_game(row.name)):
        return False
    below = [each.hand for each in rows[index + 1 : index + 5 * _NEAR] if each.hand]
    above = [each.hand for each in rows[max(index - _NEAR, 0) : index] if each.hand]
    ends_a_table = above and above[-1].kind != Kind.ONE_PAIR
    comes_again = replace(row.hand, natural=None) in below  # The title may add "no wild cards".
    return comes_again and (not row.numbers or (below[0].kind == Kind.ROYAL_FLUSH and not ends_a_table))


def _gap_before(index: int, earlier: int, rows: Grid) -> int:
    """Where the last heading or blank row between two rows starts; with none, the later row."""
    others = [each for each in range(index, earlier, -1) if not (rows[each].hand or rows[each].sums_up)]
    gap = next((each for each in others if rows[each].text), others[0] if others else index)
    while gap - 1 in others:
        gap -= 1
    return gap


def _block(rows: Grid) -> Block:
    """Says once what each row is."""
    block, lines = Block(), [row for row in rows if row.hand]
    first, last = rows.index(lines[0]), rows.index(lines[-1])
    hands = [row.hand for row in rows if row.hand]
    pay_count = max(len(row.numbers) for row in lines)
    check_line_count(sum(len(row.numbers) == pay_count > 0 for row in rows), spare=_NEAR)
    # Two rows count on either side, as a pay may stand under its name.
    sides = rows[:first][::-1], rows[last + 1 :]
    touching = [row for side in sides for row in takewhile(_may_be_a_line, side[:2])]
    has_a_pair = any(hand.kind == Kind.ONE_PAIR for hand in hands)  # So "Jacks or Better" beside it is a title.

    def is_unread_line(row: GridRow, between: Grid, is_above_the_best: bool) -> bool:
        """Whether a row beside the table is one of its lines, with a name or a pay that cannot be read."""
        name, is_a_game = row.name, is_a_title(row.name)
        is_title = is_a_game and (is_above_the_best or has_a_pair)
        idle = r"20[1-9]\d|\d\d?\.\d" if is_title else r"20[1-9]\d"  # A year, or the 4.2 of "4.2 Jacks or Better".
        has_pays = len(row.numbers) >= pay_count and not all(re.fullmatch(idle, each) for each in row.numbers)
        if has_pays and are_bets(row.numbers):
            is_header = is_corner(name) or is_title or (is_above_the_best and not closest_hand(name))
            return not is_header and (resembles_hand(name) or not is_a_game)
        if closest_hand(name) not in (None, NOTHING) and not is_a_game:
            return True
        if has_pays and not re.search(r"\b(?:is|are|was|you)\b", name):
            is_above_a_header = any(is_corner(other.name) and other.text for other in between)  # "Bar top 12"
            return not (is_corner(name) and len(row.numbers) > 1) and (resembles_hand(name) or not is_above_a_header)
        opening = opening_hand(name)  # "Royal Flush 800 (progressive)"
        if is_title or opening is None or opening in hands:
            return False
        has_a_figure = re.search(r" (?!20\d\d)\d+\b(?![/%])", row.text)
        return bool(has_a_figure) or (opening.kind == Kind.ONE_PAIR and is_a_game)

    def has_a_stray_figure(row: GridRow, is_above_the_best: bool) -> bool:
        """Whether a title or a note has a number that could be a pay, and that the table does not account for."""
        is_title = names_a_game(row.name) and (has_a_pair or not resembles_hand(row.name))
        is_about_a_hand = resembles_hand(row.text) and len(row.text.split()) <= _LONGEST_LINE
        if is_title or not (is_about_a_hand or row in touching):
            return False
        figures = figures_in(row.text, least=MAX_COINS + 1 if is_above_the_best and not is_about_a_hand else 1)
        own = [line for line in lines if is_about_a_hand and line.hand == hand_within(row.text)]
        explained = {pay * coins for line in own for pay in {1, *line.figures} for coins in (1, MAX_COINS)}
        return not explained.issuperset(map(digits_of, figures))

    for index in range(max(first - _NEAR, 0), min(last + _NEAR, len(rows))):
        row = rows[index]
        text, has_columns, is_meter = row.text, any(row.cells[1:]), _METER.match(row.name)
        note = Aside(f"{row.where} ({quoted(text)})" if row.line else quoted(text), text)
        is_above_the_best = index < first and hands[0].kind > hands[-1].kind
        if row.hand:
            block.rows.append(row)
        elif row.sums_up:
            block.summaries.append(row)
            block.notes += [note] if is_summary(row.name) and not says("returns", row.name) else []
        elif not text or any(text == header.text for header in block.headers):
            continue
        elif first < index < last:
            if has_columns or re.search(r"\d", text) or resembles_hand(text):
                block.rows.append(row)
            else:
                block.notes.append(note)
        elif not is_meter and is_unread_line(row, rows[index + 1 : first], is_above_the_best):
            block.rows.append(row)
        elif not is_meter and _may_be_a_line(row) and has_a_stray_figure(row, is_above_the_best):
            raise InputError(
                f"{row.where}: {quoted(text)} has a number, but is not a hand with its pay. "
                "Write it as one, such as 'Royal Flush, 250 (800 at 5)', or take it out."
            )
        elif index > last:
            block.notes.append(note)
        elif has_columns and (len(row.filled) > 1 or len(row.cells) == 2):
            block.headers.append(row)
            block.titles += filter(is_a_title, [row.name])
        elif not is_corner(text):
            block.titles.append(text)
    return block


def _may_be_a_line(row: GridRow) -> bool:
    """It is neither blank nor a header. With no name, large numbers show that a line has only lost it."""
    return not is_corner(row.name) or (not row.name and any(figure > 10 for figure in row.figures))
