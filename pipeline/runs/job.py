"""The steps that every stored job takes: compute each part, compare with the last run, publish.

A job is called with an executor, and with a way to take a step. Under `--local` those are threads and a plain call; in
a flow they are a Dask cluster and a Prefect task. The job cannot tell which, so both store the same tables.
"""

import hashlib
import logging
import platform
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version

from pipeline import notices
from pipeline.errors import RunError
from pipeline.results import Row
from pipeline.runtime.cache import source_hash
from pipeline.spelling import command
from pipeline.store.diff import Change, changes
from pipeline.store.publish import MANUAL, SCHEDULE, RunWriter, remove_report, tidy_run
from pipeline.store.runs import Run, Store
from pipeline.store.schema import parts_with
from pipeline.units.executors import IteratedPart
from pipeline.units.protocols import MOST_WARNINGS, Executor, Part, TakeStep, directly

from .compute import compute_part, own_files
from .settings import Output
from .summary import PublishedRun, summarize

_MOST_COMPARED = 250_000  # Paytables. Pairing more could take the driver over 2 GB.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """Inputs that have been read and checked. Making one starts nothing and writes nothing."""

    name: str
    store: Store
    output: Output
    parts: Sequence[Part | IteratedPart]
    inputs: list[Row]
    query_to_try: str
    left_out: Sequence[str] = ()  # The catalogue's paytables whose part was not asked for. They are not removed.
    skip: Sequence[str] = ()
    omits: Sequence[str] = ()  # What it is known to leave out, in sentences.

    def __call__(self, executor: Executor, step: TakeStep = directly) -> PublishedRun:
        direct = self.output.direct_write or executor.writes_directly
        key = hashlib.sha256(repr(([part.name for part in self.parts], self.inputs)).encode()).hexdigest()
        with tidy_run(self.store, key, direct) as writer:
            details = self._compute(writer, executor, step, direct)
            return step("publish", partial(self._publish, writer, details, executor, direct))

    def _compute(self, writer: RunWriter, executor: Executor, step: TakeStep, direct: bool) -> Row:
        """Each part in turn. Returns what the manifest is to say of them."""
        timings, units, warnings, untold, omits = {}, {}, list[str](), 0, list(self.omits)
        for part in self.parts:
            started = time.perf_counter()
            compute = partial(compute_part, part, writer, executor, self.output.fresh, direct)
            planned, reused, combined = step(f"compute {part.name}", compute)
            timings[part.name] = round(time.perf_counter() - started, 3)
            units[part.name] = {"planned": planned, "reused": reused}
            warnings += combined.warnings
            omits += combined.omits[:MOST_WARNINGS]
            untold += combined.untold_warnings
        if untold := untold + len(warnings[MOST_WARNINGS:]):
            warnings[MOST_WARNINGS:] = [f"There are {untold:,} more warnings, which are not listed."]
        return {
            "origin": SCHEDULE if self.output.scheduled else MANUAL,
            "parts": list(dict.fromkeys([*parts_with(file.table for file in writer.files), *timings])),
            "inputs": self.inputs,
            "left_out": list(self.left_out),
            "skipped": sorted(set(self.skip)),
            "omits": omits,
            "versions": _versions(),
            "timings": timings,
            "units": units,
            "warnings": warnings,
        }

    def _publish(self, writer: RunWriter, details: Row, executor: Executor, direct: bool) -> PublishedRun:
        changed = self._record_changes(writer, details)
        run = writer.as_run(details)
        has_report = "report" not in self.skip and _report(run, details["warnings"], executor, direct)
        for omission in details["omits"]:
            notices.tell(omission)
        for warning in details["warnings"]:
            notices.warn(warning)
        flags = self._new_flags(run)
        return summarize(writer.publish(details), has_report, changed, flags, self.query_to_try)

    def _new_flags(self, run: Run) -> list[Row]:
        """Against the last run that had a floor. If that is damaged, every flag is new."""
        flagged, known = [row for row in run.rows("floor_machines") if row["flag"]], set()
        with suppress(RunError):
            earlier = (each for each in self.store.newest_first() if "floor_machines" in each.row_counts)
            if flagged and (previous := next(earlier, None)):
                known = {(row["asset"], row["flag"]) for row in previous.rows("floor_machines")}
        return [row for row in flagged if (row["asset"], row["flag"]) not in known]

    def _record_changes(self, writer: RunWriter, details: Row) -> list[Change] | None:
        """Write the table `changes`. None if the run is not compared with the one before."""
        run = writer.as_run(details)
        if "paytables" not in run.row_counts:
            return None
        try:
            previous = next(self.store.newest_first(), None)
            if not (previous or self.output.scheduled):
                return None
            if max(each.row_counts.get("paytables", 0) for each in (run, previous or run)) > _MOST_COMPARED:
                details["omits"].append(
                    f"Runs this large are not compared as they are published. Use {command('diff')}."
                )
                return None
            changed = changes(previous, run)
        except RunError as error:  # Damage to the last run must not stop the one that replaces it.
            details["warnings"].append(f"Not compared with the previous run: {error}")
            return None
        rows = [{"previous_run_id": previous and previous.id, **asdict(change)} for change in changed]
        own_files(writer).rows("changes", rows)
        details["warnings"] += [
            f"{change.paytable_id}: its {change.part} changed, although its paytable did not."
            for change in changed
            if change.unexplained
        ][:MOST_WARNINGS]
        return changed if previous else None


def _report(run: Run, warnings: list[str], executor: Executor, direct: bool) -> bool:
    from .report.build import build_report

    try:
        build_report(run, executor, direct)
    except Exception as error:  # The tables are good, and must not be lost for want of a page.
        log.debug("Traceback:", exc_info=True)
        warnings.append(f"The report could not be built ({error}). Try {command('report')}.")
        remove_report(run.folder)
        return False
    return True


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("video-poker-pipeline", "numba", "numpy", "pyarrow")}
    return {**libraries, "python": platform.python_version(), "source_hash": source_hash()}
