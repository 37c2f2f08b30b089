"""The keys of a run's manifest, and their types."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError


class _ListedFile(BaseModel, strict=True):
    # Pruning removes these files, so a name must not lead out of the run's folder.
    name: Annotated[str, Field(pattern=r"^\w+/part(-\d+)*\.parquet$")]
    rows: NonNegativeInt
    bytes: NonNegativeInt
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class _Manifest(BaseModel, strict=True):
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


def check_keys(manifest: object) -> None:
    """A ValueError names the first that is wrong."""
    try:
        _Manifest.model_validate(manifest)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its content"
        raise ValueError(f"{where} is {'missing' if first['type'] == 'missing' else 'not valid'}") from None
