"""The pieces of a risk's layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.blocks import Blocks, Fact, Heading, Note, Plot
from pipeline.pages.plots import (
    GREEN,
    RED,
    axis,
    dashed_line,
    plot_of,
)
from pipeline.paytable.amounts import format_rate
from pipeline.results import Number, Row

if TYPE_CHECKING:
    from pipeline.games.variant import Bet
    from pipeline.questions.risk.cycles import HandPays
    from pipeline.questions.risk.model import RuinPoint
    from pipeline.questions.risk.rebates import Rebate
    from pipeline.questions.risk.session import ResultBin, Results
    from pipeline.results import Number


def session_results(bins: Sequence[ResultBin], scale: float, unit: str) -> Row:
    """Here and below, amounts are in bets, and one bet is `scale` of the `unit`."""
    trace = {
        "type": "bar",
        "x": [scale * (each.low + each.high) / 2 for each in bins],
        "y": [each.chance for each in bins],
        "customdata": [(scale * each.low, scale * each.high) for each in bins],
        "marker": {"color": [GREEN if each.low >= 0 else RED for each in bins]},
        "hovertemplate": "%{customdata[0]:,.0f} to %{customdata[1]:,.0f}: %{y:.2%}<extra></extra>",
    }
    return plot_of([trace], axis(f"Result ({unit})", ",~r"), axis("Chance", ".1~%"), bargap=0.08)


def ruin_by_bankroll(points: Sequence[RuinPoint], own: Number | None, scale: float, unit: str) -> Row:
    trace = {
        "x": [scale * point.bankroll for point in points],
        "y": [point.ruin_probability for point in points],
        "mode": "lines",
        "fill": "tozeroy",
        "fillcolor": "rgba(221,85,85,.13)",
        "line": {"color": RED},
        "hovertemplate": "%{y:.2%} with %{x:,.0f}<extra></extra>",
    }
    marks = [dashed_line("x", scale * own)] if own and own <= points[-1].bankroll else []
    return plot_of([trace], axis(f"Bankroll ({unit})", ",~r"), axis("Chance of ruin", ".0%"), shapes=marks)


class Amounts:
    """Amounts in bets, which are shown as money too where a coin has a value."""

    def __init__(self, bet: Bet) -> None:
        money = bet.paytable.money
        self.money, self.paid_coins = money if money and money.denomination else None, bet.paid_coins
        self.scale = float(self.money.amount(bet.paid_coins) or 0) if self.money else 1.0
        self.unit = (self.money.currency or "$") if self.money else "bets"

    def both(self, bets: Number, sign: str = "") -> tuple[str, str]:
        """The money if there is any, and then the bets."""
        in_bets = f"{float(bets):{sign},.2f}".removesuffix(".00") + (" bet" if abs(bets) == 1 else " bets")
        if not self.money:
            return in_bets, ""
        return (sign if bets > 0 else "") + self.money.show(bets * self.paid_coins), in_bets

    def text(self, bets: Number) -> str:
        first, second = self.both(bets)
        return f"{first}, or {second}" if second else first

    def fact(self, label: str, bets: Number, key: str, sign: str = "") -> Fact:
        return Fact(label, *self.both(bets, sign), key)


def within(error: float | None) -> str:
    """An error too small to reach the digits shown goes unsaid."""
    return f"to within {100 * error:.2g} points" if error and error >= 5e-7 else ""


def results_blocks(results: Results, amounts: Amounts) -> Blocks:
    if results.histogram:
        figure = session_results(results.histogram, amounts.scale, amounts.unit)
        yield Plot(figure, "The chance of each result", "results")
    ends = {share: amounts.both(result, "+")[0] for share, result in results.percentiles.items()}
    for label, low in (("Half end from", 25), ("90% end from", 5), ("98% end from", 1)):
        yield Fact(label, f"{ends[low]} to {ends[100 - low]}")
    yield Fact("Median", ends[50])


def rebate_blocks(rebate: Rebate, amounts: Amounts) -> Blocks:
    yield Heading(f"With {format_rate(rebate.rate)} of a session's loss returned")
    if rebate.expected_rebate is not None and rebate.expected_result is not None:
        yield amounts.fact("Expected result of every deal", rebate.expected_result, "rebated", "+")
        yield amounts.fact("The rebate in that", rebate.expected_rebate, "rebate")
    if not (best := rebate.best):
        yield Note("This game does not lose, so it is best never to stop.")
        return
    yield amounts.fact("Stop when down", best.stop_loss, "stop-loss")
    yield amounts.fact("Or when up", best.stop_win, "stop-win")
    yield amounts.fact("Expected result then", best.expected_result, "stopped", "+")
    yield Fact("Expected deals", f"{best.expected_deals:,.1f}", key="deals")
    if best.expected_result < 0:
        yield Note("Even so, it is better not to play.")
    yield Note("Only the figures in this section count the rebate.")


def hand_pay_blocks(pays: HandPays, amounts: Amounts) -> Blocks:
    yield Heading(f"Hand pays: deals that win at least {amounts.text(pays.threshold)}")
    if not (pays.cycle and pays.mean_pay):
        yield Note("No deal wins that much.")
        return
    yield Fact("One in", f"{pays.cycle:,.1f} deals", key="hand-pay-cycle")
    yield amounts.fact("Mean pay", pays.mean_pay, "mean-pay")
    if pays.expected_sum is not None:
        yield Fact("Expected number", f"{pays.expected_count:,.4f}", key="hand-pays")
        yield amounts.fact("Expected sum, before tax", pays.expected_sum, "hand-paid")
        yield Fact("Chance of any", f"{pays.chance_of_any:.4%}", key="any")
