"""`vpoker risk`: variance, results, ruin and bankroll."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.figures import feature_facts, print_money
from pipeline.cli.options import (
    Form,
    bankroll_option,
    chart_option,
    double_up_options,
    form_options,
    paytable_options,
    stored_option,
)
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_percent, format_rate

if TYPE_CHECKING:
    from pipeline.results import Number

_PLAYS_SHOWN = (1, 3, 5, 10, 25, 50, 100)


@click.command(cls=Command)
@paytable_options
@click.option("--hands", type=int, metavar="N", help="Deals in a session.  [default: no end]")
@click.option("--until-hit", metavar="HAND", help="Play until this line hits.")
@bankroll_option
@click.option("--ruin", metavar="RATE", help="The chance of ruin to find the bankroll for.  [default: 1%]")
@chart_option
@click.option("--rebate", metavar="RATE", help="The share of a session's loss that comes back, such as 10%.")
@click.option("--hand-pay", metavar="AMOUNT", help="Count the wins of this much money or more, such as 1200.")
@double_up_options
@stored_option
@form_options
def risk(form: Form, **options: Any) -> None:
    """Variance, results, ruin and bankroll.

    A bet is the stake on one line, without any fee. Ruin is being unable to cover the next deal.
    """
    show(vp.assess_risk(**options), form, _print_risk)


def _print_risk(risk: vp.Risk) -> None:
    _print_game(risk)
    print_money(risk, risk.bet.paytable.money, risk.gross, risk.coins, risk.plays)
    if risk.covariance is not None:
        _print_plays(risk)
    _print_horizon(risk)
    if risk.sessions_sampled:
        print(f"SAMPLED from {risk.sessions_sampled:,} sessions. Each error is three standard errors.")
    _print_rebate(risk)
    _print_hand_pays(risk)


def _print_plays(risk: vp.Risk) -> None:
    print_heading("Multi-play, for each hand" + " (without double up)" * bool(risk.doubles))
    variances = [float(each.variance) for each in risk.variance_by_plays if each.plays in _PLAYS_SHOWN]
    rows = [
        ["Variance", *(f"{v:,.2f}" for v in variances)],
        ["Standard deviation", *(f"{math.sqrt(v):,.2f}" for v in variances)],
    ]
    print_table(["Plays", *map(str, _PLAYS_SHOWN)], rows)


def _print_game(risk: vp.Risk) -> None:
    print_heading(risk.title + f", {risk.plays} plays" * (risk.plays > 1), first=True)
    doubled = f" with double up, and {float(risk.gross.variance_at(risk.plays)):,.4f} without" * bool(risk.doubles)
    facts = [("Return", format_percent(risk.rtp)), *feature_facts(risk)]
    facts.append(("Variance a hand", f"{float(risk.variance):,.4f}{doubled}"))
    if risk.gross.long_run_variance is not None:
        facts.append(("Long-run variance", f"{float(risk.long_run_variance):,.4f}"))
    if risk.royal:
        between = format_percent(risk.royal.rtp_between, 4)
        facts.append(("Royal cycle", f"{float(risk.royal.cycle):,.1f} hands; between royals the return is {between}"))
    short = [f"{bet.coins}: {100 * float(bet.cost):.4f}" for bet in risk.by_coins[:-1]]
    print_facts(facts + [("Fewer coins cost", f"{', '.join(short)} points")] * bool(short))


def _in_bets(risk: vp.Risk, amount: Number, sign: str = "", places: int = 1) -> str:
    money = risk.bet.paytable.money
    in_money = f" ({money.show(amount * risk.bet.paid_coins)})" if money and money.denomination else ""
    shown = f"{float(amount):{sign},.{places}f}"
    return f"{shown} bet{'s' * (shown != '1')}{in_money}"


def _print_horizon(risk: vp.Risk) -> None:
    bets = partial(_in_bets, risk)
    results, chase, facts = risk.results, risk.until_hit, []
    if results:
        print_heading(f"After {risk.hands:,} deals, if the bankroll lasts (chances to within {results.error:.0e})")
        print_table(["Percentile", "Result"], [[p, bets(result, "+")] for p, result in results.percentiles.items()])
        facts += [
            ("Expected result", bets(results.mean, "+")),
            ("Chance of being ahead", f"{results.chance_ahead:.4%}"),
        ]
    elif chase:
        print_heading(f"Playing until {chase.hand} hits, with its pay fixed")
        facts += [("Cycle", f"{chase.cycle:,.1f} deals"), ("Expected cost before it", bets(chase.expected_cost))]
        facts.append(("Expected result with it", bets(chase.expected_result, "+")))
    else:
        print_heading("Playing for life. A meter resets when it hits, but is taken as fixed here: see --until-hit")
        if risk.bankroll_needed is None:
            print("Ruin is certain: the game returns no more than 100%, so no bankroll is enough.")
            return
    if risk.ruin_probability is not None and risk.bankroll is not None:
        within = f" (to within {risk.ruin_error:.0e})" if risk.ruin_error else ""
        facts.append((f"Ruin with {bets(risk.bankroll)}", f"{risk.ruin_probability:.4%}{within}"))
    if risk.bankroll_needed is not None:
        facts.append((f"Bankroll for {100 * float(risk.ruin):g}% ruin", bets(risk.bankroll_needed)))
    if risk.kelly_bankroll:
        facts.append(("Kelly bankroll", bets(risk.kelly_bankroll)))
    if facts:
        print_facts(facts)


def _print_rebate(risk: vp.Risk) -> None:
    if not (rebate := risk.rebate):
        return
    bets, facts = partial(_in_bets, risk, places=2), []
    print_heading(f"With {format_rate(rebate.rate)} of a session's loss returned")
    if rebate.expected_rebate is not None and rebate.expected_result is not None:
        with_rebate = f"{bets(rebate.expected_result, '+')}, of which the rebate is {bets(rebate.expected_rebate)}"
        facts.append(("Playing every deal", with_rebate))
    if best := rebate.best:
        facts += [
            ("Stop when down", bets(best.stop_loss, places=0)),
            ("Or when up", bets(best.stop_win, places=0)),
            (
                "Expected result then",
                bets(best.expected_result, "+") + ": better not to play" * (best.expected_result < 0),
            ),
            ("Expected deals", f"{best.expected_deals:,.1f}"),
        ]
    print_facts(facts + [("Best points to stop", "none, as the game does not lose")] * (not best))


def _print_hand_pays(risk: vp.Risk) -> None:
    if not (pays := risk.hand_pays):
        return
    print_heading(f"Hand pays: deals that win {_in_bets(risk, pays.threshold)} or more")
    facts = [("One in", f"{pays.cycle:,.1f} deals" if pays.cycle else "no deal")]
    if pays.mean_pay:
        facts.append(("Mean pay", _in_bets(risk, pays.mean_pay)))
    if pays.expected_sum is not None:
        facts += [
            ("Expected number", f"{pays.expected_count:,.4f}"),
            ("Expected sum", _in_bets(risk, pays.expected_sum)),
            ("Chance of any", f"{pays.chance_of_any:.4%}"),
        ]
    print_facts(facts)
