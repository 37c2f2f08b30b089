from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pipeline.errors import InputError
from pipeline.games.variant import Bet, Variant
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.section import Section


@dataclass(frozen=True)
class Ordinary(Variant):
    """It has no settings, and takes every bet that the paytable describes."""

    key = "ordinary"
    titles: ClassVar = {"ordinary": "The ordinary game"}
    in_words = "Five cards are dealt. Any are held, and the others are replaced from the cards not dealt."
    part = "returns"

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        return cls()

    def document(self) -> dict[str, Any]:
        return {}

    @property
    def coins(self) -> int:
        return MAX_COINS

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet:
        return Bet(paytable, self, paytable.bet(coins), paytable.bet(coins), plays or 1)

    def refusal(self, what: str) -> InputError:
        return InputError(self.inability(what))


ORDINARY = Ordinary()
