"""Reading a folder of runs. A run is complete when it has a manifest, and never changes after that."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline import notices
from pipeline.errors import InputError, RunError, quoted
from pipeline.spelling import command, option

from .location import Location
from .parquet import StoredFile, read_checked
from .schema import FORMAT_VERSION

MANIFEST = "manifest.json"
REPORT = "report"
RUN_ID = re.compile(r"\d{8}T\d{9}Z-[0-9a-f]{4}")


@dataclass(frozen=True)
class Run:
    folder: Location
    manifest: dict[str, Any]

    @property
    def id(self) -> str:
        return str(self.manifest["run_id"])

    @property
    def row_counts(self) -> dict[str, int]:
        return dict(self.manifest["row_counts"])

    @property
    def report(self) -> Location:
        return self.folder / REPORT / "index.html"

    def files(self, table: str | None = None) -> list[StoredFile]:
        prefix, fields = f"{table}/" if table else "", itemgetter(*StoredFile._fields)  # A later release may list more.
        return [StoredFile(*fields(file)) for file in self.manifest["files"] if file["name"].startswith(prefix)]

    def read(self, table: str, ids: pa.Array | None = None, columns: list[str] | None = None) -> pa.Table:
        """With `ids`, only the rows of those paytables."""
        pieces = (self._open(file).read(columns, use_threads=False) for file in self.files(table))
        return pa.concat_tables(
            piece if ids is None else piece.filter(pc.is_in(piece["paytable_id"], ids)) for piece in pieces
        )

    def columns(self, table: str) -> list[str]:
        """Those that it stored. An older release knew fewer."""
        return list(self._open(self.files(table)[0]).schema_arrow.names)

    def rows(self, table: str) -> list[dict[str, Any]]:
        """The rows of a small table; none if the run does not have it."""
        return self.read(table).to_pylist() if table in self.row_counts else []

    def _open(self, file: StoredFile) -> pq.ParquetFile:
        return pq.ParquetFile(pa.BufferReader(read_checked(self.folder, file)))


@dataclass(frozen=True)
class Store:
    """What `--out` names."""

    root: Location

    def run_folders(self) -> list[Location]:
        """Complete or not, oldest first."""
        return [folder for folder in (self.root / "runs").children() if RUN_ID.fullmatch(folder.name)]

    def has(self, run_id: str | None) -> bool:
        return any(folder.name == run_id for folder in self.run_folders())

    def published(self) -> Iterator[Location]:
        """The folders that have a manifest, damaged or not, newest first."""
        return (folder for folder in reversed(self.run_folders()) if (folder / MANIFEST).exists())

    def newest_first(self) -> Iterator[Run]:
        """Reaching a damaged run is an error: an older one must not silently stand in for it."""
        return filter(None, map(open_run, reversed(self.run_folders())))

    def readable_runs(self) -> list[Run]:
        """Oldest first. For listing and housekeeping, which one bad manifest must not stop."""
        runs = []
        for folder in self.run_folders():
            try:
                runs.append(open_run(folder))
            except RunError as error:
                notices.warn(f"Leaving out a run: {error}")
        return [run for run in runs if run]

    def run(self, run_id: str | None = None) -> Run:
        """The run with this id, or with the only id that starts so; by default the newest."""
        if run_id in (None, "latest"):
            if newest := next(self.newest_first(), None):
                return newest
            advice = f"Make one with {command('run')}, or set {option('out')}."
            raise InputError(f"there is no complete run in {self.root}. {advice}")
        folders = [folder for folder in self.run_folders() if folder.name.startswith(str(run_id))]
        runs = list(filter(None, map(open_run, folders)))
        if len(runs) != 1:
            count = "more than one" if runs else "no"
            raise InputError(f"{count} complete run in {self.root} matches {quoted(run_id)}. See {command('runs')}.")
        return runs[0]

    def find(self, run_id: str | None, sweep: str | None) -> Run:
        """Like `run`, but among a sweep's runs if it is named, has this id, or is all that the folder holds."""
        sweeps = self.sweeps()
        if sweep is not None:
            if sweep not in sweeps:
                raise InputError(
                    f"{self.root} has no sweep {quoted(sweep)}. Its sweeps: {', '.join(sweeps) or 'none'}."
                )
            return self.sweep(sweep).run(run_id)
        for name in sorted(sweeps, key=sweeps.__getitem__, reverse=True):
            if (run_id is None and not any(self.published())) or self.sweep(name).has(run_id):
                return self.sweep(name).run(run_id)
        return self.run(run_id)

    def sweep(self, name: str) -> "Store":
        return Store(self.root / "sweeps" / name)

    def sweeps(self) -> dict[str, str]:
        """The id of each sweep's newest run."""
        newest = {folder.name: next(Store(folder).published(), None) for folder in (self.root / "sweeps").children()}
        return {name: folder.name for name, folder in newest.items() if folder}


def count_rows(files: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    """By table."""
    rows: Counter[str] = Counter()
    for file in files:
        rows[file["name"].partition("/")[0]] += file["rows"]
    return dict(rows)


def open_run(folder: Location) -> Run | None:
    """None if it is not complete."""
    file = folder / MANIFEST
    if (content := file.read()) is None:
        return None
    try:
        return Run(folder, _checked_manifest(content, file, folder.name))
    except ValueError as fault:
        raise RunError(
            f"{file} is damaged: {fault}. Restore it, choose another run, or remove that run's folder."
        ) from None


def _checked_manifest(content: bytes, file: Location, run_id: str) -> dict[str, Any]:
    """Nothing trusts a manifest until it has passed this. A ValueError says how it is damaged."""
    from .manifest import check_keys  # Pydantic is slow to import, and a sweep or a worker reads no manifest.

    try:
        manifest: dict[str, Any] = json.loads(content)
    except ValueError:
        raise ValueError("it is not JSON") from None
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise RunError(
            f"{file} has format version {version}, which is newer than the {FORMAT_VERSION} "
            "that this release reads. Upgrade video-poker-pipeline."
        )
    check_keys(manifest)
    files, stated = manifest["files"], manifest["row_counts"]
    if manifest["run_id"] != run_id:
        raise ValueError("it is that of another run")
    if len({each["name"] for each in files}) < len(files):
        raise ValueError("it lists a file twice")
    listed = count_rows(files)
    for table in sorted(listed | stated):
        if listed.get(table) != stated.get(table):
            found, wanted = (f"{rows[table]:,}" if table in rows else "no" for rows in (listed, stated))
            raise ValueError(f"its files hold {found} rows of {table}, and row_counts says {wanted}")
    return manifest
