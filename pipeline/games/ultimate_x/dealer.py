"""Ultimate X with random cards."""

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.engine.tables import categorize_hands
from pipeline.games.dealer import Dealer, Dealt
from pipeline.games.shoe import Shoe, deal_class, draw_category
from pipeline.games.ultimate_x.solver import XRules
from pipeline.games.variant import Bet
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel


class UltimateXDealer(Dealer):
    def __init__(self, bet: Bet, expected: Figures, rules: XRules, holds: Ints) -> None:
        """`holds` is (sums, classes)."""
        super().__init__(bet, expected)
        self._rules, self._holds = rules, holds
        self._shoe = Shoe.of(bet.paytable.deck, categorize_hands(bet.paytable.game)[1])

    def new_memory(self) -> Ints:
        """The multipliers showing, and then those that a session starts with."""
        return np.array([self.bet.showing] * 2)

    def play(self, block: Dealt, memory: Ints, rng: np.random.Generator) -> None:
        _play(self._shoe, self._holds, self._rules.pricing.line_of, self.pays, self._rules.earned, memory, block, rng)


@kernel
def _play(
    shoe: Shoe,
    holds: Ints,
    line_of: Ints,
    pays: Floats,
    earned: Ints,
    memory: Ints,
    block: Dealt,
    rng: np.random.Generator,
) -> None:
    showing = memory[0]
    for deal in range(len(block.fresh)):
        if block.fresh[deal]:
            showing[:] = memory[1]
        state, dealt, won = showing.sum() - len(showing), deal_class(shoe, rng), 0.0
        for play in range(len(showing)):
            line = block.lines[deal, play] = line_of[draw_category(shoe, dealt, holds[state, dealt], rng)]
            won, showing[play] = won + showing[play] * pays[line], earned[line]
        block.wins[deal] = won
