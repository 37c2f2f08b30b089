"""The known games: their decks, and the words that players name them by. *Hints* say which one a file is for."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pipeline.cards.deck import Deck
from pipeline.errors import InputError, quoted, suggestion
from pipeline.paytable.words import bare_words
from pipeline.spelling import command

_BUNDLED = Path(__file__).with_name("paytables")  # In a wheel; a checkout keeps it at the top.
CATALOGUE_FOLDER = _BUNDLED if _BUNDLED.is_dir() else Path(__file__).parents[2] / "paytables"
GAMES_FILE = "games.toml"
WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
FULL_WORDS = {short: word for word, shorts in WORDS["words"].items() for short in shorts}


@dataclass(frozen=True, eq=False)
class KnownGame:
    id: str
    name: str
    deck: Deck
    aliases: tuple[str, ...]
    usual: str  # The catalogue paytable that has the game's usual lines and pays.
    starts_at: str  # The line that the first number of "9/6" usually stands for.
    shortest: int  # How few numbers are enough for a paytable that the catalogue lacks.
    nicknames: dict[str, str]


@functools.cache
def known_games() -> dict[str, KnownGame]:
    listed = tomllib.loads((CATALOGUE_FOLDER / GAMES_FILE).read_text(encoding="utf-8"))
    return {
        game_id: KnownGame(
            id=game_id,
            name=entry["name"],
            deck=Deck.from_names(entry.get("wild", ()), entry.get("jokers", 0)),
            aliases=tuple(plain_words(alias) for alias in (game_id, entry["name"], *entry.get("aliases", ()))),
            usual=f"{game_id}/{entry['usual']}",
            starts_at=entry.get("starts_at", "Full House"),
            shortest=entry.get("shortest", 2),
            nicknames={plain_words(name): f"{game_id}/{to}" for name, to in entry.get("nicknames", {}).items()},
        )
        for game_id, entry in listed.items()
    }


@functools.lru_cache(maxsize=256)
def find_game(name: str) -> KnownGame | None:
    """The game with this id, name or abbreviation."""
    return next((game for game in known_games().values() if plain_words(name) in game.aliases), None)


def plain_words(text: str) -> str:
    """Lower case and in full, without punctuation or the words that players add and drop at will."""
    words = bare_words(re.sub("['’]", "", text).replace("&", " and ").replace("+", " plus ")).split()
    return " ".join(
        word if word.isdecimal() else FULL_WORDS.get(word, word) for word in words if word not in WORDS["idle"]
    )


@dataclass(frozen=True)
class Hints:
    game: str | None = None
    wild: tuple[str, ...] = ()
    jokers: int | None = None
    pays_for: int | None = None  # The pays are coins paid for this bet; 1 means per coin.
    decimal_mark: str | None = None
    without: tuple[str, ...] | None = None  # The ranks removed, or "none".
    feature: str | None = None  # What to play it with.
    plays: int | None = None

    @property
    def known_game(self) -> KnownGame | None:
        if self.game is None:
            return None
        if game := find_game(self.game):
            return game
        advice = suggestion(self.game.lower(), known_games()) or f" {command('list')} shows the games."
        raise InputError(f"unknown game {quoted(self.game)}.{advice}")

    @property
    def deck(self) -> Deck | None:
        """Its wild cards, if they are given."""
        game = self.known_game
        if not self.wild and self.jokers is None:
            return game.deck if game else None
        usual = game.deck if game else Deck()
        return Deck.from_names(self.wild or usual.wild_names, usual.jokers if self.jokers is None else self.jokers)


NO_HINTS = Hints()
