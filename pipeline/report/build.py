"""Reading a run's small tables into pages."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from importlib import resources
from typing import Any

import jinja2
import numpy as np
import plotly.offline

from pipeline.cards.notation import with_symbols
from pipeline.charts.text import section_title
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_number
from pipeline.report import plots
from pipeline.report.sweep import describe_sweep
from pipeline.risk.session import results
from pipeline.risk.wager import Play
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, Run

Row = dict[str, Any]

SESSION_HANDS = (500, 2_000, 10_000)


def build_report(run: Run) -> Location:
    """Write the report, or replace it. Returns its first page."""
    for name, text in _files(run):
        (run.folder / REPORT / name).write(text.encode())
    return run.report


def _files(run: Run) -> Iterator[tuple[str, str]]:
    templates = _templates()
    templates.globals["run"] = run.manifest
    for name in ("style.css", "report.js"):
        yield name, resources.files(__package__).joinpath("static", name).read_text(encoding="utf-8")
    yield "plotly.js", plotly.offline.get_plotlyjs()
    if "sweep" in run.row_counts:
        yield "index.html", templates.get_template("sweep.html").render(describe_sweep(run))
        return
    paytables = _paytables(run)
    for paytable in paytables:
        page = templates.get_template("paytable.html").render(paytable=paytable, sessions=_sessions(paytable))
        yield paytable["page"], page
    featured, starts = [paytable for paytable in paytables if paytable["split_card"]], run.rows("high_low_starts")
    index = templates.get_template("index.html").render(
        paytables=paytables,
        by_id={paytable["paytable_id"]: paytable for paytable in paytables},
        changes=run.rows("changes") if "changes" in run.row_counts else None,
        featured=featured,
        starts=starts,
        scatter=plots.return_against_variance(paytables),
        rate_plot=plots.return_against_rate(featured),
        share_plot=plots.share_by_table_size(starts),
    )
    yield "index.html", index


def _paytables(run: Run) -> list[Row]:
    """Each paytable's row at its largest bet, with its rows of the other tables."""
    tables: dict[str, dict[str, list[Row]]] = {}
    for table in ("returns", "hit_frequencies", "charts", "chart_lines", "split_card_returns"):
        tables[table] = defaultdict(list)
        for row in run.rows(table):
            tables[table][row["paytable_id"]].append(row)
    paytables = []
    for paytable in run.rows("paytables"):
        own = {table: rows[paytable["paytable_id"]] for table, rows in tables.items()}
        largest = own["returns"][-1]
        paytables.append(
            {
                **paytable,
                **largest,
                # An id is the user's text, so it stays out of paths.
                "page": f"{hashlib.sha256(paytable['paytable_id'].encode()).hexdigest()[:16]}.html",
                "bets": own["returns"],
                "hands": [hand for hand in own["hit_frequencies"] if hand["coins"] == largest["coins"]],
                "chart": next(iter(own["charts"]), None),
                "chart_lines": own["chart_lines"],
                "split_card": next(iter(own["split_card_returns"]), None),
            }
        )
    return paytables


def _sessions(paytable: Row) -> list[Row]:
    pays = [_exact(hand["pay"]) for hand in paytable["hands"]]
    chances = np.array([[hand["probability"] for hand in paytable["hands"]]])
    wagers = Play(pays, paytable["coins"], np.ones(1), chances, Fraction(0)).wagers(on_grid=True)
    try:
        return [{"hands": hands, "rounded": len(wagers) > 1, **vars(results(wagers, hands))} for hands in SESSION_HANDS]
    except InputError:  # A pay so large that the results cannot be laid out.
        return []


def _exact(pay: float) -> Fraction:
    return Fraction(pay).limit_denominator(10**6)


def _percent(share: float | None, places: int = 4) -> str:
    return "" if share is None else f"{share:.{places}%}"


def _number(value: float, places: int = 0, sign: str = "") -> str:
    return f"{value:{sign},.{places}f}".replace("-", "−")


def _cards(text: str | None) -> list[Row]:
    return [{"name": card, "face": with_symbols(card), "red": card[1] in "dh"} for card in (text or "").split()]


def _chart_rules(text: str) -> str:
    """The comments at the head of a stored chart, after its title."""
    comments = " ".join(row.removeprefix("# ") for row in text.splitlines() if row.startswith("#"))
    return comments[comments.rfind("Play the first line") :]


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": _percent,
        "number": _number,
        "pay": lambda pay: format_number(_exact(pay), ","),
        "cards": _cards,
        "chart_rules": _chart_rules,
        "section_title": section_title,
        "game_name": plots.game_name,
    }
    return environment
