"""A game's draw table: everything about its holds that does not depend on pays.

Dealt Jh Js 9s 4s 2s, holding the four spades has 47 draws: 9 make a flush, 2 a pair of jacks, and 36 nothing that pays.
Those counts are the hold's *outcome*, and any paytable values it with one sum. Other holds have other numbers of draws,
so all counts are multiplied up to one *scale*, at which any two holds compare as integers.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pipeline.cards.classify import NO_CLASS, class_of_hands, deal_classes, load_classes, subset_classes
from pipeline.cards.subsets import HOLD_ALL, draw_counts
from pipeline.cards.symmetry import DealClasses
from pipeline.paytable.model import Game
from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints

from .draws import count_by_class, distinct_outcomes
from .scoring import line_sets

Scoring = Callable[[Game, Ints], Ints]  # As `line_sets`, for a game with more ways to make a line.


@dataclass(frozen=True, eq=False)
class DrawTable:
    """Holds with the same outcome share it, which leaves about one outcome for 70 holds."""

    classes: DealClasses
    categories: Ints  # (categories,) each a set of lines that some hand qualifies for, as a mask
    outcomes: Ints  # (outcomes, categories) draws that end in each category, scaled to sum to `scale`
    hold_outcomes: Ints  # (32, classes) the outcome of each hold
    scale: int

    def outcomes_of(self, holds: Ints) -> Ints:
        """The outcome of one hold for each class: (classes,) -> (classes,)."""
        return self.hold_outcomes.take(holds.astype(np.intp) * len(holds) + np.arange(len(holds)))


def common_scale(deck_size: int) -> int:
    """The smallest number that every count of draws divides, so that holds compare as integers."""
    return math.lcm(*draw_counts(deck_size))


def scale_multipliers(deck_size: int) -> Ints:
    """What takes the draws after holding 0, 1, ... 5 cards to the common scale."""
    return np.array([common_scale(deck_size) // draws for draws in draw_counts(deck_size)])


def build_table(game: Game, partition: int = 0, partitions: int = 1) -> DrawTable:
    """The table for one of several equal partitions of the classes of deals; by default for all."""
    return tabulate_classes(game, deal_classes(game.deck).partition(partition, partitions) if partitions > 1 else None)


@functools.lru_cache(maxsize=1)  # A worker often takes the next unit of the same game.
def table_for_run(game: Game, partition: int, partitions: int) -> DrawTable:
    """A whole table joins the cache only while that has room, or a run's many games would push out the user's."""
    if partitions > 1:
        return build_table(game, partition, partitions)
    if cache.has_room():
        return table_ignoring_places(game)
    return cache.recall(__name__, repr(game)) or build_table(game)


def tabulate_classes(game: Game, classes: DealClasses | None = None, score: Scoring = line_sets) -> DrawTable:
    """For some deals; by default for one of each class."""
    deck, (categories, category_of_deal) = game.deck, _categorize_classes(game, score)
    counts, (every_class, sets, subsets) = count_by_class(category_of_deal, len(categories), deck), load_classes(deck)
    if classes is None:
        classes = every_class
    else:
        subsets = subset_classes(classes.deals, sets, deck.size)
        category_of_deal = categories.searchsorted(score(game, classes.deals))
    outcomes, hold_outcomes = distinct_outcomes(subsets, category_of_deal, counts, scale_multipliers(deck.card_count))
    table = DrawTable(classes, categories, outcomes, hold_outcomes, common_scale(deck.card_count))
    return _with_dealt_lines(table, game) if game.has_dealt_lines else table


def _with_dealt_lines(table: DrawTable, game: Game) -> DrawTable:
    """Holding all five cards ends in a category of its own wherever the deal makes such a line."""
    categories = np.union1d(table.categories, line_sets(game, deal_classes(game.deck).deals, are_dealt=True))
    drawn = np.zeros((len(table.outcomes), len(categories)), np.int32)
    drawn[:, np.searchsorted(categories, table.categories)] = table.outcomes
    kept_whole = np.searchsorted(categories, line_sets(game, table.classes.deals, are_dealt=True))
    table.hold_outcomes[HOLD_ALL] = len(drawn) + kept_whole
    outcomes = np.vstack([drawn, np.eye(len(categories), dtype=np.int32) * table.scale])
    return replace(table, categories=categories, outcomes=outcomes)


def categorize_hands(game: Game, score: Scoring = line_sets) -> tuple[Ints, Ints]:
    """The sets of lines that some hand qualifies for, and which of them is each hand's, by its number."""
    categories, category_of_class = _categorize_classes(game, score)
    return categories, np.append(category_of_class, NO_CLASS).astype(np.int16)[class_of_hands(game.deck)]


def _categorize_classes(game: Game, score: Scoring) -> tuple[Ints, Ints]:
    return np.unique(score(game, deal_classes(game.deck).deals), return_inverse=True)


def load_table(game: Game) -> DrawTable:
    """The whole table, from the disk cache if it is there."""
    if game.has_places:
        raise game.refusal("this, which needs one best hold for each class of deals")
    return table_ignoring_places(game)


@functools.lru_cache(maxsize=4)
def table_ignoring_places(game: Game) -> DrawTable:
    """It counts a hand with places in any order. places.py goes on from there."""
    return cache.cached(__name__, repr(game), lambda: build_table(game))
