"""Video poker by brute force. Cards are text; a line is (kind, ranks, kickers)."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement

RANKS = "23456789TJQKA"
CARDS = [rank + suit for rank in RANKS for suit in "cdhs"]
STRAIGHTS = [set("A2345")] + [set(RANKS[low : low + 5]) for low in range(9)]
GROUPS = {"pair": 2, "three": 3, "four": 4, "five": 5}
PLAIN_NAMES = {
    "royal": "Royal Flush",
    "wild royal": "Wild Royal Flush",
    "five wilds": "Five Wilds",
    "straight flush": "Straight Flush",
    "full house": "Full House",
    "flush": "Flush",
    "straight": "Straight",
    "two pair": "Two Pair",
}


def line(kind, ranks=RANKS, kickers=""):
    return (kind, ranks, kickers)


def line_name(entry):
    kind, ranks, kickers = entry
    if kind in PLAIN_NAMES:
        return PLAIN_NAMES[kind]
    name = (
        f"{kind} of a kind" if ranks == RANKS and kind != "pair" else f"{kind} " + " or ".join(r + "s" for r in ranks)
    )
    return name + (" with " + " or ".join("Joker" if k == "*" else k for k in kickers) if kickers else "")


class Game:
    def __init__(self, pays, wild=(), jokers=0, without=""):
        self.pays = {entry: Fraction(pay) for entry, pay in pays.items()}
        self.wild_names, self.jokers = list(wild), jokers
        self.without = list(without)
        self.deck = [card for card in CARDS if card[0] not in without] + ["Jk"] * jokers
        self.wild = {card for card in self.deck if card == "Jk" or card in wild or card[0] in wild}
        self.wild_ranks = {rank for rank in RANKS if all(rank + suit in self.wild for suit in "cdhs")}
        self._best = cache(self._best_pay)

    def toml(self):
        pays = "".join(f'"{line_name(entry)}" = {float(pay)!r}\n' for entry, pay in self.pays.items())
        return f"wild = {self.wild_names}\njokers = {self.jokers}\nwithout = {self.without}\n[pays]\n{pays}"

    def pay(self, hand):
        naturals = [card for card in hand if card not in self.wild]
        wilds = sorted("*" if card == "Jk" else card[0] for card in hand if card in self.wild)
        suited = len({card[1] for card in naturals}) <= 1
        royal = suited and len({card[1] for card in hand}) == 1 and {card[0] for card in hand} == STRAIGHTS[-1]
        return self._best("".join(sorted(card[0] for card in naturals)), "".join(wilds), suited, royal)

    def _best_pay(self, naturals, wilds, suited, royal):
        return max(
            (pay for entry, pay in self.pays.items() if self._qualifies(entry, naturals, wilds, suited, royal)),
            default=0,
        )

    def _qualifies(self, entry, naturals, wilds, suited, royal):
        kind, ranks, kickers = entry
        if kind in ("royal", "five wilds"):
            return royal if kind == "royal" else len(wilds) == 5
        if kickers:
            splits = [(k, naturals.replace(k, "", 1), wilds) for k in kickers if k in naturals]
            splits += [(k, naturals, wilds.replace(k, "", 1)) for k in kickers if k in wilds]
            return any(self._has_group(r, 4, rest, spare) for k, rest, spare in splits for r in ranks if r != k)
        if kind in GROUPS:
            return any(self._has_group(rank, GROUPS[kind], naturals, wilds) for rank in ranks)
        in_deck = [rank for rank in RANKS if rank not in self.without]
        tries = (naturals + "".join(stand_ins) for stand_ins in combinations_with_replacement(in_deck, len(wilds)))
        return any(_is_plain(kind, ranks, suited, royal) for ranks in tries)

    def _has_group(self, rank, size, naturals, wilds):
        if size >= 4 and rank in self.wild_ranks:
            return wilds.count(rank) >= size
        return naturals.count(rank) + len(wilds) >= size

    def undealt(self, deal):
        return list((Counter(self.deck) - Counter(deal)).elements())

    def draws(self, deal, hold):
        """How many draws end in each pay."""
        return Counter(self.pay(tuple(hold) + draw) for draw in combinations(self.undealt(deal), 5 - len(hold)))

    def ev(self, deal, hold):
        draws = self.draws(deal, hold)
        return Fraction(sum(pay * count for pay, count in draws.items()), draws.total())


def _is_plain(kind, ranks, suited, royal):
    counts = [*sorted(Counter(ranks).values(), reverse=True), 0]
    straight = set(ranks) in STRAIGHTS
    return {
        "wild royal": suited and set(ranks) == STRAIGHTS[-1] and not royal,
        "straight flush": suited and straight,
        "full house": counts[:2] == [3, 2],
        "flush": suited,
        "straight": straight,
        "two pair": counts[1] >= 2,
    }[kind]


LOW_LINES = {line("straight flush"): 50, line("full house"): 9, line("flush"): 6, line("straight"): 4, line("three"): 3}
JACKS = {line("royal"): 800, line("four"): 25, **LOW_LINES, line("two pair"): 2, line("pair", "JQKA"): 1}
DEUCES = {
    line("royal"): 800,
    line("four", "2"): 200,
    line("wild royal"): 25,
    line("five"): 16,
    line("straight flush"): 10,
    line("four"): 4,
    line("full house"): 4,
    line("flush"): 3,
    line("straight"): 2,
    line("three"): 1,
}
