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
from functools import cached_property, reduce
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline.engine.exact import Exact, Numbers, as_array
from pipeline.engine.pricing import Pricing
from pipeline.engine.regions import Region
from pipeline.engine.rivalries import Rivalries, Settled
from pipeline.engine.shortlist import Box, Contests, Shortlist, renumbered
from pipeline.runtime.arrays import Floats, Ints

from .batches import Batch, Term
from .endings import Endings
from .hands import SortedHands
from .ties import above_zero, settled_picks

_ROWS_DECIDED_TOGETHER = 64
_ENTRANTS_WORTH_HALVING = 2000
_WEIGHINGS_WORTH_SIFTING = 1_000_000
_TRAITS_KEPT = 32
_MOST_CLUSTERS = 4  # Each costs a sifting.
_ALIKE = 0.15  # Of a typical worth. Rows whose prices differ by less share a cluster.
_ROOM = 0.025  # Of a price and a typical worth, on each side of a cluster.
_ROUNDING = 1e-5  # Of a price. Boxes are drawn in 32-bit floats.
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

    @classmethod
    def charted(cls, hands: SortedHands, group: int, holds: Ints) -> "Listed":
        """It leaves every deal only the hold that a chart (classes,) gives it."""
        table, members = hands.table, hands.members[group]
        outcomes, contest_of = renumbered(table.outcomes_of(holds)[members])
        weights = np.bincount(contest_of, table.classes.weights[members]).astype(float)
        contests = Contests(np.arange(len(outcomes) + 1), np.arange(len(outcomes)), weights)
        shortlist = Shortlist(contests, outcomes, contest_of, np.arange(len(members)), holds[members].astype(np.uint8))
        return cls(shortlist, table.outcomes[outcomes], table.scale)

    @cached_property
    def rivalries(self) -> tuple[Rivalries, Settled]:
        return Rivalries.of(self.shortlist.contests)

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


class Sifted(NamedTuple):
    regions: Sequence[Region | Box] = ()
    survive: Any = False  # For each entry of `every_hold`: it can win in one of them.

    def outside(self, prices: Floats) -> Floats:
        """The rows that they leave out."""
        for region in self.regions:
            if isinstance(region, Box) and region.covers(Box.around(prices)):  # Which is quicker to see.
                return prices[:0]
            prices = prices[~region.contains(prices)]
        return prices


class Shortlists:
    """One for each group. It grows whenever it is asked about prices outside those that it was made for.

    If the next win pays five times, losing keeps the multiplier, and the best holds are not the usual ones. Between
    the two sets of prices, one box has corners at which nearly any hold wins. So with few states, each cluster of
    like situations gets a small region. Many states would keep falling outside those, and have one box that only grows.
    """

    def __init__(self, hands: SortedHands, pays: Sequence[Fraction] = (), has_few_states: bool = False) -> None:
        self._hands, self._pays, self._lock = hands, pays, threading.Lock()
        self._has_few_states = has_few_states
        self._sifted: list[dict[Any, Sifted]] = [{} for _ in hands.members]  # By the traits' signature.
        self._listed: dict[int, Listed] = {}
        self._traits: dict[Any, Floats] = {}
        self._borrowed = set[int]()

    def borrow(self, other: "Shortlists") -> None:
        """Start with those of a like game. One more for a royal seldom takes a price outside them."""
        if other._hands is self._hands and not self._listed:
            with other._lock:
                self._sifted, self._listed = [each.copy() for each in other._sifted], other._listed.copy()
            self._traits, self._borrowed = other._traits, set(self._listed)

    def covering(self, group: int, priced: Sequence[tuple[Batch, Floats]]) -> Listed:
        """One with every hold that can win at the prices of these batches. Unlike endings are sifted apart."""
        needs = dict[Any, tuple[Endings, list[Floats]]]()
        for batch, prices in priced:
            needs.setdefault(batch.endings.signature_apart, (batch.endings, []))[1].append(_prices_apart(batch, prices))
        wanted = {signature: np.concatenate(parts) for signature, (_, parts) in needs.items()}
        with self._lock:
            sifted = self._sifted[group]
            missing = {signature: sifted.get(signature, Sifted()).outside(rows) for signature, rows in wanted.items()}
            if group in self._borrowed and any(map(len, missing.values())):  # A new list is shorter than both in one.
                self._borrowed.remove(group)
                sifted.clear()
                missing = wanted
            for signature, rows in missing.items():
                if len(rows):
                    sifted[signature] = self._grown(group, needs[signature][0], rows, sifted.get(signature, Sifted()))
                    self._listed.pop(group, None)
            if group not in self._listed:
                union = np.flatnonzero(reduce(np.logical_or, (each.survive for each in sifted.values())))
                self._listed[group] = Listed.of(self._hands, group, union, self._pays)
            return self._listed[group]

    def _grown(self, group: int, endings: Endings, rows: Floats, sifted: Sifted) -> Sifted:
        """Made to hold these rows of prices too."""
        regions, survive = sifted
        (contests, _), traits = self._hands.every_hold[group], self._traits_of(group, endings)
        if not self._has_few_states:
            box = _widened(reduce(Box.joined, cast(list[Box], regions), Box.around(rows)), endings.main_traits)
            return Sifted([box], survive | contests.survivors(traits, box, endings.main_traits))
        sizes = np.abs(traits[contests.entrants[:: len(contests.entrants) // 5000 | 1]]).mean(axis=0)
        for cluster in _clustered(rows, sizes):
            typical = np.abs(cluster).mean(axis=0)
            room = _ROOM * (typical + typical @ sizes) + 1e-9
            region = Region.around(cluster, sizes[: endings.main_traits], room)
            regions = [*regions, region]
            survive = survive | contests.survivors(region.along(traits), region.box, region.axes.shape[1])
        return Sifted(regions, survive)

    def _traits_of(self, group: int, endings: Endings) -> Floats:
        if (key := (group, endings.signature_apart)) not in self._traits:
            self._traits = self._traits if len(self._traits) < _TRAITS_KEPT else {}
            _, counts = self._hands.every_hold[group]
            pieces = np.array_split(counts, 1 + len(counts) // 1024)  # Each stays in the processor's cache.
            self._traits[key] = np.vstack([endings.traits_apart(each / self._hands.table.scale) for each in pieces])
        return self._traits[key]


def _clustered(rows: Floats, sizes: Floats) -> list[Floats]:
    """Rows of prices, sorted into a few sets of like ones. `sizes` has a typical size for each trait.

    The row that is furthest from all the clusters so far starts the next, and each row joins the nearest.
    """
    scales = np.abs(rows) @ sizes + 1e-9
    least, nearest = np.full(len(rows), np.inf), np.zeros(len(rows), int)
    for cluster in range(_MOST_CLUSTERS):
        distances = np.abs(rows - rows[np.argmax(least)]) @ sizes / scales
        nearest[distances < least], least = cluster, np.minimum(least, distances)
        if least.max() < _ALIKE:
            break
    return [rows[nearest == cluster] for cluster in np.unique(nearest)]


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
    rows: slice  # Of the `order` of its shares.
    outcomes: Any  # Their indexes, or a slice.
    deals: Numbers  # (rows, outcomes), or only (outcomes,) where those rows play alike


@dataclass(frozen=True)
class Shares:
    """For one batch: the deals that play each outcome in each row, as a sum of pieces."""

    listed: Listed
    outcomes: Ints  # Those of the shortlist that are played. Pieces and features count among these.
    pieces: Sequence[Piece]
    weights: Any  # (rows,) the chance of one deal
    order: Ints  # Of the rows, in which those of each piece come together.

    def kinds(self, is_exact: bool = False) -> Numbers:
        """(outcomes, kinds) the chances of the outcomes played."""
        return self.listed.kinds(self.outcomes, is_exact)

    def by_row(self) -> Floats:
        """(rows, outcomes) the chance of each."""
        chances = np.zeros((len(self.order), len(self.outcomes)))
        for rows, outcomes, deals in self.pieces:
            chances[rows, outcomes] += deals
        return np.asarray(chances[self._back] * self.weights[:, None])

    def mean(self, features: Numbers) -> Any:
        """(outcomes, features) -> (rows, features): their sum over each row's deals, by chance."""
        sums = [as_array(deals @ features[outcomes]) for _, outcomes, deals in self.pieces]
        means = np.zeros((len(self.order), sums[0].shape[-1]), sums[0].dtype)
        for piece, own in zip(self.pieces, sums, strict=True):
            means[piece.rows] += own
        means *= self.weights[self.order, None]
        return means[self._back]

    @cached_property
    def _back(self) -> Ints:
        return self.order.argsort()

    def total(self, first: Term, second: Term | None = None) -> Any:
        """The sum, by chance, of a term or a product of two. It is a `Weigh`."""
        if not second:
            return (self.mean(first[1]) * first[0]).sum()
        total, all_a, all_b = 0, (first[0] * self.weights[:, None])[self.order], _rows(second[0], self.order)
        for rows, outcomes, deals in self.pieces:
            a, of_a, b, of_b = all_a[rows], first[1][outcomes], all_b[rows], second[1][outcomes]
            if isinstance(deals, np.ndarray) and deals.ndim == 1:  # Rows and outcomes can then be summed apart.
                total += np.vdot(a.T @ b, (of_a.T * deals) @ of_b)
            else:
                total += as_array((of_b.T @ (deals.T * (of_a @ a.T)) * b.T).sum(axis=0)).sum()
        return total


def _rows(amounts: Any, rows: Ints) -> Any:
    """As `amounts[rows]`, which is slow where they lie in memory column by column."""
    return amounts.T.take(rows, axis=1).T


def best_shares(listed: Listed, batch: Batch, prices: Floats, settles_ties: bool) -> Shares:
    """Of the best play at these prices (rows, traits), where no offer is made."""
    (rivalries, settled), order = listed.rivalries, np.arange(len(prices))
    traits, every = listed.traits(batch.endings), slice(0, len(order))
    pieces, left_open = [Piece(every, *settled)], [(every, rivalries)]
    if len(rivalries.contests.entrants) * len(order) > _WEIGHINGS_WORTH_SIFTING:
        left_open = list(_halved(rivalries, *_roughly(listed, batch, prices), order, pieces))
    prices = _rows(above_zero(batch, prices) if settles_ties else prices, order)
    for rows, rivalries in left_open:
        contests, outcomes = rivalries
        deals, tied = rivalries.decided(worths := traits[outcomes] @ prices[rows].T)
        if settles_ties and tied.any():
            picks = settled_picks(contests, listed.counts[outcomes], batch.only(order[rows][tied]), worths[:, tied])
            deals[:, tied] = contests.tally(picks, len(outcomes))
        is_played = deals.any(axis=1)
        pieces.append(Piece(rows, outcomes[is_played], deals[is_played].T))
    pieces = [piece for piece in pieces if len(piece.outcomes)]
    is_played = np.bincount(np.concatenate([piece.outcomes for piece in pieces]), minlength=len(traits)) > 0
    number_of_outcome = np.cumsum(is_played) - 1
    pieces = [piece._replace(outcomes=number_of_outcome[piece.outcomes]) for piece in pieces]
    weights = batch.rows.chance / batch.model.paytable.deck.deal_count
    return Shares(listed, np.flatnonzero(is_played), pieces, weights, order)


def _halved(
    rivalries: Rivalries, traits: Floats, prices: Floats, order: Ints, pieces: list[Piece]
) -> Iterator[tuple[slice, Rivalries]]:
    """The smallest boxes' rows, and what is still open there. What each box settles is added to `pieces`, and `order`
    is sorted so that its rows come together. Traits and prices are as `_roughly` gives them."""
    waiting, room = [(slice(0, len(order)), rivalries)], np.eye(prices.shape[1])[-1]
    while waiting:
        rows, rivalries = waiting.pop()
        own_traits, own_prices = traits[rivalries.outcomes], prices[order[rows]]
        region = Region.around(own_prices, rivalries.typical_gaps(own_traits)[:-1], room)
        rivalries, settled = rivalries.narrowed(region.along(own_traits), region.box, region.axes.shape[1])
        pieces.append(Piece(rows, *settled))
        if len(own_prices) > _ROWS_DECIDED_TOGETHER and len(rivalries.contests.entrants) > _ENTRANTS_WORTH_HALVING:
            swings = rivalries.typical_gaps(region.along(traits[rivalries.outcomes])) * (
                region.box.high - region.box.low
            )
            order[rows] = order[rows][np.argsort(region.places(own_prices)[:, swings[:-1].argmax()], kind="stable")]
            middle = (rows.start + rows.stop) // 2
            waiting += [(slice(rows.start, middle), rivalries), (slice(middle, rows.stop), rivalries)]
        else:
            yield rows, rivalries


def _roughly(listed: Listed, batch: Batch, prices: Floats) -> tuple[Floats, Floats]:
    """Fewer traits and prices: the main ones, and two that stand for all the small ones.

    The first of the two is what those are worth in the middle of their box, at a price of 1. The second is by how much
    an outcome's worth may then be out, at a price of 0, give or take 1.
    """
    traits, prices, main = listed.traits_apart(batch.endings), _prices_apart(batch, prices), batch.endings.main_traits
    low, high = prices.min(axis=0), prices.max(axis=0)
    middle, reach = (high + low)[main:] / 2, (high - low)[main:] / 2
    small = traits[:, main:] @ np.column_stack([middle, reach + _ROUNDING * np.abs(middle)])  # None is below 0.
    small[:, 1] += np.abs(traits[:, :main]) @ (_ROUNDING * np.maximum(-low, high)[:main])
    return np.hstack([traits[:, :main], small]), np.hstack([prices[:, :main], np.tile([1.0, 0.0], (len(prices), 1))])
