"""A floor file: a row for each game on each machine. This has its columns, and takes the steps of reading it in order.

Every heading gets a role or is carried along as text, and every row is a game, a total or a remark. Where the file
could mean two things, the error names both, and the option that settles it.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError, about, quoted
from pipeline.paytable.amounts import find_decimal_mark, read_denomination, read_number
from pipeline.paytable.model import Paytable
from pipeline.read.cells.headed import Chosen, HeadedTable, RoleRow, Roles, heading_words
from pipeline.read.files import opened, read_bytes
from pipeline.spelling import option, passing

from .names import MAX_PAYTABLES, GameNames, UnknownGameError
from .request import FloorRequest
from .rows import FIGURES, MAX_ROWS, FloorRow, RowProblems, SortedRows, is_blank, lines_text
from .stated import ShownMeter, StatedHold, as_hold, hand_in, read_shares, unit_of_meters
from .takings import check_one_currency, check_takings, over_the_period, read_takings

MAX_FLOOR_BYTES = 50_000_000

_NUMBER = "( (id|no|nr|num|number))"
_COUNT = "((number|no|num) (of )?)?"
_PERCENT = "( (percent|percentage|pct|rate))?"
_MONEY = "( (amount|amt|usd|cad|eur|gbp|meter))?"
_PERIOD = "[mywlq]td|daily|weekly|monthly"
_GAMES = f"(total )?{_COUNT}(games|deals|hands|spins|handle pulls)( (played|number))?|game count"
_SEVERAL_COINS = re.compile(r"(?i)multi.*|md|n/?a|mixed|vari.*|.*\d\D*(/|\bto\b|[-–])\D*\d.*(?<![eE]-\d\d)")


def _for_any_period(figure: str) -> list[str]:
    return [figure, f"({_PERIOD}) ({figure})|({figure}) ({_PERIOD})"]


def _is_meter(heading: str) -> bool:
    is_of_top_line = re.fullmatch(f"((prog|progressive|current) ?)(meter|level|value){_MONEY}", heading_words(heading))
    return bool(is_of_top_line or hand_in(heading))


FLOOR_ROLES = Roles(
    {
        # A bare "Cabinet" is as often the model, such as Slant.
        "asset": [f"asset{_NUMBER}?", f"((slot )?machine|mach|egm|cabinet|slot){_NUMBER}", "(slot )?machine|mach|egm"],
        "paytable": ["pay table", "pay (table|schedule)( (id|name))?|schedule|pays"],
        "game": ["game", "(game|theme)( (name|title|theme|description|desc))?", "game type"],
        "denomination": ["denom(ination)?", "(coin|credit) (value|size)"],
        "plays": [f"{_COUNT}plays", f"{_COUNT}lines|n play|hands per (deal|game)"],
        "coins": ["coins", "coins (bet|played)|max (coins|credits|bet)|bet"],
        "coin_in": _for_any_period(f"(total )?(coin in|handle|turnover|(amount )?wagered){_MONEY}|total in|ci"),
        "coin_out": _for_any_period(f"(total )?(coin out|paid out|payouts?){_MONEY}|total (out|paid)|co"),
        "win": _for_any_period(f"((net|actual|casino|house|slot|total|metered) )?win( loss)?{_MONEY}|ggr"),
        "games": _for_any_period(_GAMES),
        "jackpots": _for_any_period(
            f"(total |progressive |prog )?(jackpots?|jp|hand pays?)( (paid|payouts?))?{_MONEY}"
            "|attendant paid.*|prog(ressive)? (paid|payouts?)"
        ),
        "contribution": [
            f"(prog(ressive)? |meter )?(contribution|contrib){_PERCENT}|prog(ressive)? (percent|pct|rate)"
        ],
        "stated_hold": [f"(par( hold)?|(theo(retical)?|stated) hold){_PERCENT}|theo(retical)? (percent|pct)"],
        "currency": ["currency( code)?"],
        "cashback": [f"cash back{_PERCENT}"],
        "hands_per_hour": ["(hands|deals|games) (per|an|a) hour|(hands|deals|games) (hr|hour)|hph|speed"],
        "meter": [_is_meter],
    },
    needed=["asset"],
    shared=["jackpots", "meter"],
)


@dataclass(frozen=True)
class LeftOut:
    line: int
    asset: str
    game: str
    problem: str


@dataclass(frozen=True)
class FloorFile:
    rows: Sequence[FloorRow]
    left_out: Sequence[LeftOut]
    columns: dict[str, str]  # The heading that was taken for each role.
    unused_columns: Sequence[str]
    assumes: Sequence[str]
    roles: dict[str, str]  # By heading, in the file's order.

    @property
    def paytables(self) -> list[Paytable]:
        return list({row.named.paytable.id: row.named.paytable for row in self.rows}.values())


def read_floor(request: FloorRequest, has_takings: bool = True) -> FloorFile:
    """A list for ranking needs no takings."""
    with opened(request.file, "the floor", MAX_FLOOR_BYTES) as (content, folder), notices.collected() as heard:
        tables, reader = _tables(content, request.column, has_takings), _Reader(request, GameNames(folder), has_takings)
        for table in tables:
            reader.read(table)
        if len(tables) > 1:
            notices.assume(f"The rows of {len(tables)} sheets are added together.")
        check_one_currency(reader.rows, (heading for table in tables for heading in table.headings.values()))
        rows = reader.finish()
    taken = [pair for table in tables for pair in table.headings.items()]
    columns = {role: ", ".join(dict.fromkeys(text for each, text in taken if each == role)) for role, _ in taken}
    shared = [heading for table in tables for headings in table.shared.values() for heading in headings]
    unused = dict.fromkeys(heading for row in rows for heading in row.others if heading not in shared)
    of_games = {sentence for named in {row.named for row in rows} for sentence in named.assumes}
    assumes = [sentence for sentence in dict.fromkeys(heard.assumes) if sentence not in of_games]
    roles = {heading: role for table in tables for heading, role in table.roles.items()}
    return FloorFile(rows, reader.left_out, columns, list(unused), assumes, roles)


def is_floor(source: object, chosen: Chosen) -> bool:
    """As against a paytable, or the name of one."""
    if not (isinstance(source, str | os.PathLike) and os.path.isfile(source)):  # noqa: PTH113 - it takes any text.
        return False
    with suppress(InputError), notices.held_back():
        return bool(chosen or FLOOR_ROLES.read(read_bytes(os.fspath(source), MAX_FLOOR_BYTES)))
    return True  # It has an asset, and `read_floor` will say what is wrong with it.


def _tables(content: bytes, chosen: Chosen, has_takings: bool) -> list[HeadedTable]:
    roles = replace(
        FLOOR_ROLES, needed=["asset", "paytable|game", *(["coin_in", "coin_out|win"] if has_takings else [])]
    )
    if not (tables := roles.read(content, chosen)):
        nearest = replace(roles, needed=["asset|coin_in|denomination"]).read(content, chosen)
        missing = roles.missing(nearest[0].columns if nearest else ())
        wanted, example = "`, `".join(missing).replace("|", "` or `"), f"{missing[0].partition('|')[0]}=HEADING"
        problem = f"there is no header with these columns: `{wanted}`. To name one, {passing('column', example)}."
        raise InputError(about("column", problem))
    for table in tables:
        _check_one_period(table, chosen)
    return tables


def _check_one_period(table: HeadedTable, chosen: Chosen) -> None:
    """A plain "Win" goes with "MTD Coin In", unless the table also has an "MTD Win"."""

    def period(heading: str) -> str:
        return "".join(re.findall(_PERIOD, heading_words(heading)))

    figures = [table.headings[role] for role in FIGURES if role in table.headings.keys() - dict(chosen)]
    periods, unused = set(map(period, figures)), set(table.header.cells) - set(table.headings.values())
    if len(periods if any(map(period, unused)) else periods - {""}) > 1:
        listed = ", ".join(map(quoted, figures))
        problem = f"{listed} may be for different periods. Name those that are meant with {option('column')}."
        raise InputError(about("column", problem))


class _Reader:
    """Gathers the rows of a file's tables, and all that is wrong with them."""

    def __init__(self, request: FloorRequest, names: GameNames, has_takings: bool) -> None:
        self._request, self._names, self._has_takings = request, names, has_takings
        self._usual_coin = read_denomination(request.denomination) if request.denomination else None
        self._problems = RowProblems()
        self.rows: list[FloorRow] = []
        self.left_out: list[LeftOut] = []

    def read(self, table: HeadedTable) -> None:
        found, first = SortedRows(table, self._problems), len(self.rows)
        if first + len(self.left_out) + len(found.games) > MAX_ROWS:
            raise InputError(f"there are more rows than the limit of {MAX_ROWS:,}. Split the file.")
        holds, rates = (
            read_shares({game.cells[role] for game in found.games}, table.headings.get(role, ""))
            for role in ("stated_hold", "contribution")
        )
        for game in notices.counted(found.games, "rows"):
            hold, rate = holds.get(game.cells["stated_hold"]), rates.get(game.cells["contribution"])
            with self._at(game):
                row = self._with_its_bet(game, hold and as_hold(hold), rate.share if rate else Fraction(0))
                if self._has_takings:
                    read_takings(row, found.mark, table.shared.get("jackpots", ()), self._request.jackpots)
                self.rows.append(row)
        for heading in table.shared.get("meter", ()):
            self._read_meters(self.rows[first:], heading)
        if self._has_takings and not self._problems:
            found.check_totals()

    def finish(self) -> list[FloorRow]:
        rows = self.rows
        if self._has_takings:
            rows = over_the_period(rows, self._request.rows, self._problems)
            for row in rows:
                with self._at(row):
                    check_takings(row)
                    if row.meters and not row.contribution:
                        row.named = self._names.with_meters(row.named, row.meters)
        refused = [] if self._request.skip_unknown else self.left_out
        for each in refused:
            self._problems[each.problem].append(each.line)
        advice = f"To leave out such rows, and games such as slots and keno, add {option('skip-unknown', True)}."
        self._problems.raise_any(*[advice] if refused else [])
        if not rows:
            raise InputError("no row has a game that is known." if self.left_out else "no row follows the header.")
        if len({row.named.paytable.id for row in rows}) > MAX_PAYTABLES:
            raise InputError(f"there are more different paytables than the limit of {MAX_PAYTABLES:,}. Split the file.")
        if self.left_out:
            lines = lines_text([each.line for each in self.left_out])
            notices.assume(f"Left out, as the game or its pays are not known: {lines}.")
        return rows

    @contextmanager
    def _at(self, row: RoleRow) -> Iterator[None]:
        try:
            yield
        except UnknownGameError as error:
            name = row.cells["game"] or row.cells["paytable"]
            self.left_out.append(LeftOut(row.line, row.cells["asset"], name, str(error)))
        except InputError as error:
            self._problems[str(error)].append(row.line)

    def _with_its_bet(self, row: RoleRow, hold: StatedHold | None, contribution: Fraction) -> FloorRow:
        """The game is read first, as a slot's other cells may make no sense for video poker."""
        cells = row.cells
        named = self._names.named(cells["paytable"], cells["game"], cells["plays"], hold, contribution)
        if not cells["asset"]:
            raise InputError("the asset is missing.")
        if not 0 <= contribution <= Fraction(1, 5):
            raise InputError(f"the contribution is {quoted(cells['contribution'])}. Give a share from 0% to 20%.")
        money, stated, coin = named.bet.paytable.money, cells["denomination"], None
        if not _SEVERAL_COINS.fullmatch(stated[:100]):
            coin = read_denomination(stated) if stated else self._usual_coin or (money.denomination if money else None)
            if not coin:
                raise InputError(f"the denomination is missing. Give a column, or add {option('denomination', 0.25)}.")
            named = named.at_bet(cells["coins"], coin) if cells["coins"] else named
        untested = "" if coin else f"Its denomination is {quoted(stated)}, so its bets are not known."
        return FloorRow(
            **vars(row), named=named, denomination=coin, stated_hold=hold, contribution=contribution, untested=untested
        )

    def _read_meters(self, rows: Sequence[FloorRow], heading: str) -> None:
        """A column that names no hand is of the top line."""
        hand, mark, shown = hand_in(heading), find_decimal_mark(row.others[heading] for row in rows), []
        for row in rows:
            with self._at(row):
                cell, paytable = row.others[heading], row.named.paytable
                if row.denomination and not is_blank(cell) and (number := read_number(cell, quoted(heading), mark)):
                    line = paytable.line(hand) if hand else max(paytable.lines, key=lambda line: line.pays[-1])
                    meter = ShownMeter(cell, number, row.denomination, line.pays[-1] * paytable.max_bet)
                    shown.append((row, line.pattern.name, meter))
        unit = unit_of_meters(heading, [meter for *_, meter in shown], self._request.meters_in)
        for row, name, meter in shown:
            row.meters += ((name, meter.coins(unit)),)
