"""Figures as Plotly's JSON, which `data-plot` in report.js draws. It builds the legend from each trace's `meta`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from html import escape
from itertools import cycle, groupby, product
from typing import TYPE_CHECKING

from pipeline.results import Number, Row

if TYPE_CHECKING:
    from pipeline.api.session_paths import SessionPath
    from pipeline.risk.model import RuinPoint
    from pipeline.risk.session import ResultBin

MOST_PLOTTED = 1_000

_COLOURS = (
    *("#2b83db", "#e8710a", "#1e9e6a", "#de4379", "#946be0"),
    *("#b08900", "#12a4b8", "#a07558", "#c85fd1", "#7a869a"),
)
_GREEN, _RED, _GOLD = "#1e9e6a", "#dd5555", "#d99a1c"
_GLYPHS = {"circle": "●", "diamond": "◆", "square": "■", "triangle-up": "▲"}


def return_against_variance(paytables: Sequence[Row]) -> Row:
    """A series for each `family`: a game, or a feature."""
    styles = cycle(product(_GLYPHS, _COLOURS))
    traces = [
        {
            "meta": _key(family, colour, _GLYPHS[symbol]),
            "x": [row["variance"] for row in rows],
            "y": [row["rtp"] for row in rows],
            "mode": "markers",
            "marker": {"size": 9, "symbol": symbol, "color": colour, "opacity": 0.85},
            **_named((row, f"{row['rtp']:.4%}, variance {row['variance']:,.2f}") for row in rows),
        }
        for (family, rows), (symbol, colour) in zip(_grouped(paytables, "family"), styles, strict=False)
    ]
    variances = [row["variance"] for row in paytables]
    across = _axis("Variance", ",~r")
    if max(variances) > 5 * min(variances) > 0:
        across = _axis("Variance (log scale)", ",~r") | {"type": "log", "minorloglabels": "complete"}
    return _figure(traces, across, _axis("Return", ".4~%"))


def return_against_rate(lines: Sequence[tuple[Row, float, float, float | None]], title: str) -> Row:
    """Each line is a paytable, its return at a rate of 0, its slope, and perhaps a rate to mark with a dot."""
    colours = dict(zip(sorted({line[0]["family"] for line in lines}), cycle(_COLOURS), strict=False))
    traces = []
    for row, start, slope, marked in sorted(lines, key=lambda line: line[0]["family"]):
        rates = [0, *([] if marked is None else [marked]), max(0.5, marked or 0)]
        colour = colours[row["family"]]
        traces.append(
            {
                "meta": _key(row["family"], colour),
                "x": rates,
                "y": [start + slope * rate for rate in rates],
                "line": {"color": colour, "width": 1},
                "marker": {"size": [9 if rate == marked else 0 for rate in rates], "opacity": 1},
                **_named((row, f"{start + slope * rate:.2%} at a rate of {rate:.2%}") for rate in rates),
            }
        )
    return _figure(traces, _axis(title, ".0%"), _axis("Return", ".0%"))


def share_by_table_size(starts: Sequence[Row]) -> Row:
    by_strength = sorted(_grouped(starts, "kind"), key=lambda group: -group[1][0]["share"])
    traces = [
        {
            "meta": _key(kind, colour),
            "x": [row["players"] for row in rows],
            "y": [row["share"] for row in rows],
            "line": {"color": colour},
            "hovertemplate": f"{escape(kind)}<br>%{{y:.1%}} with %{{x}} players<extra></extra>",
        }
        for (kind, rows), colour in zip(by_strength, _COLOURS, strict=False)
    ]
    return _figure(traces, _axis("Players") | {"dtick": 1}, _axis("Share of the pot", ".0%"))


def heat_map(cells: Sequence[tuple[float, float, float]], across: str, down: str) -> Row:
    trace = {
        "type": "heatmap",
        **dict(zip("xyz", zip(*cells, strict=True), strict=True)),
        "colorscale": "Viridis",
        "colorbar": {"tickformat": ".2~%", "thickness": 12, "outlinewidth": 0},
        "hoverongaps": False,
        "hovertemplate": f"{across} %{{x}}, {down} %{{y}}<br>mean return %{{z:.4%}}<extra></extra>",
    }
    return _figure([trace], _axis(across) | {"showgrid": False}, _axis(down) | {"showgrid": False})


def session_results(bins: Sequence[ResultBin], scale: float, unit: str) -> Row:
    """Here and below, amounts are in bets, and one bet is `scale` of the `unit`."""
    trace = {
        "type": "bar",
        "x": [scale * (each.low + each.high) / 2 for each in bins],
        "y": [each.chance for each in bins],
        "customdata": [(scale * each.low, scale * each.high) for each in bins],
        "marker": {"color": [_GREEN if each.low >= 0 else _RED for each in bins]},
        "hovertemplate": "%{customdata[0]:,.0f} to %{customdata[1]:,.0f}: %{y:.2%}<extra></extra>",
    }
    return _figure([trace], _axis(f"Result ({unit})", ",~r"), _axis("Chance", ".1~%"), bargap=0.08)


def ruin_by_bankroll(points: Sequence[RuinPoint], own: Number | None, scale: float, unit: str) -> Row:
    trace = {
        "x": [scale * point.bankroll for point in points],
        "y": [point.ruin_probability for point in points],
        "mode": "lines",
        "fill": "tozeroy",
        "fillcolor": "rgba(221,85,85,.13)",
        "line": {"color": _RED},
        "hovertemplate": "%{y:.2%} with %{x:,.0f}<extra></extra>",
    }
    marks = [_mark("x", scale * own)] if own and own <= points[-1].bankroll else []
    return _figure([trace], _axis(f"Bankroll ({unit})", ",~r"), _axis("Chance of ruin", ".0%"), shapes=marks)


def session_paths(paths: Sequence[SessionPath], scale: float, unit: str) -> Row:
    def trace(path: SessionPath) -> Row:
        ending = ("Ahead", _GREEN) if path.results[-1] > 0 else ("Behind", _COLOURS[-1])
        name, colour = ("Ruined", _RED) if path.is_ruined else ending
        return {
            "meta": _key(name, colour, "━"),
            "x": path.deals,
            "y": [round(scale * result, 2) for result in path.results],
            "mode": "lines",
            "line": {"color": colour, "width": 1.2},
            "opacity": 0.8,
            "hovertemplate": "%{y:+,.2f} after %{x:,} deals<extra></extra>",
        }

    axes = _axis("Deals", ",~r"), _axis(f"Result ({unit})", ",~r")
    return _figure(list(map(trace, paths)), *axes, shapes=[_mark("y", 0)])


def funnel(machines: Sequence[Row]) -> Row:
    """Games differ in their swings, so each machine has its own range. Those that come first are never thinned out."""
    half = MOST_PLOTTED // 2
    shown = [*machines[:half], *machines[half :: math.ceil(len(machines) / half)]]

    def gap(row: Row, key: str) -> float:
        return round(float(row[key] - row["theoretical_hold"]), 5)

    def dots(name: str, colour: str, flag: str | None) -> Row:
        own = [row for row in shown if row["flag"] == flag]
        return {
            "meta": _key(name, colour),
            "x": [row["games"] for row in own],
            "y": [gap(row, "actual_hold") for row in own],
            "mode": "markers",
            "marker": {"size": 10 if flag else 6, "color": colour},
            "text": [f"{escape(row['asset'], quote=False)}<br>holds {row['actual_hold']:.2%}" for row in own],
            "hoverinfo": "text",
        }

    ranges = {
        "meta": _key("95% range", _COLOURS[-1], "│"),
        "x": [games for row in shown for games in (row["games"], row["games"], None)],
        "y": [end for row in shown for end in (gap(row, "hold_low"), gap(row, "hold_high"), None)],
        "mode": "lines",
        "line": {"color": _COLOURS[-1], "width": 1},
        "opacity": 0.4,
        "hoverinfo": "skip",
    }
    kinds = [dots("No flag", _COLOURS[0], None), dots("Loose", _RED, "loose"), dots("Tight", _GOLD, "tight")]
    across = _axis("Games played (log scale)", "~s") | {"type": "log"}
    return _figure(
        [ranges, *(each for each in kinds if each["x"])], across, _axis("Actual less theoretical hold", ".1~%")
    )


def thinned(rows: Sequence[Row]) -> Sequence[Row]:
    """As many as a browser can plot, evenly spaced by return, with the best among them."""
    if len(rows) <= MOST_PLOTTED:
        return rows
    return sorted(rows, key=lambda row: -row["rtp"])[:: math.ceil(len(rows) / MOST_PLOTTED)]


def _grouped(rows: Sequence[Row], key: str) -> list[tuple[str, list[Row]]]:
    return [
        (name, list(group)) for name, group in groupby(sorted(rows, key=lambda row: row[key]), lambda row: row[key])
    ]


def _key(name: str, colour: str, glyph: str = "●") -> Row:
    return {"name": name, "colour": colour, "glyph": glyph}


def _named(points: Iterable[tuple[Row, str]]) -> Row:
    """Each point is a paytable and its figures in words. Plotly reads some HTML in `text`, so that is escaped."""
    listed = [
        {
            "page": row["page"],
            "name": row["name"],
            "figures": f"{figures}, with assumptions" if row.get("assumes") else figures,
        }
        for row, figures in points
    ]
    texts = [f"{escape(point['name'], quote=False)}<br>{point['figures']}" for point in listed]
    return {"customdata": listed, "text": texts, "hoverinfo": "text"}


def _mark(axis: str, value: float) -> Row:
    """A dashed line across the plot."""
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": value, f"{axis}1": value, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", "line": {"color": _GOLD, "width": 1.5, "dash": "dash"}, **ends}


def _axis(title: str, tick_format: str = "") -> Row:
    looks = {"gridcolor": "rgba(128,128,128,.18)", "zeroline": False, "automargin": True, "fixedrange": True}
    return {"title": {"text": title, "standoff": 8}, "tickformat": tick_format, "tickangle": 0, **looks}


def _figure(traces: Sequence[Row], across: Row, up: Row, **more: object) -> Row:
    layout = {
        "xaxis": across,
        "yaxis": up,
        "margin": {"l": 48, "r": 12, "t": 8, "b": 40},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "showlegend": False,
    }
    return {"data": traces, "layout": layout | more}
