"""What a run's manifest must hold. Nothing else trusts one until it has passed `read_manifest`."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, NonNegativeInt, StringConstraints, ValidationError

from pipeline.errors import RunError
from pipeline.store.schema import FORMAT_VERSION


class _Checked(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class _ListedFile(_Checked):
    # Pruning removes these files, so a name must not lead out of the run's folder.
    name: Annotated[str, StringConstraints(pattern=r"^\w+/part(-\d+)*\.parquet$")]
    rows: NonNegativeInt
    bytes: NonNegativeInt
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class _Manifest(_Checked):
    format_version: int
    run_id: str
    started: str
    origin: str
    parts: list[str]
    inputs: list[dict[str, Any]]
    left_out: list[str] = []
    omits: list[str] = []
    skipped: list[str] = []
    versions: dict[str, str]
    timings: dict[str, float]
    units: dict[str, dict[str, int]]
    warnings: list[str]
    row_counts: dict[str, NonNegativeInt]
    files: list[_ListedFile]


def read_manifest(content: bytes, run_id: str, origin: str) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(content)
    except ValueError:
        raise _damaged(origin, "it is not JSON") from None
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise RunError(
            f"{origin} has format version {version}, which is newer than the {FORMAT_VERSION} "
            "that this release reads. Upgrade video-poker-pipeline."
        )
    try:
        _Manifest.model_validate(manifest)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its content"
        raise _damaged(origin, f"{place} is {'missing' if first['type'] == 'missing' else 'not valid'}") from None
    if contradiction := _contradiction(manifest, run_id):
        raise _damaged(origin, contradiction)
    return manifest


def count_rows(files: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    """By table."""
    rows: Counter[str] = Counter()
    for file in files:
        rows[file["name"].partition("/")[0]] += file["rows"]
    return dict(rows)


def _contradiction(manifest: dict[str, Any], run_id: str) -> str | None:
    files, stated = manifest["files"], manifest["row_counts"]
    if manifest["run_id"] != run_id:
        return "it is that of another run"
    if len({file["name"] for file in files}) < len(files):
        return "it lists a file twice"
    listed = count_rows(files)
    for table in sorted(listed.keys() | stated.keys()):
        if listed.get(table) != stated.get(table):
            found, wanted = (f"{rows[table]:,}" if table in rows else "no" for rows in (listed, stated))
            return f"its files hold {found} rows of {table}, and row_counts says {wanted}"
    return None


def _damaged(origin: str, fault: str) -> RunError:
    return RunError(f"{origin} is damaged: {fault}. Restore it, choose another run, or remove that run's folder.")
