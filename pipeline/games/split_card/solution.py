"""Split Card behind the interface that all games have. `game.py` does the work, which a run also calls directly."""

import random
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations
from typing import cast

import numpy as np

from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.engine.figures import Figures
from pipeline.engine.holds import RankedHolds
from pipeline.games.dealer import Dealer
from pipeline.games.odds import Chain
from pipeline.games.solution import Cabinet, Solution
from pipeline.games.split_card.dealer import split_dealer
from pipeline.games.split_card.game import SplitGame
from pipeline.games.split_card.rules import faces_of, shown_split
from pipeline.games.split_card.variant import SplitCard
from pipeline.paytable.pattern import NOTHING
from pipeline.runtime.arrays import Ints

_game = lru_cache(maxsize=1)(SplitGame)  # Asking about one deal after another builds the tables once.


class SplitCardSolution(Solution):
    hold_depends_on = "the split card"

    @cached_property
    def game(self) -> SplitGame:
        return _game(self.bet)

    @cached_property
    def figures(self) -> Figures:
        return self.game.figures()

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return self.game.rank(deal)

    def chain(self, holds: Ints | None = None) -> Chain | None:
        """The plays of one deal share a split card that may be hidden, which makes too many cases to list."""
        if self.bet.plays > 1 or holds is not None:
            return None
        paytable = self.bet.paid_from
        chances = {hand.hand_id: hand.probability for hand in self.figures.hands}
        by_line = [chances[line.hand_id] for line in (*paytable.game.patterns, NOTHING)]
        return Chain.paid_by_line(self.bet, (np.ones(1), np.array([by_line], np.float64)))

    def dealer(self, holds: Ints | None) -> Dealer:
        return split_dealer(self.game, _game(self.bet.net), holds)

    def cabinet(self) -> Cabinet:
        return SplitCardCabinet(self)


class SplitCardCabinet(Cabinet):
    @property
    def _rate(self) -> Fraction:
        return cast(SplitCard, self.bet.variant).rate_played

    @property
    def showing(self) -> str:
        return f"Split card rate: {float(self._rate):.1%}."

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        deck = [card for cards in super().deal(rng) for card in cards]
        card, is_dealt = rng.randrange(JOKER), rng.random() < self._rate
        deck.remove(card)
        index = rng.randrange(HAND_SIZE) if is_dealt else rng.randint(HAND_SIZE, len(deck))
        deck.insert(index, shown_split(card, rng.randrange(3)))
        return deck[:HAND_SIZE], deck[HAND_SIZE:]

    def readings(self, hand: Sequence[int]) -> Sequence[Sequence[int]]:
        return list(combinations([face for card in hand for face in faces_of(card)], HAND_SIZE))
