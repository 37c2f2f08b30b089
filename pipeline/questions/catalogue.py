"""The catalogue, and saving a user's tables as paytable files."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from itertools import count
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.blocks import Blocks, Note, Table
from pipeline.errors import InputError, quoted
from pipeline.games.registry import feature_names, find_feature, place_bet, solve
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import Paytable
from pipeline.read.catalogue import search
from pipeline.read.sources import load_all, load_content, with_hinted_feature
from pipeline.results import NOT_A_KEY, Listing, Number, Result
from pipeline.runtime.files import refuse_to_replace, write_atomically
from pipeline.spelling import option

from .choosing import HINT_KEYS, Source, load_paytable, read_hints
from .options import PathName, allow_only, as_text, question


@dataclass(frozen=True)
class CatalogueEntry:
    paytable_id: str
    game: str
    name: str
    published_percent: str | None
    feature: str | None


class Catalogue(Listing[CatalogueEntry]):
    empty_columns = tuple(each.name for each in fields(CatalogueEntry))

    def layout(self) -> Blocks:
        rows = [
            {
                "Id": each.paytable_id,
                "Name": each.name,
                "Published": f"{each.published_percent}%" if each.published_percent else "",
            }
            for each in self
        ]
        yield Table(rows)
        if not self:
            yield Note("No paytable matches.")


@dataclass(frozen=True)
class ImportedPaytable:
    paytable_id: str
    name: str
    path: str
    rtp: Number


class Imported(Listing[ImportedPaytable]):
    """The files that were written."""

    def layout(self) -> Blocks:
        yield Table([{"Wrote": each.path, "Name": each.name, "Return": format_percent(each.rtp, 4)} for each in self])


@dataclass(frozen=True, repr=False)
class FileContents(Result):
    paytables: tuple[Paytable, ...] = field(metadata=NOT_A_KEY)
    names: tuple[str, ...]

    headline = ("names",)


@question
def read_paytables(content: bytes | str, name: str = "", **hints: Any) -> FileContents:
    """Every paytable in a file's bytes, or in pasted text. One line of text is a catalogue id or shorthand.

    No file is opened, whatever `content` and `name` say. The hints are those of `load_paytable`.
    """
    allow_only(hints, HINT_KEYS)
    settled = read_hints(hints)
    paytables = [with_hinted_feature(paytable, settled) for paytable in load_content(content, name, settled)]
    return FileContents(tuple(paytables), tuple(paytable.name for paytable in paytables))


def list_paytables(text: str | Iterable[str] = "", *, feature: str | None = None) -> Catalogue:
    """The catalogue's paytables, or those with every word of `text` in their id or name.

    `feature` keeps those with that one, or with "none".
    """
    wanted = feature and (NO_FEATURE if feature.strip().casefold() == NO_FEATURE else find_feature(feature)[0])
    found = [each for each in search(as_text(text)) if wanted in (None, each.feature or NO_FEATURE, *each.offered)]
    return Catalogue(
        tuple(CatalogueEntry(each.id, each.game, each.name, each.published_percent, each.feature) for each in found)
    )


def write_paytable(paytable: Source, **options: Any) -> str:
    """The text of a TOML file that reads back as the same paytable. `load_paytable` lists the options."""
    from pipeline.read.toml_writer import to_toml

    return to_toml(load_paytable(paytable, **options))


def list_features() -> dict[str, str]:
    """Each name that `feature` takes, and its title."""
    return {name: feature.titles[name] for name, feature in feature_names().items()}


@question
def import_paytables(file: PathName, to: PathName, *, force: bool = False, **hints: Any) -> Imported:
    """Write each paytable of a CSV, a workbook or a `file` of pasted text into the folder `to`, as TOML.

    None is written if one is bad, or one's file is in the way and `force` is not given.
    The hints are those of `load_paytable`.
    """
    from pipeline.engine.figures import doubts
    from pipeline.read.toml_writer import to_toml

    allow_only(hints, HINT_KEYS)
    if Path(to).is_file():
        raise InputError(f"{option('to')} is a folder for the files, and {quoted(to)} is a file.")
    imported, contents = [], dict[Path, str]()
    for paytable in load_all([os.fspath(file)], read_hints(hints)):
        figures = solve(place_bet(paytable)).figures
        path = _free_name(Path(to), paytable.id, contents)
        for doubt in doubts(paytable, figures):
            notices.warn(doubt)
        imported.append(ImportedPaytable(paytable.id, paytable.name, str(path), figures.rtp))
        contents[path] = to_toml(paytable)
    refuse_to_replace(() if force else contents)
    for path, content in contents.items():
        write_atomically(path, content.encode())
    return Imported(tuple(imported))


def _free_name(folder: Path, paytable_id: str, taken: Collection[Path]) -> Path:
    """An id is the user's text, so only its letters and digits reach the file system."""
    stem = re.sub(r"\W+", "-", paytable_id.lower()).strip("-")[:60] or "paytable"
    stem = f"paytable-{stem}" if stem.startswith("readme") else stem  # A run passes over READMEs.
    names = (folder / (f"{stem}-{number}.toml" if number > 1 else f"{stem}.toml") for number in count(1))
    return next(path for path in names if path not in taken)
