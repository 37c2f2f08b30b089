"""Reading a run's small tables into pages, on its workers if it has any."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import jinja2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.cards.deck import Deck
from pipeline.errors import InputError
from pipeline.games.odds import Chain, Odds
from pipeline.games.registry import FEATURES
from pipeline.pages.html import static_text
from pipeline.paytable.section import Section
from pipeline.questions.chart.text import legend, read_chart
from pipeline.questions.floor.layout import stored_floor
from pipeline.questions.risk.model import ComputedRisk
from pipeline.questions.risk.walk import Walk
from pipeline.read.document import stated_deck
from pipeline.results import Row
from pipeline.runs.report.search import VOCABULARY, search_terms
from pipeline.runs.report.stored import exact_pay
from pipeline.runs.report.sweep import describe_sweep
from pipeline.runs.report.templating import feature_title, game_name, report_environment
from pipeline.store.diff import COMPARISONS
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, Run
from pipeline.store.schema import TABLES
from pipeline.units.executors import as_finished, even_slices
from pipeline.units.protocols import Executor

SESSION_HANDS = (500, 2_000, 10_000)

MOST_PAGES = 10_000  # A larger run shows only a selection,
SELECTED = 1_000  # of which half are its best, and half are spread evenly over the rest.

_PERCENTILES = (5, 25, 75, 95)
_CHANGES_SHOWN = 1_000
_PAGES_PER_UNIT = (50, 500)  # The least that is worth sending out, and the most.
_ON_FIRST_PAGE = (
    *("paytables", "changes", "high_low_starts"),
    *(table for each in COMPARISONS for table in each.results if "paytable_id" in TABLES[table].columns),
)
_ON_OWN_PAGE = (
    *(table for table in _ON_FIRST_PAGE if table not in ("changes", "high_low_starts")),
    "feature_states",
    "chart_lines",
)

RowsByPaytable = Callable[[str], dict[str, list[Row]]]  # From a table's name.


@dataclass(frozen=True)
class _Excerpt:
    """All that some pages need of a run. A worker that writes them may not see its files."""

    manifest: dict[str, Any]
    tables: dict[str, pa.Table]

    def rows(self, table: str) -> list[Row]:
        return self.tables[table].to_pylist() if table in self.tables else []


def build_report(run: Run, executor: Executor | None = None, direct: bool = False) -> Location:
    """Write the report, or replace it. Returns its first page. With `direct`, workers write the pages themselves."""
    folder = run.folder / REPORT
    _write(folder, {name: static_text(name) for name in ("style.css", "report.js", "plotly.js")})
    if "sweep" in run.row_counts:
        _write(
            folder,
            {"index.html": _environment().get_template("sweep.html").render(describe_sweep(run), run=run.manifest)},
        )
        return run.report
    if machines := run.rows("floor_machines"):
        blocks = stored_floor(machines, run.rows("floor_games"))
        _write(
            folder, {"floor.html": _environment().get_template("floor.html").render(blocks=blocks, run=run.manifest)}
        )
    tasks = {
        number: partial(_written, folder, render) if direct else render
        for number, render in enumerate(_plan(run, executor.slots() if executor else 1))
    }
    for _, pages in as_finished(executor, tasks) if executor else ((key, task()) for key, task in tasks.items()):
        _write(folder, pages)
    return run.report


def _write(folder: Location, pages: dict[str, str]) -> None:
    for name, text in pages.items():
        (folder / name).write(text.encode(), durable=False)  # `vpoker report` can write it again.


def _written(folder: Location, render: Callable[[], dict[str, str]]) -> dict[str, str]:
    _write(folder, render())
    return {}


def _plan(run: Run, slots: int) -> Iterator[Callable[[], dict[str, str]]]:
    """The first page, and then the paytables' own, some at a time."""
    ids, whole = _shown(run)
    manifest = {key: value for key, value in run.manifest.items() if key not in ("files", "inputs")}
    stored = [table for table in dict.fromkeys((*_ON_FIRST_PAGE, *_ON_OWN_PAGE)) if table in run.row_counts]
    tables = {table: run.read(table, ids if whole and table in _ON_OWN_PAGE else None) for table in stored}
    first = {name: table for name, table in tables.items() if name in _ON_FIRST_PAGE}
    if "changes" in first:
        first["changes"] = first["changes"].take(
            pc.sort_indices(first["changes"], [("unexplained", "descending")])[:_CHANGES_SHOWN]
        )
    yield partial(_first_page, _Excerpt(manifest, first), whole)
    size = min(max(math.ceil(len(ids) / (2 * slots)), _PAGES_PER_UNIT[0]), _PAGES_PER_UNIT[1])
    places = {
        name: pc.index_in(table["paytable_id"], ids).to_numpy()
        for name, table in tables.items()
        if name in _ON_OWN_PAGE
    }
    for some in even_slices(len(ids), size):
        own = {name: tables[name].filter((some.start <= at) & (at < some.stop)) for name, at in places.items()}
        yield partial(_own_pages, _Excerpt(manifest | {"warnings": []}, own))


def _shown(run: Run) -> tuple[pa.Array, Row | None]:
    """The ids of the paytables that get a page. If that is not all, also what the first page says of the whole."""
    if run.row_counts["paytables"] <= MOST_PAGES or "top_bet_rtp" not in run.columns("paytables"):
        return run.read("paytables", columns=["paytable_id"])["paytable_id"].combine_chunks(), None
    every = run.read("paytables", columns=["paytable_id", "game", "top_bet_rtp"])
    returns = every["top_bet_rtp"].to_numpy()
    ranked, best = np.argsort(-returns, kind="stable"), SELECTED // 2
    places = [*range(best), *np.linspace(best, len(ranked) - 1, SELECTED - best).astype(int)]
    whole = {"paytables": len(returns), "games": len(every["game"].unique()), "above": int((returns > 1).sum())}
    return every["paytable_id"].take(ranked[places]).combine_chunks(), whole | {"best": best}


def _own_pages(run: _Excerpt) -> dict[str, str]:
    context, template = _context(run), _environment().get_template("paytable.html")
    return {
        paytable["page"]: template.render(context, paytable=paytable, sessions=_sessions(paytable))
        for paytable in _paytables(run, context["by_paytable"])
    }


def _first_page(run: _Excerpt, whole: Row | None) -> dict[str, str]:
    context = _context(run)
    paytables = _paytables(run, context["by_paytable"])
    template = _environment().get_template("index.html")
    page = template.render(
        context,
        whole=whole,
        paytables=paytables,
        by_id={paytable["paytable_id"]: paytable for paytable in paytables},
        to_compare={paytable["paytable_id"]: _to_compare(paytable) for paytable in paytables},
        terms={paytable["paytable_id"]: _search_terms(paytable) for paytable in paytables},
        vocabulary=VOCABULARY,
        changes=run.rows("changes") if "changes" in run.tables else None,
        starts=run.rows("high_low_starts"),
    )
    return {"index.html": page}


def _context(run: _Excerpt) -> dict[str, Any]:
    return {"run": run.manifest, "rows": cache(run.rows), "by_paytable": cache(partial(_by_paytable, run))}


def _by_paytable(run: _Excerpt, table: str) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in run.rows(table):
        rows[row["paytable_id"]].append(row)
    return rows


def _paytables(run: _Excerpt, by_paytable: RowsByPaytable) -> list[Row]:
    """Each paytable's row at its largest bet, with its rows of the other tables. Feature games come last."""

    def described(paytable: Row) -> Row:
        own, feature = paytable["paytable_id"], paytable.get("feature")
        # Each way to play names its tables of returns and of hit frequencies, and the ordinary game's come first.
        stored = next(each for each in COMPARISONS if by_paytable(each.results[0])[own])
        bets, hands = (by_paytable(table)[own] for table in stored.results[:2])
        largest = max(bets, key=lambda bet: bet["coins"])
        hands = [hand for hand in hands if hand["coins"] == largest["coins"]]
        return {
            **dict.fromkeys(("plays", "rtp_error", "long_run_variance")),
            **largest,
            **paytable,
            "feature": feature,
            "family": feature_title(feature) if feature else game_name(paytable["game"]),
            "assumes": largest.get("assumes") or _assumed_rate(largest),
            # An id is the user's text, so it stays out of paths.
            "page": f"{hashlib.sha256(own.encode()).hexdigest()[:16]}.html",
            "bets": bets,
            "hands": hands,
            "return_by_hand": _return_by_hand(hands, largest["rtp"]),
            "states": by_paytable("feature_states")[own],
            "chart": next((_with_legend(chart, paytable) for chart in by_paytable("charts")[own]), None),
            "chart_lines": by_paytable("chart_lines")[own],
        }

    return sorted(map(described, run.rows("paytables")), key=lambda row: (row["feature"] or "", row["paytable_id"]))


def _assumed_rate(row: Row) -> str | None:
    """The first release stored only this of what a return rests on."""
    return (
        f"at {'an assumed' if row['rate_is_assumed'] else 'a'} rate of {100 * row['rate']:.6g}%"
        if "rate" in row
        else None
    )


def _return_by_hand(hands: list[Row], rtp: float) -> dict[str, float]:
    """Without multipliers it is not stored: it is in proportion to the line's mean pay, whatever the fee."""
    wins = {hand["hand_id"]: hand.get("hand_rtp", hand["pay"] * hand["probability"]) for hand in hands}
    return {hand_id: win and rtp * win / sum(wins.values()) for hand_id, win in wins.items()}


def _search_terms(paytable: Row) -> Row:
    pays = [exact_pay(hand["pay"]) for hand in paytable["hands"] if hand["pay"]]
    return search_terms(paytable, pays, paytable["plays"] if (paytable["plays"] or 1) > 1 else None)


def _to_compare(paytable: Row) -> Row:
    pays = [(hand["hand"], hand["pay"]) for hand in paytable["hands"] if hand["pay"]]
    keys = ("name", "rtp", "net_rtp", "variance", "hit_frequency", "assumes")
    return {key: paytable[key] for key in keys} | {"pays": pays}


def _with_legend(chart: Row, paytable: Row) -> Row:
    """The first release did not store a chart's legend, so there it is worked out from the chart's lines."""
    if "legend" in chart:
        return chart
    deck = stated_deck(Section.parse(paytable["definition"]), paytable["paytable_id"]) or Deck()
    return chart | {"legend": " ".join(legend(read_chart(chart["chart"], deck, 0)))}


def _sessions(paytable: Row) -> list[Row]:
    """Only in the ordinary game do the hit frequencies decide how a session ends."""
    if paytable["feature"]:
        return []
    coins, hands = paytable["coins"], paytable["hands"]
    pays = [exact_pay(hand["pay"]) * coins for hand in hands]
    odds = Odds(pays, range(len(pays)), np.ones(1), np.array([[hand["probability"] for hand in hands]]), 1)
    risk = ComputedRisk(Walk.bracket(Chain.independent(coins, odds), coins))

    def session(deals: int) -> Row:
        spread = risk.spread(deals)
        ends = dict(zip(_PERCENTILES, spread.quantiles(np.array(_PERCENTILES) / 100).tolist(), strict=True))
        return {
            "hands": deals,
            "rounded": len(risk.grids) > 1,
            "percentiles": ends,
            "chance_ahead": spread.chance_ahead,
        }

    try:
        return list(map(session, SESSION_HANDS))
    except InputError:  # A pay so large that the results cannot be laid out.
        return []


@cache
def _environment() -> jinja2.Environment:
    """A feature adds its own sections, from `overview.html` and `paytable.html` in its folder."""
    environment = report_environment(jinja2.PackageLoader("pipeline", "games"))
    templates = environment.list_templates(["html"])
    environment.globals |= {
        "features": FEATURES,
        "overviews": {f.key: next(iter(f.titles.items())) for f in FEATURES if f"{f.key}/overview.html" in templates},
    }
    return environment
