"""A family: the paytables of a sweep that are nearest to some returns, as files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_number, parse_return
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable
from pipeline.runtime.files import refuse_to_replace
from pipeline.spelling import option
from pipeline.sweep.spec import Sweep

MOST_TARGETS = 100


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


def member(sweep: Sweep, target: Fraction, row: Mapping[str, Any]) -> Paytable:
    """The paytable that a row of the sweep stands for."""
    with notices.held_back():
        paytable = sweep.games.paytable_at([dial.values.place_nearest(row[dial.column]) for dial in sweep.games.dials])
    name = f"{paytable.name[: MAX_NAME_LENGTH - 20]}, {row['rtp']:.2%}"
    return replace(paytable, id=_id(sweep, target), name=name)


def _id(sweep: Sweep, target: Fraction) -> str:
    return f"{sweep.name[: MAX_NAME_LENGTH - 20]}-{format_number(100 * target)}"
