"""Helpers for cutting paytables into units."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.cards.deck import Deck
from pipeline.paytable.model import Paytable


class Numbered(NamedTuple):
    number: int  # Its place among the part's paytables, and so that of its files.
    paytable: Paytable


def by_game(paytables: Sequence[Paytable], most: int) -> list[tuple[Numbered, ...]]:
    """Groups of at most `most` paytables that share a deck and lines, as even in size as can be."""
    games = defaultdict(list)
    for number, paytable in enumerate(paytables):
        games[paytable.game].append(Numbered(number, paytable))
    groups = []
    for members in games.values():
        count = math.ceil(len(members) / most)
        groups += [tuple(members[start::count]) for start in range(count)]
    return groups


def class_count(deck: Deck) -> float:
    """Roughly how many classes of deals a deck has."""
    return deck.deal_count / math.prod(math.factorial(len(suits)) for suits in deck.suit_groups)
