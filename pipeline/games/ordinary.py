"""The ordinary game, solved: the engine's draw table, priced by one column of the paytable.

A line may also depend on the deal, as a Dealt Royal does, or on the cards' places, as a Sequential Royal does. Such a
game's random cards are played as they lie, which is slower.
"""

from __future__ import annotations  # Or naming `np.random` would import it.

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from pipeline.cards.dealing import draw_unseen, held_cards, number_of, spread_holds
from pipeline.cards.notation import HAND_SIZE, card_name, format_cards
from pipeline.cards.subsets import HOLD_SIZES, HOLDS
from pipeline.cards.symmetry import DealClasses, relabel
from pipeline.engine.figures import Figures, conclude, total_up, total_up_best
from pipeline.engine.holds import RankedHolds, rank_deal, rank_holds
from pipeline.engine.optimizer import BestHolds, optimize
from pipeline.engine.places import ORDERS, OrderedDeals, OrderedDraws, final_sets, in_every_order
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.tables import categorize_hands, table_ignoring_places
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel

from .dealer import DEALS_AHEAD, Dealer, Draw, plain_dealer
from .odds import Chain, chances_of
from .solution import Solution
from .variant import Bet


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
        game, deck = self.bet.paytable.game, self.bet.paytable.deck
        if game.has_dealt_lines:
            draw = _as_they_lie(self.bet, self.table.classes, holds[:, None] >> np.arange(HAND_SIZE) & 1)
        else:
            line_of_hand = self.pricing.line_of.astype(np.uint8)[categorize_hands(game)[1]]
            draw = partial(_play, deck.size, deck.removed, spread_holds(deck, holds), line_of_hand)
        return plain_dealer(self.bet, self.figures_with(holds), draw)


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


class PlacesSolution(Solution):
    has_holds_by_class = False
    hold_depends_on = "the order of the cards"

    @cached_property
    def situations(self) -> OrderedDeals:
        paytable, coins = self.bet.paytable, self.bet.coins
        table = table_ignoring_places(paytable.game)
        return in_every_order(paytable.game, table, paytable.pays(coins), paytable.face_pays(coins))

    @cached_property
    def best(self) -> BestHolds:
        return optimize(self.situations.table, self.situations.pricing)

    @cached_property
    def figures(self) -> Figures:
        return self._figures_of(self.best)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        """The deal is taken in the order given."""
        paytable, game, coins = self.bet.paytable, self.bet.paytable.game, self.bet.coins
        relabelled, draws = relabel(game.deck, deal), OrderedDraws(game, table_ignoring_places(game))
        representative = sorted(relabelled, reverse=True)
        positions = [relabelled.index(card) for card in representative]
        outcomes = draws.table.hold_outcomes[:, draws.table.classes.row_of(representative)]
        fitting = draws.fitting(np.array(deal)[positions], np.array(positions))
        counts = draws.counts(outcomes, np.arange(HOLDS), np.tile(fitting, (HOLDS, 1)))
        # The draws after holding some cards are what is left of those after holding none.
        undealt = game.deck.card_count - HAND_SIZE
        unit = np.cumprod([1, *range(undealt - HAND_SIZE + 1, undealt + 1)])[HOLD_SIZES, None]
        by_line = price_paytable(draws.categories, paytable, coins).by_line(counts) // unit
        names = [card_name(card) for card in deal]
        holds = rank_holds(game, paytable.pays(coins), by_line.tolist(), names, positions, self.bet.plays)
        return RankedHolds(format_cards(representative), holds)

    def chain(self, holds: Ints | None = None) -> Chain:
        return Chain.paid_by_line(self.bet, chances_of(self.best.table, self.best.pricing, self.best.outcomes))

    def dealer(self, holds: Ints | None) -> Dealer:
        net = PlacesSolution(self.bet.net)
        classes = net.situations.table.classes
        by_place = ORDERS.argsort(axis=1)[net.situations.orders]
        deals = np.take_along_axis(classes.deals, by_place, 1)
        held = net.best.holds[:, None] >> by_place & 1
        return plain_dealer(
            self.bet, self._figures_of(net.best), _as_they_lie(self.bet, DealClasses(deals, classes.weights), held)
        )

    def _figures_of(self, best: BestHolds) -> Figures:
        pricing = price_paytable(best.table.categories, self.bet.paytable, self.bet.coins)
        return conclude(self.bet.paytable, self.bet.coins, total_up(best.table, pricing, best.outcomes))


def _as_they_lie(bet: Bet, classes: DealClasses, held: Ints) -> Draw:
    """Each class's deal is played for all that have the same draws. `held` (classes, 5) says which cards are kept."""
    paytable, up_to = bet.paytable, np.cumsum(classes.weights, dtype=np.int64)

    def draw(lines: Ints, rng: np.random.Generator) -> None:
        rows = np.searchsorted(up_to, rng.integers(up_to[-1], size=len(lines)), "right").repeat(bet.plays)
        dealt, is_held = classes.deals[rows], held[rows] > 0
        hands = np.where(is_held, dealt, _undealt(np.array(paytable.deck.cards), dealt, rng))
        sets, set_of = np.unique(
            final_sets(paytable.game, hands, is_held.sum(axis=1) == HAND_SIZE), return_inverse=True
        )
        lines[:] = price_paytable(sets, paytable, bet.coins).line_of[set_of].reshape(lines.shape)

    return draw


def _undealt(cards: Ints, deals: Ints, rng: np.random.Generator) -> Ints:
    """One of these cards for each place. One that has been seen is drawn again."""
    draws, seen = np.empty(deals.shape, np.int64), (1 << deals.astype(np.int64)).sum(axis=1)
    for place in range(HAND_SIZE):
        rows = np.arange(len(deals))
        while len(rows):
            draws[rows, place] = cards[rng.integers(len(cards), size=len(rows))]
            rows = rows[seen[rows] >> draws[rows, place] & 1 > 0]
        seen |= 1 << draws[:, place]
    return draws
