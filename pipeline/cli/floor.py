"""Commands about a casino's floor."""

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import Form, bet_options, floor_options, form_options, skip_unknown_option, stored_option
from pipeline.cli.output import show
from pipeline.cli.program import Command


@click.command(cls=Command)
@click.argument("file")
@click.option(
    "--by", multiple=True, metavar="COLUMN", help="Total by a column of the file, by game or by denomination."
)
@floor_options
@click.option("--pay", multiple=True, metavar="HAND=PAY", help="What this pay would earn on the same coin-in.")
@click.option("--paytable", help="The one that --pay changes.  [default: each that has the line]")
@click.option("--to", metavar="FILE", help="Write a workbook (.xlsx).")
@click.option("--force", is_flag=True, help="Replace that file if it is there.")
@stored_option
@form_options
def floor(form: Form, **options: Any) -> None:
    """Each machine's theoretical and actual hold, and how unlikely its result is.

    FILE is a CSV or workbook with the columns asset, paytable, denomination, coin-in, coin-out or win, and games.
    """
    show(vp.assess_floor(**options), form)


@click.command(cls=Command)
@click.argument("sources", nargs=-1, required=True, metavar="FILE|PAYTABLE...")
@click.option("--promotion", multiple=True, metavar="HAND=2x", help="Multiply a hand's pay on every machine.")
@click.option(
    "--hand-pay",
    metavar="AMOUNT",
    help="Wins this large are paid by hand.  [default: the tax's, or 2000 (US, since 2026)]",
)
@skip_unknown_option
@bet_options
@stored_option
@form_options
def rank(form: Form, **options: Any) -> None:
    """A floor's machines, or some paytables, by what perfect play makes in an hour.

    In a FILE, the columns cashback and hands per hour override the options, and a hand's column is its meter.
    """
    show(vp.rank_plays(**options), form)
