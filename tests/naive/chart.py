"""A player who reads a saved chart and does just what it says. Cards are text."""

import re
from collections import Counter
from functools import cache
from itertools import combinations

from tests.naive.poker import RANKS, STRAIGHTS

SIZES = {"pair": 2, "three": 3, "four": 4, "five": 5}
HANDS = ["two pair", "three of a kind", "straight", "flush", "full house", "four of a kind", "straight flush"]
HANDS += ["wild royal flush", "five of a kind", "royal flush"]
WORDS = {"aces": "A", "kings": "K", "queens": "Q", "jacks": "J", "deuces": "2"}


def ranks_in(text):
    ranks = set()
    for item in text.replace("10", "T").split(" or "):
        first, *last = [WORDS.get(word, word[0]) for word in item.split("-")]
        order = "A" + RANKS if first == "A" else RANKS
        ranks |= set(order[order.index(first) : order.index(last[0] if last else first) + 1])
    return ranks


def flush_penalties(kept, thrown):
    suits = {card[1] for card in kept}
    return sum({card[1]} == suits for card in thrown)


class Player:
    def __init__(self, text, wild):
        self.wild, self.lists, wilds = wild, {}, 0
        order = re.search(r"after that, ([^.]*)", text.replace("\n# ", " "))
        self.suits = re.findall(r"\b([cdhs])(?:lub|iamond|eart|pade)", order[1]) if order else "cdhs"
        self.wild_ranks = {rank for rank in RANKS if {rank + suit for suit in "cdhs"} <= wild}
        for row in filter(None, (row.split("#")[0].strip() for row in text.splitlines())):
            if row.startswith("high cards:"):
                self.high = set(row.split()[2:])
            elif row.startswith("bonus cards:"):
                self.bonus = set(row.split()[2:])
            elif row.startswith("["):
                wilds = ["no", "one", "two", "three", "four", "five"].index(row[1:].split()[0])
            elif ":" not in row:
                self.lists.setdefault(wilds, []).append(row)
        self.looks_at_discards = any(
            re.search("penalt|within", line) for lines in self.lists.values() for line in lines
        )
        self.first_line, self._is = cache(self._first_line), cache(self._is)

    def hold(self, deal):
        naturals, wilds = [card for card in deal if card not in self.wild], [card for card in deal if card in self.wild]

        def height(card):
            suited = [RANKS.index(other[0]) for other in naturals if other[1] == card[1]]
            return RANKS.index(card[0]), len(suited), sorted(suited, reverse=True), self.suits.index(card[1])

        naturals.sort(key=height, reverse=True)
        options = []
        for kept in (kept for size in range(len(naturals) + 1) for kept in combinations(naturals, size)):
            thrown = tuple(card for card in naturals if card not in kept) if self.looks_at_discards else ()
            options += [(self.first_line(len(wilds), kept, held, thrown), kept, held) for held in {len(wilds), 0}]
        first = min(options)[0]

        def tie_rule(option):
            _, kept, held = option
            penalties = min(flush_penalties(kept, [card for card in naturals if card not in kept]), 2)
            return (
                -len(kept) - held,
                penalties + self._gaps([card[0] for card in kept]),
                penalties,
                [*map(height, kept)],
            )

        _, kept, held = min((option for option in options if option[0] == first), key=tie_rule)
        return [*kept, *wilds[:held]]

    def _first_line(self, dealt_wilds, kept, wilds, thrown):
        ranks, suited = "".join(card[0] for card in kept), len({card[1] for card in kept}) <= 1
        discards = [card[0] for card in thrown], flush_penalties(kept, thrown)
        for number, line in enumerate(self.lists[dealt_wilds]):
            base, *conditions = line.split(", ")
            if "with a bonus card" in conditions and self.bonus.intersection(kept):
                conditions.remove("with a bonus card")
            elif "with a bonus card" in conditions:
                continue
            drops_wilds = base == "discard all" or "natural" in base
            fits = wilds == (0 if drops_wilds else dealt_wilds) and self._is(base, ranks, suited, wilds)
            if fits and all(self._meets(condition, ranks, discards) for condition in conditions):
                return number
        return 99

    def _straights(self, ranks):
        return [run for run in STRAIGHTS if set(ranks) <= run and len(set(ranks)) == len(ranks)]

    def _gaps(self, ranks):
        return 6 - len(ranks) - sum(not run & self.wild_ranks for run in self._straights(ranks))

    def _is(self, base, ranks, suited, wilds):
        size, counts = len(ranks) + wilds, sorted(Counter(ranks).values())
        draws = {"flush": suited, "straight": bool(self._straights(ranks))}
        draws |= {"straight flush": suited and draws["straight"], "royal": suited and set(ranks) <= STRAIGHTS[-1]}
        whole = {**draws, "royal flush": draws["royal"] and not wilds, "wild royal flush": draws["royal"]}
        whole["full house"] = counts in ([2, 3], [2, 2])
        if base in ("discard all", "only the wild cards"):
            return not ranks
        if base in whole:
            return size == 5 and whole[base]
        if base.removesuffix(" or better") in HANDS and base not in HANDS:
            return any(self._is(hand, ranks, suited, wilds) for hand in HANDS[HANDS.index(base[:-10]) :])
        if base == "two pair":
            return size == 4 and counts == [2, 2]
        if match := re.fullmatch(r"(\d) to a (?:natural )?(.*)", base):
            return size == int(match[1]) and bool(ranks) and draws[match[2]]
        if match := re.fullmatch(r"(\d) (suited |unsuited )?high cards?", base):
            all_high = len(set(ranks) & self.high) == len(ranks) == int(match[1])
            return all_high and match[2] in (None, "suited " if suited else "unsuited ")
        if match := re.fullmatch("(suited|unsuited) (.*)", base):
            return ranks in match[2].split(" or ") and suited == (match[1] == "suited")
        if match := re.fullmatch("(?:an?|one card from) (.*)", base):
            return len(ranks) == 1 and ranks in ranks_in(match[1])
        if base in ("high pair", "low pair"):
            return counts == [2] and (ranks[0] in self.high) == (base == "high pair")
        listed = r"\S+(?: or \S+)*"
        group = f"(pair|three|four|five)(?: of a kind|(?: of)? ({listed}))?(?: with an? ({listed}) kicker)?"
        match = re.fullmatch(group, base)
        allowed = ranks_in(match[2]) if match[2] else set(RANKS)
        return any(
            ranks.count(rank) + wilds == SIZES[match[1]]
            and (ranks.replace(rank, "") in ranks_in(match[3]) if match[3] else counts == [len(ranks)])
            for rank in allowed & set(ranks)
        )

    def _meets(self, condition, ranks, discards):
        highs, values = sum(rank in self.high for rank in ranks), [RANKS.index(rank) for rank in ranks]
        if match := re.fullmatch(r"(?:no|up to (\d)) (.*(?:gap|penalt).*)", condition):
            if "gap" in match[2]:
                return self._gaps(ranks) - highs * ("than" in match[2]) <= int(match[1] or 0)
            wanted = set().union(*self._straights(ranks)) - set(ranks)
            return (discards[1] if "flush" in match[2] else len(wanted & set(discards[0]))) <= int(match[1] or 0)
        if match := re.fullmatch(r"no discard within (\d) ranks?", condition):
            places = {rank: [RANKS.index(rank), *[-1] * (rank == "A")] for rank in RANKS}
            others = [place for rank in discards[0] if rank not in ranks for place in places[rank]]
            return all(
                abs(place - other) > int(match[1]) for rank in ranks for place in places[rank] for other in others
            )
        if match := re.fullmatch(r"(\d)\+? high cards", condition):
            return highs >= int(match[1])
        if match := re.fullmatch("(with|no) (.*)", condition):
            return bool(set(ranks) & ranks_in(match[2])) == (match[1] == "with")
        if condition.startswith("all"):
            return min(values) >= RANKS.index(condition[4])
        return max(values) <= RANKS.index(condition.removesuffix("-high or lower"))
