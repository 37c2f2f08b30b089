"""A solved bet. What can be done with it follows from what it can say.

Every solution has figures, ranks the holds of a deal, and can be played with random cards. Risk is computed where it
has a `chain`, and a chart is made where it has a `pricing`. Each refuses with the cause where the game allows none.

A chart's holds are played in every state, and the bet's state only says where play starts. The one exception is a
bet that `charts_its_state`.
"""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.figures import Figures
from pipeline.engine.holds import Offer, RankedHolds
from pipeline.engine.places import final_sets
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.tables import DrawTable, load_table
from pipeline.errors import InputError
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.results import Number
from pipeline.runtime.arrays import Bools, Floats, Ints

from .dealer import Dealer
from .odds import Chain
from .variant import Bet, ordinary_instead

MOST_ACCOUNTS = 300


class States(NamedTuple):
    """Those of a game with a memory that occur in the best play."""

    names: Sequence[str] = ()  # The least that decides the hold.
    chances: Floats | Sequence[float] = ()
    values: Floats | Sequence[float] = ()  # In five-coin bets above the starting state's.


@dataclass(frozen=True)
class StateAccount:
    """One state's part in the return, which is all states' wins over all their stakes, each times its chance."""

    state: str
    probability: float  # That a deal is played in it.
    stake: float  # In coins for the whole deal,
    mean_win: float  # as is this.


class StateHolds(NamedTuple):
    """The best play of some classes of deals in one state."""

    name: str
    classes: DealClasses
    holds: Ints
    evs: Floats  # As `rank` gives them.
    tied: Bools
    takes: Any = None  # For each, the names of the optional rules to take.
    is_first: bool = False  # It is how a session's first deal is played, if nothing is rolled.


class Outline(NamedTuple):
    """What a sweep keeps of the best play."""

    rtp: float
    variance: float | None  # For each hand, at the bet's plays.
    hit_frequency: float


class Solution(ABC):
    is_plain = False  # A hold is worth its expected pay by the paytable's draw table, and nothing else.
    has_quick_quads = False  # A chart then needs lines for them.
    has_holds_by_class = True  # In each state, all the deals of a class have one best hold.
    hold_depends_on = "more than the cards"  # Why it has no chart, if it has none.

    def __init__(self, bet: Bet) -> None:
        self.bet = bet

    @property
    @abstractmethod
    def figures(self) -> Figures:
        """Of the best play."""

    @abstractmethod
    def rank(self, deal: Sequence[int]) -> RankedHolds:
        """Every hold of a deal in the bet's state, best first."""

    @property
    def depends_on_rolls(self) -> bool:
        """Whether a roll that shows before the hold changes what holds are worth."""
        return False

    def outline(self, near: Solution | None) -> Outline:
        """`near` is that of a game with nearly the same numbers, which may give this one a start."""
        figures = self.figures
        variance = figures.variance_at(self.bet.plays)
        return Outline(float(figures.rtp), None if variance is None else float(variance), float(figures.hit_frequency))

    def starting_from(self, near: Solution | None) -> Solution:
        """Itself. A game with a memory is solved now, from the values of one with nearly the same numbers."""
        if self.bet.variant.memory and not self.bet.variant.is_lengthy:
            self.outline(near)
        return self

    def rtp_from(self, near: Solution | None) -> Number:
        """The same, for a search that wants only the return. A game may then skip its other figures."""
        return self.starting_from(near).figures.rtp

    def states(self) -> States:
        return States()

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        """Of the best play or a chart's holds, in a game with a memory. None if it has over MOST_ACCOUNTS states."""
        return iter(())

    def game_hit_frequency(self, holds: Ints | None) -> Number | None:
        """The chance that a play wins anything in a paid deal or the free ones after it. None if no deal is free."""
        return None

    def holds_by_state(self, of_first: bool) -> Iterator[StateHolds]:
        """Those of the state in which play starts, or else those of all the others."""
        raise InputError(f"its best hold depends on {self.hold_depends_on}.")

    @property
    def deck(self) -> Deck:
        """The one whose classes of deals its holds go by."""
        return self.bet.paytable.deck

    @property
    def state_value(self) -> float:
        """What the bet's state is worth, as in `states`."""
        return 0

    def head_start(self, holds: Ints | None = None) -> float:
        """What a long session gains, in five-coin bets, by starting in the bet's state and not in an average one.

        So n deals of the best play, or of a chart's holds, gain n times the long run's mean, plus this.
        """
        _, chances, values = self.states()
        return self.state_value - float(np.dot(chances, values))

    def chain(self, holds: Ints | None = None) -> Chain | None:
        """What the best play, or a chart's holds, may pay from the bet's state. None if it can only be sampled.

        Raises InputError, with the cause, where the distribution is not known at all.
        """
        return None

    # With random cards.

    @abstractmethod
    def dealer(self, holds: Ints | None) -> Dealer:
        """One who plays a chart's holds, or else what is best after taxes and tips."""

    def cabinet(self) -> Cabinet:
        """A machine to practise on, in the bet's state."""
        return Cabinet(self)

    # By a chart, which is one hold for each class of deals.

    @property
    def table(self) -> DrawTable:
        return load_table(self.bet.paytable.game)

    @property
    def pricing(self) -> Pricing:
        """What a chart should aim for. A hold that is worth less by this loses about that much return."""
        raise self.no_chart()

    def figures_with(self, holds: Ints) -> Figures:
        """Of playing these holds (classes,)."""
        raise self.no_chart()

    def no_chart(self) -> InputError:
        ordinary = f" {ordinary_instead()}" if self.bet.paytable.feature else ""
        return InputError(
            f"a chart has one hold for any five cards, and in {self.bet.title} the best hold depends on "
            f"{self.hold_depends_on}.{ordinary}"
        )

    @property
    def has_many_states(self) -> bool:
        return self.bet.variant.has_many_states


@dataclass(frozen=True)
class FinalHand:
    cards: list[int]
    line: Pattern | None
    win: Fraction  # In coins, with the next two, and before taxes and tips.
    multiplier: Fraction = Fraction(1)
    prize: Fraction = Fraction(0)


class Cabinet:
    """A game played one deal at a time, as the trainer takes it. A feature overrides the steps that it changes."""

    def __init__(self, solution: Solution) -> None:
        """The solution's bet is after taxes and tips."""
        self.solution, self.bet, self.state = solution, solution.bet, solution.bet.showing
        self.plays = self.bet.plays  # Of the deal in play.
        self.offer: Offer | None = None  # One that must be answered before the hold.
        self.events = ""  # In words, what was rolled or answered in the deal in play, or else in the last.

    @property
    def stake(self) -> int:
        """The coins that the next deal takes."""
        return self.bet.coins * self.bet.plays

    @property
    def paytable(self) -> Paytable:
        """The pays of the deal in play, or of the last."""
        return self.bet.paid_from

    @property
    def showing(self) -> str:
        """The state of the deal in play, or else of the next."""
        memory = self.bet.variant.memory
        return memory.state_in_words(self.state) if memory else ""

    @property
    def always_held(self) -> set[int]:
        return set()

    def for_fewer_coins(self, ordinary: Cabinet) -> Cabinet:
        """The same machine at a bet that does not turn the feature on."""
        return ordinary

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        """The cards shown, and the rest of the deck in order. Until the draw, another deal may replace it."""
        deck = rng.sample(self.bet.paytable.deck.cards, self.bet.paytable.deck.card_count)
        return deck[:HAND_SIZE], deck[HAND_SIZE:]

    def answer(self, takes: bool) -> None:
        """Take the `offer`, or decline it. Another may follow."""
        self.offer = None

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return type(self.solution)(replace(self.bet, state=self.state)).rank(deal)

    def draw(self, deal: Sequence[int], held: Collection[int], stub: list[int], rng: random.Random) -> list[FinalHand]:
        """Each play draws from its own copy of the stub."""
        stubs = [stub, *(rng.sample(stub, len(stub)) for _ in range(self.plays - 1))]
        return self.settle([self.fill(deal, held, each) for each in stubs], len(held) == HAND_SIZE, rng)

    def fill(self, deal: Sequence[int], held: Collection[int], stub: Sequence[int]) -> list[int]:
        drawn = iter(stub)
        return [card if place in held else next(drawn) for place, card in enumerate(deal)]

    def readings(self, hand: Sequence[int]) -> Sequence[Sequence[int]]:
        """The sets of five cards that a hand may be paid as."""
        return [hand]

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        """Pay them. A game with a memory moves on to its next state."""
        paytable, coins = self.paytable, self.bet.paid_coins
        sets = [
            np.bitwise_or.reduce(final_sets(paytable.game, np.array(self.readings(hand)), are_dealt)) for hand in hands
        ]
        lines = price_paytable(np.array(sets), paytable, coins).line_of.tolist()
        patterns, pays = [*paytable.game.patterns, None], [*paytable.face_pays(coins), Fraction(0)]
        return [FinalHand(hand, patterns[line], pays[line] * coins) for hand, line in zip(hands, lines, strict=True)]
