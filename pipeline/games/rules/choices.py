"""The best play in some states, given what each next state is worth: which hold to keep, and which offers to take.

Dealt Jh Js 9s 4s 2s, the player can hope for more jacks or for the flush. In the ordinary game the jacks win. But in a
situation where a flush also starts ten free deals, the four spades do. So the choice is made for each deal in each
situation:

1. `prepare` lists the situations, prices them, and fetches the few holds of each deal that can win at such prices.
   Those are the deal's *contest*, and many deals have the same one.
2. One matrix product of traits and prices gives what every outcome is worth in every situation.
3. Each contest's *pick* is the number of its best hold. If two are worth the same, `_settle` applies the tie rule.
4. An offer, such as "use your multiplier now?", splits a situation in two. With the best holds known on both sides,
   it is taken where that side is worth more. The last offer is decided first, since the earlier ones must know what
   it will be answered.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline.cards.classify import NO_CLASS, class_of_hands
from pipeline.cards.dealing import number_of
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLDS, HOLDS_BY_PREFERENCE, all_subsets, hand_numbers
from pipeline.engine.exact import Exact, as_array
from pipeline.engine.shortlist import starts_of
from pipeline.engine.ties import TIED, merits
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import kernel

from .batches import Batch, batches
from .model import Model
from .rule import ZERO
from .shares import Listed, Piece, Shares, Shortlists, best_shares, box_around
from .situations import Situations, expand

_BLOCKS_KEPT = 5


class Detail(Enum):
    """How much is wanted of a choice, from the least work to the most."""

    TOTALS = auto()  # How often each outcome is played.
    HOLDS = auto()  # The hold of every deal. Ties go by the variance at the paytable's own pays.
    TIES = auto()  # The same, with ties settled by each situation's own variance.


class Dreams(NamedTuple):
    """Dream Card changes which deals come, and nothing about how to play one.

    To As Ks Qs 4d the machine adds the card that makes the deal worth most: Js, for four to a royal. So each set of
    four cards is one more deal of some class.
    """

    cards: Ints  # For each set of four cards by its number: the fifth,
    classes: Ints  # and the class of the deal that they make, or NO_CLASS if the deck lacks one of them.
    weights: Ints  # (classes,) the sets of four that make each

    def fifth(self, four: Sequence[int]) -> int:
        return int(self.cards[hand_numbers(np.array([four]))[0]])


Priced = Sequence[tuple[Batch, Floats]]  # Batches, each with its prices (rows, traits).


@dataclass
class Choice:
    """The play of one group of deals in each of its situations."""

    group: int
    rows: Situations
    priced: Priced
    listed: Listed
    slots: list[Ints] = field(default_factory=list)  # For each batch: `picks` in one of each set of like rows.
    reached: Bools | None = None  # (contests, rows) the player's answers to offers lead there
    dreams: Sequence[Dreams] = ()  # For each state, if the game has a Dream Card.
    halved: Sequence[Shares] = ()  # For each batch, instead of `slots`, where only totals are wanted.

    @cached_property
    def picks(self) -> Ints:
        """(contests, rows) which of the contest's holds is played."""
        picks = np.empty((len(self.slots[0]), len(self.rows.start)), np.uint8)
        for (batch, _), slots in zip(self.priced, self.slots, strict=True):
            picks[:, slice(None) if len(self.slots) == 1 else batch.indexes] = slots.take(batch.alike[1], 1)
        return picks

    def before_tax(self, values: Floats) -> "Choice":
        """The same holds, with what they win before taxes and tips."""
        return replace(self, priced=_with_prices((replace(each, is_gross=True) for each, _ in self.priced), values))

    def worths(self) -> Floats:
        """(contests, rows) of the holds picked."""
        worths, winners = np.empty(self.picks.shape), self.listed.shortlist.contests.winners(self.picks)
        for batch, prices in self.priced:
            of_outcomes = self.listed.traits(batch.endings) @ prices.T
            worths[:, batch.indexes] = np.take_along_axis(of_outcomes, winners[:, batch.indexes], 0)
        return worths

    def played(self, is_exact: bool = False) -> Iterator[tuple[Batch, Floats, Shares]]:
        """Each batch with its prices, and the chance of each situation and outcome, given the state."""
        for number, (batch, prices) in enumerate(self.priced):
            yield (
                batch,
                prices,
                self.halved[number] if self.halved else self._shares(batch, self.slots[number], is_exact),
            )

    def _shares(self, batch: Batch, slots: Ints, is_exact: bool) -> Shares:
        shortlist, model = self.listed.shortlist, batch.model
        rows = slice(None) if len(self.priced) == 1 else batch.indexes  # A slice copies nothing.
        rate, deck = model.settings.dream_rate or ZERO, model.paytable.deck
        # Each way that deals come: the chance of one deal, and how many (contests, rows) there are.
        sources: list[tuple[Fraction, Any]] = [((1 - rate) / deck.deal_count, shortlist.contests.weights[:, None])]
        if self.dreams:
            members = model.hands.members[self.group]
            by_state = np.array([np.bincount(shortlist.contest_of, each.weights[members]) for each in self.dreams])
            sources.append((rate / math.comb(deck.card_count, HAND_SIZE - 1), by_state.T[:, batch.rows.start]))
        reached, which = 1 if self.reached is None else self.reached[:, rows], batch.alike[1]
        if self.dreams or self.reached is not None:  # Then rows that hold alike may get different deals.
            slots, which = slots.take(which, 1), np.arange(len(which))
        tallies = [shortlist.contests.tally(slots, len(self.listed.counts), each * reached) for _, each in sources]
        played, deals = np.flatnonzero(sum(tally.any(axis=1) for tally in tallies)), cast(Any, 0)
        for (chance, _), tally in zip(sources, tallies, strict=True):
            own = tally[played].T[which]
            deals = deals + (Exact.of(own.astype(np.int64)) * chance if is_exact else own * float(chance))
        weights = batch.rows.chance if is_exact else batch.rows.chance.astype(float)
        return Shares(self.listed, played, [Piece(slice(None), slice(None), deals)], weights)


@dataclass(frozen=True)
class Chooser:
    """It plays the best holds, or else those of a chart."""

    model: Model
    shortlists: Shortlists
    chart: Ints | None = None  # (classes,)

    def choose(self, codes: Ints, values: Floats, detail: Detail = Detail.TIES) -> list[Choice]:
        """For each group, in the states with these codes. `values` has one for every code.

        The last pass, the figures and the chain all ask for the same choices in full detail, so some are kept.
        """
        kept = self._known(values.tobytes()) if detail == Detail.TIES else {}
        if known := kept.get(codes.tobytes()):
            return known
        choices = [self._choose_for(group, codes, values, detail) for group in range(len(self.model.hands.members))]
        if self.model.settings.dream_rate is not None:
            dreams = _choose_dreams(self.model, choices, len(codes))
            for choice in choices:
                choice.dreams = dreams
        if len(kept) < _BLOCKS_KEPT:
            kept[codes.tobytes()] = choices
        return choices

    def prepare(self, group: int, codes: Ints, values: Floats) -> Choice:
        """A group's situations, their priced batches, and a shortlist that covers those. Nothing is picked."""
        rows = expand(self.model, codes, group)
        priced = _with_prices(batches(self.model, rows), values)
        listed = self.shortlists.covering(group, priced) if self.chart is None else self._charted[group]
        return Choice(group, rows, priced, listed)

    def holds_to_weigh(self, codes: Ints, values: Floats) -> int:
        """How many can win in some of these states, among the deals of the largest group."""
        group = int(np.argmax(list(map(len, self.model.hands.members))))
        batch = next(batches(self.model, expand(self.model, codes, group)))
        box = box_around(batch, batch.prices(values))
        return int(self.shortlists.survivors(group, batch.endings, box).sum())

    def _choose_for(self, group: int, codes: Ints, values: Floats, detail: Detail) -> Choice:
        choice = self.prepare(group, codes, values)
        rows, priced, listed = choice.rows, choice.priced, choice.listed
        if detail == Detail.TOTALS and not rows.offers.any() and self.model.settings.dream_rate is None:
            choice.halved = [best_shares(listed, *each) for each in priced]
            return choice
        contests = listed.shortlist.contests
        for batch, prices in priced:
            firsts, _ = batch.alike
            worths = listed.traits(batch.endings) @ _above_zero(batch, prices[firsts]).T
            own, tied = contests.picks(worths)
            if detail == Detail.TIES and tied.any():
                own[:, tied] = _settle(listed, batch, firsts[tied], worths[:, tied], own[:, tied])
            choice.slots.append(own)
        if rows.offers.any():
            choice.reached = answer_offers(self.model, rows, choice.worths())
        return choice

    @cached_property
    def _known(self) -> Callable[[bytes], dict[bytes, list[Choice]]]:
        """For the latest values: the choices of some blocks, by their codes."""
        return lru_cache(maxsize=1)(lambda _: {})

    @cached_property
    def _charted(self) -> list[Listed]:
        """For each group, a shortlist that leaves every deal only the chart's hold."""
        hands, picks = self.model.hands, np.argsort(HOLDS_BY_PREFERENCE)[self.chart]
        return [
            Listed.of(hands, group, np.arange(len(members)) * HOLDS + picks[members])
            for group, members in enumerate(hands.members)
        ]


def _with_prices(some: Iterable[Batch], values: Floats) -> Priced:
    return [(batch, batch.prices(values)) for batch in some]


def _above_zero(batch: Batch, prices: Floats) -> Floats:
    """Ties are told by a share of the worth, so no term may cancel another."""
    kinds = len(batch.endings.pays.coins)
    return np.column_stack([prices[:, :kinds], prices[:, kinds:] - prices[:, kinds:].min(axis=1, keepdims=True)])


def _settle(listed: Listed, batch: Batch, rows: Ints, worths: Floats, picks: Ints) -> Ints:
    """The picks in these rows, by the tie rule: the lowest variance of the deal's whole win, and so on.

    Variances are slow to find, so only the holds that lead a tied contest get one. An *entry* is one hold of one
    contest.
    """
    contests = listed.shortlist.contests
    owners, winners = contests.owners, contests.winners(picks)
    leads = worths[contests.entrants] >= np.take_along_axis(worths, winners, 0)[owners] * (1 - 2 * TIED)
    is_rival = leads & (contests.entrants[:, None] != winners[owners])
    is_tied = np.logical_or.reduceat(is_rival.any(axis=1), contests.starts[:-1])
    entries = np.flatnonzero(is_tied[owners] & leads.any(axis=1))
    outcomes, which = np.unique(contests.entrants[entries], return_inverse=True)
    merit = _merits(Batch(rows, batch.rows.take(rows), batch.endings), listed.counts[outcomes], listed.scale)[which]
    # A score has the merit as its high digit and the pick as its low, so that of equal merits the first pick wins.
    own_picks = entries - contests.starts[owners[entries]]
    scores = np.where(leads[entries], merit * HOLDS - own_picks[:, None], -np.inf)
    picks[is_tied] = -np.maximum.reduceat(scores, np.flatnonzero(np.diff(owners[entries], prepend=-1))) % HOLDS
    return picks


def _merits(batch: Batch, counts: Ints, scale: int) -> Ints:
    """(outcomes, rows) their ranks by the tie rule. Without counters, near worths are compared exactly."""
    is_exact = batch.model.is_exact
    moments = batch.moments(Exact(counts, scale) if is_exact else counts / scale)
    by_line = batch.endings.pays.count_lines(counts).tolist()
    if is_exact:
        wins, squares = (Exact.of(each).numerators.tolist() for each in (moments.win, moments.square))
        return np.array([merits(*each, by_line) for each in zip(wins, squares, strict=True)]).T
    variances = np.array(moments.square - moments.win**2, np.float32).tolist()  # Fewer digits, so that equals stay so.
    return np.array([merits([0] * len(counts), each, by_line) for each in variances]).T


def answer_offers(model: Model, rows: Situations, worths: Floats) -> Bools:
    """(contests, rows) whether the player's answers lead to each situation, from what the deal is worth there.

    Where both answers are worth the same, the offer is declined.
    """
    reached = np.ones(worths.shape, np.bool_)
    weighted = worths * rows.chance.astype(float)
    for column, number in reversed(list(enumerate(model.optional))):
        # The rows below one offer are next to each other.
        if len(offered := np.flatnonzero(rows.offers[:, column])):
            is_first = np.diff(rows.offers[offered, column], prepend=0) != 0
            took, own, firsts = rows.fired[offered, number], (weighted * reached)[:, offered], np.flatnonzero(is_first)
            gain, size = (np.add.reduceat(each, firsts, axis=1) for each in (np.where(took, own, -own), np.abs(own)))
            reached[:, offered] &= (gain > TIED * size)[:, np.cumsum(is_first) - 1] == took
    return reached


def _choose_dreams(model: Model, choices: Sequence[Choice], states: int) -> list[Dreams]:
    """For each state. Deals are ranked as holds are, and each set of four cards takes the fifth that ranks best."""
    deck, merits_by_group = model.scorer.game.deck, [_deal_merits(choice, states) for choice in choices]
    firsts = starts_of([each.shape[1] for each in merits_by_group])
    contest_of = np.empty(len(model.hands.group_of), int)  # With all groups' contests laid end to end.
    for choice, members, first in zip(choices, model.hands.members, firsts, strict=False):
        contest_of[members] = first + choice.listed.shortlist.contest_of
    fours, dreams = (1 << all_subsets(deck.size, HAND_SIZE - 1).astype(np.int64)).sum(axis=1), []
    for merits_in_state in np.hstack(merits_by_group):
        ranks = _rank_rows(merits_in_state).astype(np.int32)[contest_of]
        cards, classes = _best_fifths(fours, deck.size, class_of_hands(deck), ranks)
        dreams.append(Dreams(cards, classes, np.bincount(classes[classes != NO_CLASS], minlength=len(ranks))))
    return dreams


def _deal_merits(choice: Choice, states: int) -> Floats:
    """(states, contests, merits) what the tie rule compares: the worth, less the variance, each line's chance."""
    winners, worths = choice.listed.shortlist.contests.winners(choice.picks), choice.worths()
    totals: list[Any] = [0] * states
    for batch, _ in choice.priced:
        moments = batch.moments(choice.listed.kinds(slice(None), batch.model.is_exact))
        wins, squares = (as_array(each).astype(float) for each in (moments.win, moments.square))
        by_line = batch.endings.pays.count_lines(choice.listed.counts)[:, :-1]
        for row, (index, state) in enumerate(zip(batch.indexes, batch.rows.start, strict=True)):
            played, reached = winners[:, index], 1 if choice.reached is None else choice.reached[:, index, None]
            own = np.column_stack([worths[:, index], wins[row, played], squares[row, played], by_line[played]])
            totals[state] += own * reached * float(batch.rows.chance[row])
    worth, win, square, lines = np.dsplit(np.array(totals), [1, 2, 3])
    return np.dstack([worth, win**2 - square, lines])


def _rank_rows(keys: Floats) -> Ints:
    """By the first column, then the second, and so on. Numbers that differ only by rounding are equal."""
    ranks = np.zeros(len(keys), np.int64)
    for column in keys.T:
        order = np.lexsort((column, ranks))
        differs = (np.diff(ranks[order]) > 0) | (np.diff(column[order]) > 16 * TIED * np.abs(column[order][1:]))
        ranks[order] = np.append(0, np.cumsum(differs))
    return ranks


@kernel
def _best_fifths(fours: Ints, deck_size: int, class_of_hand: Ints, ranks: Ints) -> tuple[Ints, Ints]:
    cards, classes = np.empty(len(fours), np.int8), np.full(len(fours), NO_CLASS, np.int32)
    for four in range(len(fours)):
        best = -1
        for card in range(deck_size):
            if not fours[four] >> card & 1:
                deal = class_of_hand[number_of(fours[four] | 1 << card)]
                if deal != NO_CLASS and ranks[deal] > best:
                    best, cards[four], classes[four] = ranks[deal], card, deal
    return cards, classes
