"""SQL over stored runs, with each table as a DuckDB view.

Only the views that a query names are checked and made. So `FROM returns` does not wait for gigabytes of `strategy` to
be hashed, and is not stopped by damage there.
"""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from pipeline import notices
from pipeline.errors import InputError, RunError

from .parquet import damaged, read_checked
from .runs import Run, Store
from .schema import TABLES, arrow_schema

# DuckDB ignores page checksums, so files are hashed before it reads them; above this, only measured.
VERIFIED_BYTES = 500_000_000
_LOOKUPS = {"deal_class", "class_hold", "own_hold", "compare_strategies", "best_holds"}
_READ_BY = {"compare_strategies": ["strategy"], "best_holds": ["strategy", "feature_strategy", "paytables"]}


class View(NamedTuple):
    """A table over some runs. It is empty where they do not have it."""

    table: str
    runs: Sequence[Run]
    damage: RunError | None = None  # Why its run cannot be read. Only a query that uses it fails.

    @property
    def size(self) -> int:
        return sum(file.bytes for run in self.runs for file in run.files(self.table))

    def verify(self, thoroughly: bool) -> None:
        if self.damage:
            raise self.damage
        for run in self.runs:
            sizes = {} if thoroughly else (run.folder / self.table).sizes()
            for file in run.files(self.table):
                if thoroughly:
                    read_checked(run.folder, file)
                elif sizes.get(file.name.partition("/")[2]) != file.bytes:
                    raise damaged(run.folder / file.name, "is damaged or missing")


class QueryAnswer:
    """The query runs when it is first read: by `columns` and `rows`, or else by `to_arrow`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, sql: str, parameters: Sequence[object] = ()) -> None:
        if not (statements := connection.extract_statements(sql)):
            raise InputError("the query is empty. Try SHOW TABLES.")
        self._connection, self._sql, self._parameters = connection, sql, parameters
        self._is_select = statements[-1].type == duckdb.StatementType.SELECT
        self.rows = self._fetch()

    @cached_property
    def columns(self) -> list[str]:
        return [column[0] for column in self._cursor.description or ()]

    def to_arrow(self) -> pa.Table:
        if self._is_select:  # A cursor would copy the rows.
            return self._connection.sql(self._sql).to_arrow_table()
        rows = list(self.rows)  # Only a cursor has what other statements say, such as the count of a COPY.
        return pa.table([[row[index] for row in rows] for index in range(len(self.columns))], self.columns)

    @cached_property
    def _cursor(self) -> duckdb.DuckDBPyConnection:
        return self._connection.execute(self._sql, self._parameters)

    def _fetch(self) -> Iterator[tuple[Any, ...]]:
        while rows := self._cursor.fetchmany(10_000):
            yield from rows


def sweep_view_name(sweep: str) -> str:
    return "sweep_" + re.sub(r"\W", "_", sweep).lower()


def views_of(store: Store, run_id: str | None = None, all_runs: bool = False) -> dict[str, View]:
    """The tables of one run or of all; each sweep by name; and the newest sweep as `sweep`."""

    def views_in(source: Store, wanted: str | None, tables: Iterable[str]) -> dict[str, View]:
        try:
            runs = (source.readable_runs() if all_runs else []) or [source.run(wanted)]
        except RunError as error:
            return {table: View(table, [], error) for table in tables}
        return {table: View(table, runs) for table in tables}

    views, sweeps = {table: View(table, []) for table in TABLES}, store.sweeps()
    asked = [name for name in sweeps if store.sweep(name).has(run_id)]
    for name in sorted(sweeps, key=lambda name: (name in asked, sweeps[name])):
        view = views_in(store.sweep(name), run_id if name in asked else None, ["sweep"])["sweep"]
        views[sweep_view_name(name)] = views["sweep"] = view
    if not sweeps or (run_id and not asked) or any(store.published()):
        views |= views_in(store, None if asked else run_id, TABLES.keys() - {"sweep"})
    return views


@contextmanager
def ask_store(store: Store, sql: str, run_id: str | None = None, all_runs: bool = False) -> Iterator[QueryAnswer]:
    """A user's query. It also has the view `runs`, and the functions of lookup.py."""
    views, words = views_of(store, run_id, all_runs), _words(sql)
    used = {name: view for name, view in views.items() if name in words}
    if not used and (damage := next((view.damage for view in views.values() if view.damage), None)):
        notices.warn(f"Leaving out a run: {damage}")
    lacking = [name for name, view in used.items() if not (view.damage or view.size)]
    if lacking and "best_holds" not in words:  # Its rows say so.
        notices.tell(f"The run has no rows of {' or '.join(lacking)}.")
    if words & {"strategy", "feature_strategy"} and re.search(r"(?i)\bdeal *(=|in *\() *'", sql):
        notices.tell("A strategy has only one deal of each class. For any deal, use FROM best_holds('2d Kh Qh 9h 9c').")
    with connect(views, sql) as connection:
        if "runs" in words or not used:
            connection.register("runs", _history(store))
        if words & _LOOKUPS:
            from .lookup import add_lookups

            add_lookups(connection, views["paytables"].runs, words)
        yield QueryAnswer(connection, sql)


def ask_run(run: Run, sql: str, *parameters: object, verify: bool = True) -> Iterator[Any]:
    """The rows of a query of our own."""
    with connect({table: View(table, [run]) for table in TABLES}, sql, verify) as connection:
        yield from QueryAnswer(connection, sql, parameters).rows


@contextmanager
def connect(views: Mapping[str, View], sql: str, verify: bool = True) -> Iterator[duckdb.DuckDBPyConnection]:
    """With the views that `sql` names; or with all, if it names none."""
    words = _words(sql)
    used = {name: view for name, view in views.items() if name in words}
    for view in used.values():
        view.verify(thoroughly=verify and view.size <= VERIFIED_BYTES)
    views = {name: view for name, view in views.items() if not view.damage}
    used = used or views
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        try:
            connection.execute("SET enable_progress_bar = false")
            for name, view in used.items():
                _create_view(connection, name, view)
            yield connection
        except duckdb.Error as error:
            if ours := re.search(r"UDF: InputError: (.+)", str(error)):  # DuckDB passes on only the text of it.
                raise InputError(ours[1]) from None
            is_typo = isinstance(error, duckdb.ParserException | duckdb.CatalogException | duckdb.BinderException)
            for view in () if is_typo else used.values():
                view.verify(thoroughly=True)
            raise InputError(f"{error}\nThe tables are: {', '.join(sorted([*views, 'runs']))}.") from None


def _words(sql: str) -> set[str]:
    words = set(re.findall(r"\w+", sql.lower()))
    return words.union(*(_READ_BY.get(word, ()) for word in words))


def _history(store: Store) -> pa.Table:
    stores = {None: store} | {name: store.sweep(name) for name in store.sweeps()}
    rows = [
        {
            "run_id": run.id,
            "started": datetime.fromisoformat(run.manifest["started"]),
            "origin": run.manifest["origin"],
            "sweep": sweep,
        }
        for sweep, source in stores.items()
        for run in source.readable_runs()
    ]
    types = {"run_id": pa.string(), "started": pa.timestamp("s"), "origin": pa.string(), "sweep": pa.string()}
    return pa.Table.from_pylist(sorted(rows, key=lambda row: str(row["run_id"])), pa.schema(types))


def _create_view(connection: duckdb.DuckDBPyConnection, name: str, view: View) -> None:
    """A column that an older release did not store is null."""
    urls = [glob.escape((run.folder / file.name).url) for run in view.runs for file in run.files(view.table)]
    schema = arrow_schema(TABLES[view.table])
    if not urls:
        connection.from_arrow(schema.empty_table()).create_view(name)
        return
    folder = view.runs[0].folder
    if not folder.path and not connection.filesystem_is_registered("s3"):
        connection.register_filesystem(folder.filesystem)
    stored = connection.read_parquet(urls, hive_partitioning=False, union_by_name=len(view.runs) > 1)
    if missing := [field for field in schema if field.name not in stored.columns]:
        empty = connection.from_arrow(pa.schema(missing).empty_table())  # It is slow to start, as it imports pandas.
        nulls = (f'NULL::{kind} "{column}"' for column, kind in zip(empty.columns, empty.types, strict=True))
        stored = stored.project(", ".join(["*", *nulls]))
    stored.create_view(name)
