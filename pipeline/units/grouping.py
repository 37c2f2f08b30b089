"""Helpers for cutting paytables into units."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline.cards.deck import Deck
from pipeline.paytable.model import Paytable

WORKER_BYTES = 200_000_000  # What a worker holds before it takes any unit.


class Numbered(NamedTuple):
    number: int  # Its place among the part's paytables.
    paytable: Paytable


def by_game(paytables: Sequence[Paytable], most: int | Callable[[Deck], int]) -> list[tuple[Numbered, ...]]:
    """Runs of at most `most` paytables that share a deck and lines, as even in size as can be."""
    games = defaultdict(list)
    for number, paytable in enumerate(paytables):
        games[paytable.game].append(Numbered(number, paytable))
    groups = []
    for game, members in games.items():
        count = math.ceil(len(members) / (most(game.deck) if callable(most) else most))
        ends = [len(members) * group // count for group in range(count + 1)]
        groups += [tuple(members[start:end]) for start, end in pairwise(ends)]
    return groups


def class_count(deck: Deck) -> float:
    """Roughly how many classes of deals a deck has."""
    return deck.deal_count / math.prod(math.factorial(len(suits)) for suits in deck.suit_groups)
