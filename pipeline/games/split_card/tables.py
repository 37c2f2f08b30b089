"""The counts from which every hold's draws follow in Split Card.

A *case* says which card is split, and what its second face is. There are 156: 52 cards, each with the rank below, the
same rank or the rank above. Each case is another deck, but to count all of them one by one would be 156 passes.

So we count once, and by difference. Hold Qh Qd in the case Jc/Qc. The hands that one can draw are

    the ordinary hands with Qh Qd  -  those with Qh Qd and a whole Jc  +  those with Qh Qd and Jc/Qc

Each of those terms is one *row* of the table: for each line, how many final hands contain some cards. A set of cards
such as Qh Qd has these rows:

    1 natural row    the ordinary hands that contain it
    52 split rows    for a *marked* suit, say clubs, a *column* for each of its cards in four forms: the jack's are
                     Tc/Jc, Jc/Jc, Jc/Qc and the jack whole
    1 suit row       what splitting changes, summed over all 39 cases of the marked suit

Sets that differ only by a renaming of suits are one *class*, and share their split and suit rows. `terms.py` takes the
discards out, by inclusion-exclusion over these rows.
"""

import functools
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS
from pipeline.cards.subsets import all_subsets, first_rows, hand_numbers
from pipeline.engine.draws import count_subsets
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.scoring import line_sets
from pipeline.engine.tables import categorize_hands, scale_multipliers
from pipeline.engine.ties import tie_breakers
from pipeline.errors import InputError
from pipeline.paytable.model import Game, Paytable
from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined, kernel

from .rules import HIGHER, LOWER, SAME, second_face
from .symmetry import MarkedClasses, marked_classes, symmetry_deck

# A column is `4 * rank + face`, for the card of that rank in the marked suit.
WHOLE = 3  # After the three faces: the same card when it is not split.
COLUMNS = JOKER
ZERO_ROW, FIRST_LINE_ROW = 0, 1
_LARGEST_INTEGER_PAY = 2**31  # Times the scale and a deal's cases, this stays inside 64 bits.


class Counts(NamedTuple):
    """These depend on which line pays each hand, but not on what it pays."""

    counts: Ints  # (rows, lines) zeros, one hand of each line, and then the three kinds below
    first_natural_row: int  # One for each set of cards: the ordinary hands that contain it.
    first_suit_row: int  # One for each class: what splitting adds, summed over the marked suit's 39 cases.
    first_split_row: int  # COLUMNS for each class of up to three cards.
    first_four: int  # The first class of four cards. With a column's card they are one hand,
    hand_rows: Ints  # (classes + 1, COLUMNS) whose line has this row.
    line_of_hand: Ints  # (hands,) without the split card
    first_rows: Ints  # Where the sets of each size start.
    class_of: Ints  # (sets + 1, 4) by marked suit, as in MarkedClasses
    multipliers: Ints  # (6,) from the draws of a hold of each size to the common scale


class Pays(NamedTuple):
    of_rows: Ints  # (rows,) what the hands of each pay in all
    breakers: Ints  # For the tie rule.
    ticks: int  # To the coin, so that every pay is a whole number.


@dataclass(frozen=True)
class Scores:
    """Which lines each hand of a game qualifies for, as indexes of `categories`."""

    categories: Ints
    natural: Ints  # (hands,) without the split card
    split: Ints  # (classes of four cards, 52) by column; -1 where the four include that card
    supersets: Ints  # (classes of smaller sets, deck size) the class of the set with each card added


def tabulate(paytable: Paytable) -> tuple[Counts, Pays]:
    """The table for a feature's paytable, and its pays."""
    pricing = price_paytable(_scores(paytable.game).categories, paytable)
    pays = np.array([*(int(pay * pricing.ticks) for pay in paytable.pays()), 0])
    if pays.max() > _LARGEST_INTEGER_PAY:
        raise InputError("these pays are too large for their number of decimal places in Split Card. Round them.")
    table = _count(paytable.game, tuple(pricing.line_of.tolist()))
    by_line = Pricing(np.arange(pricing.lines), pays, pricing.ticks, pricing.lines)
    return table, Pays(np.einsum("rl,l", table.counts, pays), tie_breakers(by_line), pricing.ticks)


@lru_cache(maxsize=1)
def _count(game: Game, line_of_category: tuple[int, ...]) -> Counts:
    """The paytables of one game share these, unless their lines rank in another order."""
    deck, scores, marked = game.deck, _scores(game), marked_classes(symmetry_deck(game.deck))
    lines, classes, starts = len(game.patterns) + 1, len(marked.rows), first_rows(deck.size)
    line_of = np.array(line_of_category, np.int16)
    hand_rows = np.full((classes + 1, COLUMNS), ZERO_ROW, np.uint8)
    row_of = np.append(FIRST_LINE_ROW + line_of, ZERO_ROW).astype(np.uint8)  # By category. The last is for -1: no hand.
    hand_rows[marked.first_four : classes] = row_of[scores.split]
    natural, suit, split, end = accumulate(
        [FIRST_LINE_ROW + lines, int(starts[HAND_SIZE]), classes + 1, marked.first_four * COLUMNS]
    )
    counts, line_of_hand = np.zeros((end, lines), np.int32), line_of[scores.natural]
    counts[FIRST_LINE_ROW:natural] = np.identity(lines)
    counts[natural:suit] = count_subsets(line_of_hand, lines, deck)
    class_of, multipliers = marked.class_of.T.copy(), scale_multipliers(deck.size)
    table = Counts(
        counts, natural, suit, split, marked.first_four, hand_rows, line_of_hand, starts, class_of, multipliers
    )
    missing_cards = HAND_SIZE - np.searchsorted(starts, marked.rows, side="right")
    _sum_splits(table, counts[split:].reshape(marked.first_four, -1), scores.supersets, missing_cards)
    return table


@inlined
def split_row(table: Counts, member: int, column: int) -> np.uint32:
    """The row of the hands with a class's cards and a column's."""
    if member < table.first_four:
        return np.uint32(table.first_split_row + member * COLUMNS + column)
    return np.uint32(table.hand_rows[member, np.uint64(column)])


@kernel
def _sum_splits(table: Counts, by_class: Ints, supersets: Ints, missing_cards: Ints) -> None:
    """From the hands of the sets of four, fill in the other rows. `by_class` has each smaller set's, end to end."""
    counts, hand_rows, lines = table.counts, table.hand_rows, table.counts.shape[1]
    for four in range(table.first_four, len(hand_rows) - 1):
        for column in range(COLUMNS):
            line = hand_rows[four, column] - FIRST_LINE_ROW
            counts[table.first_suit_row + four, max(line, 0)] += split_sign(column & 3) * (line >= 0)
    for member in range(table.first_four - 1, -1, -1):
        own = by_class[member]
        for larger in supersets[member]:
            if larger < table.first_four:
                for index in range(len(own)):
                    own[index] += by_class[larger, index]
            else:
                for column in range(COLUMNS):
                    line = hand_rows[larger, column] - FIRST_LINE_ROW
                    own[column * lines + max(line, 0)] += line >= 0
        for column in range(COLUMNS):
            for line in range(lines):
                own[column * lines + line] //= missing_cards[member]  # A hand came once through each card that it adds.
                counts[table.first_suit_row + member, line] += split_sign(column & 3) * own[column * lines + line]


@inlined
def split_sign(face: int) -> int:
    """Splitting a card adds its three split forms, and takes its whole form away in each of them."""
    return -3 if face == WHOLE else 1


@lru_cache(maxsize=2)
def _scores(game: Game) -> Scores:
    return cache.cached(__name__, repr(game), lambda: _score(game))


def _score(game: Game) -> Scores:
    deck = symmetry_deck(game.deck)
    marked, (natural_sets, natural) = marked_classes(deck), categorize_hands(game)
    suits = marked.suits[marked.first_four :]
    split, numbers = np.empty((len(suits), COLUMNS), np.int16), {-1: -1}

    def numbered(sets: Ints) -> Ints:
        distinct = np.sort(np.unique(sets, sorted=False))
        known = np.array([numbers.setdefault(each, len(numbers) - 1) for each in distinct.tolist()], np.int16)
        return known[np.searchsorted(distinct, sets)]

    for suit in set(suits.tolist()):
        by_column = _score_splits(game, marked.fours[suits == suit], suit).reshape(COLUMNS, -1)
        split[suits == suit] = np.array([*map(numbered, by_column)]).T
    natural = numbered(natural_sets)[natural]
    return Scores(np.array([*numbers][1:]), natural, split, _supersets(deck, marked))


def _score_splits(game: Game, fours: Ints, suit: int) -> Ints:
    """Six faces qualify for whatever any five of them do: the four with either face, or three with both."""

    def score(sets: Ints, *cards: int) -> Ints:
        return line_sets(game, np.column_stack([sets, np.broadcast_to(cards, (len(sets), len(cards)))]))

    dropped = np.array([hand_numbers(np.delete(fours, column, axis=1)) for column in range(4)])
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
    """As in `Scores`. Adding a card that the set has already gives the last class, which has no hands."""
    starts, cards, blocks = first_rows(deck.size), np.arange(deck.size), []
    for size in range(4):
        members = np.flatnonzero((starts[size] <= marked.rows) & (marked.rows < starts[size + 1]))
        sets = np.repeat(all_subsets(deck.size, size)[marked.rows[members] - starts[size]], deck.size, axis=0)
        added = np.tile(cards, len(members))[:, None]
        rows = np.where((sets == added).any(axis=1), -1, starts[size + 1] + hand_numbers(np.hstack([sets, added])))
        blocks.append(marked.class_of[marked.suits[members, None], rows.reshape(-1, deck.size)])
    return np.concatenate(blocks)
