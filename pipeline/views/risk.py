"""Sessions, bankrolls and simulations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_percent, format_rate
from pipeline.report import plots
from pipeline.report.blocks import Blocks, Fact, Heading, Help, Note, Plot, Table, plural
from pipeline.report.sections import variance_facts, variance_unit
from pipeline.views.games import money_facts

if TYPE_CHECKING:
    from pipeline.api.playing import Simulation
    from pipeline.api.risks import Risk
    from pipeline.api.session_paths import SessionPath
    from pipeline.results import Number
    from pipeline.risk.cycles import HandPays
    from pipeline.risk.rebates import Rebate
    from pipeline.risk.session import Results
    from pipeline.variants.variant import Bet


class _Amounts:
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


def risk(found: Risk) -> Blocks:
    amounts = _Amounts(found.bet)
    yield Heading(_horizon(found))
    yield from _answer(found, amounts)
    yield from _game(found)
    if found.sessions_sampled:
        yield Note(f"SAMPLED from {found.sessions_sampled:,} sessions. Each error is three standard errors.", "notice")
    yield Help(
        f"A bet is {plural(found.bet.paid_coins, 'coin')}. Ruin is being unable to cover the next deal. "
        "Amounts count any taxes, tips and cash back."
    )
    if found.rebate:
        yield from _rebate(found.rebate, amounts)
    if found.hand_pays:
        yield from _hand_pays(found.hand_pays, amounts)
    if results := found.results_within_bankroll or found.results:
        yield Heading(
            "How a session ends, " + ("stopping at ruin" if found.bankroll else "with every deal played"), "half"
        )
        yield from _results(results, amounts)
    if points := found.ruin_by_bankroll:
        yield Heading("Ruin, by bankroll", "half")
        figure = plots.ruin_by_bankroll(points, found.bankroll, amounts.scale, amounts.unit)
        yield Plot(figure, "The chance of ruin for each bankroll", "ruin")
        if found.bankroll and found.bankroll <= points[-1].bankroll:
            yield Help("The dashed line is your bankroll.")


def _horizon(found: Risk) -> str:
    game = found.title if found.plays == 1 else f"{found.title}, {found.plays} plays"
    if found.hands:
        return f"{game}: {plural(found.hands, 'deal')}"
    return f"{game}: until {found.until_hit.hand} hits" if found.until_hit else f"{game}: playing for life"


def _answer(found: Risk, amounts: _Amounts) -> Blocks:
    if results := found.results_within_bankroll or found.results:
        yield amounts.fact("Expected result", results.mean, "mean", "+")
        yield Fact("Chance of being ahead", f"{results.chance_ahead:.4%}", _within(results.error), "ahead")
    elif chase := found.until_hit:
        yield Fact("Cycle", f"{chase.cycle:,.1f} deals", "with its pay fixed", "cycle")
        yield amounts.fact("Expected cost before it", chase.expected_cost, "cost")
        yield amounts.fact("Expected result with it", chase.expected_result, "mean", "+")
    if until := found.until_meter_hits:
        if until.ruin_probability is not None:
            yield Fact(
                "Ruin before the meter hits", f"{until.ruin_probability:.4%}", _within(until.ruin_error), "meter"
            )
        yield amounts.fact("Bankroll until the meter hits", until.bankroll_needed or 0, "meter-needed")
    if not (found.hands or found.bankroll_needed):
        yield Note("Ruin is certain: the game returns no more than 100%, so no bankroll is enough for life.")
        return
    if found.ruin_probability is not None and found.bankroll is not None:
        details = filter(None, [f"with {amounts.text(found.bankroll)}", _within(found.ruin_error)])
        yield Fact("Chance of ruin", f"{found.ruin_probability:.4%}", "; ".join(details), "ruin")
    if found.bankroll_needed is not None:
        yield amounts.fact(f"Bankroll for {format_rate(found.ruin)} ruin", found.bankroll_needed, "needed")
    if found.kelly_bankroll:
        yield amounts.fact("Kelly bankroll", found.kelly_bankroll, "kelly")
    if found.n0:
        yield Fact("N0", f"{found.n0:,.0f} deals", "by then the expected gain is one standard deviation", "n0")


def _within(error: float | None) -> str:
    """An error too small to reach the digits shown goes unsaid."""
    return f"to within {100 * error:.2g} points" if error and error >= 5e-7 else ""


def _game(found: Risk) -> Blocks:
    yield Fact("Return", format_percent(found.rtp))
    yield from variance_facts(found.gross, found.bet.paid_coins, found.plays)
    if found.doubles and found.variance is not None:
        yield Fact("Variance with double up", f"{float(found.variance):,.6f}", "in the same unit")
    yield from money_facts(found, found.bet.paytable.money)
    if royal := found.royal:
        between = f"between royals the return is {format_percent(royal.rtp_between, 4)}"
        yield Fact("Royal cycle", f"{float(royal.cycle):,.1f} hands", between)


def _results(results: Results, amounts: _Amounts) -> Blocks:
    if results.histogram:
        figure = plots.session_results(results.histogram, amounts.scale, amounts.unit)
        yield Plot(figure, "The chance of each result", "results")
    ends = {share: amounts.both(result, "+")[0] for share, result in results.percentiles.items()}
    for label, low in (("Half end from", 25), ("90% end from", 5), ("98% end from", 1)):
        yield Fact(label, f"{ends[low]} to {ends[100 - low]}")
    yield Fact("Median", ends[50])


def _rebate(rebate: Rebate, amounts: _Amounts) -> Blocks:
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


def _hand_pays(pays: HandPays, amounts: _Amounts) -> Blocks:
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


def sessions(paths: Sequence[SessionPath], bet: Bet) -> Blocks:
    amounts, ruined = _Amounts(bet), sum(path.is_ruined for path in paths)
    yield Plot(plots.session_paths(paths, amounts.scale, amounts.unit), "The running result of each session", "paths")
    yield Note(f"Sampled with random cards. {ruined or 'None'} of these {len(paths)} ran out of money.")


def simulation(found: Simulation) -> Blocks:
    def row(name: str, *figures: Number | None) -> dict[str, str]:
        texts = ["-" if figure is None else f"{float(figure):.6%}" for figure in figures]
        return dict(zip(("", "Observed", "Exact", "Standard error"), [name, *texts], strict=True))

    ends = found.sessions
    rows = [row("Return", found.rtp, found.expected_rtp, found.standard_error)]
    if found.net_rtp is not None:
        rows.append(row("Net return", found.net_rtp, found.expected_net_rtp, found.net_standard_error))
    rows += [row(hand.hand, hand.probability, hand.expected_probability, hand.standard_error) for hand in found.hands]
    if ends.count > 1:
        rows.append(row("Sessions ahead", ends.ahead, None, ends.ahead_standard_error))
        rows.append(row("Sessions ruined", ends.ruined, ends.expected_ruined, ends.ruined_standard_error))
        rows.append(row("Sessions reached goal", ends.reached_goal, None, ends.reached_goal_standard_error))
    yield Heading(f"{found.title}: {found.deals:,} random deals, seed {found.seed}")
    yield Table(rows)
    yield Fact("Observed variance", f"{found.variance:,.4f}", variance_unit(found.paid_coins, found.plays))
    if found.expected_variance:
        yield Fact("Exact variance", f"{float(found.expected_variance):,.4f}")
    if ends.count == 1 and (ends.ruined or ends.reached_goal):
        yield Fact("Ended early", "ruined" if ends.ruined else "at the goal")
