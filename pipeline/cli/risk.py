"""`vpoker risk`: variance, results, ruin and bankroll."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.figures import feature_facts, print_money
from pipeline.cli.options import (
    Form,
    bankroll_option,
    double_up_options,
    form_options,
    paytable_options,
)
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_percent

if TYPE_CHECKING:
    from pipeline.results import Number

_PLAYS_SHOWN = (1, 3, 5, 10, 25, 50, 100)


@click.command(cls=Command)
@paytable_options
@click.option("--hands", type=int, metavar="N", help="Deals in a session.  [default: no end]")
@click.option("--until-hit", metavar="HAND", help="Play until this line hits.")
@bankroll_option
@click.option("--ruin", metavar="RATE", help="The chance of ruin to find the bankroll for.  [default: 1%]")
@double_up_options
@form_options
def risk(form: Form, **options: Any) -> None:
    """Variance, results, ruin and bankroll.

    A bet is the stake on one line, without any fee. Ruin is being unable to cover the next deal.
    """
    show(vp.assess_risk(**options), form, _print_risk)


def _print_risk(risk: vp.Risk) -> None:
    _print_game(risk)
    print_money(risk, risk.bet.paytable.money, risk.gross, risk.coins, risk.plays)
    print_heading("Multi-play, for each hand" + " (without double up)" * bool(risk.doubles))
    variances = [float(each.variance) for each in risk.variance_by_plays if each.plays in _PLAYS_SHOWN]
    rows = [
        ["Variance", *(f"{v:,.2f}" for v in variances)],
        ["Standard deviation", *(f"{math.sqrt(v):,.2f}" for v in variances)],
    ]
    print_table(["Plays", *map(str, _PLAYS_SHOWN)], rows)
    _print_horizon(risk)


def _print_game(risk: vp.Risk) -> None:
    print_heading(risk.title + f", {risk.plays} plays" * (risk.plays > 1), first=True)
    doubled = f" with double up, and {float(risk.gross.variance_at(risk.plays)):,.4f} without" * bool(risk.doubles)
    facts = [("Return", format_percent(risk.rtp)), *feature_facts(risk)]
    facts.append(("Variance a hand", f"{float(risk.variance):,.4f}{doubled}"))
    if risk.royal:
        between = format_percent(risk.royal.rtp_between, 4)
        facts.append(("Royal cycle", f"{float(risk.royal.cycle):,.1f} hands; between royals the return is {between}"))
    short = [f"{bet.coins}: {100 * float(bet.cost):.4f}" for bet in risk.by_coins[:-1]]
    print_facts(facts + [("Fewer coins cost", f"{', '.join(short)} points")] * bool(short))


def _print_horizon(risk: vp.Risk) -> None:
    def bets(amount: Number, sign: str = "") -> str:
        money = risk.bet.paytable.money
        in_money = f" ({money.show(amount * risk.bet.paid_coins)})" if money and money.denomination else ""
        return f"{float(amount):{sign},.1f} bets{in_money}"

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
