"""Helpers for cutting paytables into units."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.cards.deck import Deck
from pipeline.paytable.model import Paytable

WORKER_BYTES = 200_000_000  # What a worker holds before it takes any unit.


class Numbered(NamedTuple):
    number: int  # Its place among the part's paytables.
    paytable: Paytable


def by_game(paytables: Sequence[Paytable], most: int) -> list[tuple[Numbered, ...]]:
    """Runs of at most `most` paytables that share a deck and lines."""
    games = defaultdict(list)
    for number, paytable in enumerate(paytables):
        games[paytable.game].append(Numbered(number, paytable))
    return [tuple(members[some]) for members in games.values() for some in even_slices(len(members), most)]


def even_slices(length: int, most: int) -> list[slice]:
    """As few as can have at most `most` members each, and as even in size as can be."""
    count = math.ceil(length / most)
    return [slice(length * each // count, length * (each + 1) // count) for each in range(count)]


def class_count(deck: Deck) -> float:
    """Roughly how many classes of deals a deck has."""
    return deck.deal_count / math.prod(math.factorial(len(suits)) for suits in deck.suit_groups)
