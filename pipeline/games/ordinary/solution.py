from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from pipeline.engine.figures import Figures, conclude, total_up, total_up_best
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.optimizer import BestHolds, optimize
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.games.dealer import Dealer
from pipeline.games.odds import Chain, chances_of
from pipeline.games.ordinary.dealer import OrdinaryDealer
from pipeline.games.solution import Solution
from pipeline.runtime.arrays import Ints


class OrdinarySolution(Solution):
    is_plain = True

    @cached_property
    def pricing(self) -> Pricing:
        return price_paytable(self.table.categories, self.bet.paytable, self.bet.coins)

    @cached_property
    def best(self) -> BestHolds:
        return optimize(self.table, self.pricing)

    @cached_property
    def figures(self) -> Figures:
        return conclude(self.bet.paytable, self.bet.coins, total_up_best(self.best))

    def figures_with(self, holds: Ints) -> Figures:
        return self._figures_of(self.table.outcomes_of(holds))

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return rank_deal(self.bet.paytable, self.bet.coins, deal, self.bet.plays)

    def chain(self, holds: Ints | None = None) -> Chain:
        played = self.best.outcomes if holds is None else self.table.outcomes_of(holds)
        return Chain.paid_by_line(self.bet, chances_of(self.table, self.pricing, played))

    def dealer(self, holds: Ints | None) -> Dealer:
        holds = OrdinarySolution(self.bet.net).best.holds if holds is None else holds
        return OrdinaryDealer(self.bet, self.figures_with(holds), holds, self.pricing.line_of)

    def _figures_of(self, outcomes: Ints) -> Figures:
        return conclude(self.bet.paytable, self.bet.coins, total_up(self.table, self.pricing, outcomes))
