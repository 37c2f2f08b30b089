"""Commands that compute a run."""

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import (
    Form,
    cluster_options,
    floor_options,
    hint_options,
    json_option,
    output_options,
    rules_option,
    together,
)
from pipeline.cli.output import show
from pipeline.cli.program import Command
from pipeline.runs.settings import OPTIONAL_PARTS
from pipeline.store.folders import NIGHTLY_OUT

_request_options = together(
    click.argument("paths", nargs=-1, metavar="[PATH]..."),
    click.option("--with", "parts", multiple=True, metavar="PARTS", help=f"Add parts: {', '.join(OPTIONAL_PARTS)}."),
    click.option("--all", is_flag=True, help="Add every part."),
    click.option("--skip", multiple=True, metavar="WHAT", help="Leave out strategy, report, or both."),
    rules_option,
    click.option(
        "--deal-partitions", type=int, metavar="N", help="Split each game's deals N ways.  [default: where it pays]"
    ),
    click.option("--floor", metavar="FILE", help="Also assess this floor. Without a PATH, compute only its paytables."),
    floor_options,
    hint_options,
)


@click.command(cls=Command)
@_request_options
@output_options()
@cluster_options
@json_option
def run(form: Form, **options: Any) -> None:
    """Compute paytables into Parquet, with Prefect on Dask.

    Each PATH is a file, a folder, a catalogue id or shorthand. With none, the whole catalogue is computed.
    A CSV or Parquet table may have up to 1,000,000 rows, each a paytable, with a column for each hand.
    """
    show(vp.run(**options), form)


@click.command(cls=Command)
@_request_options
@click.option("--cron", required=True, metavar="EXPR", help='When to run: "0 2 * * *" is 2:00 each night.')
@click.option("--timezone", default="UTC", show_default=True, metavar="TZ", help="Such as America/Los_Angeles.")
@click.option("--keep", default=30, show_default=True, help="Scheduled runs to keep.")
@click.option("--sweep", multiple=True, metavar="SPEC", help="Also recompute this sweep.")
@click.option("--retry-delay", default=60, show_default=True, help="In seconds.")
@click.option("--port", default=4200, show_default=True, help="Of our own server.")
@click.option("--notify", metavar="URL", help="Post each failure or changed result here. Also VPOKER_NOTIFY.")
@output_options(NIGHTLY_OUT)
@cluster_options
def schedule(**options: Any) -> None:
    """Recompute on a schedule, until stopped.

    Uses the Prefect server at PREFECT_API_URL, or else starts its own on loopback.
    """
    vp.schedule(**options)


@click.command(cls=Command)
@click.argument("spec")
@click.option("--dry-run", is_flag=True, help="Only count the paytables, and estimate time and disk.")
@click.option("--family", multiple=True, metavar="RETURNS", help="Write the paytable nearest to each, as in 96%,97%.")
@click.option("--to", metavar="DIR", help="The folder for a family.  [default: NAME-family]")
@click.option("--force", is_flag=True, help="Replace a family's files.")
@output_options()
@cluster_options
@json_option
def sweep(spec: str, dry_run: bool, form: Form, **options: Any) -> None:
    """Every paytable of a grid, of any game, into Parquet.

    SPEC is a paytable file in which a pay, or a number of a feature, may be
    { from = 6, to = 10 } or { values = [6, 9] }.
    """
    if dry_run:
        show(vp.estimate_sweep(spec), form)
    else:
        show(vp.run_sweep(spec, **options), form)
