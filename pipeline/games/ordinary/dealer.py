"""The ordinary game with random cards. A set of cards is a 64-bit mask."""

import numpy as np

from pipeline.cards.dealing import draw_unseen, held_cards, number_of, spread_holds
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.engine.figures import Figures
from pipeline.engine.tables import categorize_hands
from pipeline.games.dealer import DEALS_AHEAD, PlainDealer
from pipeline.games.variant import Bet
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel


class OrdinaryDealer(PlainDealer):
    def __init__(self, bet: Bet, expected: Figures, holds: Ints, line_of_category: Ints) -> None:
        super().__init__(bet, expected)
        self._hold_of_deal = spread_holds(bet.paytable.deck, holds)
        self._line_of_hand = line_of_category.astype(np.uint8)[categorize_hands(bet.paytable.game)[1]]

    def draw(self, lines: Ints, rng: np.random.Generator) -> None:
        deck = self.bet.paytable.deck
        _play(deck.size, deck.removed, self._hold_of_deal, self._line_of_hand, lines, rng)


@kernel
def _play(
    deck_size: int, removed: int, hold_of_deal: Ints, line_of_hand: Ints, all_lines: Ints, rng: np.random.Generator
) -> None:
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
