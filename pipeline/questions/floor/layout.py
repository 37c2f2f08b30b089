"""A floor's machines as blocks, from their stored rows or from a result's."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from statistics import median
from typing import TYPE_CHECKING

from pipeline.blocks import (
    EXCERPT_ROWS,
    Blocks,
    Cell,
    Fact,
    Heading,
    Help,
    Marked,
    Plot,
    Table,
    assumptions,
    plural,
)
from pipeline.pages.plots import (
    COLOURS,
    GOLD,
    MOST_PLOTTED,
    RED,
    axis,
    legend_key,
    plot_of,
)
from pipeline.results import Number, Row

if TYPE_CHECKING:
    from .file import LeftOut


_MOST_GAMES_NAMED = 3  # Of one machine.
_SMALLEST_CHANCE = 1e-9  # They are computed to about this.


def stored_floor(machines: Sequence[Row], games: Sequence[Row]) -> Blocks:
    said = dict.fromkeys(filter(None, (row["assumes"] for row in (*games, *machines))))
    yield from totals(machines, list(said)[:20])
    yield from each_machine(machines, games)


def totals(machines: Sequence[Row], assumes: Sequence[str] = ()) -> Blocks:
    coin_in, theoretical, actual = (
        sum(row[key] for row in machines) for key in ("coin_in", "theoretical_win", "actual_win")
    )
    flags = sum(bool(row["flag"]) for row in machines)
    yield Heading(f"A floor of {plural(len(machines), 'machine')}")
    yield Fact("Coin-in", f"{coin_in:,.0f}", key="coin-in")
    if coin_in:
        yield Fact("Theoretical hold", f"{theoretical / coin_in:.4%}", f"a win of {amount(theoretical)}", "theoretical")
        yield Fact("Actual hold", f"{actual / coin_in:.4%}", f"a win of {amount(actual)}", "actual")
    yield Fact("Difference", f"{actual - theoretical:+z,.0f}", key="difference")
    yield Fact("Flags", f"{flags:,}", "an honest floor has any at most 1 time in 100", "flags")
    # A run that was stored by an earlier release lacks the keys below.
    if sizes := [row["detectable"] for row in machines if row.get("detectable") is not None]:
        needed = "what the median machine would have to overpay to be flagged half the time"
        yield Fact("Detectable", f"{100 * median(sizes):,.1f} points", needed, "detectable")
        yield Fact("To watch", f"{sum(row['watch'] for row in machines):,}", "no flag, but under 1 in 1,000", "watch")
    if untested := [row for row in machines if row.get("untested")]:
        yield Fact("Not tested", f"{len(untested):,}", "which could have no flag", "untested")
    yield from assumptions(assumes)
    if untested:
        yield Heading("Not tested")
        yield Table([{"Asset": row["asset"], "Why": row["untested"]} for row in untested], "not-tested")


def each_machine(machines: Sequence[Row], games: Iterable[Row]) -> Blocks:
    """Every flag, and then the least likely results."""
    games_of = defaultdict(list)
    for game in games:
        games_of[game["asset"]].append(game)
    ordered = sorted(machines, key=lambda row: (not row["flag"], min(_chances(row), default=1)))
    if plotted := [row for row in ordered if row["games"] and row["hold_low"] is not None]:
        yield Heading("Hold against games played")
        yield Plot(funnel(plotted), "Each machine's actual less its theoretical hold, by games played", "funnel")
        yield Help("A grey line is where perfect play of that machine's own games ends 95 times in 100.")
    yield Heading("Machines, the least likely first")
    has_estimates = any(row["method"] != "exact" for row in machines)
    rows = [
        {
            "Asset": row["asset"],
            "Flag": Marked(row["flag"], "bad") if row["flag"] else "watch" if row.get("watch") else None,
            **_game_cells(games_of[row["asset"]]),
            **hold_cells(row),
            "This loose": _chance(row["chance_loose"]),
            "This tight": _chance(row["chance_tight"]),
            "Detectable": None if row.get("detectable") is None else share(row["detectable"]),
            "Chances": row["method"] if has_estimates else None,
        }
        for row in ordered
    ]
    excerpt = rows[: max(EXCERPT_ROWS, sum(bool(row["flag"]) for row in machines))]
    yield Table(rows, "machines", wide=("Games", "Coin-in", "Difference", "Detectable"), excerpt=excerpt)
    yield Help("The chances are those of perfect play winning at least as much, and at most as much.")


def _game_cells(games: Sequence[Row]) -> dict[str, Cell]:
    """A machine may have several of each. The games that took the most coin-in come first."""
    names = list(dict.fromkeys(game["name"] for game in sorted(games, key=lambda game: -game["coin_in"])))
    more = f" and {len(names[_MOST_GAMES_NAMED:])} more" if names[_MOST_GAMES_NAMED:] else ""
    coins = sorted({game["denomination"] for game in games} - {None})
    return {
        "Game": "; ".join(names[:_MOST_GAMES_NAMED]) + more,
        "Denomination": ", ".join(f"{float(coin):g}" for coin in coins) or "several",
    }


def hold_cells(row: Row) -> dict[str, Cell]:
    return {
        "Games": f"{row['games']:,}",
        "Coin-in": amount(row["coin_in"]),
        "Theoretical": share(row["theoretical_hold"]),
        "Actual": share(row["actual_hold"]),
        "Difference": amount(row["difference"], "+"),
    }


def amount(money: Number, sign: str = "") -> str:
    """With no symbol, as a floor file need not name its currency."""
    return f"{float(money):{sign}z,.2f}"


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:z.2%}"


def _chances(row: Row) -> list[float]:
    return [row[key] for key in ("chance_loose", "chance_tight") if row[key] is not None]


def _chance(value: float | None) -> str:
    if value is None or value >= 0.001:
        return share(value)
    return f"1 in {float(f'{1 / value:.2g}'):,.0f}" if value >= _SMALLEST_CHANCE else "under 1 in a billion"


def funnel(machines: Sequence[Row]) -> Row:
    """Games differ in their swings, so each machine has its own range. Those that come first are never thinned out."""
    half = MOST_PLOTTED // 2
    shown = [*machines[:half], *machines[half :: math.ceil(len(machines) / half)]]

    def gap(row: Row, key: str) -> float:
        return round(float(row[key] - row["theoretical_hold"]), 5)

    def dots(name: str, colour: str, flag: str | None) -> Row:
        own = [row for row in shown if row["flag"] == flag]
        return {
            "meta": legend_key(name, colour),
            "x": [row["games"] for row in own],
            "y": [gap(row, "actual_hold") for row in own],
            "mode": "markers",
            "marker": {"size": 10 if flag else 6, "color": colour},
            "text": [f"{escape(row['asset'], quote=False)}<br>holds {row['actual_hold']:.2%}" for row in own],
            "hoverinfo": "text",
        }

    ranges = {
        "meta": legend_key("95% range", COLOURS[-1], "│"),
        "x": [games for row in shown for games in (row["games"], row["games"], None)],
        "y": [end for row in shown for end in (gap(row, "hold_low"), gap(row, "hold_high"), None)],
        "mode": "lines",
        "line": {"color": COLOURS[-1], "width": 1},
        "opacity": 0.4,
        "hoverinfo": "skip",
    }
    kinds = [dots("No flag", COLOURS[0], None), dots("Loose", RED, "loose"), dots("Tight", GOLD, "tight")]
    across = axis("Games played (log scale)", "~s") | {"type": "log"}
    return plot_of(
        [ranges, *(each for each in kinds if each["x"])], across, axis("Actual less theoretical hold", ".1~%")
    )


def rows_left_out(rows: Sequence[LeftOut]) -> Blocks:
    lines: dict[tuple[str, str], list[int]] = {}
    for row in rows:
        lines.setdefault((row.game, row.problem), []).append(row.line)
    if lines:
        yield Heading("Left out")
        yield Table(
            [{"Game": game, "Rows": len(own), "First line": own[0], "Why": why} for (game, why), own in lines.items()]
        )
