from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, parse_cards
from pipeline.errors import InputError, located
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section
from pipeline.variants.settings import format_chance, read_chance
from pipeline.variants.variant import Bet, Variant

if TYPE_CHECKING:
    from pipeline.variants.solution import Solution


@dataclass(frozen=True)
class DreamCard(Variant):
    rate: Fraction  # The share of deals that have a Dream Card.

    key = "dream_card"
    titles: ClassVar = {"dream-card": "Dream Card"}
    in_words = (
        "Five-card draw, with a fee of five coins a play. At the stated rate, a deal is four random cards and the "
        "fifth that makes it worth most."
    )

    @classmethod
    def read(cls, section: Section, paytable: Paytable) -> Self:
        section.allow_only(("rate",))
        if "rate" not in section.values:
            raise InputError("[dream_card] needs the share of deals that have the card, as in rate = 0.505.")
        with located(section.place("rate")):
            return cls(read_chance(section.values["rate"], "the rate"))

    def section(self) -> dict[str | Pattern, Any]:
        return {"rate": format_chance(self.rate)}

    @property
    def coins(self) -> int:
        return 10

    def parse_deal(self, deck: Deck, text: str) -> list[int]:
        """Four cards ask for their Dream Card."""
        cards = [] if "/" in text else parse_cards(text)
        return deck.take(cards) if len(cards) == HAND_SIZE - 1 else super().parse_deal(deck, text)

    def solve(self, bet: Bet) -> Solution:
        from pipeline.variants.dream_card.solution import DreamCardSolution

        return DreamCardSolution(bet)
