"""Ultimate X with random cards."""

from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.engine.tables import categorize_hands
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel
from pipeline.variants.dealer import Dealer, Dealt, Prize
from pipeline.variants.shoe import Shoe, deal_class, draw_category
from pipeline.variants.ultimate_x.solver import XRules
from pipeline.variants.variant import Bet


class UltimateXDealer(Dealer):
    def __init__(self, bet: Bet, expected: Figures, rules: XRules, holds: Ints) -> None:
        """`holds` is (sums, classes)."""
        super().__init__(bet, (expected, expected))
        self._rules, self._holds = rules, holds
        self._shoe = Shoe.of(bet.paytable.deck, categorize_hands(bet.paytable.game)[1])

    @property
    def prizes(self) -> Sequence[Prize]:
        return self.multiplied_prizes(int(self._rules.multipliers[-1]))

    def deal(self, rng: np.random.Generator) -> Iterator[Dealt]:
        block, showing = self.new_block(), np.ones(self.bet.plays, np.int64)
        while True:
            _play(self._shoe, self._holds, self._rules.pricing.line_of, self._rules.earned, showing, block, rng)
            yield block


@kernel
def _play(
    shoe: Shoe, holds: Ints, line_of: Ints, earned: Ints, showing: Ints, block: Dealt, rng: np.random.Generator
) -> None:
    for deal in range(len(block.fresh)):
        state, dealt = showing.sum() - len(showing), deal_class(shoe, rng)
        block.fresh[deal] = state == 0
        for play in range(len(showing)):
            line = line_of[draw_category(shoe, dealt, holds[state, dealt], rng)]
            block.prizes[deal, play] = (showing[play] - 1) * len(earned) + line
            showing[play] = earned[line]
