"""Real cards for a dealer whose holds depend on a state.

A deal is played as its class's representative, which has the same draws. That way a strategy is one hold a class.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.classify import classify
from pipeline.cards.dealing import draw_unseen, number_of
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined


class Shoe(NamedTuple):
    size: int
    removed: int  # The cards that a short deck lacks, as a mask.
    deals: Ints  # (classes, 5)
    class_of_hand: Ints
    category_of_hand: Ints

    @classmethod
    def of(cls, deck: Deck, category_of_hand: Ints) -> "Shoe":
        classes, class_of_hand = classify(deck)
        return cls(deck.size, deck.removed, classes.deals.astype(np.int8), class_of_hand, category_of_hand)


@inlined
def deal_class(shoe: Shoe, rng: np.random.Generator) -> int:
    return int(shoe.class_of_hand[number_of(draw_unseen(shoe.size, shoe.removed, HAND_SIZE, rng))])


@inlined
def draw_category(shoe: Shoe, deal: int, hold: int, rng: np.random.Generator) -> int:
    seen, held = shoe.removed, 0
    for position in range(HAND_SIZE):
        card = 1 << int(shoe.deals[deal, position])
        seen, held = seen | card, held | card * (int(hold) >> position & 1)
    return int(shoe.category_of_hand[number_of(held | draw_unseen(shoe.size, seen, HAND_SIZE - HOLD_SIZES[hold], rng))])
