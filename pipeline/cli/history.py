"""Commands that read stored runs."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline import notices
from pipeline.cli.options import (
    Form,
    form_options,
    json_option,
    out_option,
)
from pipeline.cli.output import print_csv, print_table, show, to_json
from pipeline.cli.program import Command

if TYPE_CHECKING:
    from pipeline.store.query import QueryAnswer

MOST_ROWS_SHOWN = 2_000
CHANGED = 3  # The exit code of `diff --exit-code`; 1 and 2 are failures.

run_option = click.option("--run", metavar="ID", help="The run.  [default: the newest]")
sweep_option = click.option(
    "--sweep", metavar="NAME", help="A run of this sweep, by its file name up to the first dot."
)


@click.command(cls=Command)
@click.argument("sql")
@run_option
@click.option("--all-runs", is_flag=True, help="Span every complete run; the run_id column tells them apart.")
@out_option()
@form_options
def query(form: Form, **options: Any) -> None:
    """DuckDB SQL over a run, with each table as a view."""
    with vp.query_rows(**options) as answer:
        if form == Form.JSON:
            _stream_json(answer)
        elif form == Form.CSV:
            print_csv(answer.columns, answer.rows)
        else:
            print_table(answer.columns, islice(answer.rows, MOST_ROWS_SHOWN))
            if next(answer.rows, None):
                notices.warn(f"Only the first {MOST_ROWS_SHOWN} rows are shown. --csv and --json give them all.")


def _stream_json(answer: QueryAnswer) -> None:
    names = answer.columns
    keys = [
        f"{name}_{names[:place].count(name)}" if name in names[:place] else name for place, name in enumerate(names)
    ]
    print("[", end="")
    for number, row in enumerate(answer.rows):
        print("," if number else "", to_json(dict(zip(keys, row, strict=True))), sep="\n", end="")
    print("\n]")


@click.command(cls=Command)
@out_option()
@form_options
def runs(out: str | None, form: Form) -> None:
    """The complete runs in a folder, oldest first."""
    show(vp.list_runs(out=out), form)


@click.command(cls=Command)
@sweep_option
@out_option()
@form_options
def latest(form: Form, **options: Any) -> None:
    """The folder of the newest complete run, on any system and on S3."""
    show(vp.latest_run(**options), form)


@click.command(cls=Command)
@click.argument("run_ids", nargs=-1, metavar="[RUN RUN]")
@click.option("--exit-code", is_flag=True, help=f"Exit with {CHANGED} if anything changed.")
@out_option()
@form_options
def diff(run_ids: tuple[str, ...], exit_code: bool, out: str | None, form: Form) -> None:
    """Paytables added, removed and changed between two runs.

    By default the newest two. With one RUN, that run and the newest.
    """
    found = vp.diff(*run_ids, out=out)
    show(found, form)
    if exit_code and found.changes:
        click.get_current_context().exit(CHANGED)


@click.command(cls=Command)
@run_option
@sweep_option
@out_option()
@json_option
def report(form: Form, **options: Any) -> None:
    """Build a run's HTML report again, from its Parquet."""
    show(vp.make_report(**options), form)
