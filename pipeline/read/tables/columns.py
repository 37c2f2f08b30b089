"""What the columns of a table hold: the bets of one paytable, several paytables, or neither."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.paytable.amounts import format_number, parse_pay, rounded_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.lines import Entry
from pipeline.paytable.model import MAX_COINS
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.read.catalogue import usual_patterns
from pipeline.read.draft import USUAL_JACKPOT
from pipeline.read.hints import Hints
from pipeline.read.tables.grid import Cell
from pipeline.read.tables.labels import bet_in, is_pay, is_per_coin, is_statistic, is_summary
from pipeline.read.tables.layout import Block
from pipeline.read.tables.numbers import NOT_OFFERED, find_decimal_mark, is_number, match_pay, percent_in, plain_number
from pipeline.read.titles import game_in_title, names_a_game
from pipeline.spelling import option

_LEAST_JACKPOT = Fraction(2500)  # Coins. No royal pays so much for each coin of five.


@dataclass(frozen=True)
class Column:
    place: int  # In the block's rows.
    headings: list[str]  # From each header row, the lowest first.
    cells: list[Cell]
    percent: str | None = None  # The return printed above or below it.
    pays: Sequence[Fraction | None] = ()  # None where a dash says that the line is not offered.
    pays_at_five: Sequence[Fraction | None] = ()  # Per coin, where a cell also gives that: "250 (800 at 5)".

    @property
    def heading(self) -> str:
        return self.headings[0] if self.headings else ""

    @property
    def bet(self) -> int | None:
        return next(filter(None, map(bet_in, self.headings)), None)

    @property
    def lowest(self) -> Fraction:
        return min((pay for pay in self.pays if pay), default=Fraction(1))

    def lacks(self, hand: Pattern) -> bool:
        """Whether it is headed by a game that has no such line, as where several games share a table."""
        games = filter(None, map(game_in_title, self.headings))
        return any(hand not in usual_patterns(game) for game in games)

    @property
    def has_odds(self) -> bool:
        return any((pay := match_pay(cell.text)) and pay["odds"] for cell in self.cells)


@dataclass(frozen=True)
class Reading:
    """One paytable of a table, in coins paid at each bet."""

    entries: list[Entry]
    bets: tuple[int, ...]
    titles: list[str]
    notes: list[Cell]
    percent: str | None
    notice: str  # How the numbers were understood.


def read_block(block: Block, hints: Hints, origin: str) -> list[Reading]:
    columns, labels = _pay_columns(block, origin)
    _refuse_paid_losses(block, columns)
    block = replace(block, titles=[*labels, *block.titles])
    columns = _with_pays([row[0] for row in block.rows], columns, hints)
    if len(columns) > 1 and _differ_only_at_five_coins(columns):
        columns = [replace(columns[0], headings=[], pays_at_five=columns[-1].pays)]
    return [_reading(block, group, bets, hints) for group, bets in _group_by_paytable(columns)]


def _pay_columns(block: Block, origin: str) -> tuple[list[Column], list[str]]:
    """The columns that hold pays, and the text of any column that says one thing of the whole table."""
    columns: list[Column] = []
    labels: list[str] = []
    for index in range(1, len(block.rows[0])):
        headings = [row[index].text for row in reversed(block.headers) if index < len(row) and row[index].text]
        cells = [row[index] for row in block.rows]
        texts = [cell.text for cell in cells if cell.text]
        numbers = [cell for cell in cells if is_number(cell.text)]
        if len(set(texts)) <= 1 and (not numbers or (len(numbers) == len(cells) > 3 and len(block.rows[0]) > 2)):
            labels += [text for text in texts[:1] or headings if re.search(r"[^\W\d]", text)]
        elif numbers and columns and not headings and 2 * len(numbers) < len(cells):
            raise InputError(
                f"line {numbers[0].line_number} has more numbers than most lines. "
                "Put quotes around a name or a pay that has a comma in it, and take spaces out of pays."
            )
        elif numbers:
            printed = [*headings, *(row[index].text for row in block.summaries if index < len(row))]
            columns.append(Column(index, headings, cells, next(filter(None, map(percent_in, printed)), None)))
    likely = [column for column in columns if not (is_statistic(column.heading) or _counts_rows(column))]
    columns = likely or columns[:1]
    if sum(is_pay(column.heading) for column in columns) == 1 and all(column.heading for column in columns):
        for column in [c for c in columns if not (is_pay(c.heading) or c.bet or c.percent)]:
            notices.tell(f"{origin}: the column {quoted(column.heading)} was passed over.")
            columns.remove(column)
    return columns, labels


def _refuse_paid_losses(block: Block, columns: list[Column]) -> None:
    """A row whose first pay is 0 looks like one for losing hands, but may pay at another bet."""
    for row in block.summaries:
        is_paid = any(re.search("[1-9]", row[column.place].text) for column in columns if column.place < len(row))
        if is_paid and not is_summary(row[0].text):
            with located(row[0].place):
                parse_hand(row[0].text)


def _counts_rows(column: Column) -> bool:
    numbers = [int(cell.text) for cell in column.cells if re.fullmatch("[0-9]{1,5}", cell.text)]
    rising = list(range(min(numbers, default=0), max(numbers, default=0) + 1))
    return len(numbers) == len(column.cells) > 4 and numbers in (rising, rising[::-1])


def _with_pays(names: list[Cell], columns: list[Column], hints: Hints) -> list[Column]:
    mark = hints.decimal_mark or find_decimal_mark(cell.text for column in columns for cell in column.cells)
    problems, rows = Problems(), []
    for name, *cells in zip(names, *(column.cells for column in columns), strict=True):
        with problems.gather(), located(name.place):
            hand, among = parse_hand(name.text), columns if len(columns) > 1 else [None]
            rows.append([_pays(hand, cell.text, mark, column) for cell, column in zip(cells, among, strict=True)])
    problems.raise_any()
    return [
        replace(column, pays=[pay for pay, _ in pays], pays_at_five=[pay for _, pay in pays])
        for column, pays in zip(columns, zip(*rows, strict=True), strict=True)
    ]


def _pays(pattern: Pattern, text: str, mark: str | None, column: Column | None) -> tuple[Fraction | None, ...]:
    """A cell's pay, and what it says is paid for each of five coins. Its `column` is given if there are others."""
    if column and (text.casefold() in NOT_OFFERED or (text in ("", "0") and column.lacks(pattern))):
        return None, None
    if not text:
        remedy = "Fill in every column; a dash marks a line not offered" if column else "Give it one"
        raise InputError(f"{pattern.name} has no pay. {remedy}, or take the line out.")
    if not (written := match_pay(text)):
        raise InputError(f"the pay for {pattern.name} is {quoted(text)}, which is not a number.")
    is_jackpot = pattern.kind >= Kind.FOUR_OF_A_KIND
    numbers = (plain_number(number, mark, is_jackpot) for number in filter(None, written.group("number", "at_five")))
    pay, *at_five = (parse_pay(rounded_pay(number, pattern.name), pattern.name, MAX_COINS) for number in numbers)
    if written["odds"] and not pay:
        raise InputError(f"{quoted(text)} leaves out the stake, which a pay includes. Add 1 to every pay.")
    if not at_five:
        return pay, None
    if pay <= at_five[0] < pay * MAX_COINS:  # As the whole win, it would be less than in proportion.
        return pay, at_five[0]
    if at_five[0] == pay * MAX_COINS or at_five[0] >= max(pay * MAX_COINS, _LEAST_JACKPOT):
        return pay, at_five[0] / MAX_COINS
    raise InputError(f"it is not clear what {quoted(text)} pays for five coins. Give a column for each bet.")


def _differ_only_at_five_coins(columns: list[Column]) -> bool:
    """Pays per coin under headings such as "1-4 coins" and "Max bet", which are alike but for jackpots."""
    *smaller, top = columns
    return (
        top.bet == MAX_COINS
        and all(column.bet != MAX_COINS and column.pays == smaller[0].pays for column in smaller)
        and all(pay == at_five or (pay or 0) >= 100 for pay, at_five in zip(smaller[0].pays, top.pays, strict=True))
    )


def _group_by_paytable(columns: list[Column]) -> Iterator[tuple[list[Column], list[int | None]]]:
    """The columns of each paytable, with the bet of each where that is known."""
    bets = [column.bet for column in columns]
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


def _reading(block: Block, columns: list[Column], headed: list[int | None], hints: Hints) -> Reading:
    names, first = [row[0] for row in block.rows], columns[0]
    sizes = [_coins_counted(column, bet, hints) for column, bet in zip(columns, headed, strict=True)]
    bets = [bet or (size if size > 1 else MAX_COINS) for bet, size in zip(headed, sizes, strict=True)]
    if max(bets) > MAX_COINS:
        raise InputError(f"a column is for a bet of {max(bets)} coins, and bets run from 1 to {MAX_COINS}.")
    per_coin = {
        bet: [pay and pay / size for pay in column.pays] for column, bet, size in zip(columns, bets, sizes, strict=True)
    }
    if any(any(column.pays_at_five) for column in columns):
        if sizes != [1]:
            raise InputError("a pay with a second figure for five coins needs a table of one column, per coin.")
        per_coin = dict.fromkeys(range(1, MAX_COINS), list(first.pays))  # noqa: RUF024 - nothing changes the list.
        per_coin[MAX_COINS] = [top or pay for top, pay in zip(first.pays_at_five, first.pays, strict=True)]
    entries = [
        Entry(name.line_number, name.text, [(per_coin[bet][row] or 0) * bet for bet in sorted(per_coin)])
        for row, name in enumerate(names)
        if any(pays[row] is not None for pays in per_coin.values())
    ]
    listed = ", ".join(map(str, sorted(per_coin)))
    unit = "coins paid" if max(sizes) > 1 else "pays per coin"
    notice = f"{unit} for a {listed}-coin bet" if len(per_coin) == 1 else f"{unit} for bets of {listed} coins"
    notice += ", each including the stake" if first.has_odds else ""
    if omitted := [name.text for row, name in enumerate(names) if any(c.pays[row] is None for c in columns)]:
        notice += f", with no pay where marked for {', '.join(omitted)}"
    headings = dict.fromkeys(heading for column in columns for heading in reversed(column.headings))
    labels = [heading for heading in headings if not (bet_in(heading) or is_pay(heading) or is_per_coin(heading))]
    labels = labels if len(columns) == 1 else list(filter(names_a_game, labels))
    percent = columns[bets.index(max(bets))].percent
    return Reading(entries, tuple(sorted(per_coin)), [*labels, *block.titles], block.notes, percent, notice)


def _coins_counted(column: Column, bet: int | None, hints: Hints) -> int:
    """The stake that the column's numbers are paid on: 1 if they are per coin.

    The lowest line of a real paytable returns the stake, and that tells the two apart.
    """
    if hints.pays_for:
        return bet if bet and hints.pays_for > 1 else hints.pays_for
    if column.lowest == 1 and not bet and max(filter(None, column.pays), default=0) == USUAL_JACKPOT:
        raise InputError(
            f"{USUAL_JACKPOT} is usually paid for five coins, but the other pays are per coin. "
            f"Write 800, or '250 ({USUAL_JACKPOT} at 5)'; if it is per coin, pass {option('pays-for', 1)}."
        )
    if (
        any(map(is_per_coin, column.headings))
        or (column.has_odds and column.lowest == 1)
        or (column.lowest == 1 and bet in (None, 1))
    ):
        return 1
    if bet and column.lowest >= bet:
        return bet
    below_jackpots = [pay for pay in column.pays if pay and pay < 100 * column.lowest]
    if not bet and column.lowest == MAX_COINS and all(pay % MAX_COINS == 0 for pay in below_jackpots):
        return MAX_COINS
    which = f" in the column {quoted(column.heading)}" if column.heading else ""
    raise InputError(
        f"the lowest pay{which} is {format_number(column.lowest)}, so it is not clear what bet the pays are for. "
        f"Use {option('pays-for', 1)} if they are per coin, or {option('pays-for', 5)} if they are for five coins."
    )
