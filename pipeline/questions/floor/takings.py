"""What each row took and paid. Two things cannot be seen from one row, and each has its option.

Jackpots. With 400,000 in, 348,000 out and jackpots of 48,000, a machine held 13% if the coin-out includes them, and 1%
if they are metered apart. A column of wins settles it.

Running meters. Three rows of one game that show 900,000, 906,000 and 910,000 may be three months, or three readings of
a meter that rose by 10,000. A figure that falls settles it, as meters only rise.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from pipeline import notices
from pipeline.errors import InputError, about, quoted
from pipeline.paytable.amounts import SCIENTIFIC, read_number
from pipeline.spelling import option, passing

from .rows import FIGURES, ROUNDING, FloorRow, RowProblems, is_blank, lines_text

_WHAT = {"coin_in": "the coin-in", "coin_out": "the coin-out", "win": "the win", "games": "the number of games"}
_SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "EUR": "€", "GBP": "£"}
_CURRENCY = re.compile(rf"[$€£]|\b(?:{'|'.join(_SIGNS)})\b")
_DATE = re.compile(r"\d{4}-\d\d\b")  # Only with the year first do dates sort as text.


def read_takings(row: FloorRow, mark: str | None, jackpot_columns: Sequence[str], jackpots: str | None) -> None:
    """Fills in its coin-in, coin-out and games. `jackpots` is "included" or "apart", if the user has said."""
    cells = row.cells
    coin_in, out, win, games = (
        None if is_blank(cells[role]) else read_number(cells[role], _WHAT[role], mark) for role in FIGURES
    )
    if coin_in is None or (out is None and win is None):
        row.untested = "Its meters are missing."
        return
    if any(SCIENTIFIC.fullmatch(cells[role]) for role in FIGURES):
        notices.assume("A figure such as 2.50E+04 is taken as exact, though a spreadsheet may have rounded it.")
    if out is None:
        out = coin_in - (win or 0)
    else:
        texts = {heading: row.others[heading] for heading in jackpot_columns if not is_blank(row.others[heading])}
        paid_apart = sum(read_number(text, quoted(heading), mark) for heading, text in texts.items())
        meanings = [
            total for word, total in (("included", out), ("apart", out + paid_apart)) if jackpots in (None, word)
        ]
        if win is not None:
            out = min(meanings, key=lambda total: abs(coin_in - total - win))
            if abs(coin_in - out - win) > 2 * ROUNDING:
                raise InputError(
                    f"the win is {cells['win']}, and coin-in less coin-out is {float(coin_in - out):,.2f}."
                )
        elif len(set(meanings)) > 1:
            raise InputError(
                f"the coin-out may include {' and '.join(map(quoted, jackpot_columns))}, or that may be metered apart. "
                f"To say which, {passing('jackpots', 'included')} or {option('jackpots', 'apart')}."
            )
        else:
            out = meanings[0]
    if games is not None and (games < 0 or games % 1):
        raise InputError(f"the number of games is {quoted(cells['games'])}. Give a whole number.")
    row.coin_in, row.coin_out, row.games = coin_in, out, None if games is None else int(games)


def check_takings(row: FloorRow) -> None:
    if min(row.coin_in, row.coin_out) < 0:
        raise InputError(f"the {'coin-in' if row.coin_in < 0 else 'coin-out'} comes to less than nothing.")
    if row.coin_out and not row.coin_in:
        raise InputError("there is coin-out, and no coin-in.")
    if row.games is None or not row.denomination:
        return
    coin_in, coin = float(row.coin_in), float(row.denomination)
    least, most = (row.games * bet.coins * bet.plays * coin for bet in (row.named.smallest, row.named.bet))
    if not least - ROUNDING < coin_in < most + ROUNDING:
        size, limit = ("more", most) if coin_in > most else ("less", least)
        raise InputError(
            f"the coin-in of {coin_in:,.2f} is {size} than {row.games:,} games allow, which is {limit:,.2f}. "
            "Check the denomination and the plays, and that games count deals."
        )


def check_one_currency(rows: Iterable[FloorRow], headings: Iterable[str]) -> None:
    first_seen = dict.fromkeys(_CURRENCY.findall(" ".join(headings)), "the header")
    for row in rows:
        money = " ".join(row.cells[role] for role in ("denomination", "coin_in", "coin_out", "win"))
        for currency in _CURRENCY.findall(f"{money} {row.cells['currency'].upper()}"):
            first_seen.setdefault(currency, f"line {row.line}")
    if len({_SIGNS.get(each, each) for each in first_seen}) > 1 or len(first_seen.keys() & _SIGNS) > 1:
        seen = " and ".join(f"{currency} in {where}" for currency, where in first_seen.items())
        raise InputError(f"there is {seen}, which cannot be added up. Give each currency a file of its own.")


def over_the_period(rows: list[FloorRow], meaning: str | None, problems: RowProblems) -> list[FloorRow]:
    """The rows to add up. `meaning` is "periods" or "readings", if the user has said."""
    by_game = defaultdict(list)
    for row in rows:
        if row.coin_in or (meaning == "readings" and not row.untested):
            by_game[row.asset, row.named.paytable.id, row.named.bet.plays, row.denomination].append(row)
    series = [sorted(own, key=_dates) for own in by_game.values() if len(own) > 1 or meaning == "readings"]
    if meaning == "readings":
        used_up = {row for own in series for row in own[:-1]}
        for own in series:
            _take_the_rise(own, problems)
        return [row for row in rows if row not in used_up]
    for own in series:
        seen: dict[str, FloorRow] = {}
        for row in own:
            first = seen.setdefault(repr((sorted(filter(all, row.cells.items())), row.others)), row)
            # Where no column could tell two periods apart, only the user's word can.
            if first is not row and (row.others or not meaning):
                problems["this row is there twice. Take one out, or add a column that tells them apart."].append(
                    row.line
                )
    if series and not meaning and not problems:
        if not any(map(_first_fall, series)):
            raise InputError(
                about(
                    "rows",
                    f"{lines_text([row.line for row in series[0]])} are one game of one machine, and its figures never "
                    f"fall. If each row is a period, {passing('rows', 'periods')} to add them up. If they are running "
                    f"meters, {passing('rows', 'readings')} to take the last less the first.",
                )
            )
        notices.assume("Where a machine's game has several rows, each is a period, and they are added up.")
    return rows


def _take_the_rise(readings: Sequence[FloorRow], problems: RowProblems) -> None:
    """The last reading comes to stand for them all."""
    first, last = readings[0], readings[-1]
    if fall := _first_fall(readings):
        problem = "a meter is below its last reading. Put the oldest first, and split the file where one was cleared."
        problems[problem].append(fall.line)
    if first is last:
        last.untested = "Its meters were read only once."
    last.games = None if first.games is None or last.games is None else last.games - first.games
    last.coin_in, last.coin_out = last.coin_in - first.coin_in, last.coin_out - first.coin_out


def _first_fall(rows: Sequence[FloorRow]) -> FloorRow | None:
    def falls(before: Fraction | int | None, after: Fraction | int | None) -> bool:
        return before is not None and after is not None and after < before

    for before, after in pairwise(rows):
        if (
            falls(before.coin_in, after.coin_in)
            or falls(before.coin_out, after.coin_out)
            or falls(before.games, after.games)
        ):
            return after
    return None


def _dates(row: FloorRow) -> list[str]:
    return list(filter(_DATE.match, row.others.values()))
