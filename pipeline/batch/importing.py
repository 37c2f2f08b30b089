"""Saving what was read from a user's file as TOML."""

import logging
import re
from pathlib import Path

from pipeline.engine.figures import Analysis, analyze
from pipeline.engine.review import doubts
from pipeline.errors import InputError
from pipeline.load.hints import Hints
from pipeline.load.sources import load_all
from pipeline.load.toml_writer import to_toml
from pipeline.store.location import Location

log = logging.getLogger(__name__)


def import_file(source: str, folder: Path, hints: Hints, replace: bool) -> dict[Path, Analysis]:
    """Write every paytable, or none if one is bad or one's file is in the way."""
    planned: dict[Path, Analysis] = {}
    for paytable in load_all([source], hints):
        analysis = analyze(paytable)
        for doubt in doubts(analysis):
            log.warning("%s", doubt)
        planned[_free_name(folder, paytable.id, planned)] = analysis
    in_the_way = [path for path in planned if path.exists() or path.is_symlink()]
    if in_the_way and not replace:
        raise InputError(*(f"{path} is already there. Use --force to replace it." for path in in_the_way))
    for path, analysis in planned.items():
        (Location.of(folder) / path.name).write(to_toml(analysis.paytable).encode())
    return planned


def _free_name(folder: Path, paytable_id: str, taken: dict[Path, Analysis]) -> Path:
    """An id is the user's text, so only its letters and digits reach the file system."""
    stem = re.sub(r"\W+", "-", paytable_id.lower()).strip("-")[:60] or "paytable"
    stem = f"paytable-{stem}" if stem.startswith("readme") else stem  # `run` passes over READMEs.
    names = (folder / f"{stem}{f'-{number}' * (number > 1)}.toml" for number in range(1, len(taken) + 2))
    return next(path for path in names if path not in taken)
