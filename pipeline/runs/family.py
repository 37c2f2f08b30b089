"""A family: the paytables of a sweep that are nearest to some returns, as files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_number, parse_return
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable
from pipeline.questions.sweep.spec import Sweep
from pipeline.read.toml_writer import to_toml
from pipeline.results import Record
from pipeline.runtime.files import refuse_to_replace, write_atomically
from pipeline.spelling import option
from pipeline.store.query import QueryAnswer, View, connect
from pipeline.store.runs import Run

MOST_TARGETS = 100

_FAR_FROM_TARGET = 0.005
_NEAREST = "SELECT * FROM sweep ORDER BY abs(rtp - ?), variance, COLUMNS(*) LIMIT 1"


@dataclass(frozen=True, repr=False)
class FamilyMember(Record):
    target: float
    rtp: float
    path: str


def family_files(sweep: Sweep, targets: Iterable[str], folder: Path, force: bool) -> dict[Fraction, Path]:
    """Where each target's paytable will go. It is checked before any work."""
    returns = [parse_return(target, f"a return of {option('family')}") for target in targets]
    if len(returns) > MOST_TARGETS:
        raise InputError(f"a family has at most {MOST_TARGETS} returns.")
    if file := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        raise InputError(f"{file} is a file, and a family needs a folder. Choose another with {option('to')}.")
    files = {target: folder / f"{_id(sweep, target)}.toml" for target in returns}
    refuse_to_replace(() if force else files.values())
    return files


def write_family(sweep: Sweep, run: Run, files: dict[Fraction, Path]) -> Iterator[FamilyMember]:
    if files and not run.row_counts["sweep"]:
        raise InputError(f"{sweep.origin}: no paytable matches [keep], so there is no family. Widen it.")
    for target, path in files.items():
        with connect({"sweep": View("sweep", [run])}, _NEAREST, verify=False) as connection:
            answer = QueryAnswer(connection, _NEAREST, [float(target)])
            row = dict(zip(answer.columns, next(answer.rows), strict=True))
        if abs(row["rtp"] - target) > _FAR_FROM_TARGET:
            notices.warn(f"the nearest to {float(target):.2%} returns {row['rtp']:.2%}. Widen the grid, or its [keep].")
        write_atomically(path, to_toml(_member(sweep, target, row)).encode())
        yield FamilyMember(float(target), row["rtp"], str(path))


def _member(sweep: Sweep, target: Fraction, row: Mapping[str, Any]) -> Paytable:
    """The paytable that a row of the sweep stands for."""
    point = [
        int(abs(dial.values.floats(range(len(dial.values))) - row[dial.column]).argmin()) for dial in sweep.grid.dials
    ]
    paytable = sweep.grid.bet_at(point).paytable
    name = f"{paytable.name[: MAX_NAME_LENGTH - 20]}, {row['rtp']:.2%}"
    return replace(paytable, id=_id(sweep, target), name=name)


def _id(sweep: Sweep, target: Fraction) -> str:
    return f"{sweep.name[: MAX_NAME_LENGTH - 20]}-{format_number(100 * target)}"
