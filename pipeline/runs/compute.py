"""Computing a part into a run's folder, taking over what an unpublished run had finished.

Each finished unit leaves a *receipt*, under a key made of our source code and the unit's `repr`. If a run is killed
after 90 of 100 units, the same command plans the same units, finds 90 receipts, copies their files, and computes ten.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from pipeline import notices
from pipeline.errors import RunError
from pipeline.runtime.cache import source_hash
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.parquet import StoredFile, columns_of, encode, pieces_of, read_checked
from pipeline.store.publish import OWNER, Receipt, RunWriter, read_receipt
from pipeline.units.executors import IteratedPart, Rounds, as_finished, progress
from pipeline.units.protocols import Combined, Executor, Part, Unit


@dataclass
class Files:
    """A `Write` that encodes at once. With a folder it writes there; without, it keeps the bytes."""

    run_id: str
    folder: Location | None = None
    written: list[StoredFile] = field(default_factory=list)
    contents: dict[str, bytes] = field(default_factory=dict)

    def __call__(self, table: str, columns: Mapping[str, Any], *position: int) -> None:
        self.pieces(table, [columns], *position)

    def pieces(self, table: str, pieces: Iterable[Mapping[str, Any]], *position: int) -> None:
        self.add(f"{table}/part{''.join(f'-{number:07}' for number in position)}.parquet", pieces)

    def rows(self, table: str, rows: Sequence[Mapping[str, Any]], *position: int) -> None:
        self(table, columns_of(table, rows), *position)

    def add(self, name: str, pieces: Iterable[Mapping[str, Any]]) -> None:
        content, rows = encode(name.partition("/")[0], self.run_id, pieces)
        self.written.append(StoredFile.of(name, rows, content))
        if self.folder:
            (self.folder / name).write(content)
        else:
            self.contents[name] = content


class PartReport(NamedTuple):
    planned: int  # Units.
    reused: int
    combined: Combined


def own_files(writer: RunWriter) -> Files:
    """For what the driver writes itself."""
    return Files(writer.run_id, writer.folder, writer.files)


def compute_part(
    part: Part | IteratedPart, writer: RunWriter, executor: Executor, fresh: bool, direct: bool
) -> PartReport:
    """With `direct`, workers write their files themselves instead of sending them to this process."""
    recall = partial(_take_over, writer, {} if fresh else writer.finished_elsewhere())
    if isinstance(part, IteratedPart):
        return _iterate(part, writer, executor, recall)
    units = part.plan(executor.slots())
    by_key = {_receipt_key(repr(unit)): unit for unit in units}
    summaries = {key: receipt.summary for key in by_key if (receipt := recall(key))}
    reused = len(summaries)
    if reused:
        notices.tell(
            f"{part.name}: reusing {reused} of {len(units)} units from an unpublished run "
            f"({option('fresh', True)} would not)."
        )
    tasks = {
        key: partial(_compute_unit, unit, writer.run_id, writer.folder if direct else None)
        for key, unit in by_key.items()
        if key not in summaries
    }
    memory = {key: getattr(unit, "memory", 0) for key, unit in by_key.items()}
    with progress(part.name, len(tasks)) as advance:
        for key, (receipt, contents) in as_finished(executor, tasks, memory):
            for name, content in contents.items():
                (writer.folder / name).write(content)
            writer.record(key, receipt)
            summaries[key] = receipt.summary
            advance()
    return PartReport(len(units), reused, part.combine(units, [summaries[key] for key in by_key], own_files(writer)))


def _iterate(
    part: IteratedPart, writer: RunWriter, executor: Executor, take_over: Callable[[str], Receipt | None]
) -> PartReport:
    """Each round leaves a receipt, and counts as a unit."""
    saved, recalled = [], []

    def save(name: str, progress: Any) -> None:
        writer.record(_receipt_key(name), Receipt([], progress))
        saved.append(name)

    def recall(name: str) -> Any:
        if receipt := take_over(_receipt_key(name)):
            recalled.append(name)
        return receipt and receipt.summary

    combined = part.iterate(Rounds(executor, save, recall), own_files(writer))
    return PartReport(len(saved + recalled), len(recalled), combined)


def _receipt_key(work: str) -> str:
    return hashlib.sha256(f"{source_hash()} {work}".encode()).hexdigest()[:32]


def _compute_unit(unit: Unit, run_id: str, folder: Location | None) -> tuple[Receipt, dict[str, bytes]]:
    if folder and (folder / OWNER).read() is None:
        raise RunError(f"a worker cannot see {folder}. Share that folder, use s3://, or turn direct writing off.")
    files = Files(run_id, folder)
    summary = unit.compute(files)
    return Receipt(files.written, summary), files.contents


def _take_over(writer: RunWriter, elsewhere: dict[str, Location], key: str) -> Receipt | None:
    """Copy a finished unit under this run's id. The other run is only read, so it may even be alive."""
    if not (receipt := key in elsewhere and read_receipt(elsewhere[key], key)):
        return None
    try:
        contents = {file.name: read_checked(elsewhere[key], file) for file in receipt.files}
    except RunError:
        return None  # Damaged or gone, so the unit is computed again.
    files = Files(writer.run_id, writer.folder)
    for name, content in contents.items():
        files.add(name, pieces_of(content))
    writer.record(key, Receipt(files.written, receipt.summary))
    return receipt
