"""Dream Card changes which deals come, and nothing about how to play one.

To As Ks Qs 4d the machine adds the card that makes the deal worth most: Js, for four to a royal. So each set of four
cards is one more deal of some class, and the game is the ordinary one with other weights on its classes.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from pipeline import notices
from pipeline.cards.classify import NO_CLASS, classify
from pipeline.cards.dealing import draw_unseen, number_of
from pipeline.cards.notation import HAND_SIZE, card_name
from pipeline.cards.subsets import all_subsets, hand_numbers
from pipeline.engine.figures import Details, Figures, PayDistribution, conclude, hand_frequencies, total_up
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.optimizer import BestHolds, optimize
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.tables import categorize_hands, load_table
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.results import Number
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel
from pipeline.variants.cabinet import Cabinet
from pipeline.variants.dealer import Dealer, Dealt
from pipeline.variants.dream_card.variant import DreamCard
from pipeline.variants.odds import Chain, chances_of
from pipeline.variants.shoe import Shoe, deal_class, draw_category
from pipeline.variants.solution import Metered, Simulated, Trained
from pipeline.variants.variant import Bet

_STAKE = Fraction(2)


@dataclass(frozen=True, repr=False)
class DreamCardDetails(Details):
    rate: Fraction
    win_with_card: Fraction  # The mean of a deal that has one, in five-coin bets.
    ordinary_rtp: Number

    headline = ("name", "rate")

    def facts(self) -> list[tuple[str, str]]:
        return [
            (
                "Dream Card",
                f"in {format_percent(self.rate, 2)} of deals, which then win {float(self.win_with_card):.6f}",
            ),
            ("Without the feature", format_percent(self.ordinary_rtp)),
        ]


class Dreams(NamedTuple):
    best: BestHolds
    cards: Ints  # For each set of four cards by its number: the fifth,
    classes: Ints  # and the class of the deal that they make, or NO_CLASS if the deck lacks one of them.

    @property
    def weights(self) -> Ints:
        return np.bincount(self.classes[self.classes != NO_CLASS], minlength=len(self.best.table.classes))


@lru_cache(maxsize=2)
def _dreams(paytable: Paytable) -> Dreams:
    table, deck = load_table(paytable.game), paytable.deck
    best = optimize(table, price_paytable(table.categories, paytable, MAX_COINS))
    played, owners = np.unique(best.outcomes, return_inverse=True)
    counts, pays = table.outcomes[played], best.pricing.pays.astype(object)
    merits = list(zip(counts @ pays, -counts @ pays**2, best.pricing.by_line(counts).tolist(), strict=True))
    ranks = np.argsort(sorted(range(len(played)), key=merits.__getitem__))[owners].astype(np.int32)
    fours = (1 << all_subsets(deck.size, HAND_SIZE - 1).astype(np.int64)).sum(axis=1)
    return Dreams(best, *_best_fifths(fours, deck.size, classify(deck)[1], ranks))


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


class DreamCardSolution(Simulated, Trained, Metered):
    @property
    def rate(self) -> Fraction:
        return cast(DreamCard, self.bet.variant).rate

    @property
    def dreams(self) -> Dreams:
        return _dreams(self.bet.paytable)

    @cached_property
    def pricing(self) -> Pricing:
        return price_paytable(load_table(self.bet.paytable.game).categories, self.bet.paytable, MAX_COINS)

    @cached_property
    def figures(self) -> Figures:
        return self._figures_of(self.dreams)

    def _figures_of(self, dreams: Dreams) -> Figures:
        paytable = self.bet.paytable
        table = dreams.best.table
        deals = self.bet.paytable.deck.deal_count
        plain, dreamt = (total_up(table, self.pricing, dreams.best.outcomes, each) for each in (None, dreams.weights))
        first, second = (1 - self.rate) / deals, self.rate / int(dreams.weights.sum())  # Of one deal of each kind.
        unit = math.lcm(first.denominator, second.denominator)

        def distribution(combinations: Sequence[int]) -> PayDistribution:
            return PayDistribution(hand_frequencies(paytable.game.patterns, paytable.pays(MAX_COINS), combinations))

        pairs = zip(plain.combinations, dreamt.combinations, strict=True)
        wins = distribution([int(unit * (first * without + second * with_it)) for without, with_it in pairs])
        squares = (first * plain.squared_values + second * dreamt.squared_values) / (table.scale * plain.ticks) ** 2
        ordinary = conclude(paytable, MAX_COINS, plain)
        details = DreamCardDetails(self.bet.variant.name, self.rate, distribution(dreamt.combinations).ev, ordinary.rtp)
        return replace(Figures.exact(wins, squares - wins.ev**2, _STAKE), details=details, unpayable=ordinary.unpayable)

    def fifth_card(self, four: Sequence[int]) -> int:
        return int(self.dreams.cards[hand_numbers(np.array([four]))[0]])

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        if len(deal) < HAND_SIZE:
            deal = [*deal, DreamCardSolution(self.bet.net).fifth_card(deal)]
            notices.tell(f"The Dream Card for these four is {card_name(deal[-1])}.")
        return rank_deal(self.bet.paytable, MAX_COINS, deal, self.bet.plays)

    def chain(self, holds: Ints | None = None) -> Chain:
        table, dreamt = self.dreams.best.table, self.dreams.weights / self.dreams.weights.sum()
        weights = (
            float(1 - self.rate) * table.classes.weights / self.bet.paytable.deck.deal_count + float(self.rate) * dreamt
        )
        return Chain.paid_by_line(self.bet, chances_of(table, self.pricing, self.dreams.best.outcomes, weights))

    def dealer(self, holds: Ints | None) -> Dealer:
        self.refuse_chart(holds)
        net = DreamCardSolution(self.bet.net)
        return DreamCardDealer(self.bet, (self._figures_of(net.dreams), net.figures), net)

    def cabinet(self) -> Cabinet:
        return DreamCardCabinet(self)


class DreamCardCabinet(Cabinet):
    def __init__(self, solution: DreamCardSolution) -> None:
        super().__init__(solution)
        self._solution, self._has_dream = solution, False

    @property
    def showing(self) -> str:
        return "The fifth card dealt was the Dream Card." * self._has_dream

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        deal, stub = super().deal(rng)
        self._has_dream = rng.random() < self._solution.rate
        if self._has_dream and (dream := self._solution.fifth_card(deal[:-1])) != deal[-1]:
            stub[stub.index(dream)], deal[-1] = deal[-1], dream
        return deal, stub


class DreamCardDealer(Dealer):
    def __init__(self, bet: Bet, expected: tuple[Figures, Figures], player: DreamCardSolution) -> None:
        super().__init__(bet, expected)
        self._player = player
        self._shoe = Shoe.of(bet.paytable.deck, categorize_hands(bet.paytable.game)[1])

    def deal(self, rng: np.random.Generator) -> Iterator[Dealt]:
        block, dreams, rate = self.new_block(), self._player.dreams, float(self._player.rate)
        while True:
            _play(self._shoe, rate, dreams.classes, dreams.best.holds, dreams.best.pricing.line_of, block.prizes, rng)
            yield block


@kernel
def _play(
    shoe: Shoe, rate: float, dream_classes: Ints, holds: Ints, line_of: Ints, lines: Ints, rng: np.random.Generator
) -> None:
    for deal in range(len(lines)):
        if rng.random() < rate:
            dealt = dream_classes[number_of(draw_unseen(shoe.size, shoe.removed, HAND_SIZE - 1, rng), HAND_SIZE - 1)]
        else:
            dealt = deal_class(shoe, rng)
        for play in range(lines.shape[1]):
            lines[deal, play] = line_of[draw_category(shoe, dealt, holds[dealt], rng)]
