"""Hands that need more than ranks, by brute force on a small deck. A hand is a tuple of cards as they lie.

A line is a function of the hand that is true if it qualifies. Wild cards are tried as every card of the deck.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations
from math import comb, factorial, perm

import numpy as np

ACES = ("Ac", "Ad", "Ah", "As")
RISING = [tuple(rank + suit for rank in "TJQKA") for suit in "cdhs"]
FALLING = [royal[::-1] for royal in RISING]


def counts(hand):
    return [*sorted(Counter(card[0] for card in hand if card != "Jk").values(), reverse=True), 0]


def count(hand, rank):
    return sum(card[0] == rank and card != "Jk" for card in hand)


def is_royal(hand):
    return any(set(hand) == set(royal) for royal in RISING)


def is_flush(hand, suits="cdhs"):
    return any(all(card[1] == suit for card in hand) for suit in suits)


def is_straight(hand):
    return "Jk" not in hand and any(set(run) == {card[0] for card in hand} for run in RUNS)


RUNS = ["A2345", *("23456789TJQKA"[low : low + 5] for low in range(9))]


class Game:
    def __init__(self, ranks, lines, wild="", jokers=0, dealt=None, placed=None):
        """`lines` and `dealt` map a line's test to its pay, and `placed` maps hands as they lie to theirs."""
        self.naturals = [rank + suit for rank in ranks for suit in "cdhs"]
        self.deck, self.wild = self.naturals + ["Jk"] * jokers, wild
        self.lines, self.dealt, self.placed = lines, dealt or {}, placed or {}
        self.readings = cache(self._readings)

    def _readings(self, kept, wilds):
        return [kept + stand_ins for stand_ins in combinations_with_replacement(self.naturals, wilds)]

    def pay(self, hand, lines=None):
        """A test takes the hand at face value, and every hand that its wild cards could make it."""
        kept = tuple(sorted(card for card in hand if card != "Jk" and card[0] not in self.wild))
        readings = self.readings(kept, 5 - len(kept))
        return max((pay for test, pay in (lines or self.lines).items() if test(hand, readings)), default=0)

    def values(self, deal, fewest_held=0):
        """For a deal as it lies, the expected pay of holding the cards at each set of places."""
        rest = list((Counter(self.deck) - Counter(deal)).elements())
        values = {}
        for places in (places for size in range(fewest_held, 6) for places in combinations(range(5), size)):
            held = tuple(deal[place] for place in places)
            total = sum(self._pay(tuple(sorted(held + draw))) for draw in combinations(rest, 5 - len(held)))
            plain = max(total, self.pay(deal, self.dealt)) if len(held) == 5 and self.dealt else total
            bonus = sum(
                max(pay - (plain if len(held) == 5 else self._pay(tuple(sorted(hand)))), 0)
                for hand, pay in self.placed.items()
                if all(hand[place] == deal[place] if place in places else hand[place] in rest for place in range(5))
            )
            values[places] = Fraction(plain * factorial(5 - len(held)) + bonus, perm(len(rest), 5 - len(held)))
        return values

    @cache  # noqa: B019 - a test's game lives as long as the test.
    def _pay(self, hand):
        return self.pay(hand)

    def rtp(self, suits_are_alike=False):
        """Of a deck without jokers. For each deal, a draw is any hand that shares just the held cards with it."""
        hands = list(combinations(self.deck, 5))
        has = {card: np.array([card in hand for hand in hands]) for card in self.deck}
        pays = np.array([self._pay(hand) for hand in hands])
        orders, holds = np.array(list(permutations(range(5)))), np.arange(32)
        sizes = [5 - hold.bit_count() for hold in range(32)]
        draws, scale = np.array([comb(len(self.deck) - 5, size) for size in sizes]), perm(len(self.deck) - 5, 5)
        one_order, total = np.array([scale // perm(len(self.deck) - 5, size) for size in sizes]), 0
        for deal, weight in Counter(map(self._with_suits_sorted, hands) if suits_are_alike else hands).items():
            deal = tuple(sorted(deal, key=self.deck.index))
            shared = sum(has[card] << place for place, card in enumerate(deal))
            sums = np.bincount(shared, pays).astype(np.int64)
            sums[31] = max(sums[31], self.pay(deal, self.dealt) if self.dealt else 0)
            values = np.tile(sums * (scale // draws), (len(orders), 1))
            for hand, pay in self.placed.items():
                common = [index for index, card in enumerate(deal) if card in hand]
                hold = holds[sum(1 << index for index in common)]
                in_place = (orders[:, common] == [hand.index(deal[index]) for index in common]).all(axis=1)
                bonus = pay - self._pay(tuple(sorted(hand, key=self.deck.index)))
                values[in_place, hold] += max(bonus, 0) * one_order[hold]
            total += weight * int(values.max(axis=1).sum())
        return Fraction(total, len(hands) * len(orders) * scale)

    def _with_suits_sorted(self, deal):
        by_suit = sorted([card[0] for card in deal if card[1] == suit] for suit in "cdhs")
        return tuple(rank + suit for ranks, suit in zip(by_suit, "cdhs", strict=True) for rank in ranks)
