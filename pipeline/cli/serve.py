"""`vpoker serve`: the web app."""

import logging
from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import out_option
from pipeline.cli.program import Command


@click.command(cls=Command)
@click.option("--port", type=int, metavar="N", help="0 is any free one.  [default: 8750]")
@click.option("--host", metavar="ADDRESS", help="Listen beyond this computer. There is no login.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@out_option()
def serve(no_browser: bool, **options: Any) -> None:
    """The web app: edit a paytable, look up hands, print charts, weigh risk and practise. Ctrl-C stops it."""
    logging.getLogger("pipeline.notices").disabled = True  # The pages show them.
    vp.serve(browser=not no_browser, **{name: value for name, value in options.items() if value is not None})
