"""Split Card by the letter of its rules. A split card is text such as "Jc/Qc"."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from tests.naive.poker import CARDS, RANKS

CASES = [(card, RANKS[(RANKS.index(card[0]) + step) % 13] + card[1]) for card in CARDS for step in (-1, 0, 1)]


def pay(game, hand, case):
    """`hand` has the original card, which shows its second face too."""
    card, second = case
    return max(map(game.pay, combinations([*hand, second], 5))) if card in hand else game.pay(hand)


def possible_cases(deal):
    split = next((card.split("/") for card in deal if "/" in card), None)
    return [case for case in CASES if case[0] not in deal and (not split or sorted(case) == sorted(split))]


def ev(game, deal, hold):
    pays = Counter()
    for case in possible_cases(deal):
        real_deal, real_hold = ([case[0] if "/" in card else card for card in cards] for cards in (deal, hold))
        for draw in combinations(game.undealt(real_deal), 5 - len(hold)):
            pays[pay(game, [*real_hold, *draw], case)] += 1
    return Fraction(sum(paid * count for paid, count in pays.items()), pays.total())


def play(game, rng, rate, choose_hold):
    """One game from a shuffled deck. Returns the pay."""
    case, is_dealt = rng.choice(CASES), rng.random() < rate
    others = [card for card in game.deck if card != case[0]]
    deal = [case[0], *rng.sample(others, 4)] if is_dealt else rng.sample(others, 5)
    shown = ["/".join(case) if card == case[0] else card for card in deal]
    hold = [deal[shown.index(card)] for card in choose_hold(shown)]
    return pay(game, hold + rng.sample(game.undealt(deal), 5 - len(hold)), case)
