"""Split Card's settings: how often the card is dealt, and the line that it adds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

from pipeline.cards.deck import Deck
from pipeline.cards.notation import JOKER_RANK
from pipeline.errors import InputError, located
from pipeline.games.settings import at_five_coins
from pipeline.games.variant import Bet, OwnOption, Variant
from pipeline.paytable.amounts import format_rate, parse_pay, parse_rate
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_COINS, Game, Line, Paytable
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.paytable.section import Section, read_lines
from pipeline.spelling import option

from . import rules
from .storage import RETURNS_PART, STORAGE

ASSUMED_RATE = Fraction(1, 4)


@dataclass(frozen=True)
class SplitCard(Variant):
    rate: Fraction | None = None  # The chance that the split card is in the deal, where it is known.
    pays: tuple[tuple[Pattern, Fraction], ...] = ()  # The lines that the feature adds, per coin.

    key = "split_card"
    titles: ClassVar = {"split-card": "Split Card"}
    in_words = (
        "Five-card draw. For a fee of five coins, one card shows a second face of its suit, one rank lower, equal "
        "or higher. A hand with it is paid for its best five faces."
    )
    is_optional = True  # Its rate is unpublished, so no return that depends on it is given unasked.
    options = (
        OwnOption("split_card", "Play Split Card: a bet of 10 coins."),
        OwnOption("split_rate", "The chance that the split card is dealt.  [default: the file's, or 25%]", "RATE"),
    )
    coins = rules.BET
    part = RETURNS_PART
    storage = STORAGE
    card_names = rules.SHOWN_NAMES

    @property
    def rate_played(self) -> Fraction:
        return ASSUMED_RATE if self.rate is None else self.rate

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        section = document.section(cls.key)
        section.allow_only(("rate", "pays"))
        with located(section.where("rate")):
            rate = parse_rate(section.values["rate"], "the rate") if "rate" in section.values else None
        lines = read_lines(section.section("pays").entries(), (MAX_COINS,))
        return cls(rate, tuple((line.pattern, line.pays[0]) for line in lines))

    def document(self) -> dict[str, Any]:
        return {self.key: {**({} if self.rate is None else {"rate": format_rate(self.rate)}), "pays": dict(self.pays)}}

    @classmethod
    def usual(cls, name: str, paytable: Paytable, plays: int | None, known: Sequence[Paytable]) -> Self:
        return paytable.offered if isinstance(paytable.offered, cls) else cls()

    def assumes(self, bet: Bet) -> list[str]:
        return (
            []
            if self.rate is not None
            else ["The split card is dealt in 25% of games. IGT has not published the rate."]
        )

    def with_options(self, values: Mapping[str, Any]) -> Self:
        rate = values.get("split_rate")
        return self if rate is None else replace(self, rate=parse_rate(rate, "the split rate"))

    def with_pay(self, paytable: Paytable, hand: str, pay: Fraction) -> Paytable:
        """The hand may also be one that only the feature pays."""
        pattern = parse_hand(hand)
        if pattern != _added_line(paytable) and pattern not in dict(self.pays):
            return paytable.with_pay(hand, pay)
        pays = {**dict(self.pays), pattern: parse_pay(pay, pattern.name)}
        return paytable.with_feature(replace(self, pays=tuple(pays.items())))

    def with_meter(self, paytable: Paytable, hand: str, coins_paid: Fraction) -> Paytable:
        if parse_hand(hand) in paytable.game.patterns:
            return paytable.with_meter(hand, coins_paid)
        return self.with_pay(paytable, hand, coins_paid / MAX_COINS)

    @classmethod
    def claim_lines(cls, lines: Sequence[Line], deck: Deck) -> tuple[Self | None, list[Line]]:
        def needs_a_split_card(pattern: Pattern) -> bool:
            is_five_wild = set(pattern.ranks) <= set(deck.wild_ranks)
            return pattern.kind == Kind.FIVE_OF_A_KIND and (is_five_wild or not deck.wild_count)

        added = [line for line in lines if needs_a_split_card(line.pattern)]
        has_jackpot = any(line.pattern.kind == Kind.FIVE_WILDS or JOKER_RANK in line.pattern.kickers for line in lines)
        if added and deck.jokers and not has_jackpot:
            raise InputError(
                f"with a joker in the deck, {added[0].pattern.name} is unclear. If it counts, write 'Five Wilds'."
            )
        settings = cls(pays=tuple((line.pattern, line.pays[-1]) for line in added)) if added else None
        return settings, [line for line in lines if line not in added]

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet | None:
        if bet := super().bet(paytable, coins, plays):
            self.paid_from(paytable)  # It refuses a paytable that the added line does not fit.
        return bet

    def paid_from(self, paytable: Paytable) -> Paytable:
        """The five-coin column and the added line."""
        featured = replace(at_five_coins(paytable, dict(self.pays)), published=None)
        self.check_game(featured.game)
        if missing := _added_line(featured):
            raise InputError(
                f"{paytable.origin or paytable.id}: Split Card adds a line, {missing.name}, and its pay is missing. "
                f"Give it with {option('pay', f'{missing.name}=200')}, "
                f'or under [split_card] as pays = {{ "{missing.name}" = 200 }}.'
            )
        return featured

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if game.deck.without:
            raise self.refusal("a short deck")
        if game.deck.size > rules.FIRST_SPLIT:
            raise self.refusal("more than two jokers")
        for pattern in game.patterns:
            if pattern.needs_more_than_ranks:
                raise self.refusal(f"a line for {pattern.name}")

    def parse_deal(self, deck: Deck, text: str) -> list[int]:
        return rules.parse_deal(deck, text) if "/" in text else deck.parse_deal(text)

    def name_cards(self, text: str) -> list[str]:
        return (
            [rules.SHOWN_NAMES[card] for card in rules.parse_shown(text)] if "/" in text else super().name_cards(text)
        )


def _added_line(paytable: Paytable) -> Pattern | None:
    """The line that the feature adds, unless the ordinary game has it already."""
    deck, patterns = paytable.deck, paytable.game.patterns
    fives = [pattern for pattern in patterns if pattern.kind == Kind.FIVE_OF_A_KIND]
    if deck.jokers or not deck.wild_ranks:
        return None if fives else Pattern(Kind.FIVE_OF_A_KIND)
    five_wild = Pattern(Kind.FIVE_OF_A_KIND, deck.wild_ranks)
    return None if five_wild in fives or Pattern(Kind.FIVE_WILDS) in patterns else five_wild
