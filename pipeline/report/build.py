"""Reading a run's small tables into pages."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from importlib import resources
from typing import Any

import jinja2
import numpy as np
import plotly.offline

from pipeline.cards.deck import Deck
from pipeline.cards.notation import with_symbols
from pipeline.charts.text import legend, read_chart, section_title
from pipeline.errors import InputError
from pipeline.load.document import stated_deck
from pipeline.paytable.amounts import format_number
from pipeline.paytable.section import Section
from pipeline.report import plots
from pipeline.report.sweep import describe_sweep
from pipeline.risk.session import results
from pipeline.risk.wager import Play
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, Run
from pipeline.variants.registry import FEATURES

Row = dict[str, Any]

SESSION_HANDS = (500, 2_000, 10_000)


def build_report(run: Run) -> Location:
    """Write the report, or replace it. Returns its first page."""
    for name, text in _files(run):
        (run.folder / REPORT / name).write(text.encode())
    return run.report


def _files(run: Run) -> Iterator[tuple[str, str]]:
    templates = _templates()
    templates.globals |= {"run": run.manifest, "rows": functools.cache(run.rows)}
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
    starts = run.rows("high_low_starts")
    index = templates.get_template("index.html").render(
        paytables=paytables,
        by_id={paytable["paytable_id"]: paytable for paytable in paytables},
        changes=run.rows("changes") if "changes" in run.row_counts else None,
        starts=starts,
        scatter=plots.return_against_variance(paytables),
        share_plot=plots.share_by_table_size(starts),
    )
    yield "index.html", index


def _paytables(run: Run) -> list[Row]:
    """Each paytable's row at its largest bet, with its rows of the other tables."""
    tables: dict[str, dict[str, list[Row]]] = {}
    for table in ("returns", "hit_frequencies", "charts", "chart_lines"):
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
                "chart": next((_with_legend(chart, paytable) for chart in own["charts"]), None),
                "chart_lines": own["chart_lines"],
            }
        )
    return paytables


def _with_legend(chart: Row, paytable: Row) -> Row:
    """The first release did not store a chart's legend, so there it is worked out from the chart's file."""
    if "legend" in chart:
        return chart
    deck = stated_deck(Section.parse(paytable["definition"]), paytable["paytable_id"]) or Deck()
    return chart | {"legend": " ".join(legend(read_chart(chart["chart"], deck, 0)))}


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


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        # A feature adds its own sections, from `overview.html` and `paytable.html` in its folder.
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(__package__), jinja2.PackageLoader("pipeline", "variants")]),
        extensions=["jinja2.ext.do"],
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
        "section_title": section_title,
        "game_name": plots.game_name,
    }
    with_overview = [each for each in FEATURES if f"{each.key}/overview.html" in environment.list_templates(["html"])]
    environment.globals |= {
        "features": FEATURES,
        "overviews": {each.key: next(iter(each.titles.items())) for each in with_overview},
        "return_against_rate": plots.return_against_rate,
    }
    return environment
