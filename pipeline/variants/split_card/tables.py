"""The counts from which any hold's draws follow, in any case, without a pass for each of the 156 decks."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline import cache
from pipeline.arrays import Ints
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS
from pipeline.cards.subsets import all_subsets, first_rows, hand_numbers
from pipeline.engine.draws import count_subsets
from pipeline.engine.optimizer import tie_breakers
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.scoring import line_sets
from pipeline.engine.tables import categorize_hands, scale_multipliers
from pipeline.errors import InputError
from pipeline.jit import inlined, kernel
from pipeline.paytable.model import Game, Paytable
from pipeline.variants.split_card.rules import HIGHER, LOWER, SAME, second_face
from pipeline.variants.split_card.symmetry import MarkedClasses, marked_classes, symmetry_deck

# A column is `4 * rank + face`, for the card of that rank in the marked suit.
WHOLE = 3  # After the three faces: the same card when it is not split.
ALL_SPLITS = JOKER  # One more column: what splitting adds, summed over the marked suit's 39 cases.
COLUMNS = ALL_SPLITS + 1
ZERO_ROW, FIRST_LINE_ROW = 0, 1
_LARGEST_INTEGER_PAY = 2**31  # Times the scale and a deal's cases, this stays inside 64 bits.


class Counts(NamedTuple):
    """One paytable's table. Each row counts, by line, some final hands that contain a set of cards."""

    counts: Ints  # (rows, lines)
    values: Ints  # (rows,) what those hands pay in all
    line_of_hand: Ints  # (hands,) without the split card
    first_natural_row: int  # Where the rows for hands without the split card start, one for each set.
    first_rows: Ints
    class_of: Ints  # As in MarkedClasses.
    split_rows: Ints  # (classes + 1, COLUMNS) the row for the hands with the set and also the column's card
    split_values: Ints  # (classes + 1, COLUMNS) the values of those rows
    multipliers: Ints  # (6,) from the draws of a hold of each size to the common scale
    breakers: Ints


@dataclass(frozen=True)
class Scores:
    """Which lines each hand of a game qualifies for, as indexes of `categories`."""

    categories: Ints
    natural: Ints  # (hands,) without the split card
    split: Ints  # (classes of four cards, 52) by column; -1 where the four include that card
    supersets: Ints  # (classes of smaller sets, deck size) the class of the set with each card added


def tabulate(paytable: Paytable) -> tuple[Counts, Pricing]:
    """The table for a feature's paytable, and its pays with one category for each line."""
    deck, scores = paytable.deck, _scores(paytable.game)
    pricing, marked = price_paytable(scores.categories, paytable), marked_classes(symmetry_deck(deck))
    pays = np.array([*(int(pay * pricing.ticks) for pay in paytable.pays()), 0])
    if pays.max() > _LARGEST_INTEGER_PAY:
        raise InputError("these pays are too large for their number of decimal places in Split Card. Round them.")
    lines, classes, small, starts = pricing.lines, len(marked.rows), marked.first_four, first_rows(deck.size)
    line_of_hand = pricing.line_of.astype(np.int16)[scores.natural]
    first_natural_row = FIRST_LINE_ROW + lines
    free_rows = first_natural_row + starts[HAND_SIZE] + np.arange(classes + small * ALL_SPLITS)

    # Four cards and the column's are one hand, so they share the row of its line.
    split_rows = np.full((classes + 1, COLUMNS), ZERO_ROW, np.uint32)
    split_rows[small:classes, :ALL_SPLITS] = np.append(FIRST_LINE_ROW + pricing.line_of, ZERO_ROW)[scores.split]
    split_rows[:classes, ALL_SPLITS] = free_rows[:classes]
    split_rows[:small, :ALL_SPLITS] = free_rows[classes:].reshape(small, ALL_SPLITS)

    counts = np.zeros((free_rows[-1] + 1, lines), np.int32)
    counts[FIRST_LINE_ROW:first_natural_row] = np.identity(lines)
    counts[first_natural_row : free_rows[0]] = count_subsets(line_of_hand, lines, deck.size)
    _sum_splits(counts, split_rows, scores.supersets, HAND_SIZE - np.searchsorted(starts, marked.rows, side="right"))

    by_line, values = Pricing(np.arange(lines), pays, pricing.ticks, lines), counts @ pays
    table = Counts(
        counts,
        values,
        line_of_hand,
        first_natural_row,
        starts,
        marked.class_of,
        split_rows,
        values[split_rows],
        scale_multipliers(deck.size),
        tie_breakers(by_line),
    )
    return table, by_line


@kernel
def _sum_splits(counts: Ints, split_rows: Ints, supersets: Ints, missing_cards: Ints) -> None:
    """From the rows of the sets of four, fill in those of the smaller sets, and those of ALL_SPLITS."""
    for member in range(len(split_rows) - 2, -1, -1):
        for column in range(ALL_SPLITS):
            row = split_rows[member, column]
            if member < len(supersets):
                for larger in supersets[member]:
                    _add_row(counts, row, split_rows[larger, column], 1)
                for line in range(counts.shape[1]):  # Each hand came once through every card that it adds.
                    counts[row, line] //= missing_cards[member]
            _add_row(counts, split_rows[member, ALL_SPLITS], row, split_sign(column & 3))


@inlined
def split_sign(face: int) -> int:
    """Splitting a card adds its three split forms, and takes its whole form away in each of them."""
    return -3 if face == WHOLE else 1


@inlined
def _add_row(counts: Ints, target: int, source: int, factor: int) -> None:
    if source > counts.shape[1]:
        for line in range(counts.shape[1]):
            counts[target, line] += factor * counts[source, line]
    elif source != ZERO_ROW:
        counts[target, source - FIRST_LINE_ROW] += factor


@functools.lru_cache(maxsize=2)
def _scores(game: Game) -> Scores:
    return cache.cached(__name__, repr(game), lambda: _score(game))


def _score(game: Game) -> Scores:
    deck = symmetry_deck(game.deck)
    marked, (natural_sets, natural) = marked_classes(deck), categorize_hands(game)
    suits = marked.suits[marked.first_four :]
    split = np.empty((len(suits), ALL_SPLITS), np.int64)
    for suit in set(suits.tolist()):
        split[suits == suit] = _score_splits(game, marked.fours[suits == suit], suit).reshape(ALL_SPLITS, -1).T
    categories = np.union1d(natural_sets, np.unique(split, sorted=False))[1:]  # Without the -1.
    return Scores(
        categories,
        np.searchsorted(categories, natural_sets).astype(np.int16)[natural],
        np.where(split < 0, -1, np.searchsorted(categories, split)).astype(np.int16),
        _supersets(deck, marked),
    )


def _score_splits(game: Game, fours: Ints, suit: int) -> Ints:
    """Six faces qualify for whatever any five of them do: the four with either face, or three with both."""

    def score(sets: Ints, *cards: int) -> Ints:
        return line_sets(game, np.column_stack([sets, np.broadcast_to(cards, (len(sets), len(cards)))]))

    dropped = np.array([hand_numbers(np.delete(fours, place, axis=1)) for place in range(4)])
    needed, threes_of_four = np.unique(dropped, return_inverse=True)
    threes = all_subsets(game.deck.size, 3)[needed]
    with_one = functools.cache(lambda card: score(fours, card))
    with_both = functools.cache(lambda faces: np.bitwise_or.reduce(score(threes, *faces)[threes_of_four]))
    sets = np.empty((len(RANKS), WHOLE + 1, len(fours)), np.int64)
    for rank in range(len(RANKS)):
        card = 4 * rank + suit
        sets[rank] = with_one(card)
        for face in (LOWER, SAME, HIGHER):
            other = second_face(card, face)
            sets[rank, face] |= with_one(other) | with_both((min(card, other), max(card, other)))
        sets[rank][:, (fours == card).any(axis=1)] = -1
    return sets


def _supersets(deck: Deck, marked: MarkedClasses) -> Ints:
    starts, cards, blocks = first_rows(deck.size), np.arange(deck.size), []
    for size in range(4):
        members = np.flatnonzero((starts[size] <= marked.rows) & (marked.rows < starts[size + 1]))
        sets = np.repeat(all_subsets(deck.size, size)[marked.rows[members] - starts[size]], deck.size, axis=0)
        added = np.tile(cards, len(members))[:, None]
        rows = np.where((sets == added).any(axis=1), -1, starts[size + 1] + hand_numbers(np.hstack([sets, added])))
        blocks.append(marked.class_of[marked.suits[members, None], rows.reshape(-1, deck.size)])
    return np.concatenate(blocks)
