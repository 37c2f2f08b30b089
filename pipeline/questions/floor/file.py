"""A floor file: a row for each game on each machine, among an export's titles, subtotals and totals.

    Asset   Game      Denom  Coin In   Win
    01205   9/6 DDB   25¢    37,500    1,000     a game
            7/5 BP    $1     20,000    (1,500)   another game of the cabinet above
    01205 Total              57,500    (500)     a total
    Prepared by Slot Ops                         a remark

Each row is classified once, and only games are read further. Every problem is reported at once, with its lines.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import find_decimal_mark, read_denomination, read_number
from pipeline.paytable.model import Paytable
from pipeline.paytable.words import bare_words
from pipeline.read.cells.headed import HeadedTable, RoleRow, missing_roles, read_tables
from pipeline.read.files import opened, read_bytes
from pipeline.spelling import option

from .names import MAX_PAYTABLES, GameNames, Named, UnknownGameError
from .request import FloorRequest

MAX_ROWS = 100_000
MAX_FLOOR_BYTES = 50_000_000
ROUNDING = 1  # Of money. An export may round each figure to this.

_NUMBER = "( (id|no|nr|num|number))?"
_MONEY = "( (amount|amt|usd|cad|eur|gbp|meter|mtd|ytd))?"
_HEADINGS = {
    "asset": rf"(asset|(slot )?machine|mach|egm|cabinet|slot){_NUMBER}|asset ?(id|no|number)",
    "paytable": "pay ?(table|schedule)( (id|name))?|schedule|pays",
    "game": "(game|theme)( (name|title|theme|description|desc))?|gamename",
    "denomination": "denom(ination)?|(coin|credit) (value|size)",
    "plays": "((number|no|num) (of )?)?(plays|lines)|n play|hands per (deal|game)",
    "coins": "coins( (bet|played))?|max (coins|credits|bet)|bet",
    "coin_in": rf"(total )?(coin ?in|handle|turnover|(amount )?wagered){_MONEY}|total in|ci",
    "coin_out": rf"(total )?(coin ?out|paid out|payouts?){_MONEY}|total (out|paid)|co",
    "win": rf"((net|actual|casino|house|slot|total|metered) )?win( loss)?{_MONEY}|ggr",
    "games": "(total |(number|no|num) (of )?)?(games|deals|hands|spins|handle pulls)( ?played)?|game count",
    "cashback": "cash ?back( rate)?",
    "hands_per_hour": "(hands|deals|games) (per|an|a) hour|(hands|deals|games) (hr|hour)|hph|speed",
}
_FIGURES = ("coin_in", "coin_out", "win", "games")
_TOTAL = re.compile(r"(.* )?((sub|grand) ?)?totals?( .*)?|sum|average|all( games| machines)?")
_JACKPOTS = re.compile(r"jackpots?|jackpot (amount|paid)|hand ?pays?|attendant paid.*")
_MOST_LISTED = 1_000  # Problems, or lines of one problem.


LinesByProblem = defaultdict[str, list[int]]


@dataclass
class FloorRow(RoleRow):
    """A game on a machine. Its meters are read only where they are asked for."""

    named: Named
    denomination: Fraction
    coin_in: Fraction = Fraction(0)
    coin_out: Fraction = Fraction(0)
    games: int | None = None

    @property
    def asset(self) -> str:
        return self.cells["asset"]

    @property
    def paytable(self) -> Paytable:
        return self.named.paytable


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
    assumes: Sequence[str]

    @property
    def paytables(self) -> list[Paytable]:
        return list({row.paytable.id: row.paytable for row in self.rows}.values())


def read_floor(request: FloorRequest, has_meters: bool = True) -> FloorFile:
    """A list for ranking needs no meters."""
    denomination = read_denomination(request.denomination) if request.denomination else None
    with opened(request.file, "the floor", MAX_FLOOR_BYTES) as (content, folder):
        tables, names = _tables(content, has_meters), GameNames(folder)
        rows, unknown, problems = list[FloorRow](), list[LeftOut](), LinesByProblem(list)
        for table in tables:
            games = list(islice(_game_rows(table, problems), MAX_ROWS + 1))
            if len(rows) + len(unknown) + len(games) > MAX_ROWS:
                raise InputError(f"there are more rows than the limit of {MAX_ROWS:,}. Split the file.")
            mark = find_decimal_mark(game.cells[role] for game in games for role in _FIGURES)
            for game in notices.counted(games, "rows"):
                try:
                    rows.append(row := _with_its_bet(game, names, denomination))
                    if has_meters:
                        _read_meters(row, mark)
                except UnknownGameError as error:
                    name = game.cells["game"] or game.cells["paytable"]
                    unknown.append(LeftOut(game.line, game.cells["asset"], name, str(error)))
                except InputError as error:
                    problems[str(error)].append(game.line)
        _refuse(problems, [] if request.skip_unknown else unknown)
        if not rows:
            raise InputError(
                "no row has a video poker game that is known." if unknown else "no row follows the header."
            )
        if len({row.paytable.id for row in rows}) > MAX_PAYTABLES:
            raise InputError(f"there are more different paytables than the limit of {MAX_PAYTABLES:,}. Split the file.")
    assumes = [f"The rows of {len(tables)} sheets are added together."] if len(tables) > 1 else []
    if unknown:
        assumes.append(f"Left out, as the game is not known: {_lines([each.line for each in unknown], 8)}.")
    if has_meters and "win" not in tables[0].columns and (columns := _jackpots(rows[0])):
        assumes.append(f"The coin-out includes the column {quoted(columns[0])}. If it does not, add a column `win`.")
    return FloorFile(rows, unknown, assumes)


def is_floor(source: object) -> bool:
    """As against a paytable, or the name of one."""
    with suppress(InputError):
        if isinstance(source, str | os.PathLike) and os.path.isfile(source):  # noqa: PTH113 - it takes any text.
            return bool(read_tables(read_bytes(os.fspath(source), MAX_FLOOR_BYTES), _HEADINGS, ["asset"]))
    return False


def _tables(content: bytes, has_meters: bool) -> list[HeadedTable]:
    needed = ["asset", "paytable|game", *(["coin_in", "coin_out|win"] if has_meters else [])]
    found = read_tables(content, _HEADINGS, ["asset"])
    if tables := [table for table in found if not missing_roles(table.columns, needed)]:
        return tables
    wanted = "`, `".join(missing_roles(found[0].columns if found else (), needed)).replace("|", "` or `")
    raise InputError(f"there is no header with these columns: `{wanted}`. Add them, or rename those that are meant.")


def _game_rows(table: HeadedTable, problems: LinesByProblem) -> Iterator[RoleRow]:
    """Classifies each row as a total, a remark or a game."""
    asset, remarks = "", []
    for written in table.rows:
        try:
            row = table.by_role(written)
        except InputError as error:
            problems[str(error)].append(written.line)
            continue
        cells, texts = row.cells, list(filter(str.strip, written.cells))
        game = bare_words(f"{cells['paytable']} {cells['game']}")
        labels = [cells["asset"]] if game else texts
        if any(_TOTAL.fullmatch(bare_words(label)) for label in labels) or re.fullmatch(r"(\w+ )?(sub)?totals?", game):
            asset = ""
        elif len(texts) == 1 or not (game or (cells["asset"] and any(map(cells.get, _FIGURES)))):
            remarks.append(row.line)  # A heading, a footnote, or a total with no label.
        else:
            asset = cells["asset"] = cells["asset"] or asset  # A cabinet's number may stand only on its first game.
            yield row
    if remarks:
        notices.tell(f"Passed over, as no game is named there: {_lines(remarks, 8)}.")


def _with_its_bet(row: RoleRow, names: GameNames, usual: Fraction | None) -> FloorRow:
    """The game is read first, as a slot's other cells may make no sense for video poker."""
    cells = row.cells
    name = cells["paytable"], cells["game"], cells["plays"]
    named, stated = names.named(*name), cells["denomination"]
    money = named.bet.paytable.money
    if not cells["asset"]:
        raise InputError("the asset is missing.")
    if not (denomination := read_denomination(stated) if stated else usual or (money and money.denomination)):
        raise InputError(f"the denomination is missing. Give it in a column, or add {option('denomination', 0.25)}.")
    if cells["coins"]:
        named = named.at_bet(cells["coins"], denomination)
    return FloorRow(**vars(row), named=named, denomination=denomination)


def _read_meters(row: FloorRow, mark: str | None) -> None:
    """Fills them in, and checks them against each other."""
    cells = row.cells
    coin_in = read_number(cells["coin_in"], "the coin-in", mark)
    out, win, games = (
        read_number(cells[role], what, mark) if cells[role] else None
        for role, what in (("coin_out", "the coin-out"), ("win", "the win"), ("games", "the number of games"))
    )
    if out is None and win is None:
        raise InputError("the coin-out and the win are both missing.")
    coin_out = coin_in - (win or 0) if out is None else out
    if win is not None and abs(coin_in - coin_out - win) > 2 * ROUNDING:  # The jackpots may be metered apart.
        coin_out += sum(read_number(row.others[name] or "0", quoted(name), mark) for name in _jackpots(row))
        if abs(coin_in - coin_out - win) > 2 * ROUNDING:
            raise InputError(
                f"the win is {cells['win']}, and coin-in less coin-out is {float(coin_in - coin_out):,.2f}."
            )
    if min(coin_in, coin_out) < 0:
        raise InputError(f"the {'coin-in' if coin_in < 0 else 'coin-out'} comes to less than nothing.")
    if coin_out and not coin_in:
        raise InputError("there is coin-out, and no coin-in.")
    row.coin_in, row.coin_out = coin_in, coin_out
    if games is None:
        return
    if games < 0 or games % 1:
        raise InputError(f"the number of games is {quoted(cells['games'])}. Give a whole number.")
    row.games = deals = int(games)
    least, most = (
        deals * bet.coins * bet.plays * float(row.denomination) for bet in (row.named.smallest, row.named.bet)
    )
    if not least - ROUNDING < float(coin_in) < most + ROUNDING:
        size, limit = ("more", most) if coin_in > most else ("less", least)
        raise InputError(
            f"the coin-in of {float(coin_in):,.2f} is {size} than {deals:,} games allow, which is {limit:,.2f}. "
            "Check the denomination and the plays, and that games count deals."
        )


def _jackpots(row: RoleRow) -> list[str]:
    return [heading for heading in row.others if _JACKPOTS.fullmatch(bare_words(heading))]


def _refuse(problems: LinesByProblem, unknown: list[LeftOut]) -> None:
    for row in unknown:
        problems[row.problem].append(row.line)
    ordered = sorted(problems, key=problems.__getitem__)
    said = [f"{_lines(problems[problem], _MOST_LISTED)}: {problem}" for problem in ordered[:_MOST_LISTED]]
    if len(ordered) > _MOST_LISTED:
        said.append(f"There are {len(ordered) - _MOST_LISTED:,} more problems.")
    if unknown:
        said.append(
            f"To leave out games that are not known, such as slots and keno, add {option('skip-unknown', True)}."
        )
    if said:
        raise InputError(*said)


def _lines(lines: Sequence[int], most: int) -> str:
    more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {', '.join(map(str, lines[:most]))}{more}"
