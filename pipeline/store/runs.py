"""Reading a folder of runs. A run is complete when it has a manifest, and never changes after that."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pipeline.errors import InputError, RunError, quoted
from pipeline.store.location import Location
from pipeline.store.parquet import StoredFile, decode, read_checked
from pipeline.store.schema import FORMAT_VERSION

MANIFEST = "manifest.json"
REPORT = "report"
RUN_ID = re.compile(r"\d{8}T\d{9}Z-[0-9a-f]{4}")

log = logging.getLogger(__name__)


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
        files = [StoredFile(**file) for file in self.manifest["files"]]
        return [file for file in files if table in (None, file.table)]

    def read(self, table: str) -> pa.Table:
        return pa.concat_tables(decode(read_checked(self.folder, file)) for file in self.files(table))

    def rows(self, table: str) -> list[dict[str, Any]]:
        """The rows of a small table; none if the run does not have it."""
        return self.read(table).to_pylist() if table in self.row_counts else []


@dataclass(frozen=True)
class Store:
    """What `--out` names."""

    root: Location

    def run_folders(self) -> list[Location]:
        """Complete or not, oldest first."""
        return [folder for folder in (self.root / "runs").children() if RUN_ID.fullmatch(folder.name)]

    def newest_first(self) -> Iterator[Run]:
        return filter(None, map(open_run, reversed(self.run_folders())))

    def readable_runs(self) -> list[Run]:
        """Oldest first. For listing and housekeeping, which one bad manifest must not stop."""
        runs = []
        for folder in self.run_folders():
            try:
                runs.append(open_run(folder))
            except RunError as error:
                log.warning("%s", error)
        return [run for run in runs if run]

    def run(self, run_id: str | None = None) -> Run:
        """The run with this id, or with the only id that starts so; by default the newest."""
        if run_id in (None, "latest"):
            if newest := next(self.newest_first(), None):
                return newest
            raise InputError(f"there is no complete run in {self.root}. Make one with `vpoker run`, or set --out.")
        folders = [folder for folder in self.run_folders() if folder.name.startswith(str(run_id))]
        runs = list(filter(None, map(open_run, folders)))
        if len(runs) != 1:
            count = "more than one" if runs else "no"
            raise InputError(f"{count} complete run in {self.root} matches {quoted(run_id)}. See `vpoker runs`.")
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
        for name in sorted(sweeps, key=lambda name: sweeps[name].id, reverse=True):
            is_only_kind = run_id is None and not next(self.newest_first(), None)
            if is_only_kind or any(folder.name == run_id for folder in self.sweep(name).run_folders()):
                return self.sweep(name).run(run_id)
        return self.run(run_id)

    def sweep(self, name: str) -> "Store":
        return Store(self.root / "sweeps" / name)

    def sweeps(self) -> dict[str, Run]:
        """The newest run of each sweep."""
        newest = {f.name: next(Store(f).newest_first(), None) for f in (self.root / "sweeps").children()}
        return {name: run for name, run in newest.items() if run}


def open_run(folder: Location) -> Run | None:
    content = (folder / MANIFEST).read()
    if content is None:
        return None
    try:
        run = Run(folder, json.loads(content))
        version = run.manifest["format_version"]
        if version > FORMAT_VERSION:
            raise RunError(
                f"{folder} has format version {version}, which is newer than the {FORMAT_VERSION} "
                "that this release reads. Upgrade video-poker-pipeline."
            )
        is_whole = {file.table for file in run.files()} == set(run.row_counts) and run.id
    except (ValueError, KeyError, TypeError):
        is_whole = False
    if not is_whole:
        raise RunError(f"{folder / MANIFEST} is damaged. Restore it, or remove that run's folder.")
    return run
