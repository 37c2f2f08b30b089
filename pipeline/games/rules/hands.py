"""Which final hands, and which deals, a game's rules can tell apart.

The solver cannot try every rule on 2.6 million hands. It need not, since most hands are alike to it: in Jacks or
Better, Kc Kd 9s 5h 2c and Qh Qs 8d 7c 3c are both just "a high pair". But a rule can split such a line. With deuces
wild, Wheel Poker pays both of these as four of a kind, and spins its wheel only for the first:

    7c 7d 7h 7s Kc      four cards of one rank
    7c 7d 7h 2s Kc      three, and a wild card

So final hands are sorted into *kinds*, within which no pay and no rule makes a difference, and the solver works with
a dozen or so kinds. Deals are sorted likewise into *groups*, which meet the same `dealt` conditions. "Three of a kind
on the deal pays double" makes two groups, and a game with no such rule has one.

It goes in four steps:

1. `Test.of` splits each condition into what a hand's line settles, and what needs a look at its cards.
2. `Scorer` gives each hand a category, which has a bit for each line that it contains and each such look that it
   passes. The engine counts every draw by category.
3. `kinds_of` clears the bits of lines that can never be the one to pay. Categories that are then equal are one kind.
4. `sort_hands` adds the draws up by kind, and groups the deals.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np

from pipeline.cards.notation import JOKER_RANK, TEN
from pipeline.cards.subsets import HOLD_ALL
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.scoring import line_sets
from pipeline.engine.shortlist import Contests, distinct_rows, every_hold, renumbered
from pipeline.engine.tables import DrawTable, categorize_hands, table_ignoring_places, tabulate_classes
from pipeline.errors import InputError
from pipeline.games.settings import covers
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

from .rule import ANY, NOTHING, WIN, Condition, Counts, Lines, OrBetter

MOST_GROUPS = 256

_BITS = 63  # A category has one for each line, and one for each test of the final cards.
_PIPS = np.array([*range(2, 11), 99, 99, 99, 1])  # By rank. In a Quick Quad, court cards never count.

CardTest = tuple[Pattern | Counts, ...]  # One of them must be met.


class Test(NamedTuple):
    """A condition, split into what it asks of a hand's line, and what of its cards. Meeting any one part is enough.

    "Four of a Kind" covers lines of the paytable, so it asks for those. "Natural Four of a Kind" covers none, so it is
    tested on the cards. "Flush or better" is met either way.
    """

    lines: frozenset[int]  # By their numbers.
    words: frozenset[str]  # "win", "nothing" or "any", which go by the pay in force.
    cards: CardTest

    @classmethod
    def of(cls, condition: Condition | Lines, game: Game) -> "Test":
        if isinstance(condition, Lines):
            return cls(condition.numbers, frozenset(), ())
        lines, words, cards = set[int](), set[str](), list[Pattern | Counts]()
        for each in condition or (ANY,):
            if isinstance(each, str):
                words.add(each)
            elif isinstance(each, OrBetter):
                lines |= _lines_covered(each.hands, game)
                cards += each.hands
            elif isinstance(each, Pattern) and (covered := _lines_covered([each], game)):
                lines |= covered
            else:
                cards.append(each)
        return cls(frozenset(lines), frozenset(words), tuple(cards))

    @property
    def depends_on_line(self) -> bool:
        return ANY not in self.words and bool(self.lines or self.words)

    def met_by_line(self, line: int, pay: Fraction) -> bool:
        return line in self.lines or ANY in self.words or (WIN if pay else NOTHING) in self.words


def _lines_covered(hands: Sequence[Pattern], game: Game) -> set[int]:
    return {number for number, line in enumerate(game.patterns) if any(covers(hand, line) for hand in hands)}


@dataclass(frozen=True)
class Scorer:
    """It gives each hand its category: a bit for each line that it qualifies for, and then for each test."""

    game: Game
    has_quick_quads: bool
    tests: tuple[CardTest, ...]

    @classmethod
    def of(cls, game: Game, has_quick_quads: bool, finals: Sequence[Test], dealts: Sequence[Test]) -> "Scorer":
        tests = tuple(dict.fromkeys(test.cards for test in finals if test.cards))
        if len(game.patterns) + len(tests) > _BITS:
            raise InputError(f"the lines and the rules' other `final` hands come to more than the limit of {_BITS}.")
        named = [each for test in (*finals, *dealts) for each in test.cards if isinstance(each, Pattern)]
        # A test may tell suits apart that the lines do not.
        deck = Game.of(game.deck, [*game.patterns, *named]).deck
        return cls(Game(deck, game.patterns), has_quick_quads, tests)

    def __call__(self, game: Game, hands: Ints) -> Ints:
        categories = line_sets(game, hands)
        if self.has_quick_quads:
            categories |= _quick_quads(game, hands)
        for bit, test in enumerate(self.tests, len(game.patterns)):
            categories |= meet(test, game, hands).astype(np.int64) << bit
        return categories

    @property
    def table(self) -> DrawTable:
        return _table(self) if self.has_quick_quads or self.tests else table_ignoring_places(self.game)

    def categorize(self) -> Ints:
        """The category of every hand, by its number, as a column of the table."""
        return categorize_hands(self.game, self)[1]


@lru_cache(maxsize=2)
def _table(scorer: Scorer) -> DrawTable:
    game = scorer.game
    return cache.cached(__name__, repr(scorer), lambda: tabulate_classes(game, score=scorer))


def _quick_quads(game: Game, hands: Ints) -> Ints:
    """8c 8d 8h 5s 3s also qualifies as four 8s, since 5 and 3 make 8."""
    ranks, sets = hands >> 2, np.zeros(len(hands), np.int64)
    for rank in range(TEN + 1):
        is_quick = ((ranks == rank).sum(axis=1) == 3) & (_PIPS[ranks].sum(axis=1) == 4 * _PIPS[rank])
        four = Pattern(Kind.FOUR_OF_A_KIND, (rank,))
        sets[is_quick] |= sum(1 << number for number, line in enumerate(game.patterns) if covers(line, four))
    return sets


def meet(test: CardTest, game: Game, hands: Ints) -> Bools:
    """Which of the hands (n, 5) meet it."""
    met, faces = np.zeros(len(hands), np.bool_), np.minimum(hands >> 2, JOKER_RANK).T
    for each in test:
        if isinstance(each, Pattern):
            met |= line_sets(Game(game.deck, (each,)), hands) > 0
        else:
            counted = (np.isin(np.isin(faces, ranks).sum(axis=0), counts) for ranks, counts in each)
            met |= reduce(np.logical_and, counted)
    return met


def kinds_of(categories: Ints, least: Sequence[Fraction], most: Sequence[Fraction]) -> tuple[Ints, Ints]:
    """The kinds, as categories, and each category's kind. Rules may move each line's pay from `least` to `most`.

    A full house also contains three of a kind and two pair. If no rule ever lets those pay as much, they are dropped.
    Of two lines that pay the same, the one with the lower number is paid.
    """
    kinds = []
    for category in categories.tolist():
        contained = [line for line in range(len(least)) if category >> line & 1]
        beaten = [line for line in contained if any((most[line], other) < (least[other], line) for other in contained)]
        kinds.append(category - sum(1 << line for line in beaten))
    return np.unique(np.array(kinds, np.int64), return_inverse=True)


@dataclass(frozen=True, eq=False)
class SortedHands:
    """A class is all the deals that differ only in their suits' names."""

    table: DrawTable  # Its categories are the kinds.
    kind_of: Ints  # (the scorer's categories,)
    kind_of_class: Ints  # (classes,) the kind of the five cards as dealt
    group_of: Ints  # (classes,)
    members: Sequence[Ints]  # The classes of each group.
    dealt_tests: Bools  # (groups, tests) which tests of the cards its deals meet

    @cached_property
    def classes(self) -> list[DealClasses]:
        """Those of each group."""
        every = self.table.classes
        return [DealClasses(every.deals[members], every.weights[members]) for members in self.members]

    @cached_property
    def every_hold(self) -> list[tuple[Contests, Ints]]:
        """For each group: a contest of all 32 holds for each deal, and the counts (outcomes, kinds) of the outcomes.

        A small group enters few of those, so its own are numbered afresh.
        """
        found: list[tuple[Contests, Ints]] = []
        for members in self.members:
            contests, counts = every_hold(self.table, members), self.table.outcomes
            if 2 * len(members) < len(self.group_of):
                used, numbers = renumbered(contests.entrants)
                contests, counts = contests._replace(entrants=numbers.astype(np.int32)), counts[used]
            found.append((contests, counts))
        return found


@lru_cache(maxsize=2)
def sort_hands(
    scorer: Scorer,
    kinds: tuple[int, ...],
    kind_of: tuple[int, ...],
    alike: tuple[int, ...],
    tests: tuple[CardTest, ...],
) -> SortedHands:
    """The arguments are tuples, so that the games of a sweep can share the result.

    Two deals are in one group if they pass the same `tests` of the cards, and their kinds have the same number in
    `alike`. Kinds have the same number there if no `dealt` condition tells them apart by their line.
    """
    whole = scorer.table
    is_of_kind = np.equal.outer(kind_of, range(len(kinds))).astype(float)
    pieces = np.array_split(whole.outcomes, 1 + len(whole.outcomes) // 1024)  # Each stays in the processor's cache.
    outcomes = np.vstack([(each.astype(float) @ is_of_kind).astype(np.int32) for each in pieces])
    table = replace(whole, categories=np.array(kinds), outcomes=outcomes)
    dealt_kinds = table.outcomes[table.hold_outcomes[HOLD_ALL]].argmax(axis=1)
    met = [meet(test, scorer.game, table.classes.deals) for test in tests]
    groups, group_of = distinct_rows(np.column_stack([np.array(alike)[dealt_kinds], *met]).astype(np.int16))
    if len(groups) > MOST_GROUPS:
        raise InputError(f"the rules tell {len(groups):,} sorts of deal apart, and the limit is {MOST_GROUPS}.")
    members = [np.flatnonzero(group_of == group) for group in range(len(groups))]
    return SortedHands(table, np.array(kind_of), dealt_kinds.astype(np.int16), group_of, members, groups[:, 1:] > 0)
