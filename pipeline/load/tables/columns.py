"""What the columns of a table hold: the bets of one paytable, several paytables, or neither."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.load.hints import Hints
from pipeline.load.tables.grid import Cell
from pipeline.load.tables.labels import bet_in, is_pay, is_per_coin, is_statistic
from pipeline.load.tables.layout import Block
from pipeline.load.tables.numbers import find_decimal_mark, is_number, percent_in, plain_number
from pipeline.paytable.amounts import format_number, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.lines import Entry
from pipeline.paytable.model import MAX_COINS
from pipeline.paytable.pattern import Kind

_NOT_OFFERED = ("-", "–", "—", "n/a", "na", "none")


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[Cell]
    percent: str | None  # The return printed above or below it.
    pays: Sequence[Fraction | None] = ()  # None where a dash says that the line is not offered.

    @property
    def lowest(self) -> Fraction:
        return min((pay for pay in self.pays if pay), default=Fraction(1))


@dataclass(frozen=True)
class Reading:
    """One paytable of a table, in coins paid at each bet."""

    entries: list[Entry]
    bets: tuple[int, ...]
    titles: list[str]
    percent: str | None
    notice: str  # How the numbers were understood.


def read_block(block: Block, hints: Hints, origin: str) -> list[Reading]:
    columns, labels = _pay_columns(block, origin)
    names = [row[0] for row in block.rows]
    columns = _with_pays(names, columns, hints)
    titles = [*labels, *block.titles]
    return [_reading(names, group, bets, titles, hints) for group, bets in _group_by_paytable(columns)]


def _pay_columns(block: Block, origin: str) -> tuple[list[Column], list[str]]:
    """The columns that hold pays, and the text of any column that names the table on every row."""
    width = len(block.rows[0])
    headings = [cell.text for cell in block.header] + [""] * width
    columns: list[Column] = []
    labels: list[str] = []
    for index in range(1, width):
        heading, cells = headings[index], [row[index] for row in block.rows]
        texts = [cell.text for cell in cells]
        numbers = [cell for cell in cells if is_number(cell.text)]
        is_before_names = index >= width - block.columns_before_names
        returns = (percent_in(row[index].text) for row in block.summaries if index < len(row))
        if not numbers and len(set(texts)) == 1:
            labels += texts[:1] if texts[0] else []
        elif is_statistic(heading) or (is_before_names and _counts_rows(texts)):
            continue
        elif numbers and columns and not heading and 2 * len(numbers) < len(cells):
            raise InputError(
                f"line {numbers[0].line_number} has more numbers than most lines. "
                "Put quotes around a name or a pay that has a comma in it, and take spaces out of pays."
            )
        elif numbers:
            columns.append(Column(heading, cells, percent_in(heading) or next(filter(None, returns), None)))
    if sum(is_pay(column.heading) for column in columns) == 1 and all(column.heading for column in columns):
        for column in [c for c in columns if not (is_pay(c.heading) or bet_in(c.heading) or c.percent)]:
            notices.tell(f"{origin}: the column {quoted(column.heading)} was passed over.")
            columns.remove(column)
    return columns or [Column("", [Cell("", row[0].line_number) for row in block.rows], None)], labels


def _counts_rows(texts: list[str]) -> bool:
    return texts[0].isdecimal() and len(texts[0]) < 6 and texts == [str(int(texts[0]) + n) for n in range(len(texts))]


def _with_pays(names: list[Cell], columns: list[Column], hints: Hints) -> list[Column]:
    mark = hints.decimal_mark or find_decimal_mark(cell.text for column in columns for cell in column.cells)
    problems, rows = Problems(), []
    for name, *cells in zip(names, *(column.cells for column in columns), strict=True):
        with problems.gather(), located(Entry(name.line_number, name.text, None).place):
            rows.append([_pay(name.text, cell.text, mark, len(columns) > 1) for cell in cells])
    problems.raise_any()
    return [replace(column, pays=pays) for column, pays in zip(columns, zip(*rows, strict=True), strict=True)]


def _pay(hand: str, text: str, decimal_mark: str | None, among_others: bool) -> Fraction | None:
    pattern = parse_hand(hand)
    if among_others and text.casefold() in _NOT_OFFERED:
        return None
    if not text:
        remedy = "Fill in every column; a dash marks a line not offered" if among_others else "Give it one"
        raise InputError(f"{pattern.name} has no pay. {remedy}, or take the line out.")
    number = plain_number(text, decimal_mark, is_jackpot=pattern.kind >= Kind.FOUR_OF_A_KIND)
    return parse_pay(number, pattern.name, MAX_COINS)


def _group_by_paytable(columns: list[Column]) -> Iterator[tuple[list[Column], list[int | None]]]:
    """The columns of each paytable, with the bet of each where that is known."""
    bets = [bet_in(column.heading) for column in columns]
    if not all(bets) and len(columns) > 1:
        bets = _bets_by_proportion(columns) or [None] * len(columns)
    start = 0
    for end in range(1, len(columns) + 1):
        if end == len(columns) or bets[end] in bets[start:end]:
            yield columns[start:end], bets[start:end]
            start = end


def _bets_by_proportion(columns: list[Column]) -> list[int | None]:
    """Columns without headings are bets if most of their pays are 1 to 5 times the first column's."""
    single = min(columns, key=lambda column: column.lowest)
    bets = [column.lowest / single.lowest for column in columns]
    if single.lowest != 1 or max(bets) == 1 or not set(bets) <= set(range(1, MAX_COINS + 1)):
        return []
    for column, bet in zip(columns, bets, strict=True):
        in_proportion = sum(
            one is not None and pay == one * bet for pay, one in zip(column.pays, single.pays, strict=True)
        )
        if 2 * in_proportion < len(column.pays):
            return []
    return [int(bet) for bet in bets]


def _reading(
    names: list[Cell], columns: list[Column], headed: list[int | None], titles: list[str], hints: Hints
) -> Reading:
    sizes = [_coins_counted(column, bet, hints) for column, bet in zip(columns, headed, strict=True)]
    bets = [bet or (size if size > 1 else MAX_COINS) for bet, size in zip(headed, sizes, strict=True)]
    order = sorted(range(len(bets)), key=bets.__getitem__)
    if bets[order[-1]] > MAX_COINS:
        raise InputError(f"a column is for a bet of {max(bets)} coins, and bets run from 1 to {MAX_COINS}.")
    entries = []
    for row, name in enumerate(names):
        paid = [None if (pay := columns[i].pays[row]) is None else pay * bets[i] / sizes[i] for i in order]
        if any(pay is not None for pay in paid):
            entries.append(Entry(name.line_number, name.text, [pay or 0 for pay in paid]))
    listed = ", ".join(str(bets[index]) for index in order)
    unit = "coins paid" if max(sizes) > 1 else "pays per coin"
    notice = f"{unit} for a {listed}-coin bet" if len(bets) == 1 else f"{unit} for bets of {listed} coins"
    if omitted := [name.text for row, name in enumerate(names) if any(c.pays[row] is None for c in columns)]:
        notice += f", with no pay where marked for {', '.join(omitted)}"
    label = [columns[0].heading] if columns[0].heading and not (headed[0] or is_pay(columns[0].heading)) else []
    percent = columns[order[-1]].percent
    return Reading(entries, tuple(sorted(bets)), [*label, *titles], percent, notice)


def _coins_counted(column: Column, bet: int | None, hints: Hints) -> int:
    """The stake that the column's numbers are paid on: 1 if they are per coin.

    The lowest line of a real paytable returns the stake, and that tells the two apart.
    """
    if hints.pays_for:
        return bet if bet and hints.pays_for > 1 else hints.pays_for
    if is_per_coin(column.heading) or (column.lowest == 1 and bet in (None, 1)):
        return 1
    if bet and column.lowest >= bet:
        return bet
    below_jackpots = [pay for pay in column.pays if pay and pay < 100 * column.lowest]
    if not bet and column.lowest == MAX_COINS and all(pay % MAX_COINS == 0 for pay in below_jackpots):
        return MAX_COINS
    which = f"the column {quoted(column.heading)}" if column.heading else "the pays"
    raise InputError(
        f"the lowest pay in {which} is {format_number(column.lowest)}, so it is not clear what bet the pays are for. "
        "Use --pays-for 1 if they are per coin, or --pays-for 5 if they are coins paid for five."
    )
