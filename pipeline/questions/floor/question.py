"""A casino's machines: their theoretical against their actual hold."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.blocks import Blocks, Heading, Help, Table
from pipeline.errors import InputError, about, quoted, suggestion
from pipeline.games.registry import place_bet, solve
from pipeline.paytable.amounts import format_number, format_percent
from pipeline.questions.choosing import Source, load_paytable
from pipeline.questions.options import PathName, allow_only, question, several
from pipeline.questions.stored_solutions import restore_from_runs
from pipeline.read.files import check_target
from pipeline.results import NOT_A_KEY, HeadedResult, Row, plain
from pipeline.runtime.files import write_atomically
from pipeline.spelling import option

from . import assess
from .assess import FloorGame, FloorMachine, GroupHolds, Holds, PaytableHolds, PlayedRow
from .file import FloorFile, LeftOut, read_floor
from .games import SolvedBet
from .layout import amount, each_machine, hold_cells, rows_left_out, share, totals
from .names import smallest_bet
from .request import FLOOR_KEYS, FloorRequest

_GROUPINGS: dict[str, Callable[[PlayedRow], str]] = {
    "denomination": lambda each: format_number(each.denomination) if each.denomination else each.cells["denomination"],
    "game": lambda each: each.named.paytable.game_id,
    "paytable": lambda each: each.named.paytable.id,
    "plays": lambda each: str(each.named.bet.plays),
    "coins": lambda each: str(each.named.bet.coins),
    "asset": lambda each: each.asset,
}
_AS_BEFORE = "A change of pays leaves play unchanged: the same coin-in and bets, and players who err by as much."


@dataclass(frozen=True)
class PayChange:
    """What the house would have won with other pays, in money, on the same coin-in."""

    paytable_id: str
    name: str  # With the change.
    machines: int
    coin_in: Fraction
    theoretical_hold: float
    new_hold: float
    earns: float


@dataclass(frozen=True)
class Untested:
    asset: str
    reason: str


@dataclass(frozen=True, repr=False)
class Floor(HeadedResult):
    machines: tuple[FloorMachine, ...]
    games: tuple[FloorGame, ...]  # One for each row of the file.
    paytables: tuple[PaytableHolds, ...]
    groups: tuple[GroupHolds, ...]
    total: Holds
    changes: tuple[PayChange, ...]
    left_out: tuple[LeftOut, ...]
    untested: tuple[Untested, ...]
    player_error: Fraction
    roles: Mapping[str, str] = field(metadata=NOT_A_KEY)  # Of every heading, for a page on which to change them.

    headline = ("machines", "total")

    def rows(self) -> list[Row]:
        columns = dict.fromkeys(key for machine in self.machines for key in machine.columns)
        return [
            {"asset": None, **dict.fromkeys(columns, "")}
            | each.to_dict()
            | {key: " ".join(getattr(each, key)) or None for key in ("paytable_ids", "assumes")}
            for each in self.machines
        ]

    def to_xlsx(self) -> bytes:
        from .workbook import write_workbook

        machines = self.rows()
        sheets = {"Flags": [row for row in machines if row["flag"]], "Machines": machines}
        for key in ("games", "paytables", "groups", "changes", "left_out", "untested"):
            sheets[key.replace("_", " ").capitalize()] = plain(getattr(self, key))
        return write_workbook(self.total.to_dict(), self.assumes, sheets)

    def layout(self) -> Blocks:
        machines = self.rows()
        yield from totals(machines)
        if self.changes:
            yield Heading("With other pays, on this coin-in")
            rows = [
                {
                    "Paytable": each.name,
                    "Machines": f"{each.machines:,}",
                    "Coin-in": amount(each.coin_in),
                    "Hold now": format_percent(each.theoretical_hold, 4),
                    "Hold then": format_percent(each.new_hold, 4),
                    "Earns": amount(each.earns, "+"),
                }
                for each in self.changes
            ]
            yield Table(rows, "pay-changes")
        yield from each_machine(machines, map(vars, self.games))
        for by in dict.fromkeys(group.by for group in self.groups):
            heading, own = by.replace("_", " "), [group for group in self.groups if group.by == by]
            yield Heading(f"By {heading}")
            yield Table([{"": each.value, "Machines": f"{each.machines:,}", **hold_cells(vars(each))} for each in own])
        yield Heading("What players give up against perfect play")
        yield Table(
            [
                {
                    "Paytable": each.name,
                    **hold_cells(vars(each)),
                    "Given up": share(each.given_up),
                    "95% from": share(each.given_up_low),
                    "To": share(each.given_up_high),
                    "Range": None if each.method == "exact" else each.method,
                }
                for each in self.paytables
            ],
            wide=("Games", "Coin-in", "Difference"),
        )
        yield Help("Mistakes and short bets count, and flagged machines do not. From 0, luck could explain it all.")
        yield from rows_left_out(self.left_out)
        yield from self.columns_taken()


@question
def assess_floor(
    file: PathName | bytes,
    *,
    by: str | Iterable[str] = (),
    pay: Any = None,
    paytable: Source | None = None,
    to: PathName | None = None,
    force: bool = False,
    out: PathName | None = None,
    **options: Any,
) -> Floor:
    """Each machine of a CSV or workbook, or of its bytes, against perfect play of its games.

    by             columns to total by: any of the file's, or denomination, game, paytable, plays or coins
    player_error   the share of coin-in that mistakes may cost before a machine counts as tight; by default 3%
    denomination   for the rows that have none
    skip_unknown   leave out the rows whose game is not known, such as slots and keno
    column         the heading to take for a role, as {"coin_in": "Handle"}
    jackpots       whether the coin-out has them "included", or they are "apart"
    rows           whether a machine's rows are "periods" to add up, or "readings" of running meters
    meters_in      whether a progressive meter with no sign is in "money" or "coins"
    pay, paytable  what {"Full House": 8} would earn on that paytable; by default on each that has the line
    to, force      a workbook to write, and whether it may replace one
    out            the runs to take a slow game's solution from

    >>> floor = assess_floor(b"asset,game,denom,coin in,win\\n0120,9/6 JoB,25c,25000,600")
    >>> round(floor.machines[0].chance_tight, 4), floor.machines[0].flag
    (0.3139, None)
    """
    check_target(to, [".xlsx"], force, file, "the floor file")
    if paytable is not None and not pay:
        raise InputError(f"{option('paytable')} chooses where a pay changes. Add {option('pay', 'Full House=8')}.")
    allow_only(options, FLOOR_KEYS)
    request = FloorRequest.of(file, options)
    found = read_floor(request)
    groupings = dict(_grouping(name, found) for listed in several(by) for name in listed.split(","))
    solutions = {}
    for bet in notices.counted(assess.bets_of(found.rows), "paytables"):
        if bet.variant.is_lengthy:
            restore_from_runs(bet, out)
        solutions[bet] = SolvedBet.of(bet)
    rows = assess.as_played(found.rows, solutions)
    changes = tuple(_changes(rows, pay, paytable)) if pay else ()
    machines = tuple(assess.machines(rows, request.allowance))
    flagged = {machine.asset for machine in machines if machine.flag}
    games = tuple(assess.games(rows))
    for warning in assess.par_warnings(games):
        notices.warn(warning)
    said = [found.assumes, *(machine.assumes for machine in machines), [_AS_BEFORE] if pay else []]
    floor = Floor(
        columns=found.columns,
        unused_columns=tuple(found.unused_columns),
        roles=found.roles,
        untested=tuple(Untested(machine.asset, machine.untested) for machine in machines if machine.untested),
        machines=machines,
        games=games,
        paytables=tuple(sorted(assess.paytables(rows, flagged), key=lambda each: -each.coin_in)),
        groups=tuple(group for name, key in groupings.items() for group in assess.groups(rows, name, key)),
        total=assess.holds(rows),
        changes=changes,
        left_out=tuple(found.left_out),
        player_error=request.allowance,
        assumes=assess.all_assumed(said),
    )
    if to:
        write_atomically(Path(to), floor.to_xlsx())
        notices.tell(f"Saved the workbook as {to}.")
    return floor


def _grouping(heading: str, found: FloorFile) -> tuple[str, Callable[[PlayedRow], str]]:
    """By a role, by the heading that the file has for one, or by any other column."""
    key, keys = assess.column_key(heading.strip()), [*map(assess.column_key, found.rows[0].others), *_GROUPINGS]
    roles = {"denom": "denomination"} | {assess.column_key(text): role for role, text in found.columns.items()}
    key = key if key in keys else roles.get(key, key)
    if key not in keys:
        advice = suggestion(key, keys) or f" The columns are {', '.join(keys)}."
        raise InputError(f"there is no column {quoted(heading)} to group by.{advice}")
    return key, _GROUPINGS.get(key) or (lambda each: each.columns.get(key, ""))


def _changes(rows: assess.Rows, pay: Any, chosen: Source | None) -> Iterator[PayChange]:
    wanted, problem, changed_any = None if chosen is None else load_paytable(chosen), None, False
    for paytable_id, own in assess.grouped(rows, _GROUPINGS["paytable"]).items():
        before = own[0].named.paytable
        if wanted and (wanted.hash, wanted.feature) != (before.hash, before.feature):
            continue
        try:
            after = load_paytable(before, pay=pay)
        except InputError as error:  # It has no such line.
            problem = problem or error
            continue
        if after.hash != before.hash and (sums := assess.holds(own)).coin_in:
            changed_any, earns = True, 0.0
            for bet, staked in assess.staked_by_bet(own).items():
                changed = smallest_bet(after, bet.plays) if bet.coins == 1 else place_bet(after, bet.coins, bet.plays)
                old, new = (solve(each).figures.rtp for each in (bet, changed))
                earns += float(staked * (old - new))
            hold, count = sums.theoretical_win / sums.coin_in, assess.count_machines(own)
            yield PayChange(paytable_id, after.name, count, sums.coin_in, hold, hold + earns / sums.coin_in, earns)
    if not changed_any:
        where = f"no machine with {wanted.id}" if wanted else "no machine"
        raise problem or InputError(about("pay", f"this pay changes {where} on this floor."))
