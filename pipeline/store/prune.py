"""Clearing old runs away. Only files that we wrote are ever removed."""

import json
import re
import socket
import time
from typing import Any

import psutil

from pipeline.files import UNFINISHED_SUFFIX
from pipeline.store.location import Location
from pipeline.store.publish import OWNER, WORK, claim, remove_files, unpublished
from pipeline.store.runs import MANIFEST, REPORT, Run, Store

SCHEDULE = "schedule"
MANUAL = "manual"
ABANDONED_AFTER_SECONDS = 7 * 24 * 3600

_REPORT_FILE = re.compile(rf"{REPORT}/((index|[0-9a-f]{{16}})\.html|style\.css|(report|plotly)\.js)")
_OUR_FILE = re.compile(rf"{WORK}/\w+\.receipt|\w+/part(-\d+)*\.parquet|{_REPORT_FILE.pattern}")


def prune_scheduled(store: Store, keep: int) -> list[str]:
    """Remove all but the newest `keep` runs that the schedule made, and return their ids."""
    old = [run for run in store.readable_runs() if run.manifest.get("origin") == SCHEDULE][:-keep]
    for run in old:
        _remove(run)
    return [run.id for run in old]


def clear_abandoned(store: Store, job_key: str) -> None:
    """Remove dead, unpublished runs that this job has now replaced, or that nobody came back for."""
    for folder in unpublished(store):
        owner = _owner(folder)
        if not owner:
            continue
        is_old = time.time() - owner["claimed"] > ABANDONED_AFTER_SECONDS
        is_here = owner["host"] == socket.gethostname()
        is_dead = not _is_running(owner) if is_here else is_old
        if is_dead and (is_old or owner["job"] == job_key):
            _remove_unpublished(folder)


def _remove(run: Run) -> None:
    claim(run.folder, "")  # If this stops half way, what is left is an abandoned run.
    report = filter(_REPORT_FILE.fullmatch, run.folder.sizes())
    remove_files(run.folder, [MANIFEST, *(file.name for file in run.files()), *report, OWNER])


def _remove_unpublished(folder: Location) -> None:
    ours = [name for name in folder.sizes() if _OUR_FILE.fullmatch(name) or name.endswith(UNFINISHED_SUFFIX)]
    remove_files(folder, [*ours, OWNER])


def _owner(folder: Location) -> dict[str, Any] | None:
    try:
        return dict(json.loads((folder / OWNER).read() or b""))
    except ValueError:
        return None


def _is_running(owner: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(owner["pid"])
        return bool(abs(process.create_time() - owner["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
