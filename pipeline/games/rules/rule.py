"""One rule of a game, as a value: when it fires, and what it does.

"One deal in 6 is multiplied by two dice" is a rule with a `chance`, and a `multiply` of eleven values. "A flush wins
five free deals" is one with a `final` hand, and a move of the counter `free`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import NamedTuple, TypeVar

from pipeline.games.settings import ByLine
from pipeline.paytable.pattern import Pattern

WIN, NOTHING, ANY = WORDS = ("win", "nothing", "any")
AMOUNTS = ("multiply", "prize", "extra_plays")
MULTIPLY, PRIZE, EXTRA_PLAYS = range(len(AMOUNTS))
ZERO, ONE = Fraction(0), Fraction(1)

T = TypeVar("T")
Table = Sequence[tuple[Fraction, Fraction]]  # Values, ascending, each with its chance.


@dataclass(frozen=True)
class OrBetter:
    """As in "Flush or better". It is met by a hand that has the cards for one of these, or that is paid as one."""

    hands: tuple[Pattern, ...]


Counts = tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]  # Sets of ranks, each with how many cards it may have.
Condition = tuple[Pattern | OrBetter | str | Counts, ...]  # A hand, one of WORDS, or counts. One of them must be met.


class Lines(NamedTuple):
    """A condition on a hand's line alone."""

    numbers: frozenset[int]  # One past the last is "nothing".


@dataclass(frozen=True)
class Counter:
    """Part of the machine's memory. A *rung* is where a value stands among its values, and it starts at rung 0."""

    name: str
    values: tuple[Fraction, ...] = field(hash=False)  # Every look-up of a game would hash thousands of them.


@dataclass(frozen=True)
class Amount:
    chances: Table = ()
    counter: int | None = None  # Or else the value that this one shows.
    is_mean: bool = False  # Its one value is only the average.

    @classmethod
    def of(cls, value: Fraction, is_mean: bool = False) -> "Amount":
        return cls(((value, ONE),), None, is_mean)

    def possible(self, counters: Sequence[Counter]) -> Sequence[Fraction]:
        return [value for value, _ in self.chances] if self.counter is None else counters[self.counter].values


def table_of(amount: Amount | None) -> Table:
    """A sure 0 for an amount that a counter gives, or that a rule lacks."""
    return amount.chances if amount and amount.chances else [(ZERO, ONE)]


class Move(NamedTuple):
    """A counter goes to `rungs[r]`, where r is the rung of `source`. That is itself, unless it copies another."""

    counter: int
    source: int
    rungs: tuple[int, ...]


Moves = tuple[tuple[Fraction, tuple[Move, ...]], ...]  # Each way that a rule may move the counters, with its chance.
NO_MOVES: Moves = ((ONE, ()),)


class Roll(NamedTuple):
    """One way that a rule's amounts may fall. An amount that a counter gives, or that the rule lacks, is 0 here."""

    chance: Fraction
    multiply: Fraction
    prize: Fraction
    extra_plays: Fraction


@dataclass(frozen=True)
class Rule:
    name: str
    dealt: Condition = ()
    final: Condition | Lines = ()
    when: tuple[tuple[int, frozenset[int]], ...] = ()  # Counters, each with the rungs at which it lets the rule fire.
    chance: Fraction = ONE
    optional: bool = False
    is_per_play: bool = False
    multiply: Amount | None = None
    prize: Amount | None = None  # In coins.
    extra_plays: Amount | None = None
    pays: ByLine[Fraction] = ()
    bet: int | None = None
    moves: Moves = NO_MOVES
    is_written: bool = True  # The user wrote it as a rule. If not, it stands for part of a mode.

    @property
    def amounts(self) -> list[Amount | None]:
        return [getattr(self, key) for key in AMOUNTS]

    @property
    def rolls(self) -> list[Roll]:
        ways = (zip(*fall, strict=True) for fall in product(*map(table_of, self.amounts)))
        return [Roll(math.prod(chances, start=ONE), *values) for values, chances in ways]

    @property
    def has_mean(self) -> bool:
        return any(amount and amount.is_mean for amount in self.amounts)

    @property
    def is_random(self) -> bool:
        return self.chance < 1 or any(amount and len(amount.chances) > 1 for amount in self.amounts)

    @property
    def shows_a_roll(self) -> bool:
        """Dice or a wheel decide it, and the player sees how before holding."""
        return not self.final and (self.is_random or self.has_mean)

    @property
    def has_moves(self) -> bool:
        return self.moves != NO_MOVES

    @property
    def always_fires(self) -> bool:
        return not (self.dealt or self.final or self.when or self.optional or self.chance < 1)


def as_fraction(amount: Fraction | float) -> Fraction:
    """A file's numbers have at most 8 decimals, so one can be told again from its float."""
    return amount if isinstance(amount, Fraction) else Fraction(amount).limit_denominator(10**8)


def reached_from(start: T, onward: Mapping[T, Iterable[T]]) -> set[T]:
    """All that some chain of steps leads to, given where one step leads from each."""
    reached = {start}
    while newest := {end for each in reached for end in onward[each]} - reached:
        reached |= newest
    return reached
