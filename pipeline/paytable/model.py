"""The Paytable value."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

from pipeline.cards.deck import Deck
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_exact, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.money import Money
from pipeline.paytable.pattern import Pattern

MAX_COINS = 5
MAX_LINES = 60  # The lines that a hand qualifies for are the bits of one 64-bit word.


@dataclass(frozen=True)
class Game:
    """All that the draw counts depend on: the deck and the lines, but not their pays."""

    deck: Deck
    patterns: tuple[Pattern, ...]  # The senior hand first.

    @classmethod
    def of(cls, deck: Deck, patterns: Iterable[Pattern]) -> "Game":
        return cls(deck, tuple(sorted(patterns, key=lambda pattern: pattern.seniority(deck), reverse=True)))


@dataclass(frozen=True)
class Line:
    pattern: Pattern
    pays: tuple[Fraction, ...]  # Per coin, at each of the paytable's bets.


@dataclass(frozen=True)
class Published:
    """A return that somebody else computed, as they printed it."""

    percent: str
    source: str | None = None

    def agrees_with(self, rtp: Fraction) -> bool:
        """To one unit of the last digit printed."""
        places = len(self.percent.partition(".")[2])
        return abs(rtp * 100 - Fraction(Decimal(self.percent))) <= Fraction(1, 10**places)


@dataclass(frozen=True)
class SplitCardFeature:
    rate: Fraction | None = None  # The chance that the split card is in the deal, where it is known.
    pays: tuple[tuple[Pattern, Fraction], ...] = ()  # The lines that the feature adds, per coin.


@dataclass(frozen=True)
class Paytable:
    """A deck, and what each line pays at each bet. Get one from `load_paytable`."""

    id: str
    name: str
    game_id: str
    deck: Deck
    coins: tuple[int, ...]  # The bets described, ascending.
    lines: tuple[Line, ...]  # Kept with the senior hand first, whatever order they were given in.
    published: Published | None = None
    split_card: SplitCardFeature | None = None
    money: Money | None = None
    is_net: bool = False  # `pays` gives what the player keeps after the money rules.
    origin: str = field(default="", compare=False)  # Where it was read from, for messages.

    def __post_init__(self) -> None:
        if len(self.lines) > MAX_LINES:
            raise InputError(f"the paytable has {len(self.lines)} lines, and the limit is {MAX_LINES}.")
        ordered = sorted(self.lines, key=lambda line: line.pattern.seniority(self.deck), reverse=True)
        object.__setattr__(self, "lines", tuple(ordered))

    @property
    def game(self) -> Game:
        return Game(self.deck, tuple(line.pattern for line in self.lines))

    @property
    def max_bet(self) -> int:
        return self.coins[-1]

    @property
    def hash(self) -> str:
        """Names the deck, the bets and the pays. Spelling, order, id and name do not count."""
        lines = sorted((line.pattern.hand_id, *map(format_exact, line.pays)) for line in self.lines)
        meaning = (self.deck.wild_cards, self.deck.jokers, self.coins, lines)
        return hashlib.sha256(repr(meaning).encode()).hexdigest()[:16]

    def bet(self, coins: int | None = None) -> int:
        """The bet asked for if the paytable describes it; by default the largest."""
        if coins is not None and coins not in self.coins:
            described = ", ".join(map(str, self.coins))
            raise InputError(f"{self.id} has no pays for a bet of {coins}. The bets it describes: {described}.")
        return coins or self.max_bet

    @property
    def net(self) -> "Paytable":
        """The game as the player feels it, after taxes and tips. Cash back is no pay, and is left out."""
        return replace(self, is_net=True, published=None) if self.money and self.money.thresholds_in_coins else self

    @property
    def cashback(self) -> Fraction:
        return self.money.cashback if self.money else Fraction(0)

    def pays(self, coins: int | None = None) -> tuple[Fraction, ...]:
        """What each line pays per coin at a bet."""
        bet, face_pays = self.bet(coins), self.face_pays(coins)
        return tuple(self.money.kept(pay * bet) / bet for pay in face_pays) if self.is_net and self.money else face_pays

    def face_pays(self, coins: int | None = None) -> tuple[Fraction, ...]:
        """The pays on the machine's glass. They choose a hand's line, even where another would leave more."""
        column = self.coins.index(self.bet(coins))
        return tuple(line.pays[column] for line in self.lines)

    def line(self, hand: str) -> Line:
        pattern = parse_hand(hand)
        for line in self.lines:
            if line.pattern == pattern:
                return line
        names = ", ".join(line.pattern.name for line in self.lines)
        raise InputError(f"{self.id} has no line for {pattern.name}. Its lines: {names}.")

    def with_pay(self, hand: str, pay: object) -> "Paytable":
        """A copy in which a line pays this much per coin at every bet."""
        line = self.line(hand)
        return self._with_line(replace(line, pays=(parse_pay(pay, line.pattern.name),) * len(self.coins)))

    def with_meter(self, hand: str, coins_paid: object) -> "Paytable":
        """A copy in which a line pays this many coins at the largest bet."""
        line = self.line(hand)
        pay = parse_pay(coins_paid, line.pattern.name, self.max_bet) / self.max_bet
        return self._with_line(replace(line, pays=(*line.pays[:-1], pay)))

    def _with_line(self, new: Line) -> "Paytable":
        lines = tuple(new if line.pattern == new.pattern else line for line in self.lines)
        return self if lines == self.lines else replace(self, lines=lines, published=None)
