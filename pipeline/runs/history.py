"""Reading stored runs."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from itertools import islice

import pyarrow as pa

from pipeline import notices
from pipeline.blocks import Blocks, Heading, Table, Verbatim
from pipeline.errors import InputError
from pipeline.questions.options import PathName, not_both, question
from pipeline.results import Listing, Result, Row, plain
from pipeline.spelling import command
from pipeline.store.diff import Change, changes
from pipeline.store.folders import out_folder
from pipeline.store.location import Location
from pipeline.store.query import QueryAnswer, ask_store
from pipeline.store.runs import Run, Store

from .report.stored import changes_table


@dataclass(frozen=True)
class RunEntry:
    run_id: str
    started: str
    origin: str
    parts: tuple[str, ...]
    paytables: int | None
    seconds: float
    path: str


class Runs(Listing[RunEntry]):
    empty_columns = tuple(each.name for each in fields(RunEntry))

    def rows(self) -> list[Row]:
        return [vars(entry) | {"parts": " ".join(entry.parts)} for entry in self]

    def layout(self) -> Blocks:
        yield Table([{column: cell for column, cell in row.items() if column != "path"} for row in self.rows()])


@dataclass(frozen=True, repr=False)
class Difference(Result):
    before: str
    after: str
    added: tuple[Change, ...]
    removed: tuple[Change, ...]
    changed: tuple[Change, ...]

    headline = ("before", "after", "added", "removed", "changed")
    empty_columns = tuple(each.name for each in fields(Change))

    @property
    def changes(self) -> tuple[Change, ...]:
        return (*self.added, *self.removed, *self.changed)

    def rows(self) -> list[Row]:
        return list(plain(self.changes))

    def layout(self) -> Blocks:
        yield Heading(f"From {self.before} to {self.after}{'' if self.changes else ': no change'}")
        yield changes_table(self.changes, {})


@dataclass(frozen=True, repr=False)
class BuiltReport(Result):
    run_id: str
    report: str

    headline = ("run_id", "report")

    def layout(self) -> Blocks:
        yield Verbatim(self.report)


@dataclass(frozen=True, repr=False)
class LatestRun(Result):
    run_id: str
    path: str
    report: str | None
    folders: dict[str, str]  # Each table's, which DuckDB, pyarrow, pandas and Polars open.

    headline = ("run_id", "path")

    def rows(self) -> list[Row]:
        return [{"table": table, "folder": folder} for table, folder in self.folders.items()]

    def layout(self) -> Blocks:
        yield Verbatim(self.path)


@question
def latest_run(*, sweep: str | None = None, out: PathName | None = None) -> LatestRun:
    """Where the newest complete run in the folder `out` is, or that of a `sweep`.

    Unlike the `latest` link, this works on every system, and on S3.
    """
    found = _store(out).find(None, sweep)
    folders = {table: (found.folder / table).url for table in found.row_counts}
    return LatestRun(found.id, found.folder.url, found.report.url if found.report.exists() else None, folders)


def query(sql: str, *, run: str | None = None, all_runs: bool = False, out: PathName | None = None) -> pa.Table:
    """Run DuckDB `sql`, with each stored table as a view.

    run        its id; by default the newest
    all_runs   each view spans every run
    out        the folder of runs

    >>> _ = run(["9/6 job", "8/5 job"], local=True, skip="report", out="mine")
    >>> query("SELECT paytable_id FROM paytables WHERE top_bet_rtp > 0.99", out="mine").to_pylist()
    [{'paytable_id': 'jacks-or-better/9-6'}]
    """
    with query_rows(sql, run=run, all_runs=all_runs, out=out) as answer:
        return answer.to_arrow()


def query_rows(
    sql: str, *, run: str | None = None, all_runs: bool = False, out: PathName | None = None
) -> AbstractContextManager[QueryAnswer]:
    """`query`, for an answer too large to hold: it has `columns`, and gives its `rows` one at a time.

    `sql`, `run`, `all_runs` and `out` are as they are there.
    """
    not_both(run=run, all_runs=all_runs)
    return ask_store(_store(out), sql, run, all_runs)


@question
def list_runs(*, out: PathName | None = None) -> Runs:
    """The complete runs in the folder `out`, oldest first."""
    store = _store(out)
    runs = Runs(tuple(map(_entry, store.readable_runs())))
    if not runs:
        notices.tell(f"There is no complete run in {store.root}.")
    return runs


@question
def diff(*runs: str, out: PathName | None = None) -> Difference:
    """What changed between two `runs` in `out`. By default the newest two; given one, that and the newest."""
    store = _store(out)
    chosen = [store.run(run_id) for run_id in runs] or list(islice(store.newest_first(), 2))[::-1]
    chosen += [store.run()] if len(runs) == 1 else []
    if len(chosen) != 2:
        raise InputError(f"a diff takes two runs, and there are {len(chosen)}. See {command('runs')}.")
    found = changes(*chosen)
    kinds = [tuple(each for each in found if each.change == kind) for kind in ("added", "removed", "changed")]
    return Difference(chosen[0].id, chosen[1].id, *kinds)


@question
def make_report(*, run: str | None = None, sweep: str | None = None, out: PathName | None = None) -> BuiltReport:
    """Build an HTML report again, from the Parquet in `out`: that of a `run`, a `sweep`, or else the newest run."""
    from .report.build import build_report

    found = _store(out).find(run, sweep)
    return BuiltReport(found.id, build_report(found).url)


def _store(out: PathName | None) -> Store:
    return Store(Location.of(out_folder(out)))


def _entry(run: Run) -> RunEntry:
    manifest, paytables = run.manifest, run.row_counts.get("paytables", run.row_counts.get("sweep"))
    seconds = round(sum(manifest["timings"].values()), 1)
    return RunEntry(
        run.id, manifest["started"], manifest["origin"], tuple(manifest["parts"]), paytables, seconds, run.folder.url
    )
