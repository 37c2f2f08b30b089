"""A PAR sheet as a workbook. Totals are formulas, each with its value stored; all text is written as text.

A test lab wants to see how each figure follows from the counts. So the royal's row has its pay in column B and its
combinations in C, and its probability is not 0.000025 but that cell over the total. Our value is stored with each
formula, for readers that do not recalculate. A figure that the sheet's cells cannot give, such as the variance of a
game with multipliers, is a plain number.
"""

import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import quote_sheetname

from pipeline.engine.figures import VOLATILITY_CONFIDENCE
from pipeline.results import Number

from .sheet import CONFIDENCES, ParBet, ParPaytable

_LARGEST_COUNT = 10**15  # A spreadsheet keeps 15 digits, so a larger count is written as text.
_STYLES: dict[str, dict[str, Any]] = {
    "text": {},
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True, "font_size": 12},
    "column": {"bold": True, "bottom": 1, "align": "right"},
    "label": {"bold": True},
    "digits": {"align": "right"},
    "pay": {"num_format": "General"},
    "count": {"num_format": "#,##0"},
    "number": {"num_format": "#,##0.0000"},
    "odds": {"num_format": "#,##0.00"},
    "percent": {"num_format": "0.000000%"},
    "range": {"num_format": "0.00%"},
}
_SUMMARY = ("Return", "Hold", "Hit frequency", "Standard deviation", "Volatility index", "Top award, 1 in")
_UNITS = {
    **dict.fromkeys(("Return", "Hold", "Net return"), "of all that is staked"),
    **dict.fromkeys(("Variance", "Long-run variance"), "squared bets, for each hand"),
    "Hit frequency": "of games, on each play",
    "Standard deviation": "bets, for each hand",
    "Volatility index": "at 90% confidence, per unit of a game's whole stake",
    "Top award": "coins, with any multipliers and prizes",
    "Top award, 1 in": "games, on each play",
}
_ROUNDING = 1e-9  # A share of the return below this is what subtraction leaves of none.


class ParCell(NamedTuple):
    value: Number | int | str | None
    style: str = "text"
    formula: str | None = None


class Page:
    """A worksheet, written from the top down."""

    def __init__(self, book: Any, styles: dict[str, Any], name: str) -> None:
        self.name = name
        self.last_row = 0
        self._styles = styles
        self._sheet = book.add_worksheet(name)
        self._sheet.set_column(0, 0, 38)
        self._sheet.set_column(1, 7, 24)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)

    def add(self, *cells: ParCell | str | None) -> None:
        for column, cell in enumerate(cells):
            value, style, formula = cell if isinstance(cell, ParCell) else ParCell(cell)
            address = self.last_row, column
            if isinstance(value, str):
                self._sheet.write_string(*address, value, self._styles[style])
            elif formula and value is not None:
                self._sheet.write_formula(*address, formula, self._styles[style], float(value))
            elif value is not None:
                self._sheet.write_number(*address, float(value), self._styles[style])
        self.last_row += 1

    def add_figure(self, label: str, cell: ParCell, unit: str) -> str:
        """Returns its address."""
        self.add(label, cell, unit)
        return f"B{self.last_row}"

    def add_headings(self, first: str, *others: str) -> None:
        self.add(ParCell(first, "label"), *(ParCell(name, "column") for name in others))


def write_workbook(paytables: Sequence[ParPaytable]) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        summary = Page(book, styles, "Summary") if len(paytables) > 1 else None
        if summary:
            summary.add_headings("Paytable", "Bet", *_SUMMARY)
        for number, paytable in enumerate(paytables, 1):
            page = Page(book, styles, f"{number} {re.sub('[^A-Za-z0-9 ]+', '-', paytable.name)}"[:31].strip())
            page.add(ParCell(paytable.name, "title"))
            for label, text in paytable.assumptions:
                page.add(ParCell(label, "label"), text)
            for bet in paytable.bets:
                figures = _add_bet(page, bet)
                if summary:
                    summary.add(paytable.name, bet.title, *map(figures.get, _SUMMARY))
            page.add()
            page.add(ParCell("As a paytable file", "heading"))
            for line in paytable.definition.splitlines():
                page.add(line)
        if summary:
            summary.add()
            for label in _SUMMARY:
                summary.add(label, _UNITS[label])
    return content.getvalue()


def _add_bet(page: Page, bet: ParBet) -> dict[str, ParCell]:
    """Returns, by label, cells that refer to its figures from another sheet."""
    page.add()
    page.add(ParCell(bet.title, "heading"))
    coins = page.add_figure("Bet", ParCell(bet.paid_coins, "pay"), "coins that wins are paid on")
    stake = page.add_figure("Mean stake", ParCell(bet.stake, "pay"), "such bets, for each hand")
    deals = page.add_figure("Deals in a game", ParCell(bet.deals_per_game, "pay"), "on average; the first is paid")
    mean_pay = ["Mean pay, bets"] if bet.pays_vary else []
    page.add_headings("Hand", "Pay, bets", "Combinations", "Probability", "1 in, hands", "Return", "Credits", *mean_pay)
    first = page.last_row + 1
    last, total = first + len(bet.lines) - 1, first + len(bet.lines)
    are_numbers = (bet.total_combinations or _LARGEST_COUNT) < _LARGEST_COUNT

    def count(value: int | None, formula: str | None = None) -> ParCell:
        return ParCell(value, "count", formula) if are_numbers or value is None else ParCell(f"{value:,}", "digits")

    for row, line in enumerate(bet.lines, first):
        page.add(
            line.hand,
            ParCell(line.pay, "pay"),
            count(line.combinations),
            ParCell(line.probability, "percent", f"=C{row}/C${total}" if are_numbers else None),
            ParCell(line.frequency, "odds", f"=1/D{row}"),
            ParCell(line.rtp, "percent", f"={'H' if bet.pays_vary else 'B'}{row}*D{row}/{stake}"),
            ParCell(line.credits, "pay", f"=B{row}*{coins}"),
            ParCell(line.mean_pay if bet.pays_vary else None, "number"),
        )
    pays, counts, chances, returns = (f"{column}{first}:{column}{last}" for column in "BCDF")
    page.add(
        ParCell("Total", "label"),
        None,
        count(bet.total_combinations, f"=SUM({counts})"),
        ParCell(1, "percent", f"=SUM({chances})"),
        None,
        ParCell(bet.rtp, "percent", f"=SUM({returns})"),
    )
    page.add()
    is_one_fixed_pay = not bet.pays_vary and bet.plays == 1
    variance, long_run = f"B{total + 5}", f"B{total + 6}"  # Where those two figures are about to be written.
    figures = {
        "Return": ParCell(bet.rtp, "percent", f"=F{total}"),
        "Hold": ParCell(bet.hold, "percent", f"=1-F{total}"),
        "Hit frequency": ParCell(
            bet.hit_frequency, "percent", None if bet.pays_vary else f'=SUMIF({pays},">0",{chances})'
        ),
        "Variance": ParCell(
            bet.variance,
            "number",
            f"=SUMPRODUCT({pays},{pays},{chances})-(F{total}*{stake})^2" if is_one_fixed_pay else None,
        ),
        "Long-run variance": ParCell(bet.long_run_variance, "number", None if bet.pays_vary else f"={variance}"),
        "Standard deviation": ParCell(bet.standard_deviation, "number", f"=SQRT({variance})"),
        "Volatility index": ParCell(
            bet.volatility_index,
            "number",
            f"=NORMSINV({(1 + VOLATILITY_CONFIDENCE) / 2})*SQRT({long_run}/{bet.plays}/{deals})/{stake}",
        ),
    }
    if top := bet.top_award:
        figures["Top award"] = ParCell(top.coins, "pay")
        figures["Top award's hand"] = ParCell(top.hand)
        odds = None if bet.pays_vary else f"=1/SUMIF({pays},{float(top.pay)},{chances})"
        figures["Top award, 1 in"] = ParCell(top.frequency, "odds", odds)
    if bet.net_rtp is not None:
        figures["Net return"] = ParCell(bet.net_rtp, "percent")
    references = {}
    for label, cell in figures.items():
        address = page.add_figure(label, cell, _UNITS.get(label, ""))
        references[label] = cell._replace(formula=f"={quote_sheetname(page.name)}!{address}")
    page.add("Exact return", bet.rtp_exact or f"proven to within {bet.rtp_error:.0e}")
    for fact in bet.feature_facts:
        page.add(*fact)
    if bet.rules:
        _add_rules(page, bet, stake, pays, chances, f"C${total}" if are_numbers else None)
    if bet.states:
        _add_states(page, bet)
    if bet.ranges:
        _add_ranges(page, bet)
    return references


def _add_rules(page: Page, bet: ParBet, stake: str, pays: str, chances: str, total: str | None) -> None:
    """A second way to the return: the lines' own pays, each prize, and what else each rule adds.

    The last four arguments are addresses in the table of lines.
    """
    page.add()
    page.add_headings("Rule", "Prize, coins", "Combinations", "Times a deal", "Share of its prizes", "Return")
    first, staked = page.last_row + 1, bet.coins_staked
    own = sum(line.pay * line.probability for line in bet.lines) / bet.stake
    blank = [None] * 4
    page.add("The pays above", *blank, ParCell(own, "percent", f"=SUMPRODUCT({pays},{chances})/{stake}"))
    if abs(rest := float(bet.rtp - own - sum(rule.rtp for rule in bet.rules))) > _ROUNDING:
        page.add("Modes, and pays that always apply", *blank, ParCell(rest, "percent"))
    for rule in bet.rules:
        row, count = page.last_row + 1, rule.times * (bet.total_combinations or 0)
        is_counted = total and count == int(count)
        besides_prizes = float(rule.rtp - sum(prize.coins * prize.chance for prize in rule.prizes) / staked)
        page.add(
            rule.name,
            None,
            ParCell(count if is_counted else None, "count"),
            ParCell(rule.times, "percent", f"=C{row}/{total}" if is_counted else None),
            None,
            ParCell(besides_prizes if abs(besides_prizes) > _ROUNDING else None, "percent"),
        )
        for own_row, prize in enumerate(rule.prizes if rule.times else (), row + 1):
            paid = f"=B{own_row}*D{own_row}/({stake}*{bet.plays * bet.paid_coins})"
            page.add(
                None,
                ParCell(prize.coins, "pay"),
                None,
                ParCell(prize.chance, "percent", f"=D{row}*E{own_row}"),
                ParCell(prize.chance / rule.times, "percent"),
                ParCell(prize.coins * prize.chance / staked, "percent", paid),
            )
    page.add(ParCell("Total", "label"), *blank, ParCell(bet.rtp, "percent", f"=SUM(F{first}:F{page.last_row})"))


def _add_states(page: Page, bet: ParBet) -> None:
    """Another way to the return, which shows what a memory adds: all states' wins over all their stakes."""
    page.add()
    page.add_headings("State", "Chance a deal", "Stake, coins", "Mean win, coins", "Return")
    first, last = page.last_row + 1, page.last_row + len(bet.states)
    chances, stakes, returns = (f"{column}{first}:{column}{last}" for column in "BCE")
    staked = bet.coins_staked
    for row, each in enumerate(bet.states, first):
        page.add(
            each.state,
            ParCell(each.probability, "percent"),
            ParCell(each.stake, "pay"),
            ParCell(each.mean_win, "number"),
            ParCell(each.probability * each.mean_win / staked, "percent", f"=B{row}*D{row}/C${last + 1}"),
        )
    page.add(
        ParCell("All states", "label"),
        ParCell(1, "percent", f"=SUM({chances})"),
        ParCell(staked, "number", f"=SUMPRODUCT({chances},{stakes})"),
        ParCell(bet.rtp * staked, "number", f"=SUMPRODUCT({chances},D{first}:D{last})"),
        ParCell(bet.rtp, "percent", f"=SUM({returns})"),
    )


def _add_ranges(page: Page, bet: ParBet) -> None:
    page.add()
    page.add_headings(
        "Range of the return after so many games",
        *(f"{c:.0%} {end}" for c in CONFIDENCES for end in ("low", "high")),
        "Method",
    )
    for games in dict.fromkeys(each.games for each in bet.ranges):
        ranges = [each for each in bet.ranges if each.games == games]
        page.add(
            ParCell(games, "count"),
            *(ParCell(end, "range") for each in ranges for end in (each.low, each.high)),
            ranges[0].method,
        )
