"""Clearing old runs away. Only files that we wrote are ever removed."""

import json
import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import psutil

from pipeline import notices
from pipeline.errors import RunError
from pipeline.runtime.files import UNFINISHED_SUFFIX
from pipeline.store.location import Location
from pipeline.store.publish import DRAFT_MANIFEST, OWNER, WORK, RunWriter, claim, remove_files, unpublished
from pipeline.store.runs import MANIFEST, REPORT, Run, Store

SCHEDULE = "schedule"
MANUAL = "manual"
ABANDONED_AFTER_SECONDS = 7 * 24 * 3600
_CLAIMING_SECONDS = 60  # A folder may be empty this long before its run says that it is alive.

_REPORT_FILE = re.compile(rf"{REPORT}/((index|[0-9a-f]{{16}})\.html|style\.css|(report|plotly)\.js)")
_OUR_FILE = re.compile(rf"{WORK}/\w+\.receipt|\w+/part(-\d+)*\.parquet|{_REPORT_FILE.pattern}")


def prune_scheduled(store: Store, keep: int) -> list[str]:
    """Remove all but the newest `keep` runs that the schedule made, and return their ids."""
    old = [run for run in store.readable_runs() if run.manifest["origin"] == SCHEDULE][:-keep]
    for run in old:
        _remove(run)
    return [run.id for run in old]


@contextmanager
def tidy_run(store: Store, job_key: str, workers_write: bool = False) -> Iterator[RunWriter]:
    """A new run. However it ends, it leaves only what is published or can be taken over."""
    writer = RunWriter(store, job_key)
    try:
        claim(writer.folder, job_key)
        yield writer
    except BaseException:
        with suppress(RunError):  # The disk that failed the run may fail this too.
            _clear_abandoned(store, None)
            _give_up(writer, workers_write)
        raise
    try:
        _clear_abandoned(store, job_key)
    except RunError as error:
        notices.warn(f"The run is published, but unfinished ones could not be cleared away: {error}")


def _give_up(writer: RunWriter, workers_write: bool) -> None:
    if (writer.folder / MANIFEST).exists():
        return
    if workers_write or _has_receipts(writer.folder):  # A worker may yet add a file, so a later run clears it away.
        claim(writer.folder, writer.job_key, is_over=True)  # This process may live on, in a notebook.
    else:
        _remove_unpublished(writer.folder)


def _clear_abandoned(store: Store, replaced_job: str | None) -> None:
    """Remove dead, unpublished runs that finished nothing, that a job has replaced, or that nobody came back for."""
    for folder in unpublished(store):
        if _is_abandoned(folder, replaced_job) and not (folder / MANIFEST).exists():  # It may just have finished.
            _remove_unpublished(folder)


def _is_abandoned(folder: Location, replaced_job: str | None) -> bool:
    if not (owner := _owner(folder)):
        # It died as it began or as it was published. With neither sign it lost its manifest, and is left to the user.
        names = {name for name in folder.sizes() if not name.endswith(UNFINISHED_SUFFIX)}
        age = time.time() - datetime.fromisoformat(f"{folder.name[:15]}Z").timestamp()
        return age > ABANDONED_AFTER_SECONDS if DRAFT_MANIFEST in names else not names and age > _CLAIMING_SECONDS
    is_old = time.time() - owner["claimed"] > ABANDONED_AFTER_SECONDS
    is_here = owner["host"] == socket.gethostname()
    is_dead = owner.get("is_over") or (not _is_running(owner) if is_here else is_old)
    return bool(is_dead and (is_old or owner["job"] == replaced_job or not _has_receipts(folder)))


def _has_receipts(folder: Location) -> bool:
    return any(file.name.endswith(".receipt") for file in (folder / WORK).children())


def remove_report(folder: Location) -> None:
    remove_files(folder, filter(_REPORT_FILE.fullmatch, folder.sizes()))


def _remove(run: Run) -> None:
    claim(run.folder, "")  # If this stops half way, what is left is an abandoned run.
    report = filter(_REPORT_FILE.fullmatch, run.folder.sizes())
    remove_files(run.folder, [MANIFEST, *(file.name for file in run.files()), *report, OWNER])


def _remove_unpublished(folder: Location) -> None:
    ours = [name for name in folder.sizes() if _OUR_FILE.fullmatch(name) or name.endswith(UNFINISHED_SUFFIX)]
    remove_files(folder, [*ours, DRAFT_MANIFEST, OWNER])


def _owner(folder: Location) -> dict[str, Any] | None:
    try:
        owner = dict(json.loads((folder / OWNER).read() or b""))
    except (ValueError, TypeError):
        return None
    return owner if owner.keys() >= {"job", "host", "pid", "born", "claimed"} else None


def _is_running(owner: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(owner["pid"])
        return bool(abs(process.create_time() - owner["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
