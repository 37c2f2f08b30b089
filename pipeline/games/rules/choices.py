"""The best play in some states, given what each next state is worth: the holds, the offers to take, the Dream Card.

An outcome's worth in a situation is its traits times that situation's prices, so one matrix product values all of a
group's shortlist in all of its situations. An offer is taken where the deal is worth more with it than without. The
last offer is decided first, since the earlier ones must know what it will be answered.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any, cast

import numpy as np

from pipeline.engine.exact import Exact, Numbers, as_array
from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import HOLDS_BY_PREFERENCE, Box, Shortlist
from pipeline.engine.ties import TIED, merits
from pipeline.games.rules.dreams import Dreams, choose_dreams, sets_of_four
from pipeline.games.rules.endings import Batch, Endings, batches
from pipeline.games.rules.hands import SortedHands
from pipeline.games.rules.model import Model
from pipeline.games.rules.shares import ENTRANTS_WORTH_HALVING, Piece, Shares, by_halving
from pipeline.games.rules.situations import Situations, expand, optional_rules
from pipeline.runtime.arrays import Bools, Floats, Ints

_TRAITS_KEPT = 32
_WIDENING = 0.04  # Of its width, on each side of a box.


class Detail(Enum):
    """How much is wanted of a choice, from the least work to the most."""

    TOTALS = auto()  # How often each outcome is played.
    HOLDS = auto()  # The hold of every deal. Ties go by the variance at the paytable's own pays.
    TIES = auto()  # The same, with ties settled by each situation's own variance.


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
            traits = endings.traits(self.counts / self.scale)
            self._traits[endings.signature] = traits, endings.traits_apart(traits)
        return self._traits[endings.signature]

    def kinds(self, outcomes: Ints | slice, is_exact: bool) -> Numbers:
        return Exact(self.counts[outcomes], self.scale) if is_exact else self.counts[outcomes] / self.scale


class Shortlists:
    """One for each group. It grows whenever it is asked about prices outside the boxes that it was made for."""

    def __init__(self, hands: SortedHands, pays: Sequence[Fraction] = ()) -> None:
        self._hands, self._pays, self._lock = hands, pays, threading.Lock()
        self._kept: list[dict[Any, tuple[Box, Bools]]] = [{} for _ in hands.members]  # By the traits' signature.
        self._listed: dict[int, Listed] = {}
        self._traits: dict[Any, Floats] = {}

    def covering(self, group: int, priced: Sequence[tuple[Batch, Floats]]) -> Listed:
        with self._lock:
            kept, needs = self._kept[group], dict[Any, tuple[Endings, Box]]()
            for batch, prices in priced:
                signature, box = batch.endings.signature, _box_around(batch, prices)
                needs[signature] = batch.endings, box.joined(needs.get(signature, (None, box))[1])
            for signature, (endings, box) in needs.items():
                if signature in kept and kept[signature][0].covers(box):
                    continue
                box = _widened(kept[signature][0].joined(box) if signature in kept else box, endings.main_traits)
                kept[signature] = box, self.survivors(group, endings, box)
                self._listed.pop(group, None)
            if group not in self._listed:
                union = np.flatnonzero(np.any([survive for _, survive in kept.values()], axis=0))
                self._listed[group] = Listed.of(self._hands, group, union, self._pays)
            return self._listed[group]

    def survivors(self, group: int, endings: Endings, box: Box) -> Bools:
        contests, kinds = self._hands.every_hold[group]
        if (key := (group, endings.signature)) not in self._traits:
            self._traits = self._traits if len(self._traits) < _TRAITS_KEPT else {}
            pieces = np.array_split(kinds, 1 + len(kinds) // 1024)  # Each stays in the processor's cache.
            self._traits[key] = np.vstack([endings.traits_apart(endings.traits(each)) for each in pieces])
        return contests.survivors(self._traits[key], box, endings.main_traits)


def _box_around(batch: Batch, prices: Floats) -> Box:
    plain = _prices_apart(batch, prices)
    return Box(plain.min(axis=0).astype(float), plain.max(axis=0).astype(float))


def _prices_apart(batch: Batch, prices: Floats) -> Floats:
    """A factor on all of a row's prices changes no hold, so it is taken out."""
    apart = batch.endings.prices_apart(prices)
    apart /= np.where(batch.factors > 0, batch.factors, 1).astype(np.float32)[:, None]
    return apart


def _widened(box: Box, main_traits: int) -> Box:
    """Room for the next pass. The small prices cost little to allow for, and change the most."""
    margins = _WIDENING * (box.high - box.low)
    margins[main_traits:] = (box.high - box.low)[main_traits:].max()
    return Box(box.low - margins, box.high + margins)


@dataclass
class Choice:
    """The play of one group of deals in each of its situations."""

    group: int
    rows: Situations
    batches: Sequence[Batch]
    listed: Listed
    prices: Sequence[Floats]  # For each batch: (its rows, traits)
    places: Ints  # (contests, rows) where the hold that is played stands
    reached: Bools | None = None  # (contests, rows) the player's answers to offers lead there
    dreams: Ints | None = None  # (contests, states) the sets of four cards that their Dream Card takes there
    halved: Sequence[Shares] = ()  # For each batch, in place of `places`, where only totals are wanted.

    def worths(self) -> Floats:
        """(contests, rows)"""
        worths, winners = np.empty(self.places.shape), self.listed.shortlist.contests.winners(self.places)
        for batch, prices in zip(self.batches, self.prices, strict=True):
            of_outcomes = self.listed.traits(batch.endings) @ prices.T
            worths[:, batch.places] = np.take_along_axis(of_outcomes, winners[:, batch.places], 0)
        return worths

    def played(self, is_exact: bool = False) -> Iterator[tuple[Batch, Floats, Shares]]:
        """Each batch with its prices, and the chance of each situation and outcome, given the state."""
        for number, (batch, prices) in enumerate(zip(self.batches, self.prices, strict=True)):
            yield batch, prices, self.halved[number] if self.halved else self._shares(batch, is_exact)

    def _shares(self, batch: Batch, is_exact: bool) -> Shares:
        contests, rows = self.listed.shortlist.contests, slice(None) if len(self.batches) == 1 else batch.places
        rate, deck = batch.model.settings.dream_rate or Fraction(0), batch.model.paytable.deck
        sources: list[tuple[Fraction, Any]] = [((1 - rate) / deck.deal_count, contests.weights[:, None])]
        if self.dreams is not None:
            sources.append((rate / sets_of_four(deck), self.dreams[:, batch.rows.start].astype(float)))
        reached = 1 if self.reached is None else self.reached[:, rows]
        tallies = [contests.tally(self.places[:, rows], len(self.listed.counts), each * reached) for _, each in sources]
        played, deals = np.flatnonzero(sum(tally.any(axis=1) for tally in tallies)), cast(Any, 0)
        for (chance, _), tally in zip(sources, tallies, strict=True):
            own = tally[played].T
            deals = deals + (Exact.of(own.astype(np.int64)) * chance if is_exact else own * float(chance))
        weights = batch.rows.chance if is_exact else batch.rows.chance.astype(float)
        return Shares(played, [Piece(slice(None), slice(None), deals)], weights)


@dataclass(frozen=True)
class Chooser:
    """It plays the best holds, or else those of a chart."""

    model: Model
    shortlists: Shortlists
    chart: Ints | None = None  # (classes,)
    _charted_lists: dict[int, Listed] = field(default_factory=dict, init=False)

    def choose(self, codes: Ints, values: Floats, detail: Detail = Detail.TIES) -> tuple[list[Choice], list[Dreams]]:
        """`values` has one for every code. Also gives each state's Dream Cards, if the game has them."""
        choices = [self._choose_for(group, codes, values, detail) for group in range(len(self.model.hands.members))]
        if self.model.settings.dream_rate is None:
            return choices, []
        merits_by_group = [_deal_merits(choice, len(codes)) for choice in choices]
        dreams = [self._dream(choices, [each[:, state] for each in merits_by_group]) for state in range(len(codes))]
        for choice, members in zip(choices, self.model.hands.members, strict=True):
            shortlist = choice.listed.shortlist
            by_state = [np.bincount(shortlist.contest_of, each.weights[members]) for each in dreams]
            choice.dreams = np.array(by_state, np.int64).T
        return choices, dreams

    def prepare(self, group: int, codes: Ints, values: Floats) -> tuple[Situations, list[tuple[Batch, Floats]], Listed]:
        """A group's situations, their batches with their prices, and a shortlist that covers those."""
        rows = expand(self.model, codes, group)
        priced = [(batch, self.prices(batch, values)) for batch in batches(self.model, rows)]
        return (
            rows,
            priced,
            self.shortlists.covering(group, priced) if self.chart is None else self._charted(group, self.chart),
        )

    def holds_to_weigh(self, codes: Ints, values: Floats) -> int:
        """How many can win in some of these states, among the deals of the largest group."""
        group = int(np.argmax(list(map(len, self.model.hands.members))))
        batch = next(batches(self.model, expand(self.model, codes, group)))
        box = _box_around(batch, self.prices(batch, values))
        return int(self.shortlists.survivors(group, batch.endings, box).sum())

    def _choose_for(self, group: int, codes: Ints, values: Floats, detail: Detail) -> Choice:
        rows, priced, listed = self.prepare(group, codes, values)
        choice = Choice(
            group, rows, [batch for batch, _ in priced], listed, [prices for _, prices in priced], np.empty(0, np.uint8)
        )
        if detail == Detail.TOTALS and not rows.offers.any() and self.model.settings.dream_rate is None:
            return replace(choice, halved=[_by_halving(listed, *each) for each in priced])
        contests = listed.shortlist.contests
        places = choice.places = np.empty((len(contests.weights), len(rows.start)), np.uint8)
        for batch, prices in priced:
            worths = listed.traits(batch.endings) @ _above_zero(batch, prices).T
            own, tied = contests.places(worths)
            if detail == Detail.TIES and tied.any():
                own[:, tied] = _settle(listed, batch, np.flatnonzero(tied), worths[:, tied], own[:, tied])
            places[:, slice(None) if len(priced) == 1 else batch.places] = own
        if rows.offers.any():
            choice.reached = answer_offers(self.model, rows, choice.worths())
        return choice

    def prices(self, batch: Batch, values: Floats) -> Floats:
        """(rows, traits) for the deal's win, and the value of the next state."""
        of_kinds = batch.mean_by_kind(batch.wins).astype(float) * float(batch.endings.plays)
        of_sets = batch.next_values(values)
        if batch.deal_prizes:
            of_sets += batch.set_prizes[0].astype(float)
        return np.vstack([of_kinds.T, of_sets.T]).T

    def _charted(self, group: int, chart: Ints) -> Listed:
        if group not in self._charted_lists:
            places = np.argsort(HOLDS_BY_PREFERENCE)[chart[self.model.hands.members[group]]]
            self._charted_lists[group] = Listed.of(
                self.model.hands, group, np.arange(len(places)) * len(HOLDS_BY_PREFERENCE) + places
            )
        return self._charted_lists[group]

    def _dream(self, choices: Sequence[Choice], merits_by_group: Sequence[Floats]) -> Dreams:
        ranks, firsts = _rank_rows(np.vstack(merits_by_group)), np.cumsum([0, *map(len, merits_by_group)])
        by_class = np.empty(len(self.model.hands.group_of), np.int32)
        for choice, members, first in zip(choices, self.model.hands.members, firsts, strict=False):
            by_class[members] = ranks[first + choice.listed.shortlist.contest_of]
        return choose_dreams(self.model.scorer.game.deck, by_class)


def _by_halving(listed: Listed, batch: Batch, prices: Floats) -> Shares:
    endings, contests = batch.endings, listed.shortlist.contests
    traits, weights = listed.traits(endings), batch.rows.chance / batch.model.paytable.deck.deal_count
    if len(contests.entrants) == len(contests.weights):  # As with a chart.
        deals: Any = np.bincount(contests.entrants, contests.weights)
        return Shares(np.arange(len(traits)), [Piece(np.arange(len(prices)), slice(None), deals)], weights)
    if len(contests.entrants) <= ENTRANTS_WORTH_HALVING:
        deals = contests.tally(contests.places(traits @ prices.T)[0], len(traits)).T
        return Shares(np.arange(len(traits)), [Piece(slice(None), slice(None), deals)], weights)
    apart = _prices_apart(batch, prices)
    (main, small), (main_prices, small_prices) = (
        np.hsplit(each, [endings.main_traits]) for each in (listed.traits_apart(endings), apart)
    )
    low, high = small_prices.min(axis=0), small_prices.max(axis=0)
    rough_traits = np.column_stack([main, small @ (np.column_stack([high + low, high - low]) / 2).astype(np.float32)])
    rough = rough_traits, np.column_stack([main_prices, np.ones((len(prices), 2))])
    return by_halving(contests, traits, np.ascontiguousarray(prices), weights, rough)


def _above_zero(batch: Batch, prices: Floats) -> Floats:
    """Ties are told by a share of the worth, so no term may cancel another."""
    kinds = len(batch.endings.pays.coins)
    return np.column_stack([prices[:, :kinds], prices[:, kinds:] - prices[:, kinds:].min(axis=1, keepdims=True)])


def _settle(listed: Listed, batch: Batch, rows: Ints, worths: Floats, places: Ints) -> Ints:
    """The places in these rows, by the tie rule. Without counters, worths that floats cannot tell apart are exact."""
    contests, is_exact = listed.shortlist.contests, batch.model.is_exact
    owners, winners = contests.owners, contests.winners(places)
    leads = worths[contests.entrants] >= np.take_along_axis(worths, winners, 0)[owners] * (1 - 2 * TIED)
    is_tied = np.logical_or.reduceat(
        (leads & (contests.entrants[:, None] != winners[owners])).any(axis=1), contests.starts[:-1]
    )
    entries = np.flatnonzero(is_tied[owners] & leads.any(axis=1))
    outcomes, which = np.unique(contests.entrants[entries], return_inverse=True)
    tied_batch = Batch(rows, batch.rows.take(rows), batch.endings)
    merit = judge(tied_batch, listed.counts[outcomes], listed.scale, is_exact)[which]
    # Of equal merits, the first place.
    own_places = entries - contests.starts[owners[entries]]
    scores = np.where(leads[entries], merit * len(HOLDS_BY_PREFERENCE) - own_places[:, None], -np.inf)
    best = np.maximum.reduceat(scores, np.flatnonzero(np.diff(owners[entries], prepend=-1)))
    places[is_tied] = -best % len(HOLDS_BY_PREFERENCE)
    return places


def judge(batch: Batch, counts: Ints, scale: int, is_exact: bool) -> Ints:
    """(outcomes, rows) the merits of outcomes whose worths are too close for floats."""
    moments = batch.moments(Exact(counts, scale) if is_exact else counts / scale)
    by_line = (counts @ np.equal.outer(batch.endings.pays.line_of, range(len(batch.endings.pays.by_line)))).tolist()
    if is_exact:
        wins, squares = (Exact.of(each).numerators.tolist() for each in (moments.win, moments.square))
        return np.array([merits(*each, by_line) for each in zip(wins, squares, strict=True)]).T
    variances = np.array(moments.square - moments.win**2, np.float32).tolist()  # Fewer digits, so that equals stay so.
    return np.array([merits([0] * len(counts), each, by_line) for each in variances]).T


def answer_offers(model: Model, rows: Situations, worths: Floats) -> Bools:
    """Where both answers are worth the same, the offer is declined."""
    reached = np.ones(worths.shape, np.bool_)
    weighted = worths * rows.chance.astype(float)
    for column, number in reversed(list(enumerate(optional_rules(model)))):
        # The rows below one offer are next to each other.
        if len(offered := np.flatnonzero(rows.offers[:, column])):
            is_first = np.diff(rows.offers[offered, column], prepend=0) != 0
            took, own, firsts = rows.fired[offered, number], (weighted * reached)[:, offered], np.flatnonzero(is_first)
            gain, size = (np.add.reduceat(each, firsts, axis=1) for each in (np.where(took, own, -own), np.abs(own)))
            reached[:, offered] &= (gain > TIED * size)[:, np.cumsum(is_first) - 1] == took
    return reached


def _deal_merits(choice: Choice, states: int) -> Floats:
    """(contests, states, merits) what the tie rule compares: the worth, less the variance, each line's chance."""
    winners, lines = (
        choice.listed.shortlist.contests.winners(choice.places),
        len(choice.batches[0].endings.pays.by_line),
    )
    worths, totals = choice.worths(), np.zeros((states, len(winners), 3 + lines))
    for batch in choice.batches:
        moments = batch.moments(choice.listed.kinds(slice(None), batch.model.is_exact))
        wins, squares = (as_array(each).astype(float) for each in (moments.win, moments.square))
        by_line = choice.listed.counts @ np.equal.outer(batch.endings.pays.line_of, range(lines))
        for row, (place, state) in enumerate(zip(batch.places, batch.rows.start, strict=True)):
            played, reached = winners[:, place], 1 if choice.reached is None else choice.reached[:, place, None]
            own = np.column_stack([worths[:, place], squares[row, played], by_line[played], wins[row, played]])
            totals[state] += own * reached * float(batch.rows.chance[row])
    totals[:, :, 1] = totals[:, :, -1] ** 2 - totals[:, :, 1]
    return totals[:, :, :-1].transpose(1, 0, 2)


def _rank_rows(keys: Floats) -> Ints:
    """By the first column, then the second, and so on. Numbers that differ only by rounding are equal."""
    ranks = np.zeros(len(keys), np.int64)
    for column in keys.T:
        order = np.lexsort((column, ranks))
        differs = (np.diff(ranks[order]) > 0) | (np.diff(column[order]) > 16 * TIED * np.abs(column[order][1:]))
        ranks[order] = np.append(0, np.cumsum(differs))
    return ranks
