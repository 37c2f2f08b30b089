"""How often each outcome is played in each situation, found without weighing every hold in all of them.

Three of a kind is never broken up for a flush draw, whatever the counters show. So each group of deals has a
*shortlist*: the holds that can win at some prices within a box around those of its situations.

With thousands of situations even that is slow, and smaller boxes settle more. Say that a counter moves the flush's pay
from 5 to 12, and that Jh Js 9s 4s 2s goes to the four spades from 8 up:

    flush pays 5 to 12      open: the jacks or the spades
        5 to 8              still open, so halve again
            5 to 6          settled for the jacks, in all these situations at once
            7 to 8          open to the end, and decided situation by situation
        9 to 12             settled for the spades

What is settled at one step is a *piece* of the answer. No array of all situations by all outcomes is ever made.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.exact import Exact, Numbers, as_array
from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import BOXES_AT_ONCE, Box, Contests, Shortlist
from pipeline.runtime.arrays import Bools, Floats, Ints

from .batches import Batch, Term
from .endings import Endings
from .hands import SortedHands

_ROWS_DECIDED_TOGETHER = 64
_ENTRANTS_WORTH_HALVING = 2000
_WEIGHINGS_WORTH_SIFTING = 1_000_000
_TRAITS_KEPT = 32
_ROWS_PER_SIFTING = 400  # More rows get more clusters, as a long shortlist costs them more.
_ROOM = 0.015  # Of a price and a typical worth, on each side of a small box.
_WIDENING = 0.04  # Of its width, on each side of a box.


@dataclass(frozen=True, eq=False)
class Listed:
    """A group's shortlist."""

    shortlist: Shortlist
    counts: Ints  # (outcomes, kinds) adding up to `scale`
    scale: int
    _traits: dict[Any, tuple[Floats, Floats]] = field(default_factory=dict)

    @classmethod
    def of(cls, hands: SortedHands, group: int, kept: Ints, pays: Sequence[Fraction] = ()) -> "Listed":
        """Where holds tie, the earlier outcome has the lower variance by these pays for the kinds."""
        table, count = hands.table, len(hands.table.categories)
        pricing = Pricing(np.arange(count), np.array(pays or np.zeros(count), np.float64), 1, count)
        shortlist = Shortlist.of(table, pricing, kept, hands.members[group])
        return cls(shortlist, table.outcomes[shortlist.outcomes], table.scale)

    def traits(self, endings: Endings) -> Floats:
        return self._both(endings)[0]

    def traits_apart(self, endings: Endings) -> Floats:
        return self._both(endings)[1]

    def _both(self, endings: Endings) -> tuple[Floats, Floats]:
        if endings.signature not in self._traits:
            kinds = self.counts / self.scale
            self._traits[endings.signature] = endings.traits(kinds), endings.traits_apart(kinds)
        return self._traits[endings.signature]

    def kinds(self, outcomes: Ints | slice, is_exact: bool) -> Numbers:
        return Exact(self.counts[outcomes], self.scale) if is_exact else self.counts[outcomes] / self.scale


class Shortlists:
    """One for each group. It grows whenever it is asked about prices outside the boxes that it was made for.

    If the next win pays five times, losing keeps the multiplier, and the best holds are not the usual ones. Between
    the two sets of prices, one box has corners at which nearly any hold wins. So with few states, each cluster of
    like situations gets a small box. Many states would keep falling outside those, and have one that only grows.
    """

    def __init__(self, hands: SortedHands, pays: Sequence[Fraction] = (), has_few_states: bool = False) -> None:
        self._hands, self._pays, self._lock = hands, pays, threading.Lock()
        self._has_few_states = has_few_states
        self._kept: list[dict[Any, tuple[list[Box], Bools]]] = [{} for _ in hands.members]  # By the traits' signature.
        self._listed: dict[int, Listed] = {}
        self._traits: dict[Any, Floats] = {}

    def covering(self, group: int, priced: Sequence[tuple[Batch, Floats]]) -> Listed:
        """One with every hold that can win at the prices of these batches. Unlike endings have their own boxes."""
        with self._lock:
            kept, needs = self._kept[group], dict[Any, tuple[Endings, list[Floats]]]()
            for batch, prices in priced:
                _, parts = needs.setdefault(batch.endings.signature_apart, (batch.endings, []))
                parts.append(_prices_apart(batch, prices))
            for signature, (endings, parts) in needs.items():
                rows = np.concatenate(parts)
                boxes, survived = kept.get(signature, ([], False))
                for box in boxes:
                    rows = rows[((rows < box.low) | (rows > box.high)).any(axis=1)]
                if len(rows):
                    boxes, survive = self._grown(group, endings, rows, boxes)
                    kept[signature] = boxes, survive | survived
                    self._listed.pop(group, None)
            if group not in self._listed:
                union = np.flatnonzero(np.any([survive for _, survive in kept.values()], axis=0))
                self._listed[group] = Listed.of(self._hands, group, union, self._pays)
            return self._listed[group]

    def survivors(self, group: int, endings: Endings, box: Box) -> Bools:
        contests, _ = self._hands.every_hold[group]
        return contests.survivors(self._traits_of(group, endings), box, endings.main_traits)

    def _grown(self, group: int, endings: Endings, rows: Floats, boxes: list[Box]) -> tuple[list[Box], Bools]:
        """The boxes, made to hold these rows of prices too, and the holds that can win in what is new."""
        if self._has_few_states:
            (contests, _), traits = self._hands.every_hold[group], self._traits_of(group, endings)
            added = _clustered(rows, np.abs(traits[:: 1 + len(traits) // 500]).mean(axis=0))
            return boxes + added, contests.survivors_of_any(traits, added)
        box = _widened(reduce(Box.joined, boxes, Box.around(rows)), endings.main_traits)
        return [box], self.survivors(group, endings, box)

    def _traits_of(self, group: int, endings: Endings) -> Floats:
        if (key := (group, endings.signature_apart)) not in self._traits:
            self._traits = self._traits if len(self._traits) < _TRAITS_KEPT else {}
            _, counts = self._hands.every_hold[group]
            pieces = np.array_split(counts, 1 + len(counts) // 1024)  # Each stays in the processor's cache.
            self._traits[key] = np.vstack([endings.traits_apart(each / self._hands.table.scale) for each in pieces])
        return self._traits[key]


def _clustered(rows: Floats, sizes: Floats) -> list[Box]:
    """Boxes around like rows of prices, with room for the next pass. `sizes` has a typical size for each trait.

    The row that is furthest from all the clusters so far starts the next, and each row joins the nearest.
    """
    scales, room = np.abs(rows) @ sizes + 1e-9, _ROOM * np.abs(rows)
    least, nearest = np.full(len(rows), np.inf), np.zeros(len(rows), int)
    for cluster in range(BOXES_AT_ONCE * (1 + len(rows) // _ROWS_PER_SIFTING)):
        distances = np.abs(rows - rows[np.argmax(least)]) @ sizes / scales
        nearest[distances < least], least = cluster, np.minimum(least, distances)
        if least.max() < _ROOM:
            break
    ends = np.stack([rows + side * (room + _ROOM * scales[:, None]) for side in (-1, 1)], axis=1)
    return [Box.around(np.vstack(ends[nearest == cluster])) for cluster in np.unique(nearest)]


def box_around(batch: Batch, prices: Floats) -> Box:
    return Box.around(_prices_apart(batch, prices))


def _prices_apart(batch: Batch, prices: Floats) -> Floats:
    """A factor on all of a row's prices changes no hold, so it is taken out."""
    apart = batch.endings.prices_apart(prices)
    apart /= np.where(batch.factors > 0, batch.factors, 1).astype(np.float32)[:, None]
    return apart


def _widened(box: Box, main_traits: int) -> Box:
    """Room for the next pass. The small prices cost little to allow for, and change the most."""
    margins = _WIDENING * (box.high - box.low)
    margins[main_traits:] = (box.high - box.low)[main_traits:].max(initial=0)
    return Box(box.low - margins, box.high + margins)


class Piece(NamedTuple):
    rows: Any  # Their indexes, or a slice.
    outcomes: Any  # Likewise.
    deals: Numbers  # (rows, outcomes), or only (outcomes,) where those rows play alike


@dataclass(frozen=True)
class Shares:
    """For one batch: the deals that play each outcome in each row, as a sum of pieces."""

    listed: Listed
    outcomes: Ints  # Those of the shortlist that are played. Pieces and features count among these.
    pieces: Sequence[Piece]
    weights: Any  # (rows,) the chance of one deal

    def kinds(self, is_exact: bool = False) -> Numbers:
        """(outcomes, kinds) the chances of the outcomes played."""
        return self.listed.kinds(self.outcomes, is_exact)

    def mean(self, features: Numbers) -> Any:
        """(outcomes, features) -> (rows, features): their sum over each row's deals, by chance."""
        if len(self.pieces) == 1 and isinstance(self.pieces[0].rows, slice):
            return as_array(self.pieces[0].deals @ features) * self.weights[:, None]
        means = np.zeros((len(self.weights), features.shape[1]))
        for rows, outcomes, deals in self.pieces:
            means[rows] += deals @ features[outcomes]
        return means * self.weights[:, None]

    def total(self, first: Term, second: Term | None = None) -> Any:
        """The sum, by chance, of a term or a product of two. It is a `Weigh`."""
        if not second:
            return (self.mean(first[1]) * first[0]).sum()
        total = 0
        for rows, outcomes, deals in self.pieces:
            (a, of_a), (b, of_b) = ((prices[rows], features[outcomes]) for prices, features in (first, second))
            weights = self.weights[rows]
            if isinstance(deals, np.ndarray) and deals.ndim == 1:  # Rows and outcomes can then be summed apart.
                total += (((a.T * weights) @ b) * ((of_a.T * deals) @ of_b)).sum()
            else:
                total += as_array(((deals * (a @ of_a.T)) @ of_b * b).sum(axis=1)) @ weights
        return total


def best_shares(listed: Listed, batch: Batch, prices: Floats) -> Shares:
    """Of the best play at these prices (rows, traits), where no offer is made."""
    contests, traits = listed.shortlist.contests, listed.traits(batch.endings)
    weights, played = batch.rows.chance / batch.model.paytable.deck.deal_count, np.arange(len(traits))
    if len(contests.entrants) == len(contests.weights):  # No deal has a choice, as with a chart.
        pieces = [Piece(np.arange(len(prices)), slice(None), np.bincount(contests.entrants, contests.weights))]
    elif len(contests.entrants) * len(prices) <= _WEIGHINGS_WORTH_SIFTING:
        pieces = [Piece(slice(None), slice(None), _decided(contests, traits, prices).T)]
    else:
        pieces = [piece for piece in _halved(listed, batch, np.ascontiguousarray(prices)) if len(piece.outcomes)]
        is_played = np.bincount(np.concatenate([piece.outcomes for piece in pieces]), minlength=len(traits)) > 0
        played, number_of_outcome = np.flatnonzero(is_played), np.cumsum(is_played) - 1
        pieces = [piece._replace(outcomes=number_of_outcome[piece.outcomes]) for piece in pieces]
    return Shares(listed, played, pieces, weights)


def _decided(contests: Contests, traits: Floats, prices: Floats) -> Floats:
    """(outcomes, rows) the deals that play each, by weighing every hold in every row."""
    return contests.tally(contests.picks(traits @ prices.T)[0], len(traits))


def _halved(listed: Listed, batch: Batch, prices: Floats) -> Iterator[Piece]:
    """Boxes are drawn in rough terms, which are fewer: the main traits, and two that stand for all the small ones.

    The first of those two is what the small traits are worth in the middle of their box, and has a price of 1. The
    second is how far that could be out, and has a price from -1 to 1.
    """
    traits, main = listed.traits(batch.endings), [batch.endings.main_traits]
    main_traits, small_traits = np.hsplit(listed.traits_apart(batch.endings), main)
    main_prices, small_prices = np.hsplit(_prices_apart(batch, prices), main)
    low, high = small_prices.min(axis=0), small_prices.max(axis=0)
    rough_traits = np.column_stack([main_traits, small_traits @ np.column_stack([high + low, high - low]) / 2])
    rough_prices = np.column_stack([main_prices, np.ones((len(prices), 2))])
    waiting = [(listed.shortlist.contests, np.arange(len(traits)), np.arange(len(prices)))]
    while waiting:
        contests, outcomes, rows = waiting.pop()
        low, high = rough_prices[rows].min(axis=0), rough_prices[rows].max(axis=0)
        low[-1], own_traits = -1, rough_traits[outcomes]
        contests, still_open, settled = contests.narrowed(own_traits, Box(low, high), paired=len(low) - 1)
        yield Piece(rows, outcomes[settled > 0], settled[settled > 0])
        outcomes = outcomes[still_open]
        if len(rows) > _ROWS_DECIDED_TOGETHER and len(contests.entrants) > _ENTRANTS_WORTH_HALVING:
            price = _most_telling(contests, own_traits[still_open], high - low)
            by_price = np.argsort(rough_prices[rows, price], kind="stable")
            waiting += [(contests, outcomes, half) for half in np.array_split(rows[by_price], 2)]
        elif len(outcomes):
            deals = _decided(contests, traits[outcomes], prices[rows])
            is_played = deals.any(axis=1)
            yield Piece(rows, outcomes[is_played], deals[is_played].T.copy())


def _most_telling(contests: Contests, traits: Floats, widths: Floats) -> int:
    """The price whose range does most to keep a sample of the contests open. The last is only a bound."""
    some = contests.starts[:-1][:: 1 + len(contests.weights) // 500]
    gaps = np.abs(traits[contests.entrants[some]] - traits[contests.entrants[some + 1]])
    shares_of_swing = gaps * widths / (gaps @ widths + 1e-30)[:, None]
    return int(np.argmax(shares_of_swing.sum(axis=0)[:-1]))
