"""Reading a run's small tables into pages."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator

import jinja2
import numpy as np

from pipeline.cards.deck import Deck
from pipeline.charts.text import legend, read_chart
from pipeline.errors import InputError
from pipeline.load.document import stated_deck
from pipeline.paytable.section import Section
from pipeline.report.search import VOCABULARY, search_terms
from pipeline.report.stored import exact_pay
from pipeline.report.sweep import describe_sweep
from pipeline.report.templating import feature_title, game_name, new_environment, static_text
from pipeline.results import Row
from pipeline.risk.model import ComputedRisk
from pipeline.risk.walk import Walk
from pipeline.store.diff import COMPARISONS
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, Run
from pipeline.variants.odds import Chain, Odds
from pipeline.variants.registry import FEATURES

SESSION_HANDS = (500, 2_000, 10_000)

RowsByPaytable = Callable[[str], dict[str, list[Row]]]  # From a table's name.


def build_report(run: Run) -> Location:
    """Write the report, or replace it. Returns its first page."""
    for name, text in _files(run):
        (run.folder / REPORT / name).write(text.encode())
    return run.report


def _files(run: Run) -> Iterator[tuple[str, str]]:
    by_paytable = functools.cache(functools.partial(_by_paytable, run))
    templates = _templates(run, by_paytable)
    for name in ("style.css", "report.js", "plotly.js"):
        yield name, static_text(name)
    if "sweep" in run.row_counts:
        yield "index.html", templates.get_template("sweep.html").render(describe_sweep(run))
        return
    paytables = _paytables(run, by_paytable)
    for paytable in paytables:
        page = templates.get_template("paytable.html").render(paytable=paytable, sessions=_sessions(paytable))
        yield paytable["page"], page
    index = templates.get_template("index.html").render(
        paytables=paytables,
        by_id={paytable["paytable_id"]: paytable for paytable in paytables},
        to_compare={paytable["paytable_id"]: _to_compare(paytable) for paytable in paytables},
        terms={paytable["paytable_id"]: _search_terms(paytable) for paytable in paytables},
        vocabulary=VOCABULARY,
        changes=run.rows("changes") if "changes" in run.row_counts else None,
        starts=run.rows("high_low_starts"),
    )
    yield "index.html", index


def _by_paytable(run: Run, table: str) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in run.rows(table):
        rows[row["paytable_id"]].append(row)
    return rows


def _paytables(run: Run, by_paytable: RowsByPaytable) -> list[Row]:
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
    pays, chances = (
        [exact_pay(hand["pay"]) * coins for hand in hands],
        np.array([[hand["probability"] for hand in hands]]),
    )
    risk = ComputedRisk(
        Walk.bracket(Chain.independent(coins, Odds(pays, range(len(pays)), np.ones(1), chances, 1)), coins)
    )
    try:
        return [
            {"hands": deals, "rounded": len(risk.grids) > 1, **vars(risk.results(deals))} for deals in SESSION_HANDS
        ]
    except InputError:  # A pay so large that the results cannot be laid out.
        return []


def _templates(run: Run, by_paytable: RowsByPaytable) -> jinja2.Environment:
    """A feature adds its own sections, from `overview.html` and `paytable.html` in its folder."""
    environment = new_environment(jinja2.PackageLoader("pipeline", "variants"))
    templates = environment.list_templates(["html"])
    environment.globals |= {
        "run": run.manifest,
        "rows": functools.cache(run.rows),
        "by_paytable": by_paytable,
        "features": FEATURES,
        "overviews": {f.key: next(iter(f.titles.items())) for f in FEATURES if f"{f.key}/overview.html" in templates},
    }
    return environment
