"""The Paytable value: a deck, and what each line pays at each bet.

9/6 Jacks or Better and 8/5 Jacks or Better are two paytables of one *game*: they have the same deck and lines, and
differ only in pays. Whatever is counted for a game serves all its paytables.
"""

import functools
import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, ClassVar, Protocol

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.errors import InputError
from pipeline.spelling import option

from .amounts import format_exact, format_number, parse_pay
from .grammar import lowest_hand, parse_hand
from .money import Money
from .pattern import ALL_RANKS, NOTHING, SUITED_KINDS, Kind, Pattern

MAX_COINS = 5
MAX_NAME_LENGTH = 200
MAX_LINES = 60  # The lines that a hand qualifies for are the bits of one 64-bit word.


@dataclass(frozen=True)
class Game:
    """All that the draw counts depend on: the deck and the lines, but not their pays."""

    deck: Deck
    patterns: tuple[Pattern, ...]  # The senior hand first.

    @classmethod
    def of(cls, deck: Deck, patterns: Iterable[Pattern]) -> "Game":
        return cls._of(deck, tuple(patterns))

    @classmethod
    @functools.lru_cache(maxsize=256)
    def _of(cls, deck: Deck, patterns: tuple[Pattern, ...]) -> "Game":
        """The deck learns which of its suits and cards the lines tell apart."""
        ordered = tuple(sorted(patterns, key=lambda pattern: pattern.seniority(deck), reverse=True))
        named_suits = tuple(sorted({pattern.suits_told_apart for pattern in ordered} - {()}))
        if len({pattern.kind for pattern in ordered if pattern.order}) > 1:
            # The royal's cards would vie with each ace for its places, so no two suits would play alike.
            raise InputError("a paytable may have ACE$ or a royal in order, but not both.")
        wilds_have_suits = bool(deck.wild_cards) and any(
            pattern.natural is not None if pattern.kind in SUITED_KINDS else pattern.suits for pattern in ordered
        )
        named = {card for pattern in ordered for card in pattern.cards_named_by_suit}
        bonus_cards = tuple(card for card in deck.cards if card in named and not deck.is_wild(card))
        deck = replace(deck, named_suits=named_suits, wilds_have_suits=wilds_have_suits, bonus_cards=bonus_cards)
        return cls(deck, ordered)

    @property
    def has_places(self) -> bool:
        """The order of the cards counts, so a class of deals has no one best hold."""
        return any(pattern.order for pattern in self.patterns)

    @property
    def has_dealt_lines(self) -> bool:
        return any(pattern.dealt for pattern in self.patterns)

    def refusal(self, what: str) -> InputError:
        """The one wording for whatever cannot be done with lines that depend on places or on the deal."""
        pattern = max(self.patterns, key=lambda pattern: (pattern.order, pattern.dealt))
        cause = "the order of the cards" if pattern.order else "the deal"
        return InputError(f"{pattern.name} depends on {cause}, so this paytable does not work with {what}.")

    @property
    def deal_count(self) -> int:
        """With places, each order of a deal is one."""
        return self.deck.deal_count * (math.factorial(HAND_SIZE) if self.has_places else 1)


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
        decimals = len(self.percent.partition(".")[2])
        return abs(rtp * 100 - Fraction(self.percent)) <= Fraction(1, 10**decimals)


@dataclass(frozen=True)
class UsualPlay:
    """The bet and the plays that a question is about, unless it says otherwise."""

    coins: int | None = None
    plays: int | None = None


class Feature(Protocol):
    """The settings of a feature game. `pipeline.games` has the rest of its interface."""

    key: ClassVar[str]
    is_optional: ClassVar[bool]

    @property
    def name(self) -> str: ...

    def document(self) -> dict[str, Any]: ...

    def remarks(self) -> dict[str, Any]: ...


@dataclass(frozen=True, repr=False)
class Paytable:
    """A deck, and what each line pays at each bet. Get one from `load_paytable`."""

    id: str
    name: str
    game_id: str
    deck: Deck
    coins: tuple[int, ...]  # The bets described, ascending.
    lines: tuple[Line, ...]  # Kept with the senior hand first, whatever order they were given in.
    published: Published | None = None
    offered: Feature | None = None  # An optional feature that it describes, whether or not it plays it.
    money: Money | None = None
    is_net: bool = False  # `pays` gives what the player keeps after the money rules.
    origin: str = field(default="", compare=False)  # Where it was read from, for messages.
    feature: Feature | None = None  # What the largest bet plays, if not the ordinary game.
    assumed_coins: tuple[int, ...] = field(default=(), compare=False)  # Bets whose pays are usual, but not published.
    assumed: str = field(default="", compare=False)  # Whatever else its file takes for granted.
    played: UsualPlay = field(default=UsualPlay(), compare=False)

    def __post_init__(self) -> None:
        check_line_count(len(self.lines))
        lines = {line.pattern: line for line in self.lines}
        game = Game.of(self.deck, lines)
        object.__setattr__(self, "lines", tuple(lines[pattern] for pattern in game.patterns))
        object.__setattr__(self, "deck", game.deck)

    def __repr__(self) -> str:
        """Short, but different for any two that play differently: a unit of work is known by its `repr`."""
        digest = hashlib.sha256(repr([getattr(self, each.name) for each in fields(self)]).encode()).hexdigest()
        return f"<Paytable {self.id!r} {digest[:16]}>"

    @property
    def game(self) -> Game:
        return Game(self.deck, tuple(line.pattern for line in self.lines))

    @property
    def max_bet(self) -> int:
        """The largest ordinary bet."""
        return self.coins[-1]

    @property
    def hash(self) -> str:
        """Names the deck, the bets, the pays and any feature's settings. Spelling, order, id and name do not count."""
        lines = sorted((line.pattern.hand_id, *map(format_exact, line.pays)) for line in self.lines)
        meaning: tuple[object, ...] = (self.deck.wild_cards, self.deck.jokers, self.coins, lines)
        meaning += (self.deck.without,) if self.deck.without else ()
        if self.feature and not self.feature.is_optional:
            meaning += tuple(each for key, own in self.feature.document().items() for each in (key, _canonical(own)))
        return hashlib.sha256(repr(meaning).encode()).hexdigest()[:16]

    def bet(self, coins: int | None = None) -> int:
        """The bet asked for if the paytable describes it; by default the largest."""
        if coins is not None and coins not in self.coins:
            described = ", ".join(map(str, self.coins))
            raise InputError(f"{self.id} has no pays for a bet of {coins}. The bets it describes: {described}.")
        return coins or self.max_bet

    def assumes(self, coins: int) -> list[str]:
        """What the figures of a bet take for granted, as sentences."""
        sentences = [self.assumed.removesuffix(".") + "."] if self.assumed else []
        if coins in self.assumed_coins:
            top = max(self.lines, key=lambda line: line.pays[-1])
            pay = format_number(top.pays[self.coins.index(coins)])
            sentences.append(
                f"No pays are published below {self.max_bet} coins. {top.pattern.name} is taken to pay {pay} a coin."
            )
        if self.money and self.money.taxes:
            sentences.append("A figure after tax is after withholding only, and not after income tax.")
        return sentences

    @property
    def net(self) -> "Paytable":
        """The game as the player feels it, after taxes and tips. Cash back is no pay, and is left out."""
        return replace(self, is_net=True, published=None) if self.money and self.money.thresholds_in_coins else self

    @property
    def cashback(self) -> Fraction:
        return self.money.cashback if self.money else Fraction(0)

    def pays(self, coins: int | None = None) -> tuple[Fraction, ...]:
        """What each line pays per coin at a bet."""
        return tuple(self.kept(pay, self.bet(coins)) for pay in self.face_pays(coins))

    def kept(self, pay: Fraction, coins: int) -> Fraction:
        """What a win of this much per coin counts as: all of it, unless this is `net`."""
        return self.money.kept(pay * coins) / coins if self.is_net and self.money else pay

    def face_pays(self, coins: int | None = None) -> tuple[Fraction, ...]:
        """The pays on the machine's glass. They choose a hand's line, even where another would leave more."""
        column = self.coins.index(self.bet(coins))
        return tuple(line.pays[column] for line in self.lines)

    @property
    def pay_of(self) -> dict[Pattern, Fraction]:
        """The face pay of each hand, at the largest bet."""
        return {line.pattern: line.pays[-1] for line in self.lines}

    def line(self, hand: str) -> Line:
        pattern = parse_hand(hand, self.deck)
        for line in self.lines:
            if line.pattern == pattern:
                return line
        names = ", ".join(line.pattern.name for line in self.lines)
        remedy = f"Add one with {option('add-pay', f'{pattern.name}=PAY')}"
        raise InputError(f"{self.id} has no line for {pattern.name}. {remedy}, or choose from: {names}.")

    def hands_named(self, name: str) -> list[Pattern]:
        """The one hand; or for a name such as "Flush or better", that hand and then every higher one."""
        if not (hand := lowest_hand(name, self.deck)):
            return [parse_hand(name, self.deck)]
        kinds, pays = list(Kind), self.pay_of
        # Only their pays rank a wild royal and five of a kind.
        fives = [pay for line, pay in pays.items() if line.kind == Kind.FIVE_OF_A_KIND]
        if fives and pays.get(Pattern(Kind.WILD_ROYAL_FLUSH), 0) > min(fives):
            kinds.remove(Kind.FIVE_OF_A_KIND)
            kinds.insert(kinds.index(Kind.WILD_ROYAL_FLUSH), Kind.FIVE_OF_A_KIND)
        if hand.is_all_wild(self.deck):  # Four deuces rank between the natural royal and all else.
            return [hand, Pattern(Kind.ROYAL_FLUSH), Pattern(Kind.FIVE_WILDS)]
        all_wild = [line for line in pays if line.is_all_wild(self.deck) and hand.kind < Kind.ROYAL_FLUSH]
        higher = [Pattern(kind) for kind in kinds[kinds.index(hand.kind) + 1 :]]
        if hand.ranks != ALL_RANKS and (ranks := ALL_RANKS[hand.ranks[0] + 1 :]):
            higher.append(Pattern(hand.kind, ranks))
        if hand.natural:  # Then so must the higher ones be. A royal always is.
            plain = (each for each in higher if each.kind not in (Kind.WILD_ROYAL_FLUSH, Kind.FIVE_WILDS))
            higher = [each if each.kind == Kind.ROYAL_FLUSH else replace(each, natural=True) for each in plain]
        return [hand, *higher, *all_wild]

    def with_pay(self, hand: str, pay: object) -> "Paytable":
        """A copy in which a line pays this much per coin at every bet."""
        pattern = self.line(hand).pattern
        return self.with_lines_paying({pattern: (parse_pay(pay, pattern.name),) * len(self.coins)})

    def with_added_pay(self, hand: str, pay: object) -> "Paytable":
        """A copy with one more line, which pays this much per coin at every bet."""
        pattern = parse_hand(hand, self.deck)
        if pattern == NOTHING:
            raise InputError("a hand that makes no line cannot be paid.")
        if pattern in self.pay_of:
            raise InputError(f"{self.id} has a line for {pattern.name} already. Change it with {option('pay')}.")
        return self.with_lines_paying({pattern: (parse_pay(pay, pattern.name),) * len(self.coins)})

    def with_meter(self, hand: str, coins_paid: object) -> "Paytable":
        """A copy in which a line pays this many coins at the largest bet."""
        line = self.line(hand)
        pay = parse_pay(coins_paid, line.pattern.name, self.max_bet) / self.max_bet
        return self.with_lines_paying({line.pattern: (*line.pays[:-1], pay)})

    def with_feature(self, feature: Feature | None) -> "Paytable":
        """A copy that plays this feature, or none."""
        if feature == self.feature:
            return self
        offering = self.offering(feature) if feature and feature.is_optional else self
        return replace(offering, feature=feature, published=None)

    def offering(self, feature: Feature) -> "Paytable":
        return replace(self, offered=feature)

    def with_lines_paying(self, changed: dict[Pattern, tuple[Fraction, ...]]) -> "Paytable":
        """A copy with these lines changed or added. A published return is not of any other pays."""
        pays = {line.pattern: line.pays for line in self.lines} | changed
        lines = tuple(map(Line, pays, pays.values()))
        return self if lines == self.lines else replace(self, lines=lines, published=None)


def check_line_count(count: int, spare: int = 0) -> None:
    """Before lines are read, a few rows may be `spare`: they turn out to be losses, or repeats."""
    if count > MAX_LINES + spare:
        raise InputError(f"the paytable has {count:,} lines, and the limit is {MAX_LINES}.")


def _canonical(setting: Any) -> Any:
    """In plain values, with hands by id and in one order."""
    if isinstance(setting, dict):
        named = [(key, _canonical(value)) for key, value in setting.items() if isinstance(key, str)]
        hands = [(key.hand_id, _canonical(value)) for key, value in setting.items() if isinstance(key, Pattern)]
        return named + sorted(hands)
    return list(map(_canonical, setting)) if isinstance(setting, list | tuple) else str(setting)
