"""The paytables that ship with the package. Each is read only when it is asked for.

An id is a file's path: `jacks-or-better/9-6`, or with a feature `hot-roll/jacks-or-better/9-6`.
"""

import functools
import os
import tomllib
from collections.abc import KeysView
from fractions import Fraction
from typing import NamedTuple

from pipeline.cards.deck import Deck
from pipeline.errors import located
from pipeline.games.registry import FEATURES, feature_names, place_bet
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
def catalogue_ids() -> KeysView[str]:
    """In order. An id is a file's path: a game's folder, or a feature's with a folder for each game inside."""
    ids, folders = [], {*known_games(), *feature_names()}
    for folder, _, names in os.walk(CATALOGUE_FOLDER):
        inside = folder[len(str(CATALOGUE_FOLDER)) + 1 :].replace(os.sep, "/")
        if inside.partition("/")[0] in folders:
            ids += [f"{inside}/{name.removesuffix('.toml')}" for name in names if name.endswith(".toml")]
    return dict.fromkeys(sorted(ids)).keys()


@functools.cache
def catalogue_paytable(paytable_id: str) -> Paytable:
    file = CATALOGUE_FOLDER / f"{paytable_id}.toml"
    with located(str(file)):
        document = Section.parse(file.read_text(encoding="utf-8"))
        draft = read_draft(document, paytable_id, paytable_id)
        deck = stated_deck(document, paytable_id) or Deck()
        return read_features(document, draft.finish(document.values["game"], deck), lambda _: ())


def catalogue(folder: str | None = None) -> list[Paytable]:
    """All the paytables, or those in one folder. A game's folder has its ordinary ones."""
    return [catalogue_paytable(name) for name in catalogue_ids() if not folder or name.startswith(f"{folder}/")]


@functools.cache
def usual_pays(game: KnownGame) -> Pays:
    """The lines that a game usually has, the senior hand first. Do not change it."""
    return catalogue_paytable(game.usual).pay_of


def distance(pays: Pays, others: Pays) -> Fraction:
    """How unlike some pays are to another paytable's. Each line adds from 0 to 1, whatever its size."""
    return sum((abs(pay - others[hand]) / (pay + others[hand]) for hand, pay in pays.items()), Fraction(0))


def is_from_catalogue(paytable: Paytable) -> bool:
    return paytable.id in catalogue_ids() and paytable == catalogue_paytable(paytable.id)


class Label(NamedTuple):
    """What a file of the catalogue says of itself. That takes a tenth as long to read as its paytable."""

    id: str
    game: str
    name: str
    published_percent: str | None
    feature: str | None
    offered: tuple[str, ...]  # The optional features that it describes.


@functools.cache
def _label(paytable_id: str) -> Label:
    document = tomllib.loads((CATALOGUE_FOLDER / f"{paytable_id}.toml").read_text(encoding="utf-8"))
    folder, percent = paytable_id.partition("/")[0], document.get("published", {}).get("percent")
    offered = tuple(name for each in FEATURES if each.is_optional and each.key in document for name in each.titles)
    feature = None if folder in known_games() else folder
    return Label(paytable_id, document["game"], document["name"], percent, feature, offered)


def search(text: str) -> list[Label]:
    """The paytables with every word of the text in their id or name. Abbreviations and pays count, as in shorthand."""
    mention = find_mention(text) if text else None
    feature, text = (mention.feature, mention.rest) if mention and mention.feature else (None, text)
    plays, text = take_plays(text)

    def matches(label: Label, word: str) -> bool:
        game = known_games().get(label.game)
        if word in f"{label.id} {label.name}".casefold() or (game and word in game.aliases):
            return True
        pays = sorted(catalogue_paytable(label.id).pays(), reverse=True) if "/" in word else []
        return f"/{word}/" in f"/{'/'.join(map(format_number, pays))}/"

    words = sorted(text.casefold().split(), key=lambda word: "/" in word)  # Pays are the slowest to check.
    found = [label for label in map(_label, catalogue_ids()) if feature in (None, label.feature)]
    found = [label for label in found if all(matches(label, word) for word in words)]
    found = [label for label in found if not plays or place_bet(catalogue_paytable(label.id)).plays in (1, plays)]
    return sorted(found, key=lambda label: bool(label.feature))
