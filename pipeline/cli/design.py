"""Commands about a paytable and what it returns."""

import logging
from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import (
    Form,
    bet_options,
    chart_option,
    form_options,
    hint_options,
    json_option,
    out_option,
    paytable_options,
    state_option,
    stored_option,
)
from pipeline.cli.output import show
from pipeline.cli.program import Command


@click.command("list", cls=Command)
@click.argument("text", nargs=-1)
@click.option("--feature", metavar="NAME", help="Only those with this feature, or with none.")
@form_options
def list_paytables(text: tuple[str, ...], feature: str | None, form: Form) -> None:
    """The catalogue, or the paytables that match TEXT."""
    show(vp.list_paytables(" ".join(text), feature=feature), form)


@click.command("import", cls=Command)
@click.argument("file")
@click.option("--to", required=True, type=click.Path(file_okay=False), help="The folder.")
@click.option("--force", is_flag=True, help="Replace files that are there.")
@hint_options
@json_option
def import_paytables(form: Form, **options: Any) -> None:
    """Write each paytable in a CSV, workbook or pasted text as TOML.

    FILE may be - for standard input.
    """
    show(vp.import_paytables(**options), form)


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
    show(vp.analyze(**options), form)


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
    show(vp.make_par_sheet(**options), form)


@click.command(cls=Command)
@paytable_options
@click.option("--line", required=True, metavar="HAND", help="The line with the meter.")
@click.option("--target", default="100%", show_default=True, metavar="RETURN", help="The return to reach.")
@form_options
def breakeven(form: Form, **options: Any) -> None:
    """The smallest meter that reaches a return, with play adjusted.

    Give other meters with --meter. Cash back, taxes and tips count towards the target.
    """
    show(vp.find_breakeven(**options), form)


@click.command(cls=Command)
@paytable_options
@click.option("--line", multiple=True, required=True, metavar="HAND", help="The line that pays the meter.")
@click.option("--reset", multiple=True, required=True, metavar="COINS", help="Where it starts; or money: $1,000.")
@click.option(
    "--contribution", multiple=True, required=True, metavar="RATE", help="The share of each bet that it gains."
)
@form_options
def progressive(form: Form, **options: Any) -> None:
    """A meter's jackpot, cycle, return and break-even level. Repeat the three options for several meters."""
    show(vp.assess_progressive(**options), form)


@click.command(cls=Command)
@click.option("--port", type=int, metavar="N", help="0 is any free one.  [default: 8750]")
@click.option("--host", metavar="ADDRESS", help="Listen beyond this computer. There is no login.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@out_option()
def serve(no_browser: bool, **options: Any) -> None:
    """The web app: edit a paytable, look up hands, print charts, weigh risk and practise. Ctrl-C stops it."""
    logging.getLogger("pipeline.notices").disabled = True  # The pages show them.
    vp.serve(browser=not no_browser, **{name: value for name, value in options.items() if value is not None})
