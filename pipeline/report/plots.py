"""The report's figures, as Plotly's JSON. Plotly reads some HTML in labels, so users' text is escaped."""

from collections.abc import Sequence
from html import escape
from itertools import cycle, groupby, product
from typing import Any

import plotly.graph_objects as go

Row = dict[str, Any]

_COLOURS = (
    "#1f77d0",
    "#e8710a",
    "#1e9e6a",
    "#d6336c",
    "#8457d6",
    "#b08900",
    "#12a4b8",
    "#8a6248",
    "#c85fd1",
    "#7a869a",
)
_SYMBOLS = ("circle", "diamond", "square")


def game_name(game_id: str) -> str:
    return " ".join(word if word in ("or", "and") else word.capitalize() for word in game_id.split("-"))


def return_against_variance(paytables: Sequence[Row]) -> Row:
    styles = cycle(product(_SYMBOLS, _COLOURS))
    traces = [
        go.Scatter(
            name=_label(game_name(game)),
            x=[row["variance"] for row in rows],
            y=[row["rtp"] for row in rows],
            text=[_label(row["name"]) for row in rows],
            customdata=[row["page"] for row in rows],
            mode="markers",
            marker={"size": 9, "symbol": symbol, "color": colour, "opacity": 0.85},
            hovertemplate="%{text}<br>%{y:.4%}, variance %{x:.2f}<extra></extra>",
        )
        for (game, rows), (symbol, colour) in zip(_grouped(paytables, "game"), styles, strict=False)
    ]
    return _figure(
        traces,
        {"title": "Variance (log scale)", "type": "log", "tickformat": ",~r"},
        {"title": "Return", "tickformat": ".1~%"},
    )


def return_against_rate(lines: Sequence[tuple[Row, float, float, float | None]], title: str) -> Row:
    """Each line is a paytable, its return at a rate of 0, its slope, and perhaps a rate to mark with a dot."""
    colours, traces = dict(zip(sorted({line[0]["game"] for line in lines}), cycle(_COLOURS), strict=False)), []
    for game, colour in colours.items():
        for number, (row, start, slope, marked) in enumerate(line for line in lines if line[0]["game"] == game):
            rates = [0, *([] if marked is None else [marked]), max(0.5, marked or 0)]
            traces.append(
                go.Scatter(
                    name=_label(game_name(game)),
                    legendgroup=game,
                    showlegend=not number,
                    x=rates,
                    y=[start + slope * rate for rate in rates],
                    text=[_label(row["name"])] * len(rates),
                    customdata=[row["page"]] * len(rates),
                    line={"color": colour, "width": 1},
                    marker={"size": [9 * (rate == marked) for rate in rates], "opacity": 1},
                    hovertemplate="%{text}<br>%{y:.2%} at a rate of %{x:.2%}<extra></extra>",
                )
            )
    return _figure(traces, {"title": title, "tickformat": ".0%"}, {"title": "Return", "tickformat": ".0%"})


def share_by_table_size(starts: Sequence[Row]) -> Row:
    by_strength = sorted(_grouped(starts, "kind"), key=lambda group: -group[1][0]["share"])
    traces = [
        go.Scatter(
            name=kind,
            x=[row["players"] for row in rows],
            y=[row["share"] for row in rows],
            line={"color": colour},
            hovertemplate="%{y:.1%} with %{x} players",
        )
        for (kind, rows), colour in zip(by_strength, _COLOURS, strict=False)
    ]
    return _figure(traces, {"title": "Players", "dtick": 1}, {"title": "Share of the pot", "tickformat": ".0%"})


def heat_map(cells: Sequence[tuple[float, float, float]], across: str, down: str) -> Row:
    x, y, rtp = zip(*cells, strict=True)
    trace = go.Heatmap(
        x=x,
        y=y,
        z=rtp,
        colorscale="Viridis",
        colorbar={"tickformat": ".2~%", "thickness": 12, "outlinewidth": 0},
        hoverongaps=False,
        hovertemplate=f"{across} %{{x}}, {down} %{{y}}<br>mean return %{{z:.4%}}<extra></extra>",
    )
    return _figure([trace], {"title": across, "showgrid": False}, {"title": down, "showgrid": False})


def _grouped(rows: Sequence[Row], key: str) -> list[tuple[str, list[Row]]]:
    return [
        (name, list(group)) for name, group in groupby(sorted(rows, key=lambda row: row[key]), lambda row: row[key])
    ]


def _label(text: str) -> str:
    return escape(text, quote=False)


def _figure(traces: Sequence[Any], across: Row, up: Row) -> Row:
    axis = {"gridcolor": "rgba(128,128,128,.18)", "zeroline": False, "automargin": True, "fixedrange": True}
    layout = go.Layout(
        template="none",
        xaxis=axis | across,
        yaxis=axis | up,
        margin={"l": 64, "r": 8, "t": 8, "b": 48},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        hovermode="closest",
        legend={"font": {"size": 11}, "tracegroupgap": 0},
    )
    return dict(go.Figure(traces, layout).to_plotly_json())
