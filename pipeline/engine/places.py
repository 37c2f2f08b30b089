"""Hands whose cards must lie in given places: sequential and reversible royals, and ACE$.

A *layout* gives each card of such a hand its place. The draw table counts the draws that could make the hand, in any
order. A hold *fits* a layout if every card that it keeps lies in its place, and then one order of the cards drawn
completes it. Dealt Th 4c Qh 4d 9s, holding the ten and the queen fits the rising royal, and one of the six orders of
Jh Kh Ah makes it. Dealt Qh 4c Th 4d 9s, no order does.

So a class of deals has a few *situations*, by which of its cards lie in their places, and each has its own best hold.
`in_every_order` gives a draw table with a row for each, which the optimizer takes like any other. Only the cards of
holds that could win with these pays are told apart, which keeps that table small.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

import numpy as np

from pipeline.cards.notation import ACE, HAND_SIZE, JOKER, MAX_JOKERS, TEN
from pipeline.cards.subsets import HOLD_BITS, HOLD_SIZES, HOLDS
from pipeline.cards.symmetry import DealClasses
from pipeline.errors import InputError
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import Kind, Order
from pipeline.runtime.arrays import Bools, Ints

from .pricing import Pricing, price
from .scoring import line_sets
from .shortlist import distinct_rows
from .tables import DrawTable

ORDERS = np.array(list(permutations(range(HAND_SIZE))))  # (120, 5) the place of each card

_NOWHERE = HAND_SIZE
_RANK, _SUIT = np.divmod(np.arange(JOKER + MAX_JOKERS), 4)  # By card.
_ROYALS = np.where((_RANK >= TEN) & (_RANK <= ACE), [_RANK - TEN, ACE - _RANK], _NOWHERE)  # Rising, and falling.
_ACES = np.where(_RANK == ACE, [_SUIT, _SUIT + 1], [[4], [0]])  # On the left and on the right, with any fifth card.
_LAYOUTS = np.vstack([_ROYALS, _ACES]).astype(np.int8)  # (layouts, cards) the place of each
_ORDERS_DRAWN = np.array([math.factorial(HAND_SIZE - size) for size in HOLD_SIZES])  # By hold.
_MARGIN = 1 - 1e-5  # Holds are ruled out by sums of floats, so only if they lose by more than rounding.


def _lines_of_layouts(game: Game) -> Ints:
    """For each of _LAYOUTS, the lines that it makes, as a mask."""
    lines = np.zeros(len(_LAYOUTS), np.int64)
    for line, pattern in enumerate(game.patterns):
        if pattern.order:
            royals = [0, 1] if pattern.order == Order.REVERSIBLE else [0]
            lines[[2, 3] if pattern.kind == Kind.FOUR_OF_A_KIND else royals] |= 1 << line
    return lines


def final_sets(game: Game, hands: Ints, are_dealt: Bools | bool) -> Ints:
    """As `line_sets`, for hands whose cards stand as they lie."""
    lie_so = (_LAYOUTS[:, hands] == np.arange(HAND_SIZE)).all(axis=2)
    lines = _lines_of_layouts(game)
    missed = np.bitwise_or.reduce(lines) & ~np.bitwise_or.reduce(lines[:, None] * lie_so)
    return np.asarray(line_sets(game, hands, are_dealt) & ~missed)


class OrderedDraws:
    """Turns the outcomes of a table that ignores order into counts of the draws in each of their orders."""

    def __init__(self, game: Game, table: DrawTable) -> None:
        self.table, self.scale = table, math.perm(game.deck.card_count - HAND_SIZE, HAND_SIZE)
        lines = _lines_of_layouts(game)
        self.layouts = _LAYOUTS[lines > 0]
        out_of_order = table.categories & ~np.bitwise_or.reduce(lines)
        in_order = out_of_order | table.categories & lines[lines > 0, None]
        self.categories = np.unique([out_of_order, *in_order])
        self.plain: Ints = np.equal.outer(out_of_order, self.categories).astype(np.int64)  # (the table's, ours)
        self.moves: Ints = np.equal.outer(in_order, self.categories) - self.plain  # The same for each layout.

    def fitting(self, deals: Ints, orders: Ints) -> Ints:
        """(..., layouts) masks of the cards of deals (..., 5) that lie in their places, given the place of each."""
        return np.asarray(np.moveaxis((self.layouts[:, deals] == orders) @ HOLD_BITS, 0, -1))

    def counts(self, outcomes: Ints, holds: Ints, fitting: Ints) -> Ints:
        """(n, categories) for n of the table's outcomes, each with its hold and the cards that are in place."""
        draws = self.table.outcomes[outcomes].astype(np.int64) * (self.scale // self.table.scale)
        counts, one_order = draws @ self.plain, draws // _ORDERS_DRAWN[holds, None]
        for moves, in_place in zip(self.moves, fitting.T, strict=True):
            counts += (holds & ~in_place == 0)[:, None] * (one_order @ moves)
        return counts


@dataclass(frozen=True)
class OrderedDeals:
    table: DrawTable  # Its classes are situations, weighted by deals in each of their orders.
    pricing: Pricing
    orders: Ints  # (situations,) one of ORDERS that puts the representative in each


def in_every_order(
    game: Game, table: DrawTable, pays: Sequence[Fraction], face_pays: Sequence[Fraction]
) -> OrderedDeals:
    draws = OrderedDraws(game, table)
    pricing = price(draws.categories, pays, face_pays)
    if int(pricing.pays.max()) * draws.scale >= 2**63:
        raise InputError("these pays are too large for their number of decimal places. Round them.")
    holds, classes = _holds_that_order_matters_to(draws, pricing)
    watched = np.zeros(len(table.classes), np.int64)
    np.bitwise_or.at(watched, classes, holds)
    class_of, orders, weights = _situations(draws.layouts, table.classes.deals, watched)

    # Those holds get new outcomes in each situation of their class. Every other keeps its own, out of order.
    hold_outcomes = table.hold_outcomes.take(class_of, axis=1)
    starts = np.searchsorted(class_of, np.arange(len(watched) + 1))
    fitting = draws.fitting(table.classes.deals[class_of], ORDERS.astype(np.int8)[orders])
    outcomes = [(table.outcomes.astype(np.float64) @ draws.plain).astype(np.int32) * (draws.scale // table.scale)]
    for hold in np.unique(holds):  # One at a time, as a large jackpot gives millions of situations.
        _, rows = _spread(starts, classes[holds == hold])
        fits = (hold & ~fitting[rows] == 0) * (HOLDS - 1)
        cases, case_of = distinct_rows(np.column_stack([hold_outcomes[hold, rows], fits]))
        hold_outcomes[hold, rows] = sum(map(len, outcomes)) + case_of
        outcomes.append(draws.counts(cases[:, 0], np.full(len(cases), hold), cases[:, 1:]).astype(np.int32))
    situations = DealClasses(table.classes.deals[class_of], table.classes.weights[class_of] * weights)
    ordered = DrawTable(situations, draws.categories, np.vstack(outcomes), hold_outcomes, draws.scale)
    return OrderedDeals(ordered, pricing, orders)


def _holds_that_order_matters_to(draws: OrderedDraws, pricing: Pricing) -> tuple[Ints, Ints]:
    """The holds that can draw a hand with places and are best in some order, and the class of each."""
    table, outcomes = draws.table, draws.table.outcomes.astype(np.float32)
    gains = (draws.moves @ pricing.pays).astype(np.float32)  # A tax can make one negative.
    plain = outcomes @ (draws.plain @ pricing.pays).astype(np.float32)
    most, least = outcomes @ gains.clip(min=0).sum(axis=0), outcomes @ gains.clip(max=0).sum(axis=0)
    can_draw_one = table.outcomes[:, draws.moves.any(axis=(0, 2))].sum(axis=1) > 0
    by_hold = list(zip(table.hold_outcomes, _ORDERS_DRAWN, strict=True))
    floor = np.max([(plain + least / orders)[own] for own, orders in by_hold], axis=0)  # What each class is sure of.
    matters = [can_draw_one[own] & ((plain + most / orders)[own] >= floor * _MARGIN) for own, orders in by_hold]
    holds, classes = np.nonzero(matters)
    return holds, classes


def _situations(layouts: Ints, deals: Ints, watched: Ints) -> tuple[Ints, Ints, Ints]:
    """For each situation: its class, one of its orders, and how many of them it has. Classes ascend."""
    wanted = np.where(watched[:, None] & HOLD_BITS > 0, layouts[:, deals], _NOWHERE)  # (layouts, classes, 5)
    kinds, kind_of = distinct_rows(wanted.transpose(1, 0, 2).reshape(len(deals), -1))
    in_place = (kinds[:, None] == np.tile(ORDERS, len(layouts))) @ (1 << np.arange(kinds.shape[1]))  # (kinds, orders)
    keys = in_place + (np.arange(len(kinds))[:, None] << kinds.shape[1])
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    kind, order = np.divmod(firsts, len(ORDERS))
    class_of, found = _spread(np.searchsorted(kind, np.arange(len(kinds) + 1)), kind_of)
    return class_of, order[found], counts[found].astype(np.int32)


def _spread(starts: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Every row of each listed group, whose rows begin at `starts`: its group's index in the list, and the row."""
    sizes = np.diff(starts)[groups]
    which = np.repeat(np.arange(len(groups)), sizes)
    return which, starts[groups][which] + np.arange(len(which)) - (np.cumsum(sizes) - sizes)[which]
