"""`vpoker review`: a log of real hands."""

from __future__ import annotations

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import Form, form_options, paytable_options, stored_option
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_percent


@click.command(cls=Command)
@paytable_options
@click.argument("file")
@click.option(
    "--listed", default=20, show_default=True, metavar="N", help="How many of the costliest mistakes to list."
)
@stored_option
@form_options
def review(form: Form, **options: Any) -> None:
    """Your mistakes, their cost and your true return.

    FILE is a CSV with the columns deal and hold. An empty hold discards all.
    """
    show(vp.review_hands(**options), form, _print_review)


def _print_review(found: vp.Review) -> None:
    print_heading(f"{found.title}: {found.hands:,} hands", first=True)
    in_money = "" if found.cost_amount is None else f", or {found.cost_amount:,.2f} in money"
    print_facts(
        [
            ("Mistakes", f"{found.mistakes:,} ({found.accuracy:.2%} correct)"),
            ("Their cost", f"{found.cost:,.4f} bets{in_money}"),
            ("Your return", f"{found.rtp:.4%}, with a standard error of {100 * found.standard_error:.4f} points"),
            ("Perfect play", format_percent(found.optimal_rtp, 4)),
        ]
    )
    if found.costliest:
        print_heading("The costliest")
        rows = [
            [each.line, each.deal, each.hold or "nothing", each.best_hold or "nothing", f"{each.cost:,.4f}"]
            for each in found.costliest
        ]
        print_table(["Line", "Deal", "Held", "Best", "Cost"], rows)
