"""The blocks that a stored run's report and the views of live results have in common."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from pipeline.blocks import Blocks, Cell, Fact, Held, Help, Note, Table, plural
from pipeline.paytable.amounts import exact_or_none, format_number, format_percent
from pipeline.paytable.model import Published

if TYPE_CHECKING:
    from pipeline.engine.figures import Figures, HandFrequency
    from pipeline.results import Number

    from .chart.mistakes import LineUse


AFTER_MONEY_RULES = "after taxes, tips and cash back"
HELD_CARDS = Help("Held cards are solid, and discards are outlined.")


def variance_unit(paid_coins: int, plays: int = 1) -> str:
    unit = f"in squared bets of {plural(paid_coins, 'coin')}, for each hand"
    return unit if plays == 1 else f"{unit} of {plays} plays"


def return_fact(rtp: Number, error: float) -> Fact:
    exact = exact_or_none(rtp)
    return Fact("Return", format_percent(rtp), f"exactly {exact}" if exact else f"proven to within {error:.0e}")


def rounds_to(rtp: Number, published_percent: str) -> bool:
    return f"{100 * float(rtp):.{len(published_percent.partition('.')[2])}f}" == published_percent


def published_fact(rtp: Number, published: Published) -> Fact:
    details = [published.source] if published.source else []
    if not published.agrees_with(Fraction(rtp)):
        details.append("it DISAGREES with ours: check the pays")
    elif not rounds_to(rtp, published.percent):
        details.append("one off in its last digit, as when a source cuts short or rounds twice")
    return Fact("Published return", f"{published.percent}%", "; ".join(details))


def volatility_fact(index: float | None) -> Fact:
    if index is None:
        return Fact("Volatility index", "not known")
    return Fact("Volatility index", f"{index:,.4f}", "at 90% confidence, per unit of the whole stake")


def variance_facts(figures: Figures, paid_coins: int, plays: int) -> Blocks:
    if figures.variance is None:
        yield Fact("Variance", "not known", "the rules give only the mean of a deal's win")
        return
    variance, long_run = float(figures.variance_at(plays) or 0), float(figures.long_run_variance_at(plays) or 0)
    yield Fact("Variance", f"{variance:,.6f}", variance_unit(paid_coins, plays))
    if abs(long_run - variance) > 1e-6:
        yield Fact("Long-run variance", f"{long_run:,.6f}", "in the same unit; a bankroll depends on this one")


def return_table(
    hands: Sequence[HandFrequency],
    returns: Mapping[str, Number],
    variances: Sequence[Number] = (),
    stake: Number | None = 1,
) -> Table:
    """`returns` has what each line adds, by hand id. Given the `stake`, in bets, every row multiplies out."""
    is_counted = all(hand.combinations is not None for hand in hands)
    means = [
        returns[hand.hand_id] * stake / hand.probability if hand.probability and stake else hand.pay for hand in hands
    ]
    pays_vary = any(not math.isclose(mean, hand.pay) for mean, hand in zip(means, hands, strict=True))
    rows: list[dict[str, Cell]] = [
        {
            "Hand": hand.hand,
            "Pay": format_number(hand.pay, ","),
            "Mean pay": f"{float(mean):,.4f}" if pays_vary else None,
            "Combinations": f"{hand.combinations:,}" if is_counted else None,
            "Probability": format_percent(hand.probability),
            "1 in": f"{float(1 / hand.probability):,.2f}" if hand.probability else "-",
            "Return": format_percent(returns[hand.hand_id], 4),
        }
        for hand, mean in zip(hands, means, strict=True)
    ]
    rows.append(
        {
            "Hand": "Total",
            "Combinations": f"{sum(hand.combinations or 0 for hand in hands):,}" if is_counted else None,
            "Probability": format_percent(1),
            "Return": format_percent(sum(returns.values()), 4),
        }
    )
    if variances:
        for row, share in zip(rows, [*variances, sum(variances)], strict=True):
            row["Variance"] = f"{float(share):,.5f}"
    pay = "mean pay, with multipliers and prizes," if pays_vary else "pay"
    fee = "" if stake in (1, None) else f", over the stake of {float(stake or 1):.6g} five-coin bets"
    caption = f"A line's return is its {pay} times its probability{fee}" if pays_vary or fee else ""
    return Table(rows, "returns", caption, wide=("Combinations", "Probability", "Variance"), has_total=True)


def main_figures(figures: Figures, paid_coins: int, plays: int) -> Blocks:
    # Where a line's pay varies, it has no one share of the variance.
    shares = [] if figures.line_wins else [hand.probability * (hand.pay - figures.ev) ** 2 for hand in figures.hands]
    yield return_table(figures.hands, figures.return_by_hand, shares, figures.stake)
    yield return_fact(figures.rtp, figures.rtp_error)
    yield Fact("House edge", format_percent(1 - figures.rtp))
    yield Fact("Hit frequency", format_percent(figures.hit_frequency))
    yield from variance_facts(figures, paid_coins, plays)
    if (variance := figures.variance_at(plays)) is not None:
        yield Fact("Standard deviation", f"{float(variance) ** 0.5:,.6f}", "in those bets")


def against_perfect(label: str, rtp: Number, optimal: Number, key: str = "") -> Fact:
    loss = f"{100 * float(optimal - rtp):.6f} points below perfect play's {format_percent(optimal)}"
    return Fact(label, format_percent(rtp), loss, key)


def chart_lines(lines: Sequence[LineUse], rules: Iterable[str]) -> Blocks:
    """A table for each number of wild cards dealt."""
    from .chart.chart import section_title

    for wilds, section in groupby(lines, lambda line: line.wilds):
        rows: list[dict[str, Cell]] = [
            {
                "": line.number,
                "Line": line.line,
                "Example": line.deal or "",
                "Hold": Held.of(line.deal, line.hold or "") if line.deal else "",
                "Deals": f"{line.probability:.3%}",
            }
            for line in section
        ]
        caption = section_title(wilds).capitalize() if any(line.wilds for line in lines) else ""
        yield Table(rows, "chart", caption, text_only=("Example", "Deals"))
    yield from map(Note, rules)
    yield HELD_CARDS
