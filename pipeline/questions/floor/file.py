"""A floor file: a row for each game on each machine, among an export's titles, subtotals and totals."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pipeline import notices
from pipeline.errors import InputError, located, quoted
from pipeline.paytable.model import Paytable
from pipeline.paytable.words import bare_words
from pipeline.questions.floor.cells import decimal_mark, read_denomination, read_number
from pipeline.questions.floor.names import MAX_PAYTABLES, GameNames, Named, UnknownGameError
from pipeline.questions.floor.request import FloorRequest
from pipeline.read.cells.headed import HeadedTable, read_tables
from pipeline.read.files import read_bytes, within_limit
from pipeline.spelling import option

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


class Meters(NamedTuple):
    coin_in: Fraction
    coin_out: Fraction
    games: int | None


@dataclass(frozen=True)
class FloorRow:
    line: int
    asset: str
    named: Named
    denomination: Fraction
    meters: Meters | None  # None unless they were asked for.
    cells: Mapping[str, str]  # By the name of the column.
    others: Mapping[str, str]  # By the heading of each column that has no meaning here.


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
        return list({row.named.paytable.id: row.named.paytable for row in self.rows}.values())


def read_floor(request: FloorRequest, has_meters: bool = True) -> FloorFile:
    """Raises every problem at once. A list for ranking needs no meters."""
    denomination, file = read_denomination(request.denomination) if request.denomination else None, request.file
    with located("the floor" if isinstance(file, bytes) else file):
        if isinstance(file, bytes):
            return _read(within_limit(file, MAX_FLOOR_BYTES), None, denomination, request.skip_unknown, has_meters)
        content = read_bytes(file, MAX_FLOOR_BYTES)
        return _read(content, Path(file).absolute().parent, denomination, request.skip_unknown, has_meters)


def is_floor(source: object) -> bool:
    """As against a paytable, or the name of one."""
    with suppress(InputError):
        if isinstance(source, str | os.PathLike) and os.path.isfile(source):  # noqa: PTH113 - it takes any text.
            return bool(read_tables(read_bytes(os.fspath(source), MAX_FLOOR_BYTES), _HEADINGS, ["asset"]))
    return False


def _read(
    content: bytes, folder: Path | None, denomination: Fraction | None, skip_unknown: bool, has_meters: bool
) -> FloorFile:
    names, rows, unknown, problems = (
        GameNames(folder),
        list[FloorRow](),
        list[LeftOut](),
        defaultdict[str, list[int]](list),
    )
    for table in (tables := _tables(content, has_meters)):
        entries = list(islice(_entries(table, problems), MAX_ROWS + 1))
        if len(rows) + len(unknown) + len(entries) > MAX_ROWS:
            raise InputError(f"there are more rows than the limit of {MAX_ROWS:,}. Split the file.")
        mark = decimal_mark(cells.get(name, "") for _, cells, _ in entries for name in _FIGURES)
        for line, cells, others in notices.counted(entries, "rows"):
            try:
                rows.append(_row(line, cells, others, names, denomination, mark, has_meters))
            except UnknownGameError as error:
                unknown.append(
                    LeftOut(line, cells["asset"], cells.get("game") or cells.get("paytable", ""), str(error))
                )
            except InputError as error:
                problems[str(error)].append(line)
    for each in [] if skip_unknown else unknown:
        problems[each.problem].append(each.line)
    if problems:
        advice = f"To leave out games that are not known, such as slots and keno, add {option('skip-unknown', True)}."
        raise InputError(*_listed(problems), *([advice] if unknown and not skip_unknown else []))
    if not rows:
        raise InputError("no row has a video poker game that is known." if unknown else "no row follows the header.")
    if len({row.named.paytable.id for row in rows}) > MAX_PAYTABLES:
        raise InputError(f"there are more different paytables than the limit of {MAX_PAYTABLES:,}. Split the file.")
    assumes = [f"The rows of {len(tables)} sheets are added together."] if len(tables) > 1 else []
    if unknown:
        assumes.append(f"Left out, as the game is not known: {_lines([each.line for each in unknown], 8)}.")
    if has_meters and "win" not in rows[0].cells and (columns := _jackpots(rows[0].others)):
        assumes.append(f"The coin-out includes the column {quoted(columns[0])}. If it does not, add a column `win`.")
    return FloorFile(rows, unknown, assumes)


def _tables(content: bytes, has_meters: bool) -> list[HeadedTable]:
    found = read_tables(content, _HEADINGS, ["asset"])
    needs = [("paytable", "game"), *([("coin_in",), ("coin_out", "win")] if has_meters else [])]
    tables = [table for table in found if all(table.places.keys() & names for names in needs)]
    if not tables:
        missing = [names for names in needs if not found[0].places.keys() & names] if found else [("asset",), *needs]
        wanted = ", ".join(" or ".join(f"`{name}`" for name in names) for names in missing)
        raise InputError(f"there is no header with these columns: {wanted}. Add them, or rename those that are meant.")
    return tables


def _entries(
    table: HeadedTable, problems: dict[str, list[int]]
) -> Iterator[tuple[int, dict[str, str], dict[str, str]]]:
    """The rows that are games: the line, the cells by name, and the other cells by heading."""
    headings = {at: text.strip() for at, text in enumerate(table.header.cells) if at not in table.places.values()}
    asset, remarks = "", []
    for row in table.rows:
        try:
            texts = table.cells(row)
        except InputError as error:
            problems[str(error)].append(row.line)
            continue
        cells = {name: texts[at] for name, at in table.places.items()}
        game, figures = (
            bare_words(f"{cells.get('paytable', '')} {cells.get('game', '')}"),
            [cells.get(name) for name in _FIGURES],
        )
        labels = [cells["asset"], *([] if game else texts)]
        if any(_TOTAL.fullmatch(bare_words(label)) for label in labels) or re.fullmatch(r"(\w+ )?(sub)?totals?", game):
            asset = ""
        elif sum(map(bool, texts)) == 1 or not (game or (cells["asset"] and any(figures))):
            remarks.append(row.line)  # A heading, a footnote, or a total with no label.
        else:
            asset = cells["asset"] = cells["asset"] or asset  # A cabinet's number may stand only on its first game.
            yield row.line, cells, {heading: texts[at] for at, heading in headings.items() if heading}
    if remarks:
        notices.tell(f"Passed over, as no game is named there: {_lines(remarks, 8)}.")


def _row(
    line: int,
    cells: dict[str, str],
    others: dict[str, str],
    names: GameNames,
    usual: Fraction | None,
    mark: str | None,
    has_meters: bool,
) -> FloorRow:
    def named(coins: str, denomination: Fraction | None) -> Named:
        return names.named(
            cells.get("paytable", ""), cells.get("game", ""), cells.get("plays", ""), coins, denomination
        )

    # The game comes first, as a slot's other cells may make no sense for video poker.
    money = named("", None).bet.paytable.money
    if not cells["asset"]:
        raise InputError("the asset is missing.")
    stated = cells.get("denomination")
    if not (denomination := read_denomination(stated) if stated else usual or (money and money.denomination)):
        raise InputError(f"the denomination is missing. Give it in a column, or add {option('denomination', 0.25)}.")
    game = named(cells.get("coins", ""), denomination)
    meters = _meters(cells, others, mark) if has_meters else None
    if meters and meters.games is not None:
        _check_games(meters.coin_in, meters.games, game, denomination)
    return FloorRow(line, cells["asset"], game, denomination, meters, cells, others)


def _meters(cells: dict[str, str], others: dict[str, str], mark: str | None) -> Meters:
    coin_in = read_number(cells["coin_in"], "the coin-in", mark)
    out, win, games = (
        read_number(cells[name], what, mark) if cells.get(name) else None
        for name, what in (("coin_out", "the coin-out"), ("win", "the win"), ("games", "the number of games"))
    )
    if out is None and win is None:
        raise InputError("the coin-out and the win are both missing.")
    coin_out = coin_in - (win or 0) if out is None else out
    if win is not None and abs(coin_in - coin_out - win) > 2 * ROUNDING:
        coin_out += sum(read_number(others[name] or "0", quoted(name), mark) for name in _jackpots(others))
        if abs(coin_in - coin_out - win) > 2 * ROUNDING:
            raise InputError(
                f"the win is {cells['win']}, and coin-in less coin-out is {float(coin_in - coin_out):,.2f}."
            )
    if min(coin_in, coin_out) < 0:
        raise InputError(f"the {'coin-in' if coin_in < 0 else 'coin-out'} comes to less than nothing.")
    if coin_out and not coin_in:
        raise InputError("there is coin-out, and no coin-in.")
    if games is not None and (games < 0 or games % 1):
        raise InputError(f"the number of games is {quoted(cells['games'])}. Give a whole number.")
    return Meters(coin_in, coin_out, None if games is None else int(games))


def _jackpots(others: Mapping[str, str]) -> list[str]:
    return [heading for heading in others if _JACKPOTS.fullmatch(bare_words(heading))]


def _check_games(coin_in: Fraction, games: int, game: Named, denomination: Fraction) -> None:
    least, most = (games * bet.coins * bet.plays * float(denomination) for bet in (game.smallest, game.bet))
    if not least - ROUNDING < float(coin_in) < most + ROUNDING:
        size, limit = ("more", most) if coin_in > most else ("less", least)
        raise InputError(
            f"the coin-in of {float(coin_in):,.2f} is {size} than {games:,} games allow, which is {limit:,.2f}. "
            "Check the denomination and the plays, and that games count deals."
        )


def _listed(problems: Mapping[str, list[int]]) -> Iterator[str]:
    ordered = sorted(problems.items(), key=lambda problem: problem[1])
    yield from (f"{_lines(lines, _MOST_LISTED)}: {problem}" for problem, lines in ordered[:_MOST_LISTED])
    if len(ordered) > _MOST_LISTED:
        yield f"There are {len(ordered) - _MOST_LISTED:,} more problems."


def _lines(lines: Sequence[int], most: int) -> str:
    more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {', '.join(map(str, lines[:most]))}{more}"
