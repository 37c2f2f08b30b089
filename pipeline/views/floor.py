"""A casino's floor, and a player's ranking of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_number, format_percent
from pipeline.report.blocks import Blocks, Heading, Help, Note, Table, plural
from pipeline.report.floor import amount, each_machine, hold_cells, share, totals

if TYPE_CHECKING:
    from pipeline.api.floors import Floor
    from pipeline.api.ranking import PlayRanking
    from pipeline.floor.file import LeftOut

_MOST_ROWS = 40


def floor(found: Floor) -> Blocks:
    machines = found.rows()
    yield from totals(machines)
    if found.changes:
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
            for each in found.changes
        ]
        yield Table(rows, "pay-changes")
    yield from each_machine(machines, _MOST_ROWS)
    for by in dict.fromkeys(group.by for group in found.groups):
        heading, own = by.replace("_", " "), [group for group in found.groups if group.by == by]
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
            for each in found.paytables
        ],
        wide=("Games", "Coin-in", "Difference"),
    )
    yield Help("Mistakes and short bets count, and flagged machines do not. From 0, luck could explain it all.")
    yield from _left_out(found.left_out)


def ranking(found: PlayRanking) -> Blocks:
    yield Heading(f"{plural(len(found.plays), 'play')}, the best an hour first")
    rows = [
        {
            "Asset": play.asset,
            "Paytable": play.name,
            "Coin": format_number(play.denomination),
            "Plays": play.plays if play.plays > 1 else None,
            "Net return": format_percent(play.net_rtp, 4),
            "An hour": amount(play.per_hour, "+"),
            "N0": None if play.n0 is None else f"{play.n0:,.0f}",
            "Kelly bankroll": None if play.kelly_bankroll is None else amount(play.kelly_bankroll),
            "Hand pays an hour": "-" if play.hand_pays_per_hour is None else f"{play.hand_pays_per_hour:,.4f}",
        }
        for play in found.plays[:_MOST_ROWS]
    ]
    yield Table(rows)
    if len(found.plays) > _MOST_ROWS:
        yield Note(f"These are the first {_MOST_ROWS}. The CSV and the JSON have them all.")
    yield from _left_out(found.left_out)


def _left_out(rows: Sequence[LeftOut]) -> Blocks:
    lines: dict[str, list[int]] = {}
    for row in rows:
        lines.setdefault(row.game, []).append(row.line)
    if lines:
        yield Heading("Left out, as the game is not known")
        yield Table([{"Game": game, "Rows": len(own), "First line": own[0]} for game, own in lines.items()])
