"""The life of a run's folder: writing it so that a crash at any moment loses nothing, and clearing it away.

    runs/ID/_work/owner.json     which process is writing here, so that nobody clears a live run away
    runs/ID/_work/KEY.receipt    one for each finished unit, so that a later run can take that unit over
    runs/ID/TABLE/part.parquet   the tables
    runs/ID/manifest.json        it comes last, in one rename. With it the run is *published*, and never changes again

A run writes only into its own folder. One whose owner has died is *abandoned*, and the next run clears it away once
its receipts are of no more use. Only files that we wrote are ever removed.
"""

import base64
import hashlib
import io
import json
import logging
import re
import secrets
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from pipeline import notices
from pipeline.errors import RunError
from pipeline.runtime.files import UNFINISHED_SUFFIX
from pipeline.spelling import command

from .location import Location
from .parquet import StoredFile
from .runs import MANIFEST, REPORT, Run, Store, count_rows
from .schema import FORMAT_VERSION

WORK = "_work"
OWNER = f"{WORK}/owner.json"
DRAFT_MANIFEST = "manifest.draft.json"

log = logging.getLogger(__name__)


class Receipt(NamedTuple):
    """A finished unit of work: the files that it wrote, and what it hands on to be combined.

    Its file is a checksum and then JSON, with arrays and Fractions in tagged objects. It is never a pickle: others may
    be able to write to the folder of runs, and reading a receipt must not run their code.
    """

    files: Sequence[StoredFile]
    summary: Any


def _tagged(value: Any) -> Any:
    if isinstance(value, Fraction):
        return {"$fraction": [hex(value.numerator), hex(value.denominator)]}  # Python limits only decimal digits.
    if isinstance(value, np.ndarray):
        np.save(content := io.BytesIO(), value, allow_pickle=False)
        return {"$array": base64.b64encode(content.getvalue()).decode()}
    return value.item()  # One of NumPy's numbers.


def _untagged(fields: dict[str, Any]) -> Any:
    if "$fraction" in fields:
        return Fraction(*(int(digits, 16) for digits in fields["$fraction"]))
    if "$array" in fields:
        return np.load(io.BytesIO(base64.b64decode(fields["$array"])), allow_pickle=False)
    return fields


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


class RunWriter:
    def __init__(self, store: Store, job_key: str) -> None:
        """`job_key` is the same for runs that compute the same thing."""
        self.store, self.job_key, self.started = store, job_key, datetime.now(UTC)
        self.run_id = f"{self.started:%Y%m%dT%H%M%S}{self.started.microsecond // 1000:03}Z-{secrets.token_hex(2)}"
        self.folder = store.root / "runs" / self.run_id
        self.files: list[StoredFile] = []

    def record(self, unit_key: str, receipt: Receipt) -> None:
        body = json.dumps(receipt, default=_tagged).encode()
        (self.folder / WORK / f"{unit_key}.receipt").write(_checksum(body) + b"\n" + body)
        self.files += receipt.files

    def finished_elsewhere(self) -> dict[str, Location]:
        """The units that unpublished runs have receipts for, each with the newest such run's folder."""
        return {
            receipt.name.removesuffix(".receipt"): folder
            for folder in _unpublished(self.store)
            for receipt in (folder / WORK).children()
        }

    def as_run(self, details: dict[str, Any]) -> Run:
        """The run as it would be published now."""
        files = [file._asdict() for file in sorted(self.files)]
        manifest = {
            "format_version": FORMAT_VERSION,
            "run_id": self.run_id,
            "started": self.started.isoformat(timespec="seconds"),
            **details,
            "row_counts": count_rows(files),
            "files": files,
        }
        return Run(self.folder, manifest)

    def publish(self, details: dict[str, Any]) -> Run:
        run, sizes = self.as_run(details), self.folder.sizes()
        if lost := [file.name for file in run.files() if sizes.get(file.name) != file.bytes]:
            raise RunError(f"{self.folder / lost[0]} went missing during the run, so the run is not published.")
        # The receipts go once the manifest is safely written, and before it counts: a published run never has them.
        (self.folder / DRAFT_MANIFEST).write(json.dumps(run.manifest, indent=1).encode())
        _remove_files(self.folder, (name for name in sizes if name.startswith(f"{WORK}/")))
        (self.folder / DRAFT_MANIFEST).rename(MANIFEST)
        link_latest(self.store)
        return run


def read_receipt(folder: Location, unit_key: str) -> Receipt | None:
    """None if it is damaged or gone."""
    checksum, _, body = ((folder / WORK / f"{unit_key}.receipt").read() or b"").partition(b"\n")
    if checksum != _checksum(body):
        return None
    files, summary = json.loads(body, object_hook=_untagged)
    return Receipt([StoredFile(*file) for file in files], summary)


def _unpublished(store: Store) -> list[Location]:
    return [folder for folder in store.run_folders() if not (folder / MANIFEST).exists()]


def claim(folder: Location, job_key: str, is_over: bool = False) -> None:
    """Say which process is writing here, so that nobody clears a live run away; or that it has stopped."""
    process = psutil.Process()
    owner = {"job": job_key, "host": socket.gethostname(), "pid": process.pid, "born": process.create_time()}
    (folder / OWNER).write(json.dumps({**owner, "claimed": time.time(), "is_over": is_over}).encode())


def _remove_files(folder: Location, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).remove_file()
    folder.remove_empty_folders()


def link_latest(store: Store) -> None:
    """For other tools. It leads to the newest complete run, or it is not there. Looking again settles a race of two."""
    root, linked = store.root.path, None
    while root and (newest := next(store.published()).name) != linked:
        try:
            _link(root / "latest", Path("runs") / newest)
        except OSError as error:
            _do_without(root / "latest", error)
            return
        linked = newest


def _link(link: Path, target: Path) -> None:
    draft = link.with_name(f".latest-{secrets.token_hex(4)}")
    draft.symlink_to(target, target_is_directory=True)
    try:
        draft.replace(link)
    except PermissionError:  # Windows does not rename over a link to a folder.
        link.unlink()
        draft.replace(link)
    finally:
        draft.unlink(missing_ok=True)


def _do_without(link: Path, error: OSError) -> None:
    with suppress(OSError):
        if link.is_symlink():
            link.unlink()
    advice = f"{command('latest')} gives the newest run's folder on every system."
    if link.exists():  # Such as a folder, which a copy made of the link. It is not ours to remove.
        notices.warn(f"{link} is not the newest run, and cannot be replaced ({error.strerror}). Remove it. {advice}")
    else:
        log.info("There is no link %s here (%s). %s", link, error.strerror, advice)


SCHEDULE = "schedule"
MANUAL = "manual"
ABANDONED_AFTER_SECONDS = 7 * 24 * 3600
_CLAIMING_SECONDS = 60  # A folder may be empty this long before its run says that it is alive.

_REPORT_FILE = re.compile(rf"{REPORT}/((index|floor|[0-9a-f]{{16}})\.html|style\.css|(report|plotly)\.js)")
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
    for folder in _unpublished(store):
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
    _remove_files(folder, filter(_REPORT_FILE.fullmatch, folder.sizes()))


def _remove(run: Run) -> None:
    claim(run.folder, "")  # If this stops half way, what is left is an abandoned run.
    report = filter(_REPORT_FILE.fullmatch, run.folder.sizes())
    _remove_files(run.folder, [MANIFEST, *(file.name for file in run.files()), *report, OWNER])


def _remove_unpublished(folder: Location) -> None:
    ours = [name for name in folder.sizes() if _OUR_FILE.fullmatch(name) or name.endswith(UNFINISHED_SUFFIX)]
    _remove_files(folder, [*ours, DRAFT_MANIFEST, OWNER])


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
