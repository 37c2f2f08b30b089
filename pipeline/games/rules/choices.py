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
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np

from pipeline.cards.classify import NO_CLASS, class_of_hands, load_classes
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_ALL, HOLD_BITS, first_rows, hand_numbers
from pipeline.engine.exact import Exact, Numbers
from pipeline.engine.shortlist import starts_of
from pipeline.engine.ties import TIED
from pipeline.runtime.arrays import Bools, Floats, Ints

from .batches import Batch, batches
from .model import Model
from .rule import ZERO
from .shares import Listed, Piece, Shares, Shortlists, best_shares
from .situations import Situations, expand
from .ties import above_zero, settled_picks

_BLOCKS_KEPT = 5
_SAMPLE = b""  # Among the codes of blocks, it stands for that of `cover`.


class Dreams:
    """Dream Card changes which deals come, and nothing about how to play one.

    To As Ks Qs 4d the machine adds the card that makes the deal worth most: Js, for four to a royal. So each set of
    four cards is one more deal of some class. Ah Kh Qh 4c makes the same class, so fours go by their classes too.
    """

    def __init__(self, deck: Deck, ranks: Ints) -> None:
        """`ranks` (classes,) is higher for a better deal."""
        self._deck, self._ranks = deck, ranks
        _, sets, subsets = load_classes(deck)
        deals = np.arange(count := len(ranks))
        best, scores = np.full(len(sets.weights), -1), ranks * count + deals
        for fours in subsets[HOLD_ALL - HOLD_BITS]:
            np.maximum.at(best, fours, scores)
        self._made = np.where(best < 0, NO_CLASS, best % count)  # By the class of the four.
        self.weights = np.bincount(self._made[best >= 0], sets.weights[best >= 0], count)  # The fours that make each.

    @property
    def classes(self) -> Ints:
        """For each set of four cards by its number: the class of its deal, or NO_CLASS if the deck lacks a card."""
        class_of = load_classes(self._deck).small_sets.class_of
        return self._made[class_of[first_rows(self._deck.size)[HAND_SIZE - 1] :]]

    def fifth(self, four: Sequence[int]) -> int:
        cards = sorted(set(self._deck.cards) - set(four))
        deals = class_of_hands(self._deck)[hand_numbers(np.array([[*four, card] for card in cards]))]
        return cards[int(self._ranks[deals].argmax())]


Priced = Sequence[tuple[Batch, Floats]]  # Batches, each with its prices (rows, traits).


@dataclass
class Choice:
    """The play of one group of deals in each of its situations."""

    group: int
    rows: Situations
    priced: Priced
    listed: Listed
    settles_ties: bool  # By each situation's own variance. Otherwise by that at the paytable's own pays.
    dreams: Sequence[Dreams] = ()  # For each state, if the game has a Dream Card.

    @cached_property
    def slots(self) -> list[Ints]:
        """For each batch: `picks` in one of each set of like rows."""
        contests, slots = self.listed.shortlist.contests, []
        for batch, prices in self.priced:
            firsts, _ = batch.alike
            worths = self.listed.traits(batch.endings) @ above_zero(batch, prices[firsts]).T
            own, tied = contests.picks(worths)
            if self.settles_ties and tied.any():
                own[:, tied] = settled_picks(contests, self.listed.counts, batch.only(firsts[tied]), worths[:, tied])
            slots.append(own)
        return slots

    @cached_property
    def reached(self) -> Bools | None:
        """(contests, rows) the player's answers to offers lead there. None if there are no offers."""
        return answer_offers(self.priced[0][0].model, self.rows, self.worths()) if self.rows.offers.any() else None

    @cached_property
    def picks(self) -> Ints:
        """(contests, rows) which of the contest's holds is played."""
        picks = np.empty((len(self.slots[0]), len(self.rows.start)), np.uint8)
        for (batch, _), slots in zip(self.priced, self.slots, strict=True):
            picks[:, slice(None) if len(self.slots) == 1 else batch.indexes] = slots.take(batch.alike[1], 1)
        return picks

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
            needs_picks = batch.model.is_exact or self.dreams or self.rows.offers.any()
            shares = self._shares(batch, self.slots[number], is_exact) if needs_picks else self._halved[number]
            yield batch, prices, shares

    @cached_property
    def _halved(self) -> list[Shares]:
        return [best_shares(self.listed, *each, self.settles_ties) for each in self.priced]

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
        return Shares(self.listed, played, [Piece(slice(None), slice(None), deals)], weights, np.arange(len(which)))


@dataclass(frozen=True)
class Chooser:
    """It plays the best holds, or else those of a chart."""

    model: Model
    shortlists: Shortlists
    chart: Ints | None = None  # (classes,)

    def choose(self, codes: Ints, values: Floats, settles_ties: bool, merges: bool = False) -> list[Choice]:
        """For each group, in the states with these codes. `values` has one for every code.

        If only totals are wanted it `merges` like situations, and then a choice has no `picks`.
        The last pass, the figures and the chain all ask for the same choices with ties settled, so some are kept.
        """
        kept = self._known(values.tobytes()) if settles_ties else {}
        if known := kept.get(codes.tobytes()):
            return known
        choices = [
            self.prepare(group, codes, values, settles_ties, merges) for group in range(len(self.model.hands.members))
        ]
        if self.model.settings.dream_rate is not None:
            dreams = _choose_dreams(self.model, choices, len(codes))
            for choice in choices:
                choice.dreams = dreams
        if len(kept) < _BLOCKS_KEPT:
            kept[codes.tobytes()] = choices
        return choices

    def prepare(
        self, group: int, codes: Ints, values: Floats, settles_ties: bool = False, merges: bool = False
    ) -> Choice:
        """A group's situations, their priced batches, and a shortlist that covers those. Nothing is picked."""
        rows = expand(self.model, codes, group)
        merges = merges and self.model.settings.dream_rate is None and not rows.offers.any()
        own = [batch.merged() if merges else batch for batch in batches(self.model, rows)]
        priced = [(batch, batch.prices(values)) for batch in own]
        listed = self.shortlists.covering(group, priced) if self.chart is None else self._charted[group]
        return Choice(group, rows, priced, listed, settles_ties)

    def cover(self, codes: Ints, values: Floats) -> None:
        """Grow the shortlists for a sample of all the states, once for these values, and not block by block."""
        if _SAMPLE not in (known := self._known(values.tobytes())):
            for group in range(len(self.model.hands.members)):
                self.prepare(group, codes, values, merges=True)
            known[_SAMPLE] = []

    @cached_property
    def _known(self) -> Callable[[bytes], dict[bytes, list[Choice]]]:
        """For the latest values: the choices of some blocks, by their codes."""
        return lru_cache(maxsize=1)(lambda _: {})

    @cached_property
    def _charted(self) -> list[Listed]:
        hands = self.model.hands
        return [Listed.charted(hands, group, cast(Ints, self.chart)) for group in range(len(hands.members))]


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
    return [Dreams(deck, _rank_rows(in_state)[contest_of]) for in_state in np.hstack(merits_by_group)]


def _deal_merits(choice: Choice, states: int) -> Floats:
    """(states, contests, merits) what the tie rule compares: the worth, less the variance, each line's chance."""
    winners, worths = choice.listed.shortlist.contests.winners(choice.picks), choice.worths()
    totals: list[Any] = [0] * states
    for batch, _ in choice.priced:
        moments = batch.moments(choice.listed.kinds(slice(None), batch.model.is_exact))
        wins, squares = (as_floats(each) for each in (moments.win, moments.square))
        by_line = batch.endings.pays.count_lines(choice.listed.counts)[:, :-1]
        for row, (index, state) in enumerate(zip(batch.indexes, batch.rows.start, strict=True)):
            played, reached = winners[:, index], 1 if choice.reached is None else choice.reached[:, index, None]
            own = np.column_stack([worths[:, index], wins[row, played], squares[row, played], by_line[played]])
            totals[state] += own * reached * float(batch.rows.chance[row])
    worth, win, square, lines = np.dsplit(np.array(totals), [1, 2, 3])
    return np.dstack([worth, win**2 - square, lines])


def as_floats(numbers: Numbers) -> Floats:
    return np.array(numbers.numerators / numbers.denominator if isinstance(numbers, Exact) else numbers, float)


def _rank_rows(keys: Floats) -> Ints:
    """By the first column, then the second, and so on. Numbers that differ only by rounding are equal."""
    ranks = np.zeros(len(keys), np.int64)
    for column in keys.T:
        order = np.lexsort((column, ranks))
        differs = (np.diff(ranks[order]) > 0) | (np.diff(column[order]) > 16 * TIED * np.abs(column[order][1:]))
        ranks[order] = np.append(0, np.cumsum(differs))
    return ranks
