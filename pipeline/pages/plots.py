"""Figures as Plotly's JSON, which `data-plot` in report.js draws. It builds the legend from each trace's `meta`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

MOST_PLOTTED = 1_000
COLOURS = (
    *("#2b83db", "#e8710a", "#1e9e6a", "#de4379", "#946be0"),
    *("#b08900", "#12a4b8", "#a07558", "#c85fd1", "#7a869a"),
)
GREEN, RED, GOLD = "#1e9e6a", "#dd5555", "#d99a1c"


def legend_key(name: str, colour: str, glyph: str = "●") -> dict[str, Any]:
    return {"name": name, "colour": colour, "glyph": glyph}


def named_points(points: Iterable[tuple[dict[str, Any], str]]) -> dict[str, Any]:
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


def dashed_line(along: str, value: float) -> dict[str, Any]:
    """A dashed line across the plot."""
    other = "y" if along == "x" else "x"
    ends = {f"{along}0": value, f"{along}1": value, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", "line": {"color": GOLD, "width": 1.5, "dash": "dash"}, **ends}


def axis(title: str, tick_format: str = "") -> dict[str, Any]:
    looks = {"gridcolor": "rgba(128,128,128,.18)", "zeroline": False, "automargin": True, "fixedrange": True}
    return {"title": {"text": title, "standoff": 8}, "tickformat": tick_format, "tickangle": 0, **looks}


def plot_of(
    traces: Sequence[dict[str, Any]], across: dict[str, Any], up: dict[str, Any], **more: object
) -> dict[str, Any]:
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
