"""Pick'em has no settings. A deal is the four cards that show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from pipeline.cards.deck import Deck
from pipeline.cards.notation import parse_cards
from pipeline.errors import InputError, quoted
from pipeline.games.variant import Bet, Variant
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.spelling import option

SHOWN = 4


@dataclass(frozen=True)
class PickEm(Variant):
    key = "pick_em"
    titles: ClassVar = {"pick-em": "Pick'em"}
    in_words = (
        "Two cards are dealt, and two piles of three whose top cards show. The hand is the two cards and one pile."
    )

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        section = document.section(cls.key)
        for key in section.values:
            raise InputError(f"{section.where(key)}: unknown key {quoted(key)}. [pick_em] has no settings.")
        return cls()

    @classmethod
    def usual(cls, name: str, paytable: Paytable, plays: int | None, known: Sequence[Paytable]) -> Self:
        return cls()

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet:
        """It has no fee, and is never draw poker: each bet is paid from its own column."""
        if plays not in (None, 1):
            raise self.refusal(option("plays", plays))
        return Bet(paytable, self, paytable.bet(coins), paytable.bet(coins))

    def parse_deal(self, deck: Deck, text: str) -> list[int]:
        if len(cards := parse_cards(text)) != SHOWN:
            raise InputError(
                f"Pick'em shows your two cards, and then the top of each pile. {quoted(text)} has {len(cards)} cards."
            )
        return deck.take(cards)
