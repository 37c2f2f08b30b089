"""What the columns of a table hold: the bets of one paytable, several paytables, or neither.

Beside "Full House", 9 18 27 36 45 are the coins paid at five bets, 9 8 7 are three paytables, and 9 0.0115 is a pay
and its chance. Headings tell these apart where there are any. Otherwise the lowest line does, as on a real paytable it
returns the stake: a column whose lowest pay is 5 counts the coins paid for a bet of five.

A lone column for a larger bet, "Pays for 6 coins", is kept as the wins of a five-coin column, bought for that stake.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from pipeline.errors import InputError, Problems, located, quoted
from pipeline.paytable.amounts import format_number, parse_pay, rounded_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_COINS, MAX_NAME_LENGTH, Published
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.paytable.section import Entry
from pipeline.read.catalogue import usual_pays
from pipeline.read.draft import USUAL_JACKPOT, Aside, Draft
from pipeline.read.games import Hints
from pipeline.read.titles import find_mention, game_in_title, is_a_title, percent_in
from pipeline.spelling import option, passing

from .grid import (
    NOT_OFFERED,
    GridRow,
    bet_in,
    decimal_mark_of_pays,
    is_number,
    is_pay,
    is_per_coin,
    is_statistic,
    is_summary,
    match_pay,
    pay_at_five,
    plain_pay,
    says,
)
from .layout import Block


@dataclass
class Column:
    headings: list[str]  # From each header row, the lowest first.
    cells: list[str]
    index: int  # In the block's rows.
    bet: int | None  # As its headings or its proportions show.
    percent: str | None  # The return printed above or below it.
    pays: list[Fraction | None] = field(default_factory=list)  # None where a dash says that the line is not offered.
    pays_at_five: dict[int, Fraction | None] = field(default_factory=dict)  # By row, per coin: "250 (800 at 5)".
    has_odds: bool = False  # Some pay is written as "25 for 1".

    @property
    def heading(self) -> str:
        return self.headings[0] if self.headings else ""

    @property
    def lowest(self) -> Fraction:
        return min((pay for pay in self.pays if pay), default=Fraction(1))

    @property
    def counts_rows(self) -> bool:
        numbers = [int(cell) for cell in self.cells if re.fullmatch("[0-9]{1,5}", cell)]
        steps = {second - first for first, second in pairwise(numbers)}
        return len(numbers) == len(self.cells) > 4 and steps in ({1}, {-1})

    def read_pay(self, hand: Pattern, text: str, mark: str | None, is_alone: bool) -> None:
        """Takes in its next cell. Where several games share a table, one may lack a line."""
        games = filter(None, map(game_in_title, self.headings))
        is_lacking = text in ("", "0") and any(hand not in usual_pays(game) for game in games)
        if not is_alone and (text.casefold() in NOT_OFFERED or is_lacking):
            self.pays.append(None)
            return
        if not text:
            remedy = "Give it one" if is_alone else "Fill in every column; a dash marks a line not offered"
            raise InputError(f"{hand.name} has no pay. {remedy}, or take the line out.")
        if not (written := match_pay(text)):
            raise InputError(f"the pay for {hand.name} is {quoted(text)}, which is not a number.")

        def number(part: str) -> Fraction:
            plain = plain_pay(written[part], mark, is_jackpot=hand.kind >= Kind.FOUR_OF_A_KIND)
            return parse_pay(rounded_pay(plain, hand.name), hand.name, MAX_COINS)

        pay = number("number")
        if written["odds"] and not pay:
            raise InputError(f"{quoted(text)} leaves out the stake, which a pay includes. Add 1 to every pay.")
        if written["at_five"]:
            if (at_five := pay_at_five(pay, number("at_five"))) is None:
                raise InputError(
                    f"it is not clear what {quoted(text)} pays for five coins. Give a column for each bet."
                )
            self.pays_at_five[len(self.pays)] = at_five
        self.has_odds |= bool(written["odds"])
        self.pays.append(pay)

    def coins_counted(self, hints: Hints) -> int:
        """The stake that its numbers are paid on: 1 if they are per coin."""
        bet, lowest, pays = self.bet, self.lowest, [pay for pay in self.pays if pay]
        if hints.pays_for:
            return bet if bet and hints.pays_for > 1 else hints.pays_for
        if lowest == 1 and not bet and max(pays, default=0) == USUAL_JACKPOT:
            raise InputError(
                f"{USUAL_JACKPOT} is usually paid for five coins, but the other pays are per coin. "
                f"Write 800, or '250 ({USUAL_JACKPOT} at 5)'; if it is per coin, {passing('pays-for', 1)}."
            )
        if any(map(is_per_coin, self.headings)) or (lowest == 1 and (self.has_odds or not bet)):
            return 1
        if bet and lowest >= min(bet, MAX_COINS):
            return bet
        below_jackpots = [pay for pay in pays if pay < 100 * lowest]
        if not bet and lowest == MAX_COINS and all(pay % MAX_COINS == 0 for pay in below_jackpots):
            return MAX_COINS
        which = f" in the column {quoted(self.heading)}" if self.heading else ""
        raise InputError(
            f"the lowest pay{which} is {format_number(lowest)}, so it is not clear what bet the pays are for. "
            f"Use {option('pays-for', 1)} if they are per coin, or {option('pays-for', 5)} if they are for five coins."
        )


def read_block(block: Block, hints: Hints, origin: str) -> Iterator[Draft]:
    columns = _pay_columns(block)
    for row in block.summaries:  # One whose first pay is 0 looks like a row of losses, but may pay at another bet.
        if not is_summary(row.name) and any(re.search("[1-9]", _cell(row, column.index)) for column in columns):
            with located(row.where):
                parse_hand(row.name)
    mark = hints.decimal_mark or decimal_mark_of_pays(cell for column in columns for cell in column.cells)
    problems = Problems()
    for row in block.rows:
        with problems.gather(), located(row.where):
            if not row.hand and (mention := find_mention(row.name)):
                usual = f"{passing('feature', mention.feature)} for the usual ones, or " if mention.feature else ""
                raise InputError(
                    f"{quoted(row.name)} is a line of {mention.title}, whose settings are not read from a table. "
                    f"Take it out, and {usual}give the settings in a TOML file."
                )
            hand = parse_hand(row.name)
            for column in columns:
                column.read_pay(hand, row.cells[column.index], mark, is_alone=len(columns) == 1)
    problems.raise_any()
    if len(columns) > 1 and _differ_only_at_five_coins(columns):
        columns = [replace(columns[0], headings=[], bet=None, pays_at_five=dict(enumerate(columns[-1].pays)))]
    if len(columns) > 1 and not all(column.bet for column in columns):
        _set_bets_by_proportion(columns)
    own: list[Column] = []  # Of one paytable. A bet that comes again starts the next.
    for column in columns:
        if any(column.bet == other.bet for other in own):
            yield _draft(block, own, hints, origin)
            own = []
        own.append(column)
    if own:
        yield _draft(block, own, hints, origin)


def _cell(row: GridRow, index: int) -> str:
    """A row around a table may be shorter than its lines."""
    return row.cells[index] if index < len(row.cells) else ""


def _pay_columns(block: Block) -> list[Column]:
    """The columns that hold pays. One that says the same thing in every row joins the block's titles."""
    columns, labels, width = list[Column](), [], len(block.rows[0].cells)
    for index in range(1, width):
        headings = [text for row in reversed(block.headers) if (text := _cell(row, index))]
        cells = [row.cells[index] for row in block.rows]
        texts, paid = set(cells) - {""}, [row for row in block.rows if is_number(row.cells[index])]
        bet, is_sparse = next(filter(None, map(bet_in, headings)), None), columns and 0 < 2 * len(paid) < len(cells)
        if len(texts) <= 1 and (not paid or (len(paid) == len(cells) > 3 and width > 2)):
            labels += [text for text in texts or headings if re.search(r"[^\W\d]", text)]
        elif is_sparse and not headings:
            raise InputError(
                f"{paid[0].where} has more numbers than most lines. "
                "Put quotes around a name or a pay that has a comma in it, and take spaces out of pays."
            )
        elif is_sparse and bet == MAX_COINS:  # It has only the pays that five coins raise.
            for row in paid:
                row.cells[columns[-1].index] += f" ({row.cells[index]} at 5)"
        elif paid:
            printed = headings + [_cell(row, index) for row in block.summaries if says("returns", row.name)]
            columns.append(Column(headings, cells, index, bet, percent_in(" ; ".join(printed))))
    block.titles[:0] = labels
    kept = [column for column in columns if not (is_statistic(column.heading) or column.counts_rows)] or columns[:1]
    if sum(is_pay(column.heading) for column in kept) == 1 and all(column.heading for column in kept):
        kept = [column for column in kept if is_pay(column.heading) or column.bet or column.percent]
    block.notes += [
        Aside(f"the column {quoted(column.heading or column.cells[0])}", column.heading)
        for column in columns
        if column not in kept
    ]
    return kept


def _differ_only_at_five_coins(columns: list[Column]) -> bool:
    """Pays per coin under headings such as "1-4 coins" and "Max bet", which are alike but for jackpots."""
    *smaller, top = columns
    return (
        top.bet == MAX_COINS
        and all(column.bet != MAX_COINS and column.pays == smaller[0].pays for column in smaller)
        and all(pay == at_five or (pay or 0) >= 100 for pay, at_five in zip(smaller[0].pays, top.pays, strict=True))
    )


def _set_bets_by_proportion(columns: list[Column]) -> None:
    """Columns without headings are bets if most pays are 1 to 5 times one column's. Otherwise each is a paytable."""
    single = min(columns, key=lambda column: column.lowest)

    def is_a_bet(column: Column) -> bool:
        pairs = zip(column.pays, single.pays, strict=True)
        in_proportion = sum(one is not None and pay == one * column.lowest for pay, one in pairs)
        return column.lowest in range(1, MAX_COINS + 1) and 2 * in_proportion >= len(column.pays)

    are_bets = single.lowest == 1 < max(column.lowest for column in columns) and all(map(is_a_bet, columns))
    for column in columns:
        column.bet = int(column.lowest) if are_bets else None


def _draft(block: Block, columns: list[Column], hints: Hints, origin: str) -> Draft:
    """One paytable, in coins paid at each bet. Its id waits until the file's paytables are counted."""
    first, by_bet, per_coin, is_per_bet = columns[0], {}, {}, False
    for column in columns:
        coins = column.coins_counted(hints)
        bet = column.bet or (coins if coins > 1 else MAX_COINS)
        by_bet[bet], per_coin[bet] = column, [pay and pay / coins for pay in column.pays]
        is_per_bet |= coins > 1
    if (largest := max(by_bet)) > MAX_COINS:
        if len(columns) > 1:
            raise InputError(
                f"a bet of {largest} coins is a game of its own. Keep only its column, or only those of 1 to 5 coins."
            )
        per_coin = {MAX_COINS: [pay and pay * largest / MAX_COINS for pay in per_coin[largest]]}
    if any(any(column.pays_at_five.values()) for column in columns):
        if is_per_bet or len(columns) > 1:
            raise InputError("a pay with a second figure for five coins needs a table of one column, per coin.")
        per_coin = dict.fromkeys(range(1, MAX_COINS), first.pays)
        per_coin[MAX_COINS] = [first.pays_at_five.get(row) or pay for row, pay in enumerate(first.pays)]
    bets, entries, omitted = tuple(sorted(per_coin)), [], []
    for index, row in enumerate(block.rows):
        if any(per_coin[bet][index] is not None for bet in bets):
            entries.append(Entry(row.line, row.name, [(per_coin[bet][index] or 0) * bet for bet in bets]))
        if any(column.pays[index] is None for column in columns):
            omitted.append(row.name)
    units = "coins paid" if is_per_bet else "pays per coin"
    units += f" for a {largest}-coin bet" if len(bets) == 1 else f" for bets of {', '.join(map(str, bets))} coins"
    units += ", each including the stake" if first.has_odds else ""
    units += f", with no pay where marked for {', '.join(omitted)}" if omitted else ""
    headings = dict.fromkeys(heading for column in columns for heading in reversed(column.headings))
    labels = [heading for heading in headings if not (bet_in(heading) or is_pay(heading) or is_per_coin(heading))]
    labels = labels if len(columns) == 1 else list(filter(is_a_title, labels))
    titles = labels + block.titles
    title = " ".join(" ".join(titles[:2]).split())[:MAX_NAME_LENGTH]
    percent = by_bet[largest].percent or percent_in(title)
    return Draft(
        "",
        origin,
        entries,
        name=title if title.isprintable() else None,
        coins=bets,
        published=Published(percent) if percent else None,
        titles=titles,
        notes=block.notes,
        units=units,
        large_bet=largest if largest > MAX_COINS else None,
    )
