"""A plain name for any hold, in the chart notation."""

import functools
from itertools import combinations, product

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import RANKS
from pipeline.charts.choices import load_choices
from pipeline.charts.language import Language
from pipeline.charts.vocabulary import made_hands, one_card
from pipeline.charts.wording import DISCARD_ALL, ONLY_WILDS
from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints


@functools.lru_cache(maxsize=2)
def shape_names(deck: Deck, high_cards: int) -> tuple[list[str], Ints]:
    """Lines that describe holds, and the first that fits each shape."""
    return cache.cached(__name__, repr((deck, high_cards)), lambda: _name_shapes(deck, high_cards))


def _name_shapes(deck: Deck, high_cards: int) -> tuple[list[str], Ints]:
    names = [DISCARD_ALL, ONLY_WILDS, *map(one_card, RANKS), *made_hands(deck.wild_count)[:-1]]
    names += [*(["high pair", "low pair"] if high_cards else []), "pair", "two pair"]
    names += [f"{size} of a kind with a 2-A kicker" for size in ("four", "three")]
    names += [f"{suits} {high}{low}" for suits in ("suited", "unsuited") for high, low in combinations("AKQJT", 2)]
    for hand, size in product(("royal", "straight flush", "flush", "straight"), (4, 3, 2)):
        gaps = (", no gaps", ", 1 gap", ", 2 gaps", ", 3+ gaps") if "straight" in hand else ("",)
        names += [f"{size} to a {hand}{count}" for count in gaps]
    names += ["4 to a natural royal", "3 to a natural royal", "pair with a 2-A kicker"]
    language = Language(load_choices(deck).shapes, high_cards)
    fits = np.array([*map(language.line, names), np.ones(len(language.highs), np.bool_)])
    return [*names, "other cards"], fits.argmax(axis=0)
