"""`vpoker par`: PAR sheets."""

from __future__ import annotations

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import Form, bet_options, chart_option, form_options, stored_option
from pipeline.cli.output import print_table, printable, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_percent


@click.command(cls=Command)
@click.argument("paytables", nargs=-1, required=True)
@click.option("--to", required=True, metavar="FILE", help="A workbook (.xlsx), or a page to print (.html).")
@click.option("--force", is_flag=True, help="Replace that file if it is there.")
@chart_option
@bet_options
@stored_option
@form_options
def par(form: Form, **options: Any) -> None:
    """A PAR sheet of every bet. Several paytables also get a summary."""
    show(vp.make_par_sheet(**options), form, _print_summary)


def _print_summary(sheet: vp.ParSheet) -> None:
    rows = [
        [
            paytable.name,
            bet.title,
            format_percent(bet.rtp),
            format_percent(bet.hit_frequency),
            f"{bet.volatility_index:.4f}",
        ]
        for paytable in sheet.paytables
        for bet in paytable.bets
    ]
    print_table(["Paytable", "Bet", "Return", "Hit frequency", "Volatility index"], rows)
    print(f"\nWrote {printable(sheet.path)}.")
