"""A game of modes with random cards."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.engine.tables import categorize_hands
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel
from pipeline.variants.dealer import Dealer, Dealt, Prize
from pipeline.variants.modes.solver import ModeStrategy
from pipeline.variants.shoe import Shoe, deal_class, draw_category
from pipeline.variants.variant import Bet


class ModesDealer(Dealer):
    """Each state has its own prizes, and its own stake."""

    def __init__(self, bet: Bet, expected: tuple[Figures, Figures], strategy: ModeStrategy) -> None:
        super().__init__(bet, expected)
        self._rules, self._holds = strategy.rules, np.array(strategy.holds, np.uint8)
        self._shoe = Shoe.of(bet.paytable.deck, categorize_hands(bet.paytable.game)[1])

    @property
    def prizes(self) -> Sequence[Prize]:
        return [Prize(*line) for each in self._rules.paytables for line in enumerate([*each.face_pays(), Fraction(0)])]

    @property
    def stakes(self) -> Sequence[int]:
        return [mode.bet for mode in self._rules.modes]

    def deal(self, rng: np.random.Generator) -> Iterator[Dealt]:
        line_of = np.array([pricing.line_of for pricing in self._rules.pricings])
        up_to = np.cumsum(self._rules.follows.astype(float), axis=2)
        block = self.new_block()
        state = 0
        while True:
            state = _play(self._shoe, self._holds, line_of, up_to, state, block, rng)
            yield block


@kernel
def _play(
    shoe: Shoe, holds: Ints, line_of: Ints, up_to: Floats, state: int, block: Dealt, rng: np.random.Generator
) -> int:
    """`up_to` (states, lines, states) is the chance of going to that state or an earlier one. Returns the next."""
    for deal in range(len(block.fresh)):
        dealt = deal_class(shoe, rng)
        block.fresh[deal], block.stakes[deal] = state == 0, state
        for play in range(block.prizes.shape[1]):
            line = line_of[state, draw_category(shoe, dealt, holds[state, dealt], rng)]
            block.prizes[deal, play] = state * up_to.shape[1] + line
        following, luck = 0, rng.random() * up_to[state, line, -1]
        while up_to[state, line, following] <= luck:
            following += 1
        state = following
    return state
