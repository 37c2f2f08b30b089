"""A risk as a result, and its layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pipeline.blocks import Blocks, Fact, Heading, Help, Note, Plot, plural
from pipeline.games.variant import Bet
from pipeline.pages.plots import GREEN, RED, axis, dashed_line, plot_of
from pipeline.paytable.amounts import format_percent, format_rate
from pipeline.questions.bet_results import MoneyResult
from pipeline.questions.sections import variance_facts
from pipeline.results import NOT_A_KEY, Number, Row

from .cycles import Chase, HandPays, RoyalCycle
from .model import Exposure, RuinPoint
from .rebates import Rebate
from .session import ResultBin, Results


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


_ANSWER = ("rtp", "hands", "bankroll", "ruin_probability", "ruin", "bankroll_needed", "kelly_bankroll")


@dataclass(frozen=True)
class PlaysVariance:
    plays: int
    variance: Number | None


@dataclass(frozen=True)
class BetReturn:
    coins: int
    rtp: Number
    cost: Number  # How far it is below the largest bet's.


@dataclass(frozen=True, repr=False)
class Risk(MoneyResult):
    """Amounts are in bets: the coins that one hand's win is paid on. Only `variance` counts any doubling."""

    hands: int | None
    bankroll: Fraction | None
    ruin: Fraction  # The chance that `bankroll_needed` is for.
    ruin_probability: float | None
    ruin_error: float | None
    bankroll_needed: float | None  # None if none is enough.
    ruin_by_bankroll: tuple[RuinPoint, ...]
    kelly_bankroll: float | None
    n0: float | None  # The deals at which the expected gain is one standard deviation. None for a losing game.
    results: Results | None  # With every deal played, whatever the bankroll.
    results_within_bankroll: Results | None  # For a player who stops at ruin.
    until_hit: Chase | None
    until_meter_hits: Exposure | None  # For life with a meter: the same, if one stops when the first meter hits.
    rebate: Rebate | None
    hand_pays: HandPays | None
    sessions_sampled: int | None  # None if the figures are computed. Otherwise their errors are three standard errors.
    royal: RoyalCycle | None
    variance_by_plays: tuple[PlaysVariance, ...]  # Without doubling.
    by_coins: tuple[BetReturn, ...]
    bankroll_amount: Fraction | None  # These three are in money, where a coin has a value.
    bankroll_needed_amount: Fraction | None
    kelly_bankroll_amount: Fraction | None
    doubles: int = field(metadata=NOT_A_KEY)

    headline = ("paytable_id", "rtp", "variance", "ruin_probability", "bankroll_needed")

    def rows(self) -> list[Row]:
        """The variance for each number of plays. The answer stands in the row of the plays asked about."""
        return [
            vars(each) | {key: getattr(self, key) if each.plays == self.plays else None for key in _ANSWER}
            for each in self.variance_by_plays
        ]

    def layout(self) -> Blocks:
        amounts = Amounts(self.bet)
        yield Heading(_horizon(self))
        yield from _answer(self, amounts)
        yield from _game(self)
        if self.sessions_sampled:
            yield Note(
                f"SAMPLED from {self.sessions_sampled:,} sessions. Each error is three standard errors.", "notice"
            )
        yield Help(
            f"A bet is {plural(self.bet.paid_coins, 'coin')}. Ruin is being unable to cover the next deal. "
            "Amounts count any taxes, tips and cash back."
        )
        if self.rebate:
            yield from rebate_blocks(self.rebate, amounts)
        if self.hand_pays:
            yield from hand_pay_blocks(self.hand_pays, amounts)
        if results := self.results_within_bankroll or self.results:
            yield Heading(
                "How a session ends, " + ("stopping at ruin" if self.bankroll else "with every deal played"), "half"
            )
            yield from results_blocks(results, amounts)
        if points := self.ruin_by_bankroll:
            yield Heading("Ruin, by bankroll", "half")
            figure = ruin_by_bankroll(points, self.bankroll, amounts.scale, amounts.unit)
            yield Plot(figure, "The chance of ruin for each bankroll", "ruin")
            if self.bankroll and self.bankroll <= points[-1].bankroll:
                yield Help("The dashed line is your bankroll.")


def _horizon(found: Risk) -> str:
    game = found.title if found.plays == 1 else f"{found.title}, {found.plays} plays"
    if found.hands:
        return f"{game}: {plural(found.hands, 'deal')}"
    return f"{game}: until {found.until_hit.hand} hits" if found.until_hit else f"{game}: playing for life"


def _answer(found: Risk, amounts: Amounts) -> Blocks:
    if results := found.results_within_bankroll or found.results:
        yield amounts.fact("Expected result", results.mean, "mean", "+")
        yield Fact("Chance of being ahead", f"{results.chance_ahead:.4%}", within(results.error), "ahead")
    elif chase := found.until_hit:
        yield Fact("Cycle", f"{chase.cycle:,.1f} deals", "with its pay fixed", "cycle")
        yield amounts.fact("Expected cost before it", chase.expected_cost, "cost")
        yield amounts.fact("Expected result with it", chase.expected_result, "mean", "+")
    if until := found.until_meter_hits:
        if until.ruin_probability is not None:
            yield Fact("Ruin before the meter hits", f"{until.ruin_probability:.4%}", within(until.ruin_error), "meter")
        yield amounts.fact("Bankroll until the meter hits", until.bankroll_needed or 0, "meter-needed")
    if not (found.hands or found.bankroll_needed):
        yield Note("Ruin is certain: the game returns no more than 100%, so no bankroll is enough for life.")
        return
    if found.ruin_probability is not None and found.bankroll is not None:
        details = filter(None, [f"with {amounts.text(found.bankroll)}", within(found.ruin_error)])
        yield Fact("Chance of ruin", f"{found.ruin_probability:.4%}", "; ".join(details), "ruin")
    if found.bankroll_needed is not None:
        yield amounts.fact(f"Bankroll for {format_rate(found.ruin)} ruin", found.bankroll_needed, "needed")
    if found.kelly_bankroll:
        yield amounts.fact("Kelly bankroll", found.kelly_bankroll, "kelly")
    if found.n0:
        yield Fact("N0", f"{found.n0:,.0f} deals", "by then the expected gain is one standard deviation", "n0")


def _game(found: Risk) -> Blocks:
    yield Fact("Return", format_percent(found.rtp))
    yield from variance_facts(found.figures, found.bet.paid_coins, found.plays)
    if found.doubles and found.variance is not None:
        yield Fact("Variance with double up", f"{float(found.variance):,.6f}", "in the same unit")
    yield from found.money_facts()
    if royal := found.royal:
        between = f"between royals the return is {format_percent(royal.rtp_between, 4)}"
        yield Fact("Royal cycle", f"{float(royal.cycle):,.1f} hands", between)
