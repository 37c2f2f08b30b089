"""The paytables that ship with the package. Each is read only when it is asked for.

An id is a file's path: `jacks-or-better/9-6`, or with a feature `hot-roll/jacks-or-better/9-6`.
"""

import functools
from fractions import Fraction
from pathlib import Path

from pipeline.cards.deck import Deck
from pipeline.errors import located
from pipeline.games.registry import feature_names, place_bet
from pipeline.paytable.amounts import format_number
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section

from .draft import read_draft, stated_deck
from .features import read_features
from .games import CATALOGUE_FOLDER, KnownGame, known_games
from .titles import find_mention, take_plays

Pays = dict[Pattern, Fraction]  # Per coin.


@functools.cache
def catalogue_files() -> dict[str, Path]:
    """By id, which is the path: a game's folder, or a feature's with a folder for each game inside."""
    folders = [*known_games(), *feature_names()]
    files = [file for folder in folders for file in (CATALOGUE_FOLDER / folder).rglob("*.toml")]
    return dict(sorted((file.relative_to(CATALOGUE_FOLDER).with_suffix("").as_posix(), file) for file in files))


@functools.cache
def catalogue_paytable(paytable_id: str) -> Paytable:
    file = catalogue_files()[paytable_id]
    with located(str(file)):
        document = Section.parse(file.read_text(encoding="utf-8"))
        draft = read_draft(document, paytable_id, paytable_id)
        deck = stated_deck(document, paytable_id) or Deck()
        return read_features(document, draft.finish(document.values["game"], deck), lambda _: ())


def catalogue(folder: str | None = None) -> list[Paytable]:
    """All the paytables, or those in one folder. A game's folder has its ordinary ones."""
    return [catalogue_paytable(name) for name in catalogue_files() if not folder or name.startswith(f"{folder}/")]


@functools.cache
def usual_pays(game: KnownGame) -> Pays:
    """The lines that a game usually has, the senior hand first. Do not change it."""
    return catalogue_paytable(game.usual).pay_of


def distance(pays: Pays, others: Pays) -> Fraction:
    """How unlike some pays are to another paytable's. Each line adds from 0 to 1, whatever its size."""
    return sum((abs(pay - others[hand]) / (pay + others[hand]) for hand, pay in pays.items()), Fraction(0))


def is_from_catalogue(paytable: Paytable) -> bool:
    return paytable.id in catalogue_files() and paytable == catalogue_paytable(paytable.id)


def search(text: str) -> list[Paytable]:
    """The paytables with every word of the text in their id or name. Abbreviations and pays count, as in shorthand."""
    mention = find_mention(text)
    feature, text = (mention.feature, mention.rest) if mention and mention.feature else (None, text)
    plays, text = take_plays(text)

    def matches(paytable: Paytable, word: str) -> bool:
        game, pays = known_games().get(paytable.game_id), sorted(paytable.pays(), reverse=True)
        is_named = word in f"{paytable.id} {paytable.name}".casefold() or bool(game and word in game.aliases)
        return is_named or ("/" in word and f"/{word}/" in f"/{'/'.join(map(format_number, pays))}/")

    found = [paytable for paytable in catalogue(feature) if all(matches(paytable, n) for n in text.casefold().split())]
    found = [paytable for paytable in found if not plays or place_bet(paytable).plays in (1, plays)]
    return sorted(found, key=lambda paytable: bool(paytable.feature))
