"""Finding the tables in a grid: side by side, one after another, or turned on their side."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from pipeline import notices
from pipeline.errors import quoted
from pipeline.load.games import find_game
from pipeline.load.tables.grid import Cell, Grid, Row
from pipeline.load.tables.labels import bet_in, is_corner, is_summary
from pipeline.load.tables.numbers import is_number, percent_in
from pipeline.paytable.grammar import closest_hand, is_hand, parse_hand
from pipeline.paytable.pattern import NOTHING, Pattern

_FEWEST_LINES = 4  # Fewer rows than this do not make a further table, so repeats in them are errors.


class Role(Enum):
    BLANK = auto()
    TEXT = auto()
    HEADER = auto()
    HAND = auto()  # Also a misspelt one: it will be reported, never skipped.
    SUMMARY = auto()


@dataclass
class Block:
    """One table. Its rows are equally long, and start with the hand's name."""

    titles: list[str] = field(default_factory=list)
    header: Row = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    summaries: list[Row] = field(default_factory=list)
    columns_before_names: int = 0  # These have been moved to the end of each row.

    @property
    def patterns(self) -> set[Pattern]:
        return {parse_hand(row[0].text) for row in self.rows if is_hand(row[0].text)}


def find_blocks(grid: Grid, origin: str) -> list[Block]:
    grid = _upright(_rectangular(grid))
    starts = _name_columns(grid)
    blocks: list[Block] = []
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        before = start if start == starts[0] else 0
        strip = [row[start:end] + row[start - before : start] for row in grid]
        found = [_block(rows, before, origin) for rows in _cut_where_hands_repeat(_with_roles(strip))]
        if len(blocks) == len(found) == 1 and not blocks[0].patterns & found[0].patterns:
            _join_halves(blocks[0], found[0])
        else:
            blocks += found
    return blocks


def _rectangular(grid: Grid) -> Grid:
    width = max(map(len, grid), default=0)
    return [row + [Cell("", row[0].line_number if row else None)] * (width - len(row)) for row in grid]


def _upright(grid: Grid) -> Grid:
    """Turn a table that has its hands along the top, leaving the title above it in place."""
    hands = [[is_hand(cell.text) for cell in row] for row in grid]
    across = [sum(row) for row in hands]
    down = max((len({c.text for c in column if is_hand(c.text)}) for column in zip(*grid, strict=True)), default=0)
    if max(across, default=0) <= max(down, _FEWEST_LINES):
        return grid
    top = across.index(max(across))
    turned = [list(column) for column in zip(*grid[top:], strict=True)]
    return _rectangular([*([cell for cell in row if cell.text] for row in grid[:top]), *turned])


def _name_columns(grid: Grid) -> list[int]:
    hands = [len({cell.text for cell in column if is_hand(cell.text)}) for column in zip(*grid, strict=True)]
    several = [index for index, count in enumerate(hands) if count >= 3]
    return several or ([hands.index(max(hands))] if any(hands) else [])


def _with_roles(rows: Grid) -> list[tuple[Role, Row]]:
    roles = [_role(row) for row in rows]
    for index, row in enumerate(rows):
        if roles[index] == Role.HAND and _is_title(row, rows[index + 1 : index + 130], roles[index + 1 : index + 130]):
            roles[index] = Role.TEXT
    return list(zip(roles, rows, strict=True))


def _role(row: Row) -> Role:
    name, others = row[0].text, [cell.text for cell in row[1:] if cell.text]
    numbers = [text for text in others if is_number(text)]
    bets = sorted(bet_in(number) or 0 for number in numbers)
    pays_nothing = not any(number.strip("0.,") for number in numbers[:1])
    if is_summary(name) or (is_hand(name) and parse_hand(name) == NOTHING and pays_nothing):
        return Role.SUMMARY
    if is_hand(name):
        return Role.HAND
    if not others:
        return Role.BLANK if not name else Role.HAND if closest_hand(name) else Role.TEXT
    if len(others) == 1 and not name and not numbers and not percent_in(others[0]) and len(row) > 2:
        return Role.TEXT
    if not numbers:
        return Role.HAND if closest_hand(name) else Role.HEADER
    heads_bets = bets in (list(range(1, len(bets) + 1)), [1, 5], [5]) or bool(name)
    return Role.HEADER if is_corner(name) and heads_bets else Role.HAND


def _is_title(row: Row, below: Grid, roles_below: list[Role]) -> bool:
    """Titles such as "Jacks or Better" and "Bar top 12" look like lines. What follows tells them apart."""
    name = row[0].text
    if is_hand(name):
        repeated = any(is_hand(other[0].text) and parse_hand(other[0].text) == parse_hand(name) for other in below)
        return repeated and bool(find_game(name)) and not any(is_number(cell.text) for cell in row[1:])
    following = next((role for role in roles_below if role not in (Role.BLANK, Role.TEXT)), None)
    return following == Role.HEADER and not closest_hand(name)


def _cut_where_hands_repeat(rows: list[tuple[Role, Row]]) -> list[list[tuple[Role, Row]]]:
    """A repeated hand starts a new table, at the last title, header or blank row before it."""
    cuts, seen = [0], dict[Pattern, int]()
    for index, (role, row) in enumerate(rows):
        if role != Role.HAND or not is_hand(row[0].text):
            continue
        pattern = parse_hand(row[0].text)
        if pattern in seen:
            cut = _gap_before(rows, index, min(seen.values()))
            hands_after = sum(role == Role.HAND for role, _ in rows[cut : cut + 100])
            starts_over = cut < index or seen[pattern] == min(seen.values())
            if starts_over and seen[pattern] < cut and min(hands_after, len(seen)) >= _FEWEST_LINES:
                cuts.append(cut)
                seen = {earlier: place for earlier, place in seen.items() if place >= cut}
        seen.setdefault(pattern, index)
    return [rows[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _gap_before(rows: list[tuple[Role, Row]], index: int, first_hand: int) -> int:
    for roles in ((Role.TEXT, Role.HEADER), (Role.BLANK,)):
        gap = next((place for place in range(index, first_hand, -1) if rows[place][0] in roles), None)
        if gap:
            while rows[gap - 1][0] not in (Role.HAND, Role.SUMMARY):
                gap -= 1
            return gap
    return index


def _block(rows: list[tuple[Role, Row]], columns_before_names: int, origin: str) -> Block:
    block = Block(columns_before_names=columns_before_names)
    hands_left = Counter(role for role, _ in rows)[Role.HAND]
    for role, row in rows:
        text = " ".join(cell.text for cell in row if cell.text)
        if role == Role.HAND:
            block.rows.append(row)
            hands_left -= 1
        elif role == Role.SUMMARY:
            block.summaries.append(row)
        elif role == Role.HEADER and not block.rows:
            block.header = _stack(block.header, row)
            block.titles += [] if is_corner(row[0].text) else [text]
        elif role == Role.TEXT and not block.rows:
            block.titles.append(text)
        elif role == Role.HEADER and hands_left and not is_corner(row[0].text):
            block.rows.append(row)
        elif text and (role == Role.TEXT or not hands_left):
            notices.tell(f"{origin}: line {row[0].line_number}, {quoted(text)}, is not a hand and was passed over.")
    return block


def _stack(upper: Row, lower: Row) -> Row:
    """Two header rows, such as names above returns, as one. A row of other text above is no header."""
    if not upper or not is_corner(upper[0].text) or any(is_number(cell.text) for cell in lower):
        return lower
    return [Cell(f"{a.text} {b.text}".strip(), b.line_number) for a, b in zip(upper, lower, strict=True)]


def _join_halves(left: Block, right: Block) -> None:
    """A machine's screen often shows one paytable in two halves."""
    left.rows = _rectangular([left.header, *left.rows, *right.rows])[1:]
