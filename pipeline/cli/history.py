"""Commands that read stored runs: `query`, `runs`, `diff` and `report`."""

from __future__ import annotations

import logging
from dataclasses import asdict, fields
from itertools import islice
from typing import TYPE_CHECKING

import click

from pipeline.cli.options import Form, form_options, json_option, option_group, out_option
from pipeline.cli.output import print_csv, print_data, print_heading, print_json, print_table, to_json
from pipeline.cli.program import Command
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.store.diff import Change
    from pipeline.store.query import Answer
    from pipeline.store.runs import Store

MOST_ROWS_SHOWN = 2_000

log = logging.getLogger(__name__)


def _store(out: str) -> Store:
    from pipeline.store.location import Location
    from pipeline.store.runs import Store

    return Store(Location.of(out))


store_option = option_group("store", _store, out_option())
run_option = click.option("--run", "run_id", metavar="ID", help="The run.  [default: the newest]")


@click.command(cls=Command)
@click.argument("sql")
@run_option
@click.option("--all-runs", is_flag=True, help="Span every complete run; the run_id column tells them apart.")
@store_option
@form_options
def query(sql: str, run_id: str | None, all_runs: bool, store: Store, form: Form) -> None:
    """DuckDB SQL over a run, with each table as a view."""
    from pipeline.store import query as engine

    if run_id and all_runs:
        raise InputError("choose --run or --all-runs, not both.")
    with engine.query(engine.views_of(store, run_id, all_runs), sql) as answer:
        if form == Form.JSON:
            _stream_json(answer)
        elif form == Form.CSV:
            print_csv(answer.columns, answer.rows)
        else:
            print_table(answer.columns, islice(answer.rows, MOST_ROWS_SHOWN))
            if next(answer.rows, None):
                log.warning("Only the first %d rows are shown. --csv and --json give them all.", MOST_ROWS_SHOWN)


def _stream_json(answer: Answer) -> None:
    names = answer.columns
    keys = [
        f"{name}_{names[:place].count(name)}" if name in names[:place] else name for place, name in enumerate(names)
    ]
    print("[", end="")
    for number, row in enumerate(answer.rows):
        print("," * bool(number) + "\n" + to_json(dict(zip(keys, row, strict=True))), end="")
    print("\n]")


@click.command(cls=Command)
@store_option
@form_options
def runs(store: Store, form: Form) -> None:
    """The complete runs in a folder, oldest first."""
    columns = ["run_id", "started", "origin", "parts", "paytables", "seconds", "path"]
    records = [
        {
            **{key: run.manifest[key] for key in columns[:4]},
            "paytables": run.row_counts.get("paytables", run.row_counts.get("sweep")),
            "seconds": round(sum(run.manifest["timings"].values()), 1),
            "path": run.folder.url,
        }
        for run in store.readable_runs()
    ]
    flat = [{**record, "parts": " ".join(record["parts"])} for record in records]
    if print_data(form, records, flat, columns):
        return
    if records:
        print_table(columns[:-1], [[record[column] for column in columns[:-1]] for record in flat])
    else:
        log.info("There is no complete run in %s.", store.root)


@click.command(cls=Command)
@click.argument("run_ids", nargs=-1, metavar="[RUN RUN]")
@store_option
@form_options
def diff(run_ids: tuple[str, ...], store: Store, form: Form) -> None:
    """Paytables added, removed and changed between two runs.

    By default the newest two. With one RUN, that run and the newest.
    """
    from pipeline.store.diff import Change, changes

    chosen = [store.run(run_id) for run_id in run_ids] or list(islice(store.newest_first(), 2))[::-1]
    chosen += [store.run()] if len(run_ids) == 1 else []
    if len(chosen) != 2:
        raise InputError(f"a diff takes two runs, and there are {len(chosen)}. See `vpoker runs`.")
    before, after = chosen
    found = changes(before, after)
    records = list(map(asdict, found))
    kinds = {kind: [each for each in records if each["change"] == kind] for kind in ("added", "removed", "changed")}
    if not print_data(
        form, {"before": before.id, "after": after.id, **kinds}, records, [f.name for f in fields(Change)]
    ):
        print_heading(f"From {before.id} to {after.id}{'' if found else ': no change'}", first=True)
        if found:
            print_table(["Change", "Part", "Paytable", "Before", "After", "Points", ""], map(_change_row, found))


@click.command(cls=Command)
@run_option
@click.option("--sweep", metavar="NAME", help="A run of this sweep, by its file name up to the first dot.")
@store_option
@json_option
def report(run_id: str | None, sweep: str | None, store: Store, form: Form) -> None:
    """Build a run's HTML report again, from its Parquet."""
    from pipeline.report.build import build_report

    run = store.find(run_id, sweep)
    page = build_report(run)
    if form == Form.JSON:
        print_json({"run_id": run.id, "report": page.url})
    else:
        print(page)


def _change_row(change: Change) -> list[str | None]:
    returns = [None if rtp is None else f"{rtp:.6%}" for rtp in (change.rtp_before, change.rtp_after)]
    points = None if change.rtp_change is None else f"{100 * change.rtp_change:+.6f}"
    flag = "UNEXPLAINED: the paytable did not change" * change.unexplained
    return [change.change, change.part, change.paytable_id, *returns, points, flag]
