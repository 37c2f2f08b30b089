"""Every hand's high and low, and what else depends on the rules alone.

Swapping suits changes neither a high nor a low, so Ac 2c 3h 7s Kd and Ad 2d 3s 7h Kc are one *class*, and every array
here has an entry for each class. A class is ranked once, and both rankings are kept as integers.
"""

import functools
from dataclasses import dataclass

import numpy as np

from pipeline.cards.classify import class_of_hands, deal_classes, load_classes
from pipeline.cards.notation import ACE, HAND_SIZE, JACK, RANKS
from pipeline.cards.subsets import BINOMIAL, HOLD_ALL, HOLD_BITS, HOLD_SIZES
from pipeline.cards.symmetry import DealClasses
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

from .ranking import HIGH_KINDS, kind_number, rank_high, rank_low
from .rules import BUG, DECK, NO_LOW, Rules

# A deal is of the first kind that fits it. `Hands.starting_kinds` has the test for each.
STARTING_KINDS = (
    "Straight or better",
    "Three of a kind",
    "Unpaired low",
    "Two pair",
    "Four to a low",
    "Pair of jacks or better",
    "Three to a low",
    "Lower pair",
    "Anything else",
)


@dataclass(frozen=True)
class Hands:
    classes: DealClasses
    class_of_hand: Ints  # (hands,) by number
    highs: Ints  # (classes,) the value of each ranking
    lows: Ints  # (classes,)

    @functools.cached_property
    def legal(self) -> Bools:
        """(32, classes): which holds are allowed."""
        legal = np.repeat(HOLD_SIZES[:, None] >= 2, len(self.classes), axis=1)
        legal[HOLD_BITS] = self.classes.deals.T >> 2 >= ACE
        return legal

    def starting_kinds(self) -> Ints:
        """(classes,) indexes into STARTING_KINDS."""
        ranks, high = self.classes.deals >> 2, kind_number(self.highs)
        low_ranks = sum((ranks == rank).any(axis=1).astype(int) for rank in (*range(RANKS.index("9")), ACE, BUG >> 2))
        is_pair, top_rank = high == HIGH_KINDS.index("Pair"), self.highs >> 4 * (HAND_SIZE - 1) & 15
        tests = [
            high >= HIGH_KINDS.index("Straight"),
            high == HIGH_KINDS.index("Three of a Kind"),
            (self.lows != NO_LOW) & (low_ranks == HAND_SIZE),
            high == HIGH_KINDS.index("Two Pair"),
            low_ranks >= 4,
            is_pair & (top_rank >= JACK),
            low_ranks == 3,
            is_pair,
        ]
        return np.select(tests, range(len(tests)), len(tests))

    def naive_holds(self) -> Ints:
        """Play for high alone: stand on a straight or better, or keep matched cards, or else the two highest."""
        ranks = np.minimum(self.classes.deals >> 2, ACE)
        matched = ((ranks[:, :, None] == ranks[:, None, :]).sum(axis=2) > 1) @ HOLD_BITS
        is_made = kind_number(self.highs) >= HIGH_KINDS.index("Straight")
        return np.asarray(np.select([is_made, matched > 0], [HOLD_ALL, matched], 0b11))


@dataclass(frozen=True)
class Subsets:
    """Sets of cards fall into classes as deals do. Sums over hands are the same for a whole class."""

    members: Ints  # (32, classes of deals) the class of each subset of each representative
    sizes: Ints  # (classes of subsets,) how many sets each stands for

    def total(self, per_deal: Ints) -> Ints:
        """From a figure for each class of deals (or each subset of each), its sum for each class of subsets."""
        totals = np.zeros(len(self.sizes), np.int64)
        for hold, figures in enumerate(np.broadcast_to(per_deal, self.members.shape)):
            np.add.at(totals, self.members[hold], figures)
        return totals


@functools.lru_cache(maxsize=2)
def load_hands(rules: Rules) -> Hands:
    return cache.cached(__name__, rules, lambda: _rank_all(rules))


@functools.cache
def load_subsets() -> Subsets:
    return cache.cached(__name__, "subsets", _classify_subsets)


def _rank_all(rules: Rules) -> Hands:
    classes, class_of_hand = deal_classes(DECK), class_of_hands(DECK)
    deals = classes.deals.astype(np.int64)
    # Only its ranks, and whether it is suited, bear on a hand's worth.
    suited = ((deals & 3 == deals[:, -1:] & 3) | (deals == BUG)).all(axis=1)
    _, examples, alike = np.unique((deals >> 2) @ (2 << 4 * np.arange(HAND_SIZE)) + suited, True, True)
    highs = np.array([rank_high(cards).value for cards in deals[examples].tolist()], np.int32)
    lows = [rank_low(cards, rules) for cards in deals[examples].tolist()]
    low_values = np.array([low.value if low else NO_LOW for low in lows], np.int32)
    return Hands(classes, class_of_hand, highs[alike], low_values[alike])


def _classify_subsets() -> Subsets:
    deals, sets, subsets = load_classes(DECK)
    members = np.vstack([subsets, len(sets.weights) + np.arange(len(deals))]).astype(np.int32)
    # Counted over all hands, a set is met once for each hand that contains it.
    containing = np.zeros(members.max() + 1, np.int64)
    containing[members] = BINOMIAL[DECK.size - HOLD_SIZES, HAND_SIZE - HOLD_SIZES][:, None]
    return Subsets(members, Subsets(members, containing).total(deal_classes(DECK).weights.astype(int)) // containing)
