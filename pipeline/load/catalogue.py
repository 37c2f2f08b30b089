"""The paytables that ship with the package."""

import functools
from pathlib import Path

from pipeline.errors import located
from pipeline.load.document import Section, read_draft
from pipeline.load.games import CATALOGUE_FOLDER, known_games
from pipeline.paytable.model import Paytable


@functools.cache
def catalogue_files() -> dict[str, Path]:
    return {
        f"{game}/{file.stem}": file
        for game in sorted(known_games())
        for file in sorted((CATALOGUE_FOLDER / game).glob("*.toml"))
    }


@functools.cache
def catalogue_paytable(paytable_id: str) -> Paytable:
    file = catalogue_files()[paytable_id]
    game = known_games()[file.parent.name]
    with located(str(file)):
        document = Section.parse(file.read_text(encoding="utf-8"))
        return read_draft(document, paytable_id, origin=paytable_id).finish(game.id, game.deck)


def catalogue(game_id: str | None = None) -> list[Paytable]:
    """All the paytables, or those of one game."""
    return [catalogue_paytable(name) for name in catalogue_files() if game_id in (None, name.split("/")[0])]


def is_from_catalogue(paytable: Paytable) -> bool:
    return paytable.id in catalogue_files() and paytable == catalogue_paytable(paytable.id)


def search(text: str) -> list[Paytable]:
    """The paytables with every word of the text in their id or name. A game's abbreviation is a word too."""

    def matches(paytable: Paytable, word: str) -> bool:
        return word in f"{paytable.id} {paytable.name}".casefold() or word in known_games()[paytable.game_id].aliases

    return [paytable for paytable in catalogue() if all(matches(paytable, word) for word in text.casefold().split())]
