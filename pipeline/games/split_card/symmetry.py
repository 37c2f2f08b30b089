"""Classes of deals, and of small sets of cards, when one suit is *marked* as the split card's.

In the ordinary game Qh Qd and Qc Qs play alike. With a club split they do not, as the second pair shares its suit.
But Qh Qd with clubs marked is still the same as Qc Qs with hearts marked. So a class here is a set of cards together
with a marked suit, up to a renaming of the suits. Sets of up to four cards are classed, as the split card is the fifth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from pipeline.cards.classify import deal_classes
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, suit_of
from pipeline.cards.subsets import all_subsets, first_rows, hand_numbers
from pipeline.cards.symmetry import DealClasses, relabel
from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints

from .rules import FIRST_SPLIT, SPLITS, faces_of

_FOURS_AT_ONCE = 200_000


@dataclass(frozen=True)
class MarkedClasses:
    """Classes of a set of up to four cards with a marked suit, smallest sets first.

    In a representative the marked suit is the last of those that play like it.
    """

    class_of: Ints  # (4, subsets + 1) by marked suit and row; the last row, for any other set, has no class
    suits: Ints  # (classes,) the marked suit
    rows: Ints  # (classes,) the row of the representative
    weights: Ints  # (classes,)
    fours: Ints  # (classes of four cards, 4) their representatives, ascending

    @property
    def first_four(self) -> int:
        return len(self.rows) - len(self.fours)


def symmetry_deck(deck: Deck) -> Deck:
    """A deck with the symmetry that Split Card leaves. A deuce can split into a three, so it keeps its suit."""
    return Deck(tuple(card for card in deck.wild_cards if card // 4 not in deck.wild_ranks), deck.jokers)


def relabellings(deck: Deck, marked: int) -> Iterator[Ints]:
    """Each way to rename the cards that the game allows, and that makes the marked suit the last of its group."""
    groups = deck.suit_groups
    for *orders, jokers in product(*map(permutations, groups), permutations(range(JOKER, deck.size))):
        new_suits = np.empty(4, np.int64)
        new_suits[np.concatenate(groups)] = np.concatenate(orders)
        if new_suits[marked] == _last_like(deck, marked):
            yield np.array([*(card & ~3 | new_suits[suit_of(card)] for card in range(JOKER)), *jokers])


def _last_like(deck: Deck, suit: int) -> int:
    return next(group[-1] for group in deck.suit_groups if suit in group)


@lru_cache(maxsize=2)
def marked_classes(deck: Deck) -> MarkedClasses:
    return cache.cached(__name__, f"marked {deck!r}", lambda: _classify_marked(deck))


def _classify_marked(deck: Deck) -> MarkedClasses:
    """A set's *key* is the highest row that a renaming can give it, with its marked suit. Equal keys are one class."""
    starts = first_rows(deck.size)
    subsets = [all_subsets(deck.size, size) for size in range(HAND_SIZE)]

    def renamed_rows(renaming: Ints) -> Ints:
        return np.concatenate(
            [start + hand_numbers(renaming[sets]) for start, sets in zip(starts, subsets, strict=False)]
        )

    keys = np.empty((4, starts[HAND_SIZE]), np.int64)
    for *others, last in deck.suit_groups:
        keys[last] = 4 * np.max([renamed_rows(renaming) for renaming in relabellings(deck, last)], axis=0) + last
        for suit in others:
            keys[suit] = keys[last, renamed_rows(next(relabellings(deck, suit)))]
    weights = np.bincount(keys.ravel())
    rows, suits = np.divmod(np.flatnonzero(weights), 4)
    class_of = np.column_stack([(np.cumsum(weights > 0) - 1)[keys], np.full(4, len(rows))]).astype(np.int32)
    fours = subsets[4][rows[rows >= starts[4]] - starts[4]]
    return MarkedClasses(class_of, suits, rows, weights[weights > 0], fours)


@lru_cache(maxsize=2)
def plain_deals(deck: Deck) -> DealClasses:
    """The classes of deals without the split card. A weight counts deals, not cases."""
    deck = symmetry_deck(deck)
    classes = deal_classes(deck)
    return DealClasses(classes.deals.astype(np.uint8), classes.weights)


def split_deals(deck: Deck) -> DealClasses:
    """The classes of deals with the split card, which comes first in each. A weight counts deals."""
    deck = symmetry_deck(deck)
    return _split_deals(deck, 0, len(marked_classes(deck).fours))


def split_deals_in_turn(deck: Deck) -> Iterator[DealClasses]:
    """The same, a few million at a time. A deck with no symmetry has 28 million."""
    deck = symmetry_deck(deck)
    count = len(marked_classes(deck).fours)
    return (_split_deals(deck, start, min(start + _FOURS_AT_ONCE, count)) for start in range(0, count, _FOURS_AT_ONCE))


@lru_cache(maxsize=1)
def _split_deals(deck: Deck, start: int, stop: int) -> DealClasses:
    """Each of these classes of four cards, with each of the 26 split cards of its marked suit that can be beside it."""
    marked = marked_classes(deck)
    classes = slice(marked.first_four + start, marked.first_four + stop)
    suits, fours = marked.suits[classes], marked.fours[start:stop, ::-1].astype(np.uint8)
    shown = np.array([[split for split in SPLITS if suit_of(faces_of(split)[0]) == suit] for suit in range(4)])
    faces = np.array([[sum({1 << face for face in faces_of(split)}) for split in row] for row in shown.tolist()])
    dealt = (1 << fours.astype(np.int64)).sum(axis=1)
    is_possible = np.column_stack([column[suits] & ~dealt != 0 for column in faces.T])  # Some face is not dealt.
    repeats = is_possible.sum(axis=1)
    deals = np.repeat(np.pad(fours, ((0, 0), (1, 0))), repeats, axis=0)
    deals[:, 0] = shown.astype(np.uint8)[suits][is_possible]
    return DealClasses(deals, np.repeat(marked.weights[classes].astype(np.int32), repeats))


def relabel_shown(deck: Deck, deal: Sequence[int]) -> list[int]:
    """What each card of a deal, with or without a split card, becomes in its class's representative."""
    deck, shown = symmetry_deck(deck), max(deal)
    if shown not in SPLITS:
        return relabel(deck, deal)
    face = faces_of(shown)[0]

    def renamed(renaming: Ints) -> list[int]:
        split = FIRST_SPLIT + 2 * int(renaming[face]) + (shown - FIRST_SPLIT) % 2
        return [split if card == shown else int(renaming[card]) for card in deal]

    return max(map(renamed, relabellings(deck, suit_of(face))), key=lambda cards: sorted(cards, reverse=True))


def spread_split_holds(deck: Deck, holds: Ints) -> Ints:
    """From a hold for each of `split_deals`, one for every deal: (suit, four cards by number, that suit's 26 splits).

    Bit 0 keeps the split card, bit 1 the lowest of the others, and so on up.
    """
    deals, deck = split_deals(deck).deals, symmetry_deck(deck)
    marked = marked_classes(deck)
    fours = all_subsets(deck.size, 4)
    first_row = first_rows(deck.size)[4]
    card, differs = np.divmod(deals[:, 0] - FIRST_SPLIT, 2)
    by_class = np.zeros((len(marked.rows), len(SPLITS) // 4), np.uint8)
    by_class[marked.class_of[card & 3, first_row + hand_numbers(deals[:, 1:])], 2 * (card >> 2) + differs] = holds
    spread = []
    for suit in range(4):
        renamed = np.array([renaming.astype(np.int8)[fours] for renaming in relabellings(deck, suit)])
        chosen = renamed[np.argmax([hand_numbers(each) for each in renamed], axis=0), np.arange(len(fours))]
        positions = (4 - chosen.argsort(axis=1).argsort(axis=1)).astype(np.uint8)
        own = by_class[marked.class_of[suit, first_row:-1]]
        spread.append(own & 1 | sum((own >> positions[:, [column]] & 1) << column + 1 for column in range(4)))
    return np.array(spread, np.uint8)
