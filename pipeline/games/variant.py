"""What a game is before anything is solved: a `Variant`, which is one machine's settings, with an optional `Memory`.

A `Bet` is a paytable with its variant, and the coins, plays and state that a user asks about. `registry.solve` gives
it a `Solution`. A variant's own `variant.py` must import neither NumPy nor Numba, as every command loads it.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Self, cast

from pipeline.cards.deck import Deck
from pipeline.cards.notation import CARD_NAMES, card_name, parse_cards
from pipeline.errors import InputError, about, located
from pipeline.paytable.amounts import MAX_PAY
from pipeline.paytable.model import MAX_COINS, Game, Line, Paytable
from pipeline.paytable.section import Section
from pipeline.spelling import option, passing
from pipeline.units.tables import Storage

MAX_PLAYS = 100
FEW_STATES = 20_000  # A game with up to so many is solved in seconds.
NO_FEATURE = "none"
FEATURES_PART = "features"


class OwnOption(NamedTuple):
    """An option of one variant's own. Giving it turns that variant on."""

    keyword: str
    help: str
    metavar: str | None = None  # None for a flag.


class Memory(ABC):
    """What a machine carries from one deal to the next: its states, as a user writes and reads them."""

    @property
    @abstractmethod
    def state_label(self) -> str:
        """What a state is called."""

    @property
    @abstractmethod
    def first_state(self) -> Hashable: ...
    @property
    def state_count(self) -> int:
        """At most. Only one that may have over FEW_STATES need say."""
        return 1

    @abstractmethod
    def parse_state(self, text: str) -> Hashable: ...

    @abstractmethod
    def format_state(self, state: Any) -> str:
        """The reverse of `parse_state`."""

    @abstractmethod
    def state_in_words(self, state: Any) -> str:
        """For the trainer's screen."""


@dataclass(frozen=True)
class Variant(ABC):
    key: ClassVar[str]  # Its section in a paytable file.
    titles: ClassVar[Mapping[str, str]]  # The names that `feature` takes, and how each is printed.
    is_optional: ClassVar[bool] = False  # Its section only describes it. It is played when the user asks.
    options: ClassVar[tuple[OwnOption, ...]] = ()
    storage: ClassVar[Storage] = Storage()
    card_names: ClassVar[Sequence[str]] = CARD_NAMES  # By the number of each card that a deal can show.

    assumed: str = field(default="", compare=False, kw_only=True)  # What these settings take for granted.

    @property
    @abstractmethod
    def in_words(self) -> str:
        """Its rules in a few sentences, for a PAR sheet."""

    @property
    def name(self) -> str:
        return self.key.replace("_", "-")

    @property
    def title(self) -> str:
        return self.titles[self.name]

    # Its settings.

    @classmethod
    def file_keys(cls) -> tuple[str, ...]:
        """Those of a paytable file that are its settings."""
        return (cls.key,)

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        """From a file that has any of its keys. `paytable` is the rest of that file."""
        return cls()

    def document(self) -> dict[str, Any]:
        """The reverse of `read`: all that bears on its figures. Hands are Patterns, and pays Fractions."""
        return {self.key: {}}

    def remarks(self) -> dict[str, Any]:
        """Further keys for its file, which change no figure."""
        return {"assumed": self.assumed} if self.assumed else {}

    def settings_in_words(self) -> dict[str, str]:
        """Labels and sentences, to show wherever its return is."""
        return {}

    def facts(self) -> list[tuple[str, str]]:
        """Its settings and any rules, for a result that has no figures of the whole game to go with them."""
        return list(self.settings_in_words().items())

    def assumes(self, bet: Bet) -> list[str]:
        """What its settings take for granted, as sentences."""
        return [self.assumed.removesuffix(".") + "."] if self.assumed else []

    @classmethod
    def usual(cls, name: str, paytable: Paytable, plays: int | None, known: Sequence[Paytable]) -> Self:
        """The settings for `feature=name`. `known` has the catalogue's paytables of this game with that feature."""
        same_pays = [each for each in known if each.game == paytable.game and each.pays() == paytable.pays()]
        lenders = [each for each in same_pays or known if isinstance(each.feature, cls)]
        if len({each.feature for each in lenders}) != 1:
            cause = "differ from one paytable to another" if lenders else "are not known"
            raise InputError(
                f"the settings of {cls.titles[name]} for {paytable.game_id} {cause}. "
                f"Give them in {cls.where_settings_go(name)} of a paytable file."
            )
        settings = cast(Self, lenders[0].feature)
        return settings if same_pays else replace(settings, assumed=_borrowed(cls.titles[name], lenders[0].id))

    def outdated(self, paytable: Paytable, known: Callable[[str], Sequence[Paytable]]) -> Iterator[str]:
        """The sentences of ours in `assumed` that speak of other settings than these.

        A file or a form has our sentence beside the settings that it is about, and the user may edit those.
        """
        for source in re.findall(r"has the settings of (\S+), as", self.assumed):
            for lender in known(source.rpartition("/")[0]):
                theirs = cast(Variant, lender.feature)
                if lender.id == source and not theirs.document().items() <= self.document().items():
                    yield _borrowed(theirs.title, source)

    @classmethod
    def where_settings_go(cls, name: str) -> str:
        return f"a [{cls.key}] section"

    def check(self, paytable: Paytable) -> None:  # noqa: B027
        """Refuse a paytable that the settings do not fit. It may have changed since they were read."""

    def check_game(self, game: Game) -> None:
        """Refuse the hands and decks that only the ordinary game is solved for."""
        if game.has_places or game.has_dealt_lines:
            raise game.refusal(self.title)

    def with_options(self, values: Mapping[str, Any]) -> Self:
        """With those of its `options` that the user gave."""
        return self

    def with_pay(self, paytable: Paytable, hand: str, pay: Fraction) -> Paytable:
        return paytable.with_pay(hand, pay)

    def with_meter(self, paytable: Paytable, hand: str, coins_paid: Fraction) -> Paytable:
        return paytable.with_meter(hand, coins_paid)

    @property
    def most_pay(self) -> int:
        """The highest that a line's pay may be set, per coin."""
        return MAX_PAY

    @classmethod
    def claim_lines(cls, lines: Sequence[Line], deck: Deck) -> tuple[Self | None, list[Line]]:
        """For an optional variant: its settings from those of a table's lines that only it can pay, and the rest."""
        return None, list(lines)

    # Betting on it.

    @property
    def coins(self) -> int:
        """The bet that turns it on."""
        return MAX_COINS

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet | None:
        """A checked bet on this variant, or None if that many coins play the ordinary game."""
        if coins is not None and coins > self.coins:
            raise InputError(f"{self.title} takes {self.coins} coins, not {coins}. Leave out {option('coins')}.")
        if coins not in (None, self.coins):
            return None
        paytable.bet(MAX_COINS)
        self.check(paytable)
        return Bet(paytable, self, self.coins, MAX_COINS, plays or 1)

    def paid_from(self, paytable: Paytable) -> Paytable:
        """The lines and pays that wins come from."""
        return paytable

    def parse_deal(self, deck: Deck, text: str) -> list[int]:
        if "/" in text:
            raise InputError(f"no card of this game has two faces. Choose one that has with {option('feature')}.")
        return deck.parse_deal(text)

    def name_cards(self, text: str) -> list[str]:
        """Any cards that a deal can show, as a hold names them."""
        return list(map(card_name, parse_cards(text)))

    # Its memory.

    @property
    def memory(self) -> Memory | None:
        return None

    @property
    def has_many_states(self) -> bool:
        return bool(self.memory and self.memory.state_count > FEW_STATES)

    @property
    def has_rolls(self) -> bool:
        """The player may see dice or a wheel before holding."""
        return False

    def state_by_play(self, state: Hashable) -> list[str]:
        """In words, where each play has a state of its own."""
        return []

    def multiplier_left(self, state: Hashable) -> Fraction | None:
        """The mean of those that a bet too small for the feature would use up. None if it leaves the state alone."""
        return None

    def inability(self, what: str) -> str:
        """The one wording for whatever a game cannot do."""
        return f"{self.title} does not work with {what}."

    def refusal(self, what: str) -> InputError:
        return InputError(about("feature", f"{self.inability(what)} {ordinary_instead()}"))

    def other_plays(self, paytable: Paytable, plays: int) -> InputError:
        """Of a machine whose settings are for a fixed number."""
        remedy = f"Leave out {option('plays')}, or change `plays` among those settings."
        return InputError(about("plays", f"{paytable.name} is a {plays}-play machine, by its settings. {remedy}"))

    # In a run.

    @property
    def part(self) -> str:
        """The one that computes it."""
        return FEATURES_PART

    @property
    def is_lengthy(self) -> bool:
        """Solving it may take minutes, so all the workers share it, and what a run has stored is worth looking for."""
        return self.has_many_states


def ordinary_instead() -> str:
    return f"For the ordinary game, {passing('feature', NO_FEATURE)}."


def _borrowed(title: str, source: str) -> str:
    return f"{title} has the settings of {source}, as none are published for these pays."


@dataclass(frozen=True)
class Bet:
    """One way to play a paytable. Get one from `registry.place_bet`."""

    paytable: Paytable
    variant: Variant
    coins: int  # Staked on each play, with any fee.
    paid_coins: int  # The column that wins are paid from. Pays and variances are in bets of this size.
    plays: int = 1
    state: Hashable = None  # In a game with a memory, the one that the user asks about.
    rolled: tuple[str, ...] = ()  # The rolls that are showing, as the user wrote them: "Dice=7".
    is_trial: bool = False  # A search is trying these pays, so it is no fault if they leave a rule that never fires.
    charts_its_state: bool = False  # A chart is played in that state alone, and the best holds in all others.
    left_by: Bet | None = field(default=None, compare=False, repr=False)  # The feature that this bet is too small for.

    @property
    def showing(self) -> Hashable:
        memory = self.variant.memory
        return memory.first_state if memory and self.state is None else self.state

    @property
    def state_text(self) -> str | None:
        """The state that is showing, as a user would type it. None in a game with no memory."""
        return self.variant.memory.format_state(self.showing) if self.variant.memory else None

    def in_state(self, text: str | None) -> Bet:
        if text is None:
            return self
        with located(option("state", text), "state"):
            if not self.variant.memory:
                raise InputError(f"{self.variant.inability(option('state'))} It has no memory.")
            return replace(self, state=self.variant.memory.parse_state(text))

    def with_rolls(self, texts: Iterable[str]) -> Bet:
        rolled = tuple(filter(str.strip, texts))
        if rolled and not self.variant.has_rolls:
            raise InputError(f"{self.variant.inability(option('rolled'))} Nothing in it is rolled before the hold.")
        return replace(self, rolled=rolled)

    @property
    def title(self) -> str:
        played = [self.variant.title] if self.paytable.feature else []
        if not (played and self.is_largest):
            played.append("1 coin" if self.coins == 1 else f"{self.coins} coins")
        title = ", ".join([self.paytable.name, *(each for each in played if each not in self.paytable.name)])
        memory = self.variant.memory
        return title if self.state is None or not memory else f"{title}, {memory.state_label.lower()} {self.state_text}"

    @property
    def stake(self) -> Fraction:
        """Of a whole deal, in the bets that wins are paid on."""
        return Fraction(self.plays * self.coins, self.paid_coins)

    @property
    def is_largest(self) -> bool:
        return self.paid_coins == self.paytable.max_bet

    @property
    def assumes(self) -> tuple[str, ...]:
        """What its figures take for granted, as sentences."""
        return (*self.paytable.assumes(self.paid_coins), *self.variant.assumes(self))

    @property
    def paid_from(self) -> Paytable:
        return self.variant.paid_from(self.paytable)

    @property
    def net(self) -> Bet:
        """The same after taxes and tips."""
        return replace(self, paytable=self.paytable.net)

    def refusal(self, what: str) -> InputError:
        """Of something that needs each hold to be worth its expected pay, and no more."""
        return self.variant.refusal(what) if self.paytable.feature else self.paytable.game.refusal(what)

    def parse_deal(self, text: str) -> list[int]:
        return self.variant.parse_deal(self.paytable.deck, text)


def assumes_text(bet: Bet) -> str | None:
    return " ".join(bet.assumes) or None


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
