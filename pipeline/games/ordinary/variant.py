"""The ordinary game as a variant, so that callers need no special case for it."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.errors import InputError
from pipeline.games.variant import Bet, Variant
from pipeline.paytable.model import Paytable


@dataclass(frozen=True)
class Ordinary(Variant):
    """It has no settings, and takes every bet that the paytable describes."""

    key = "ordinary"
    titles: ClassVar = {"ordinary": "The ordinary game"}
    in_words = "Five cards are dealt. Any are held, and the others are replaced from the cards not dealt."
    part = "returns"

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet:
        return Bet(paytable, self, paytable.bet(coins), paytable.bet(coins), plays or 1)

    def refusal(self, what: str) -> InputError:
        return InputError(self.inability(what))


ORDINARY = Ordinary()
