"""High/Low by trying every card for the bug. Cards are text; larger tuples win."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from tests.naive.poker import CARDS, RANKS

DECK = [*CARDS, "Jk"]
LOW_ORDER = "A2345678"


def _groups(values):
    pairs = sorted(((count, value) for value, count in Counter(values).items()), reverse=True)
    return [count for count, _ in pairs], [value for _, value in pairs]


def _natural_high(cards):
    counts, values = _groups(RANKS.index(card[0]) for card in cards)
    values = [3, 2, 1, 0, -1] if values == [12, 3, 2, 1, 0] else values
    straight = len(values) == 5 and values[0] - values[4] == 4
    flush = len(values) == 5 and len({card[1] for card in cards}) == 1
    shape = [3, 1, 2] if flush and not straight else [4, 2] if flush else [3, 1, 1, 1] if straight else counts
    return shape, values, straight or flush


def high(cards):
    """The value, and the cards as they play."""
    others = [card for card in cards if card != "Jk"]
    tries = [[*others, card] for card in CARDS if card not in others] if "Jk" in cards else []
    completed = [hand for hand in tries if _natural_high(hand)[2]]
    played = max(completed, key=_natural_high) if completed else [*others, "A?"] if tries else others
    return _natural_high(played)[:2], played


def low(cards, rules):
    ranks = [card[0] for card in high(cards)[1]]
    if rules == "cardroom" and "Jk" in cards:
        ranks[4] = next(rank for rank in LOW_ORDER if rank not in ranks[:4])
    if not set(ranks) <= set(LOW_ORDER) or (rules == "cardroom" and len(set(ranks)) < 5):
        return None
    counts, values = _groups(map(LOW_ORDER.index, ranks))
    return [-count for count in counts], [-value for value in values]


def shares(hands, rules):
    highs, lows = [high(hand)[0] for hand in hands], [low(hand, rules) for hand in hands]
    contests = [highs, lows if any(lows) else highs]
    bests = [max(filter(None, values)) for values in contests]
    return [
        sum(
            Fraction(values[seat] == best, 2 * values.count(best)) for values, best in zip(contests, bests, strict=True)
        )
        for seat in range(len(hands))
    ]


def all_draws(holds, stub):
    if not holds:
        yield []
        return
    for draw in combinations(stub, 5 - len(holds[0])):
        for rest in all_draws(holds[1:], [card for card in stub if card not in draw]):
            yield [[*holds[0], *draw], *rest]
