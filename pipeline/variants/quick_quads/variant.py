from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pipeline import notices
from pipeline.errors import InputError
from pipeline.paytable.amounts import parse_pay
from pipeline.paytable.model import MAX_COINS, Line, Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section
from pipeline.variants.settings import ByLine, read_by_line, spread
from pipeline.variants.variant import Bet, Variant

if TYPE_CHECKING:
    from pipeline.variants.solution import Solution


@dataclass(frozen=True)
class QuickQuads(Variant):
    pays: ByLine[Fraction]  # The lines that differ at six coins, as coins won divided by five.

    key = "quick_quads"
    titles: ClassVar = {"quick-quads": "Quick Quads"}
    in_words = (
        "Five-card draw at six coins. Three of a kind, 2s to 10s, whose other two cards add up to that rank is paid "
        "as four of it, with no kicker. An ace is 1."
    )

    @classmethod
    def read(cls, section: Section, paytable: Paytable) -> Self:
        section.allow_only(("pays",))
        settings = cls(read_by_line(section.section("pays"), paytable, parse_pay))
        settings.check(paytable)
        return settings

    def section(self) -> dict[str | Pattern, Any]:
        return {"pays": dict(self.pays)}

    def check(self, paytable: Paytable) -> None:
        if paytable.deck.wild_count:
            raise InputError(f"{self.inability('wild cards')} No rules are known for them.")

    def with_pay(self, paytable: Paytable, hand: str, pay: Fraction) -> Paytable:
        return self._without_own_pay(paytable.with_pay(hand, pay), hand)

    def with_meter(self, paytable: Paytable, hand: str, coins_paid: Fraction) -> Paytable:
        """It is paid at six coins only."""
        line = paytable.line(hand).pattern
        pays = [*spread(self.pays, paytable).items(), (line, parse_pay(coins_paid, line.name, MAX_COINS) / MAX_COINS)]
        return paytable.with_feature(replace(self, pays=tuple(spread(pays, paytable).items())))

    def _without_own_pay(self, paytable: Paytable, hand: str) -> Paytable:
        pays = tuple((line, pay) for line, pay in self.pays if line != paytable.line(hand).pattern)
        return paytable.with_feature(replace(self, pays=pays))

    @property
    def coins(self) -> int:
        return 6

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet | None:
        bet = super().bet(paytable, coins, plays)
        if bet and any(line.kickers for line in paytable.game.patterns):
            notices.tell("No rule is known for kickers, so a Quick Quad is paid as having none.")
        return bet

    def paid_from(self, paytable: Paytable) -> Paytable:
        pays = dict(zip(paytable.game.patterns, paytable.face_pays(MAX_COINS), strict=True)) | dict(self.pays)
        return replace(paytable, coins=(MAX_COINS,), lines=tuple(Line(line, (pay,)) for line, pay in pays.items()))

    def solve(self, bet: Bet) -> Solution:
        from pipeline.variants.quick_quads.solution import QuickQuadsSolution

        return QuickQuadsSolution(bet)
