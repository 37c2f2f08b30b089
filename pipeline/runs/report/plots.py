"""Figures as Plotly's JSON, which `data-plot` in report.js draws. It builds the legend from each trace's `meta`."""

import math
from collections.abc import Sequence
from html import escape
from itertools import cycle, groupby, product
from operator import itemgetter

from pipeline.pages.plots import (
    COLOURS,
    MOST_PLOTTED,
    axis,
    legend_key,
    named_points,
    plot_of,
)
from pipeline.results import Row

# With each colour, these make 80 markers. The catalogue has about 60 families.
_GLYPHS = {
    "circle": "●", "diamond": "◆", "square": "■", "triangle-up": "▲",
    "triangle-down": "▼", "star": "★", "cross": "✚", "x": "✖",
}  # fmt: skip


def return_against_variance(paytables: Sequence[Row]) -> Row:
    """A series for each `family`: a game, or a feature."""
    styles = cycle(product(_GLYPHS, COLOURS))
    traces = [
        {
            "meta": legend_key(family, colour, _GLYPHS[symbol]),
            "x": [row["variance"] for row in rows],
            "y": [row["rtp"] for row in rows],
            "mode": "markers",
            "marker": {"size": 9, "symbol": symbol, "color": colour, "opacity": 0.85},
            **named_points((row, f"{row['rtp']:.4%}, variance {row['variance']:,.2f}") for row in rows),
        }
        for (family, rows), (symbol, colour) in zip(_grouped(paytables, "family"), styles, strict=False)
    ]
    variances = [row["variance"] for row in paytables]
    across = axis("Variance", ",~r")
    if max(variances) > 5 * min(variances) > 0:
        across = axis("Variance (log scale)", ",~r") | {"type": "log", "minorloglabels": "complete"}
    return plot_of(traces, across, axis("Return", ".4~%"))


def return_against_rate(lines: Sequence[tuple[Row, float, float, float | None]], title: str) -> Row:
    """Each line is a paytable, its return at a rate of 0, its slope, and perhaps a rate to mark with a dot."""
    colours = dict(zip(sorted({line[0]["family"] for line in lines}), cycle(COLOURS), strict=False))
    traces = []
    for row, start, slope, marked in sorted(lines, key=lambda line: line[0]["family"]):
        rates = [0, *([] if marked is None else [marked]), max(0.5, marked or 0)]
        colour = colours[row["family"]]
        traces.append(
            {
                "meta": legend_key(row["family"], colour),
                "x": rates,
                "y": [start + slope * rate for rate in rates],
                "line": {"color": colour, "width": 1},
                "marker": {"size": [9 if rate == marked else 0 for rate in rates], "opacity": 1},
                **named_points((row, f"{start + slope * rate:.2%} at a rate of {rate:.2%}") for rate in rates),
            }
        )
    return plot_of(traces, axis(title, ".0%"), axis("Return", ".0%"))


def share_by_table_size(starts: Sequence[Row]) -> Row:
    by_strength = sorted(_grouped(starts, "kind"), key=lambda group: -group[1][0]["share"])
    traces = [
        {
            "meta": legend_key(kind, colour),
            "x": [row["players"] for row in rows],
            "y": [row["share"] for row in rows],
            "line": {"color": colour},
            "hovertemplate": f"{escape(kind)}<br>%{{y:.1%}} with %{{x}} players<extra></extra>",
        }
        for (kind, rows), colour in zip(by_strength, COLOURS, strict=False)
    ]
    return plot_of(traces, axis("Players") | {"dtick": 1}, axis("Share of the pot", ".0%"))


def heat_map(cells: Sequence[tuple[float, float, float]], across: str, down: str) -> Row:
    trace = {
        "type": "heatmap",
        **dict(zip("xyz", zip(*cells, strict=True), strict=True)),
        "colorscale": "Viridis",
        "colorbar": {"tickformat": ".2~%", "thickness": 12, "outlinewidth": 0},
        "hoverongaps": False,
        "hovertemplate": f"{across} %{{x}}, {down} %{{y}}<br>mean return %{{z:.4%}}<extra></extra>",
    }
    return plot_of([trace], axis(across) | {"showgrid": False}, axis(down) | {"showgrid": False})


def thinned(rows: Sequence[Row]) -> Sequence[Row]:
    """As many as a browser can plot, evenly spaced by return, with the best among them."""
    if len(rows) <= MOST_PLOTTED:
        return rows
    return sorted(rows, key=lambda row: -row["rtp"])[:: math.ceil(len(rows) / MOST_PLOTTED)]


def _grouped(rows: Sequence[Row], key: str) -> list[tuple[str, list[Row]]]:
    return [(name, list(group)) for name, group in groupby(sorted(rows, key=itemgetter(key)), itemgetter(key))]
