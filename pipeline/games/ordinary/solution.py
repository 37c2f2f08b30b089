"""The ordinary game, solved: the engine's draw table, priced by one column of the paytable."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from pipeline.cards.dealing import draw_unseen, held_cards, number_of, spread_holds
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.engine.figures import Figures, conclude, total_up, total_up_best
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.optimizer import BestHolds, optimize
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.tables import categorize_hands
from pipeline.games.dealer import DEALS_AHEAD, Dealer, Draw, plain_dealer
from pipeline.games.odds import Chain, chances_of
from pipeline.games.solution import Solution
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel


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
        totals = total_up(self.table, self.pricing, self.table.outcomes_of(holds))
        return conclude(self.bet.paytable, self.bet.coins, totals)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return rank_deal(self.bet.paytable, self.bet.coins, deal, self.bet.plays)

    def chain(self, holds: Ints | None = None) -> Chain:
        played = self.best.outcomes if holds is None else self.table.outcomes_of(holds)
        return Chain.paid_by_line(self.bet, chances_of(self.table, self.pricing, played))

    def dealer(self, holds: Ints | None) -> Dealer:
        holds = OrdinarySolution(self.bet.net).best.holds if holds is None else holds
        return plain_dealer(self.bet, self.figures_with(holds), self._drawing(holds))

    def _drawing(self, holds: Ints) -> Draw:
        game, deck = self.bet.paytable.game, self.bet.paytable.deck
        line_of_hand = self.pricing.line_of.astype(np.uint8)[categorize_hands(game)[1]]
        return partial(_play, deck.size, deck.removed, spread_holds(deck, holds), line_of_hand)


@kernel
def _play(
    deck_size: int, removed: int, hold_of_deal: Ints, line_of_hand: Ints, all_lines: Ints, rng: np.random.Generator
) -> None:
    """A set of cards is a 64-bit mask. Each look-up has a loop of its own, so that its waits for memory overlap."""
    deals, holds = np.empty(DEALS_AHEAD, np.int64), np.empty(DEALS_AHEAD, np.int64)
    for start in range(0, len(all_lines), DEALS_AHEAD):
        lines = all_lines[start : start + DEALS_AHEAD]
        for deal in range(DEALS_AHEAD):
            deals[deal] = draw_unseen(deck_size, removed, HAND_SIZE, rng)
            holds[deal] = number_of(deals[deal])
        for deal in range(DEALS_AHEAD):
            holds[deal] = hold_of_deal[np.uint64(holds[deal])]
        for deal in range(DEALS_AHEAD):
            held, missing = held_cards(deals[deal], holds[deal]), HAND_SIZE - HOLD_SIZES[holds[deal]]
            for play in range(lines.shape[1]):
                lines[deal, play] = number_of(held | draw_unseen(deck_size, removed | deals[deal], missing, rng))
        for deal in range(DEALS_AHEAD):
            for play in range(lines.shape[1]):
                lines[deal, play] = line_of_hand[np.uint64(lines[deal, play])]
