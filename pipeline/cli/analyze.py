"""`vpoker analyze`: one paytable's return table."""

from __future__ import annotations

from typing import Any

import click

import pipeline as vp
from pipeline.cli.figures import feature_facts, print_money
from pipeline.cli.options import (
    Form,
    form_options,
    paytable_options,
    state_option,
    stored_option,
)
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_number, format_percent


@click.command(cls=Command)
@paytable_options
@state_option
@stored_option
@form_options
def analyze(form: Form, **options: Any) -> None:
    """One paytable's exact return, variance and hit frequencies.

    PAYTABLE is a catalogue id, a file, FILE#2, - for standard input, or shorthand such as "9/6 job".
    --coins also takes "all".
    """
    show(vp.analyze(**options), form, _print_analysis)


def _print_analysis(analysis: vp.Analysis) -> None:
    print_heading(f"{analysis.title} ({analysis.paytable.deck.describe()})", first=True)
    print()
    _print_return_table(analysis)
    print()
    _print_figures(analysis)
    bands = analysis.confidence_bands
    print_heading(
        f"{bands[0].confidence:.0%} confidence bands (normal approximation, rough until the top pay has hit often)"
    )
    print_table(["Games", "Low", "High"], [[f"{b.games:,}", f"{b.low:.2%}", f"{b.high:.2%}"] for b in bands])
    if analysis.smaller_bets:
        print_heading("By bet, each with its own best strategy")
        rows = [
            [bet.coins, format_percent(bet.rtp), f"{float(bet.variance):,.6f}", format_percent(bet.hit_frequency)]
            for bet in analysis.by_coins
        ]
        print_table(["Coins", "Return", "Variance", "Hit frequency"], rows)
    print_money(analysis, analysis.paytable.money, analysis.figures, analysis.coins, analysis.plays)


def _print_return_table(analysis: vp.Analysis) -> None:
    ev, hands, returns = analysis.ev, analysis.hands, analysis.return_by_hand.values()
    columns = {
        "Hand": [*(hand.hand for hand in hands), "Total"],
        "Pay": [*(format_number(hand.pay, ",") for hand in hands), ""],
        "Combinations": [f"{n or 0:,}" for n in (*(hand.combinations for hand in hands), analysis.total_combinations)],
        "Probability": [format_percent(chance) for chance in (*(hand.probability for hand in hands), 1)],
        "1 in": [*(f"{float(1 / hand.probability):,.2f}" if hand.probability else "-" for hand in hands), ""],
        "Return": [format_percent(share, 4) for share in (*returns, analysis.rtp)],
    }
    if analysis.total_combinations is None:
        del columns["Combinations"]
    if analysis.figures.line_wins is None:  # Otherwise a line's pay varies, and has no one share of the variance.
        shares = [hand.probability * (hand.pay - ev) ** 2 for hand in hands]
        columns["Variance"] = [f"{float(share):,.5f}" for share in (*shares, analysis.variance_at(1))]
    print_table(list(columns), zip(*columns.values(), strict=True))


def _print_figures(analysis: vp.Analysis) -> None:
    each_hand = f" a hand at {analysis.plays} plays" * (analysis.plays > 1)
    covariance = "" if analysis.covariance is None else f" (covariance {float(analysis.covariance):,.6f})"
    confidence = analysis.confidence_bands[0].confidence
    exactly = f"exactly {analysis.rtp_exact}" if analysis.rtp_exact else f"proven to within {analysis.rtp_error:.0e}"
    long_run = ("Long-run variance", f"{float(analysis.long_run_variance):,.6f}, which is what a bankroll depends on")
    print_facts(
        [
            ("Return", f"{format_percent(analysis.rtp)} ({exactly})"),
            *feature_facts(analysis),
            ("House edge", format_percent(analysis.house_edge)),
            ("Hit frequency", format_percent(analysis.hit_frequency)),
            ("Variance", f"{float(analysis.variance):,.6f}{each_hand}{covariance}"),
            *[long_run] * (analysis.figures.long_run_variance is not None),
            ("Standard deviation", f"{analysis.standard_deviation:,.6f}"),
            ("Volatility index", f"{analysis.volatility_index:,.4f} at {confidence:.0%} confidence"),
            ("Paytable hash", analysis.paytable_hash),
            ("Tie rule", analysis.tie_rule),
        ]
    )
