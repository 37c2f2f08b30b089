"""Which final hands, and which deals, a game's rules can tell apart.

A *kind* of final hand is the lines that could pay it, and the tests of the cards that it meets. In Wheel Poker with
deuces wild, 7 7 7 7 K and 7 7 7 2 K are paid by one line, but only the first spins the wheel: they are two kinds.
A *group* of deals meets the same `dealt` conditions. A game without any has one group.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pipeline.cards.classify import classify
from pipeline.cards.notation import JOKER_RANK, TEN
from pipeline.cards.subsets import HOLD_ALL
from pipeline.engine.scoring import line_sets
from pipeline.engine.shortlist import Contests, distinct_rows, every_hold
from pipeline.engine.tables import DrawTable, categorize_hands, table_ignoring_places, tabulate_classes
from pipeline.errors import InputError
from pipeline.games.rules.rule import ANY, NOTHING, WIN, Condition, Counts, Lines, OrBetter
from pipeline.games.settings import covers
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Floats, Ints

MOST_GROUPS = 256

_BITS = 63  # A category has one for each line, and one for each test of the final cards.
_PIPS = np.array([*range(2, 11), 99, 99, 99, 1])  # By rank. In a Quick Quad, court cards never count.

CardTest = tuple[Pattern | Counts, ...]  # One of them must be met.


class Test(NamedTuple):
    """A condition, split into what it asks of a hand's line, and what of its cards."""

    lines: frozenset[int]
    words: frozenset[str]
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


@functools.lru_cache(maxsize=2)
def _table(scorer: Scorer) -> DrawTable:
    game = scorer.game
    return cache.cached(__name__, repr(scorer), lambda: tabulate_classes(game, classify(game.deck)[0], scorer))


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
            met |= functools.reduce(np.logical_and, counted)
    return met


def kinds_of(categories: Ints, least: Sequence[Fraction], most: Sequence[Fraction]) -> tuple[Ints, Ints]:
    """From the least and the most that each line may pay: the kinds, as categories, and each category's."""
    lines, kinds = range(len(least)), []
    for category in categories.tolist():
        own = [line for line in lines if category >> line & 1]
        surest = max(((least[line], -line) for line in own), default=None)  # Of equal pays, the senior line's.
        kinds.append(category - sum(1 << line for line in own if surest and (most[line], -line) < surest))
    return np.unique(np.array(kinds, np.int64), return_inverse=True)


@dataclass(frozen=True, eq=False)
class SortedHands:
    table: DrawTable  # Its categories are the kinds.
    kind_of: Ints  # (the scorer's categories,)
    kind_of_class: Ints  # (classes,) as dealt
    group_of: Ints  # (classes,)
    members: Sequence[Ints]  # The classes of each group.
    dealt_tests: Bools  # (groups, tests) which tests of the cards its deals meet

    @functools.cached_property
    def every_hold(self) -> list[tuple[Contests, Floats]]:
        """For each group, with the chances (outcomes, kinds) of the outcomes that its numbers stand for."""
        found: list[tuple[Contests, Floats]] = []
        for members in self.members:
            contests = every_hold(self.table, members)
            is_used = np.bincount(contests.entrants, minlength=len(self.table.outcomes)) > 0
            numbers = (np.cumsum(is_used, dtype=np.int32) - 1).take(contests.entrants)
            found.append((contests._replace(entrants=numbers), self.table.outcomes[is_used] / self.table.scale))
        return found


@functools.lru_cache(maxsize=2)
def sort_hands(
    scorer: Scorer,
    kinds: tuple[int, ...],
    kind_of: tuple[int, ...],
    alike: tuple[int, ...],
    tests: tuple[CardTest, ...],
) -> SortedHands:
    """`alike` has a number for each kind, the same for those that no `dealt` condition tells apart by their line."""
    whole = scorer.table
    outcomes = whole.outcomes.astype(np.float64) @ np.equal.outer(kind_of, range(len(kinds)))
    table = replace(whole, categories=np.array(kinds), outcomes=outcomes.astype(np.int32))
    dealt_kinds = table.outcomes.argmax(axis=1)[table.hold_outcomes[HOLD_ALL]]
    met = [meet(test, scorer.game, table.classes.deals) for test in tests]
    groups, group_of = distinct_rows(np.column_stack([np.array(alike)[dealt_kinds], *met]).astype(np.int16))
    if len(groups) > MOST_GROUPS:
        raise InputError(f"the rules tell {len(groups):,} sorts of deal apart, and the limit is {MOST_GROUPS}.")
    members = [np.flatnonzero(group_of == group) for group in range(len(groups))]
    return SortedHands(table, np.array(kind_of), dealt_kinds.astype(np.int16), group_of, members, groups[:, 1:] > 0)
