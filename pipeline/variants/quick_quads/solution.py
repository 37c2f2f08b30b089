"""Quick Quads is the ordinary game with one more way to make a line: 8c 8d 8h 5s 3s also qualifies as four 8s."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from pipeline.cards.classify import classify
from pipeline.cards.notation import TEN
from pipeline.engine.figures import Details, Figures, conclude, total_up
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.optimizer import BestHolds, optimize
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.scoring import line_sets
from pipeline.engine.tables import DrawTable, categorize_hands, tabulate_classes
from pipeline.paytable.model import MAX_COINS, Game
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel
from pipeline.variants.cabinet import Cabinet
from pipeline.variants.dealer import Dealer, Dealt
from pipeline.variants.odds import Chain, chances_of
from pipeline.variants.settings import covers
from pipeline.variants.shoe import Shoe, deal_class, draw_category
from pipeline.variants.solution import Metered, Simulated, Trained
from pipeline.variants.variant import Bet

_STAKE = Fraction(6, MAX_COINS)
_PIPS = np.array([*range(2, 11), 99, 99, 99, 1])  # By rank. Court cards never count.


def score(game: Game, hands: Ints) -> Ints:
    ranks, sets = hands >> 2, line_sets(game, hands)
    for rank in range(TEN + 1):
        is_quick = ((ranks == rank).sum(axis=1) == 3) & (_PIPS[ranks].sum(axis=1) == 4 * _PIPS[rank])
        four = Pattern(Kind.FOUR_OF_A_KIND, (rank,))
        sets[is_quick] |= sum(1 << number for number, line in enumerate(game.patterns) if covers(line, four))
    return sets


@lru_cache(maxsize=2)
def _table(game: Game) -> DrawTable:
    return cache.cached(__name__, repr(game), lambda: tabulate_classes(game, classify(game.deck)[0], score))


class QuickQuadsSolution(Simulated, Trained, Metered):
    @property
    def table(self) -> DrawTable:
        return _table(self.bet.paytable.game)

    @cached_property
    def pricing(self) -> Pricing:
        return price_paytable(self.table.categories, self.bet.paid_from)

    @cached_property
    def best(self) -> BestHolds:
        return optimize(self.table, self.pricing)

    @cached_property
    def figures(self) -> Figures:
        return self._figures_of(self.best)

    def _figures_of(self, best: BestHolds) -> Figures:
        wins = conclude(self.bet.paid_from, MAX_COINS, total_up(self.table, self.pricing, best.outcomes))
        return replace(wins, rtp=wins.rtp / _STAKE, stake=_STAKE, details=Details(self.bet.variant.name))

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return rank_deal(self.bet.paid_from, MAX_COINS, deal, self.bet.plays, self.table)

    def chain(self, holds: Ints | None = None) -> Chain:
        return Chain.paid_by_line(self.bet, chances_of(self.table, self.pricing, self.best.outcomes))

    def dealer(self, holds: Ints | None) -> Dealer:
        self.refuse_chart(holds)
        net = QuickQuadsSolution(self.bet.net)
        return QuickQuadsDealer(self.bet, (self._figures_of(net.best), net.figures), net.best)

    def cabinet(self) -> Cabinet:
        return QuickQuadsCabinet(self)


class QuickQuadsCabinet(Cabinet):
    def score(self, hands: Ints) -> Ints:
        return score(self.paytable.game, hands)


class QuickQuadsDealer(Dealer):
    def __init__(self, bet: Bet, expected: tuple[Figures, Figures], best: BestHolds) -> None:
        super().__init__(bet, expected)
        self._best = best
        self._shoe = Shoe.of(bet.paytable.deck, categorize_hands(bet.paytable.game, score)[1])

    def deal(self, rng: np.random.Generator) -> Iterator[Dealt]:
        block = self.new_block()
        while True:
            _play(self._shoe, self._best.holds, self._best.pricing.line_of, block.prizes, rng)
            yield block


@kernel
def _play(shoe: Shoe, holds: Ints, line_of: Ints, lines: Ints, rng: np.random.Generator) -> None:
    for deal in range(len(lines)):
        dealt = deal_class(shoe, rng)
        for play in range(lines.shape[1]):
            lines[deal, play] = line_of[draw_category(shoe, dealt, holds[dealt], rng)]
