"""Reading a run's small tables into pages, on its workers if it has any.

A report has a first page, which lists the paytables, and a page for each of them. A worker may not see the run's files,
so it is sent an *excerpt*: the manifest, and only those rows that its pages need.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.cards.deck import Deck
from pipeline.errors import InputError
from pipeline.games.odds import Chain, Odds
from pipeline.pages.html import static_text
from pipeline.paytable.section import Section
from pipeline.questions.chart.text import legend, read_chart
from pipeline.questions.floor.layout import stored_floor
from pipeline.questions.risk.model import ComputedRisk
from pipeline.questions.risk.walk import Walk
from pipeline.read.draft import stated_deck
from pipeline.results import Row
from pipeline.store.diff import COMPARISONS
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, Run
from pipeline.store.schema import TABLES
from pipeline.units.executors import as_finished, slices_for
from pipeline.units.protocols import Executor

from .search import VOCABULARY, search_terms
from .stored import exact_pay
from .sweep import describe_sweep
from .templating import feature_title, game_name, report_environment

SESSION_HANDS = (500, 2_000, 10_000)

MOST_PAGES = 10_000  # A larger run shows only a selection,
SELECTED = 1_000  # of which half are its best, and half are spread evenly over the rest.

_PERCENTILES = (5, 25, 75, 95)
_CHANGES_SHOWN = 1_000
_PAGES_PER_UNIT = (50, 500)  # The least that is worth sending out, and the most.

# Tables with a `paytable_id`: those that every page needs, and those that only a paytable's own page does.
_RESULTS = (
    "paytables",
    *(table for each in COMPARISONS for table in each.results if "paytable_id" in TABLES[table].columns),
)
_DETAILS = ("feature_states", "chart_lines")

Pages = dict[str, str]  # The text of each, by its file's name.


class _Session(NamedTuple):
    hands: int
    rounded: bool  # Some pays were rounded down for it.
    percentiles: dict[int, float]  # Of the result, in bets.
    chance_ahead: float


class _Excerpt(NamedTuple):
    manifest: Row
    tables: dict[str, pa.Table]

    def rows(self, table: str) -> list[Row]:
        """As in a query, a column that an older release did not store is null."""
        if table not in self.tables:
            return []
        blank = dict.fromkeys(TABLES[table].columns)
        return [blank | row for row in self.tables[table].to_pylist()]

    def by_paytable(self, table: str) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        for row in self.rows(table):
            rows[row["paytable_id"]].append(row)
        return rows

    def context(self) -> Row:
        """What any template may use."""
        return {"run": self.manifest, "rows": cache(self.rows), "by_paytable": cache(self.by_paytable)}


def build_report(run: Run, executor: Executor | None = None, direct: bool = False) -> Location:
    """Write the report, or replace it. Returns its first page. With `direct`, workers write the pages themselves."""
    folder = run.folder / REPORT
    pages = {name: static_text(name) for name in ("style.css", "report.js", "plotly.js")}
    tasks = []
    if "sweep" in run.row_counts:
        pages["index.html"] = _render("sweep.html", **describe_sweep(run), run=run.manifest)
    else:
        tasks = [partial(_written, folder, render) if direct else render for render in _plan(run, executor)]
    if machines := run.rows("floor_machines"):
        pages["floor.html"] = _render(
            "floor.html", blocks=stored_floor(machines, run.rows("floor_games")), run=run.manifest
        )
    _write(folder, pages)
    for _, pages in as_finished(executor, dict(enumerate(tasks))):
        _write(folder, pages)
    return run.report


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def _write(folder: Location, pages: Pages) -> None:
    for name, text in pages.items():
        (folder / name).write(text.encode(), durable=False)  # `vpoker report` can write it again.


def _written(folder: Location, render: Callable[[], Pages]) -> Pages:
    _write(folder, render())
    return {}


def _plan(run: Run, executor: Executor | None) -> Iterator[Callable[[], Pages]]:
    """The first page, and then the paytables' own, some at a time."""
    ids, whole = _shown(run)
    manifest = {key: value for key, value in run.manifest.items() if key not in ("files", "inputs")}

    def read(names: Iterable[str], only: pa.Array | None = None) -> dict[str, pa.Table]:
        return {name: run.read(name, only) for name in names if name in run.row_counts}

    results, details = (read(names, ids if whole else None) for names in (_RESULTS, _DETAILS))
    first = results | read(["changes", "high_low_starts"])
    if "changes" in first:
        unexplained_first = pc.sort_indices(first["changes"], [("unexplained", "descending")])
        first["changes"] = first["changes"].take(unexplained_first[:_CHANGES_SHOWN])
    yield partial(_first_page, _Excerpt(manifest, first), whole)
    tables = results | details
    numbers = {name: pc.index_in(table["paytable_id"], ids).to_numpy() for name, table in tables.items()}
    for some in slices_for(executor, len(ids), *_PAGES_PER_UNIT):
        own = {
            name: tables[name].filter((some.start <= number) & (number < some.stop)) for name, number in numbers.items()
        }
        yield partial(_own_pages, _Excerpt(manifest | {"warnings": []}, own))


def _shown(run: Run) -> tuple[pa.Array, Row | None]:
    """The ids of the paytables that get a page. If that is not all, also what the first page says of the whole."""
    if run.row_counts["paytables"] <= MOST_PAGES or "top_bet_rtp" not in run.columns("paytables"):
        return run.read("paytables", columns=["paytable_id"])["paytable_id"].combine_chunks(), None
    every = run.read("paytables", columns=["paytable_id", "game", "top_bet_rtp"])
    returns = every["top_bet_rtp"].to_numpy()
    ranked, best = np.argsort(-returns, kind="stable"), SELECTED // 2
    ranks = [*range(best), *np.linspace(best, len(ranked) - 1, SELECTED - best).astype(int)]
    whole = {"paytables": len(returns), "games": len(every["game"].unique()), "above": int((returns > 1).sum())}
    return every["paytable_id"].take(ranked[ranks]).combine_chunks(), whole | {"best": best}


def _own_pages(run: _Excerpt) -> Pages:
    context = run.context()
    return {
        paytable["page"]: _render("paytable.html", **context, paytable=paytable, sessions=_sessions(paytable))
        for paytable in _paytables(run, context["by_paytable"])
    }


def _first_page(run: _Excerpt, whole: Row | None) -> Pages:
    context = run.context()
    paytables = _paytables(run, context["by_paytable"])
    by_id = {paytable["paytable_id"]: paytable for paytable in paytables}
    page = _render(
        "index.html",
        **context,
        whole=whole,
        paytables=paytables,
        by_id=by_id,
        to_compare={key: _to_compare(paytable) for key, paytable in by_id.items()},
        terms={key: _search_terms(paytable) for key, paytable in by_id.items()},
        vocabulary=VOCABULARY,
        changes=run.rows("changes") if "changes" in run.tables else None,
        starts=run.rows("high_low_starts"),
    )
    return {"index.html": page}


def _paytables(run: _Excerpt, by_paytable: Callable[[str], dict[str, list[Row]]]) -> list[Row]:
    """Each paytable's row at its largest bet, with its rows of the other tables. Feature games come last."""
    blank = dict.fromkeys(TABLES["feature_returns"].columns)

    def described(paytable: Row) -> Row:
        own, feature = paytable["paytable_id"], paytable["feature"]
        # Each way to play names its tables of returns and of hit frequencies, and the ordinary game's come first.
        stored = next(each for each in COMPARISONS if by_paytable(each.results[0])[own])
        bets, hands = (by_paytable(table)[own] for table in stored.results)
        largest = max(bets, key=lambda bet: bet["coins"])
        return {
            **blank,
            **largest,
            **paytable,
            "family": feature_title(feature) if feature else game_name(paytable["game"]),
            "assumes": largest["assumes"] or _stated_rate(largest),
            # An id is the user's text, so it stays out of paths.
            "page": f"{hashlib.sha256(own.encode()).hexdigest()[:16]}.html",
            "bets": bets,
            "hands": [hand for hand in hands if hand["coins"] == largest["coins"]],
            "states": by_paytable("feature_states")[own],
            "chart": next((_with_legend(chart, paytable) for chart in by_paytable("charts")[own]), None),
            "chart_lines": by_paytable("chart_lines")[own],
        }

    return sorted(map(described, run.rows("paytables")), key=lambda row: (row["feature"] or "", row["paytable_id"]))


def _stated_rate(row: Row) -> str | None:
    """Split Card's return is never shown without its rate, even where the paytable gives that."""
    if "rate" not in row:
        return None
    return f"at {'an assumed' if row['rate_is_assumed'] else 'a'} rate of {100 * row['rate']:.6g}%"


def _search_terms(paytable: Row) -> Row:
    pays = [exact_pay(hand["pay"]) for hand in paytable["hands"] if hand["pay"]]
    return search_terms(paytable, pays, paytable["plays"] if (paytable["plays"] or 1) > 1 else None)


def _to_compare(paytable: Row) -> Row:
    pays = [(hand["hand"], hand["pay"]) for hand in paytable["hands"] if hand["pay"]]
    keys = ("name", "rtp", "net_rtp", "variance", "hit_frequency", "assumes")
    return {key: paytable[key] for key in keys} | {"pays": pays, "settings": json.loads(paytable["facts"] or "[]")}


def _with_legend(chart: Row, paytable: Row) -> Row:
    """The first release did not store a chart's legend, so there it is worked out from the chart's lines."""
    if chart["legend"] is not None:
        return chart
    deck = stated_deck(Section.parse(paytable["definition"]), paytable["paytable_id"]) or Deck()
    return chart | {"legend": " ".join(legend(read_chart(chart["chart"], deck, 0)))}


def _sessions(paytable: Row) -> list[_Session]:
    """Only in the ordinary game do the hit frequencies decide how a session ends."""
    if paytable["feature"]:
        return []
    coins, hands = paytable["coins"], paytable["hands"]
    pays = [exact_pay(hand["pay"]) * coins for hand in hands]
    odds = Odds(pays, range(len(pays)), np.ones(1), np.array([[hand["probability"] for hand in hands]]), 1)
    risk = ComputedRisk(Walk.bracket(Chain.independent(coins, odds), coins))

    def session(deals: int) -> _Session:
        spread = risk.spread(deals)
        ends = dict(zip(_PERCENTILES, spread.quantiles(np.array(_PERCENTILES) / 100).tolist(), strict=True))
        return _Session(deals, len(risk.grids) > 1, ends, spread.chance_ahead)

    try:
        return list(map(session, SESSION_HANDS))
    except InputError:  # A pay so large that the results cannot be laid out.
        return []


@cache
def _environment() -> jinja2.Environment:
    """Split Card's sections are in its own folder."""
    return report_environment(jinja2.PackageLoader("pipeline", "games"))
