"""In Pick'em a hold is the first two cards and one pile's top, and the draw is the two cards beneath it.

With Js Jh, and piles that show Jd and 4c, the first pile ends in any hand that has the three jacks and not the 4c. That
is the hands that contain those three cards, less the hands that contain all four: two rows of the engine's counts.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import combinations

import numpy as np

from pipeline.cards.classify import load_classes
from pipeline.cards.dealing import draw_unseen, number_of
from pipeline.cards.notation import card_name, format_cards
from pipeline.cards.subsets import all_subsets, first_rows, hand_numbers
from pipeline.engine.draws import count_subsets
from pipeline.engine.figures import Details, Figures, PayDistribution, hand_frequencies
from pipeline.engine.holds import Hold, RankedHolds
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import distinct_rows
from pipeline.engine.tables import categorize_hands
from pipeline.engine.ties import merits
from pipeline.games.dealer import Dealer, plain_dealer
from pipeline.games.odds import Chain
from pipeline.games.solution import Cabinet, Solution
from pipeline.paytable.model import Game, Paytable
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel

from .variant import SHOWN


@lru_cache(maxsize=2)
def _draws(game: Game) -> tuple[Ints, Ints]:
    """The outcomes (outcomes, categories), and which is that of passing over each of each four cards."""
    size, (categories, category_of_hand) = game.deck.size, categorize_hands(game)
    counts = count_subsets(category_of_hand, len(categories), game.deck)
    starts, fours = first_rows(size), all_subsets(size, SHOWN)
    threes = np.array([starts[3] + hand_numbers(np.delete(fours, passed, axis=1)) for passed in range(SHOWN)])
    # Sets that differ only by a swap of suits have the same counts, so each pair of classes is worked out once.
    class_of = load_classes(game.deck).small_sets.class_of.astype(np.int64)
    pairs = class_of[threes] << 32 | class_of[starts[4] :]
    _, firsts, which = np.unique(pairs.ravel(), return_index=True, return_inverse=True)
    return counts[threes.ravel()[firsts]] - counts[starts[4] + firsts % len(fours)], which


class Piles:
    """Every choice of a pile, as four cards that show and the one of them that is passed over."""

    def __init__(self, paytable: Paytable, coins: int) -> None:
        categories, category_of_hand = categorize_hands(paytable.game)
        draws, which = _draws(paytable.game)
        pricing = price_paytable(categories, paytable, coins)
        self.line_of_hand = pricing.line_of.astype(np.int16)[category_of_hand]
        self._in_deck = np.isin(all_subsets(paytable.deck.size, SHOWN), paytable.deck.cards).all(axis=1)
        outcomes, merged = distinct_rows(pricing.by_line(draws))
        pays = np.array([*paytable.pays(coins), 0])
        order = np.argsort(merits(outcomes @ pays, outcomes @ pays**2, outcomes.tolist()))
        self.outcomes: Ints = outcomes[order]  # (outcomes, lines) the worst first, ties settled
        self.outcome_of: Ints = np.argsort(order)[merged][which].reshape(SHOWN, -1)  # (the card passed over, fours)

    @cached_property
    def line_counts(self) -> Ints:
        """(lines,) over all deals. Any two of the four cards may be the piles, and the better outcome is the higher."""
        picks = [np.maximum(*pair) for pair in combinations(self.outcome_of[:, self._in_deck], 2)]
        return np.bincount(np.concatenate(picks), minlength=len(self.outcomes)) @ self.outcomes

    def passing_over(self, deal: Sequence[int], place: int) -> int:
        return int(self.outcome_of[sorted(deal).index(deal[place]), hand_numbers(np.array([deal]))[0]])


_piles = lru_cache(maxsize=2)(Piles)


class PickEmSolution(Solution):
    has_holds_by_class = False
    hold_depends_on = "which two of four cards are the piles"

    @property
    def piles(self) -> Piles:
        return _piles(self.bet.paytable, self.bet.coins)

    @cached_property
    def figures(self) -> Figures:
        return self._figures_of(self.piles)

    def _figures_of(self, piles: Piles) -> Figures:
        exact = Figures.exact(self._wins(piles.line_counts), Fraction(0))
        return replace(exact, covariance=None, details=Details(self.bet.variant.name))

    def _wins(self, counts: Ints) -> PayDistribution:
        paytable, coins = self.bet.paytable, self.bet.coins
        return PayDistribution(hand_frequencies(paytable.game.patterns, paytable.pays(coins), counts.tolist()))

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        outcomes = {(0, 1, 2): self.piles.passing_over(deal, 3), (0, 1, 3): self.piles.passing_over(deal, 2)}
        wins = {held: self._wins(self.piles.outcomes[outcome]) for held, outcome in outcomes.items()}
        worse, better = sorted(each.ev for each in wins.values())
        holds = tuple(
            Hold(
                wins[held].hands,
                tuple(card_name(deal[n]) for n in held),
                held,
                worse == better,
                cost=better - wins[held].ev,
            )
            for held in sorted(outcomes, key=lambda held: -outcomes[held])
        )
        return RankedHolds(format_cards(deal), holds)

    def chain(self, holds: Ints | None = None) -> Chain:
        counts = self.piles.line_counts
        return Chain.paid_by_line(self.bet, (np.ones(1), counts[None] / counts.sum()))

    def dealer(self, holds: Ints | None) -> Dealer:
        if holds is not None:
            raise self.no_chart()
        piles, deck = _piles(self.bet.paytable.net, self.bet.coins), self.bet.paytable.deck
        draw = partial(_play, deck.size, deck.removed, piles.outcome_of, piles.line_of_hand)
        return plain_dealer(self.bet, self._figures_of(piles), draw)

    def cabinet(self) -> Cabinet:
        return PickEmCabinet(self)


class PickEmCabinet(Cabinet):
    showing = "The first two cards stay. Hold the third or the fourth to pick its pile."

    @property
    def always_held(self) -> set[int]:
        return {0, 1}

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        deal, stub = super().deal(rng)
        return deal[:SHOWN], deal[SHOWN:] + stub

    def fill(self, deal: Sequence[int], held: Collection[int], stub: Sequence[int]) -> list[int]:
        return [*deal[:3], *stub[:2]] if 2 in held else [*deal[:2], deal[3], *stub[2:4]]


@kernel
def _play(
    deck_size: int, removed: int, outcome_of: Ints, line_of_hand: Ints, lines: Ints, rng: np.random.Generator
) -> None:
    """A set of cards is a 64-bit mask. A pile's index is how many of the four cards showing are below its top."""
    for deal in range(len(lines)):
        own = draw_unseen(deck_size, removed, 2, rng)
        first = draw_unseen(deck_size, removed | own, 1, rng)
        second = draw_unseen(deck_size, removed | own | first, 1, rng)
        shown = own | first | second
        four, first_index, second_index = number_of(shown, SHOWN), 0, 0
        for card in range(deck_size):
            first_index += shown & first - 1 & 1 << card != 0
            second_index += shown & second - 1 & 1 << card != 0
        picked = first if outcome_of[second_index, four] >= outcome_of[first_index, four] else second
        lines[deal, 0] = line_of_hand[number_of(own | picked | draw_unseen(deck_size, removed | shown, 2, rng))]
