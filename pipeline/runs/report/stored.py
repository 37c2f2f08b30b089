"""A run's stored rows as blocks, so that its report shows a paytable as a live result does."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from fractions import Fraction
from typing import TypeVar

from pipeline.blocks import Blocks, Cell, Fact, Heading, Marked, Note, Table, assumptions
from pipeline.engine.figures import Figures, HandFrequency
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Published
from pipeline.questions import sections
from pipeline.questions.chart.mistakes import LineUse
from pipeline.results import Number, Row
from pipeline.store.diff import Change

T = TypeVar("T")

_STATES_SHOWN = 100


def exact_pay(pay: Number) -> Fraction:
    """Parquet has pays as floats."""
    return Fraction(pay).limit_denominator(10**6)


def _as(kind: type[T], row: Row) -> T:
    """The row's columns that are fields of this dataclass."""
    return kind(**{each.name: row[each.name] for each in fields(kind)})  # type: ignore[arg-type]


def figures(paytable: Row) -> Blocks:
    """The row is loaded as the `Figures` that it was written from, and shown as `vpoker analyze` shows those."""
    hands, paid_coins = paytable["hands"], MAX_COINS if paytable["feature"] else paytable["coins"]
    stake = (paytable["mean_coins"] or paytable["coins"]) / paid_coins
    loaded = Figures(
        hands=tuple(_as(HandFrequency, hand | {"pay": exact_pay(hand["pay"])}) for hand in hands),
        rtp=Fraction(paytable["rtp_exact"]) if paytable["rtp_exact"] else paytable["rtp"],
        hit_frequency=paytable["hit_frequency"],
        variance=paytable["variance"],
        covariance=None,  # The variance is stored for the game's own plays.
        total_combinations=paytable["total_combinations"],
        stake=stake,
        rtp_error=paytable["rtp_error"] or 0,
        long_run_variance=paytable["long_run_variance"],
        line_wins={hand["hand_id"]: hand["hand_rtp"] * stake for hand in hands if "hand_rtp" in hand} or None,
    )
    yield Heading("Return table")
    yield from sections.main_figures(loaded, paid_coins, paytable["plays"] or 1)
    if paytable["published_percent"]:
        yield sections.published_fact(paytable["rtp"], Published(paytable["published_percent"], paytable["source"]))
    yield from (Fact(label, text) for label, text in json.loads(paytable["facts"] or "[]"))
    yield from assumptions(filter(None, [paytable["assumes"]]))


def bets(rows: Sequence[Row]) -> Blocks:
    yield Heading("Return by coins bet")
    yield Table(
        [
            {
                "Coins": str(bet["coins"]),
                "Return": format_percent(bet["rtp"], 4),
                "After tax": None if bet["net_rtp"] is None else format_percent(bet["net_rtp"], 4),
                "Variance, in squared bets": "not known" if bet["variance"] is None else f"{bet['variance']:,.2f}",
            }
            for bet in rows
        ]
    )
    yield from assumptions(dict.fromkeys(bet["assumes"] for bet in rows if bet["assumes"]))
    yield Note("Each bet has its own best strategy." if len(rows) > 1 else "The paytable describes only this bet.")


def states(rows: Sequence[Row]) -> Blocks:
    if len(rows) < 2:
        return
    likeliest = sorted(rows, key=lambda state: -state["probability"])[:_STATES_SHOWN]
    yield Heading("States")
    yield Note(
        "How often a deal is played in each state, and what that state is worth above the starting one, in five-coin "
        "bets. A state is named by what decides the hold, such as the sum of the multipliers showing."
    )
    yield Table(
        [
            {"State": each["state"], "Probability": f"{each['probability']:.4%}", "Value": f"{each['value']:+,.4f}"}
            for each in likeliest
        ],
        "tall",
    )
    if len(likeliest) < len(rows):
        yield Note(f"These are the {len(likeliest)} likeliest of {len(rows):,}. The table feature_states has them all.")


def chart(paytable: Row) -> Blocks:
    stored = paytable["chart"]
    yield Heading(f"{paytable['name']}: strategy chart", "sheet")
    yield sections.against_perfect("Return", stored["rtp"], stored["optimal_rtp"])
    yield from assumptions(filter(None, [paytable["assumes"]]))
    yield from sections.chart_lines([_as(LineUse, line) for line in paytable["chart_lines"]], [stored["legend"]])


def changes(first: Sequence[Row], paytables: Mapping[str, Row], total: int) -> Blocks:
    pages = {name: paytable["page"] for name, paytable in paytables.items()}
    yield changes_table([_as(Change, row) for row in first], pages)
    if len(first) < total:
        yield Note(f"The first {len(first):,} of {total:,} changes. The command vpoker diff lists them all.")


def changes_table(changes: Sequence[Change], pages: Mapping[str, str | None]) -> Table:
    """`pages` has the address of each paytable that has one."""

    def stated(rtp: float | None, assumes: str | None) -> str:
        return "" if rtp is None else f"{rtp:.6%} {assumes or ''}".strip()

    rows: list[dict[str, Cell]] = [
        {
            "Paytable": Marked(change.paytable_id, link=pages.get(change.paytable_id)),
            "Change": change.change,
            "Part": change.part,
            "Before": stated(change.rtp_before, change.assumes_before),
            "After": stated(change.rtp_after, change.assumes_after),
            "Points": "" if change.rtp_change is None else f"{100 * change.rtp_change:+.6f}",
            "Cause": Marked(f"UNEXPLAINED: {change.cause or 'the paytable did not change'}", "bad")
            if change.unexplained
            else change.cause,
        }
        for change in changes
    ]
    return Table(rows, "tall", wide=("Part", "Before"))
