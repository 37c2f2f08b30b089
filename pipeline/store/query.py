"""SQL over stored runs, with each table as a DuckDB view."""

import glob
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import duckdb

from pipeline.errors import InputError
from pipeline.store.parquet import damaged, read_checked
from pipeline.store.runs import Run, Store

# DuckDB ignores page checksums, so files are hashed before it reads them; above this, only measured.
VERIFIED_BYTES = 500_000_000


@dataclass(frozen=True)
class View:
    table: str
    runs: Sequence[Run]

    @property
    def size(self) -> int:
        return sum(file.bytes for run in self.runs for file in run.files(self.table))

    def verify(self, thoroughly: bool) -> None:
        for run in self.runs:
            sizes = (run.folder / self.table).sizes()
            for file in run.files(self.table):
                if thoroughly:
                    read_checked(run.folder, file)
                elif sizes.get(file.name.partition("/")[2]) != file.bytes:
                    raise damaged(run.folder / file.name, "is damaged or missing")


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]
    to_arrow: Callable[[], Any]  # Instead of reading `rows`.


def sweep_view_name(sweep: str) -> str:
    return "sweep_" + re.sub(r"\W", "_", sweep).lower()


def views_of(store: Store, run_id: str | None = None, all_runs: bool = False) -> dict[str, View]:
    """The tables of one run or of all; each sweep by name; and the newest sweep as `sweep`."""

    def chosen(source: Store) -> list[Run]:
        if run_id and any(folder.name == run_id for folder in source.run_folders()):
            return [source.run(run_id)]
        return list(islice(source.newest_first(), None if all_runs else 1))

    views = {}
    sweeps = {name: chosen(store.sweep(name)) for name in store.sweeps()}
    for name, runs in sorted(sweeps.items(), key=lambda item: (item[1][0].id == run_id, item[1][0].id)):
        views[sweep_view_name(name)] = views["sweep"] = View("sweep", runs)
    runs = chosen(store)
    if not (runs or views) or (run_id and all(sweep[0].id != run_id for sweep in sweeps.values())):
        runs = [store.run(run_id)]
    for table in {table for run in runs for table in run.row_counts}:
        views[table] = View(table, [run for run in runs if table in run.row_counts])
    return views


@contextmanager
def query(views: Mapping[str, View], sql: str, verify: bool = True) -> Iterator[Answer]:
    words = set(re.findall(r"\w+", sql.lower()))
    used = {name: view for name, view in views.items() if name in words}
    for view in used.values():
        view.verify(thoroughly=verify and view.size <= VERIFIED_BYTES)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        try:
            connection.execute("SET enable_progress_bar = false")
            for name, view in (used or views).items():
                _create_view(connection, name, view)
            cursor = connection.execute(sql)
            if cursor is None or not cursor.description:
                raise InputError("the query is empty. Try: vpoker query 'SHOW TABLES'")
            yield Answer([column[0] for column in cursor.description], _rows(cursor), cursor.to_arrow_table)
        except duckdb.Error as error:
            is_typo = isinstance(error, duckdb.ParserException | duckdb.CatalogException | duckdb.BinderException)
            for view in () if is_typo else (used or views).values():
                view.verify(thoroughly=True)
            raise InputError(f"{error}\nThe tables are: {', '.join(sorted(views))}.") from None


def _create_view(connection: duckdb.DuckDBPyConnection, name: str, view: View) -> None:
    folder = view.runs[0].folder
    if not folder.path and not connection.filesystem_is_registered("s3"):
        connection.register_filesystem(folder.filesystem)
    urls = [glob.escape((run.folder / file.name).url) for run in view.runs for file in run.files(view.table)]
    connection.read_parquet(urls, hive_partitioning=False, union_by_name=len(view.runs) > 1).create_view(name)


def _rows(cursor: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := cursor.fetchmany(10_000):
        yield from rows
