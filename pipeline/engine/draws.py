"""Counting the draws of every hold without making one.

Count once, for every set of up to four cards, the hands of each category that contain it. The hands
that a hold can draw are those that contain it and none of the discards, and inclusion-exclusion
over the deal's 32 subsets gives that for all its holds at once. Dealt As Ks Qs Js 2c, the draws to the four spades are
the 48 hands that contain them, less the one that also has 2c.

Jacks or Better has 4.3 million holds, but only about 60,000 different outcomes. So each set's counts are first folded
into one random 64-bit sum, its *digest*. Inclusion-exclusion works on sums as it does on counts, and gives each hold's
digest. Only the first hold with each digest is then counted in full. Two outcomes might share a digest, about once in
ten billion games; a last check would see that, and start again with other random numbers.

It is all NumPy, as loading Numba would take longer than the work.
"""

import random
from itertools import count

import numpy as np

from pipeline.cards.classify import load_classes
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_SIZES, HOLDS, hand_numbers
from pipeline.runtime.arrays import Ints

_DEALS_AT_ONCE = 1024  # Their holds' digests stay in the processor's cache.
_FEWEST_BUCKETS = 4 * HOLDS * _DEALS_AT_ONCE  # A table that is half full has room for one more round.

# (holds, subsets): the hands that contain a subset are added to a hold's draws, or taken off, or play no part.
_HOLDS = np.arange(HOLDS)
_SIGNS = (_HOLDS[:, None] & ~_HOLDS == 0) * (-1) ** np.abs(HOLD_SIZES - HOLD_SIZES[:, None])


def count_by_class(category_of_class: Ints, categories: int, deck: Deck) -> Ints:
    """(classes, categories) for each class of small sets, the hands of each category that contain one of its sets."""
    deals, sets, subsets = load_classes(deck)
    weights, counts = deals.weights.astype(float), np.zeros(len(sets.weights) * categories)
    for classes in subsets:
        np.add.at(counts, classes * np.intp(categories) + category_of_class, weights)
    return (counts.reshape(-1, categories) // sets.weights[:, None]).astype(np.int32)


def count_subsets(category_of_hand: Ints, categories: int, deck: Deck) -> Ints:
    """The same with a row for every set, and from each hand's category by its number."""
    classes = load_classes(deck)
    by_class = count_by_class(category_of_hand[hand_numbers(classes.deals.deals)], categories, deck)
    return by_class.take(classes.small_sets.class_of, axis=0)


def distinct_outcomes(subsets: Ints, category_of_deal: Ints, counts: Ints, multipliers: Ints) -> tuple[Ints, Ints]:
    """The distinct outcomes (outcomes, categories) in the order in which they come, and that of each hold (32, deals).

    `subsets` (31, deals) has rows of `counts`. `multipliers` (6,) takes the draws of each size of hold to one scale.
    """
    # The one hand that contains a whole deal is that deal, so it has a row with a 1 for its category.
    rows = [*subsets, len(counts) + category_of_deal]
    counts, scales = np.vstack([counts, np.eye(counts.shape[1], dtype=np.int32)]), multipliers[HOLD_SIZES]
    buckets = max(2 << len(category_of_deal).bit_length(), _FEWEST_BUCKETS)
    for attempt in count():
        found = _number_by_digest(rows, _digests(counts, attempt), scales, buckets << 2 * attempt)
        if found:
            firsts, hold_outcomes = found
            outcomes = _count_in_full(firsts, rows, counts, scales)
            # All holds' draws, added up in two ways. An outcome that was taken for another would show in the first.
            as_numbered = sum(np.bincount(each, minlength=len(outcomes)) for each in hold_outcomes) @ outcomes
            uses = sum(
                times * np.bincount(each, minlength=len(counts))
                for times, each in zip(scales @ _SIGNS, rows, strict=True)
            )
            if np.array_equal(as_numbered, uses @ counts):
                break
    return outcomes, hold_outcomes


def _digests(counts: Ints, seed: int) -> Ints:
    factors = np.frombuffer(random.Random(seed).randbytes(8 * counts.shape[1]), "<u8")
    return np.asarray(counts.astype(np.uint64) @ factors)


def _number_by_digest(rows: list[Ints], digests: Ints, scales: Ints, size: int) -> tuple[Ints, Ints] | None:
    """The first hold with each digest, as `deal * 32 + hold`; and the index among those of every hold (32, deals).

    A hash table of this size has the digests. Each goes to the bucket that its top bits name, or to the next free one.
    None if the table is too small.
    """
    deals, shift = len(rows[0]), 65 - size.bit_length()
    table, first = np.zeros(size, np.uint64), np.full(size, deals * HOLDS, np.int32)
    buckets_of, filled = np.empty((HOLDS, deals), np.uint32), 0
    for start in range(0, deals, _DEALS_AT_ONCE):
        some = slice(start, start + _DEALS_AT_ONCE)
        sums = digests.take(np.array([each[some] for each in rows], np.intp))
        for position in range(HAND_SIZE):
            pairs = sums.reshape(HOLDS >> position + 1, 2, -1)  # The holds without this card, and the same with it.
            pairs[:, 0] -= pairs[:, 1]
        sums *= scales.astype(np.uint64)[:, None]
        width, sums = sums.shape[1], sums.ravel()
        buckets = (sums >> shift).view(np.int64)
        waiting = np.flatnonzero(table.take(buckets) != sums)
        while len(waiting):
            tried, own = buckets[waiting], sums[waiting]
            is_free = table[tried] == 0
            table[tried[is_free]] = own[is_free]  # Of several that try one bucket, one gets it.
            is_placed = table[tried] == own
            holds, offsets = np.divmod(waiting[is_free & is_placed], width)
            np.minimum.at(first, tried[is_free & is_placed], ((start + offsets) * HOLDS + holds).astype(np.int32))
            filled += len(holds)
            waiting = waiting[~is_placed]
            buckets[waiting] = (buckets[waiting] + 1) % size
        if filled > size // 2 and (filled := int(np.count_nonzero(table))) > size // 2:
            return None
        buckets_of[:, some] = buckets.reshape(HOLDS, -1)
    used = np.flatnonzero(table)
    used = used[first[used].argsort()]
    index_of = np.zeros(size, np.uint32)
    index_of[used] = np.arange(len(used))
    for each in buckets_of:
        each[:] = index_of.take(each)
    return first[used], buckets_of


def _count_in_full(chosen: Ints, rows: list[Ints], counts: Ints, scales: Ints) -> Ints:
    """The outcomes of some holds, each given as `deal * 32 + hold`."""
    deals, holds = np.divmod(chosen, HOLDS)
    outcomes = np.empty((len(chosen), counts.shape[1]), np.int32)
    for hold, signs in enumerate(_SIGNS):
        own = np.flatnonzero(holds == hold)
        theirs, total = deals[own], np.zeros((len(own), counts.shape[1]), np.int32)
        for subset in np.flatnonzero(signs):
            (np.add if signs[subset] > 0 else np.subtract)(total, counts.take(rows[subset].take(theirs), axis=0), total)
        outcomes[own] = total * int(scales[hold])
    return outcomes
