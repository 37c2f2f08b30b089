"""What the user can say to settle an ambiguous file."""

from dataclasses import dataclass

from pipeline.cards.deck import Deck
from pipeline.errors import InputError, quoted, suggestion
from pipeline.read.games import KnownGame, find_game, known_games
from pipeline.spelling import command


@dataclass(frozen=True)
class Hints:
    game: str | None = None
    wild: tuple[str, ...] = ()
    jokers: int | None = None
    pays_for: int | None = None  # The pays are coins paid for this bet; 1 means per coin.
    decimal_mark: str | None = None
    without: tuple[str, ...] | None = None  # The ranks removed, or "none".
    feature: str | None = None  # What to play it with, whatever its title says.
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
