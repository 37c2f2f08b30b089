"""Feature games by brute force on 16 cards, where suits play no part. A state is spelt out in full, play by play."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb, prod

import numpy as np

DECK = [rank + suit for rank in "235A" for suit in "cdhs"]
PAYS = {"Four Aces": 13, "Four of a Kind": 5, "Full House": 2, "Three of a Kind": 1, "Two Pair": 0.25}
LINES = [*PAYS, "Nothing"]
HANDS = list(combinations(DECK, 5))


def toml(feature="", pays=PAYS):
    lines = "".join(f'"{hand}" = {pay}\n' for hand, pay in pays.items())
    return f'without = ["4", "6-K"]\n{feature}\n[pays]\n{lines}'


def ranks(cards):
    return "".join(sorted(card[0] for card in cards))


def line_of(hand):
    (rank, most), (_, second) = Counter(ranks(hand)).most_common(2)
    if most == 4:
        return "Four Aces" if rank == "A" else "Four of a Kind"
    return {(3, 2): "Full House", (3, 1): "Three of a Kind", (2, 2): "Two Pair"}.get((most, second), "Nothing")


def quick_line_of(hand):
    rank, most = Counter(ranks(hand)).most_common(1)[0]
    others = sum(1 if other == "A" else int(other) for other in ranks(hand) if other != rank)
    return "Four of a Kind" if most == 3 and rank != "A" and others == int(rank) else line_of(hand)


@cache
def deals(score=line_of):
    """By a deal's ranks: its chance, and for the ranks of each hold the chance of every line."""
    lines, found = [LINES.index(score(hand)) for hand in HANDS], {}
    for name, count in Counter(map(ranks, HANDS)).items():
        deal = next(set(hand) for hand in HANDS if ranks(hand) == name)
        draws = {}
        for hand, line in zip(HANDS, lines, strict=True):
            draws.setdefault(frozenset(deal.intersection(hand)), [0] * len(LINES))[line] += 1
        holds = {ranks(held): [Fraction(n, sum(counts)) for n in counts] for held, counts in draws.items()}
        found[name] = Fraction(count, len(HANDS)), holds
    return found


def value(chances, pays=PAYS):
    return sum(chance * Fraction(pays.get(line, 0)) for line, chance in zip(LINES, chances, strict=True))


def best_hold(deal, pays=PAYS, score=line_of):
    holds = deals(score)[ranks(deal)][1]
    return max(holds, key=lambda held: value(holds[held], pays))


def best_chances(deal, pays=PAYS, score=line_of):
    return deals(score)[ranks(deal)][1][best_hold(deal, pays, score)]


def line_chances(pays=PAYS, score=line_of):
    return sum(chance * np.array(best_chances(deal, pays, score)) for deal, (chance, _) in deals(score).items())


def dream_card_win():
    fours = Counter(map(ranks, combinations(DECK, 4)))
    best = {four: max(value(best_chances(four + r)) for r in "235A" if four.count(r) < 4) for four in fours}
    return sum(count * best[four] for four, count in fours.items()) / comb(len(DECK), 4)


def pick_em_return():
    @cache
    def pile(held, passed):
        rest = list((Counter(ranks(DECK)) - Counter(held + passed)).elements())
        pays = [Fraction(PAYS.get(line_of((*held, *draw)), 0)) for draw in combinations(rest, 2)]
        return sum(pays) / len(pays)

    shown = [(own, tops) for own in combinations(DECK, 2) for tops in combinations(sorted(set(DECK) - set(own)), 2)]
    return sum(max(pile(ranks((*own, a)), b[0]), pile(ranks((*own, b)), a[0])) for own, (a, b) in shown) / len(shown)


def keep(deal, held_ranks):
    """The cards of a deal that have these ranks."""
    return [card for rank, n in Counter(held_ranks).items() for card in [c for c in deal if c[0] == rank][:n]]


def draw(deal, held, rng):
    return held + rng.sample([card for card in DECK if card not in deal], 5 - len(held))


class UltimateX:
    def __init__(self, plays, multipliers):
        self.plays, self.multipliers, self.start = plays, multipliers, (1,) * plays

    def stake(self, state):
        return 2 * self.plays

    def step(self, state, lines):
        """The win, and the chance of each next state."""
        win = sum(PAYS.get(line, 0) * multiplier for line, multiplier in zip(lines, state, strict=True))
        return win, {tuple(self.multipliers.get(line, 1) for line in lines): 1}

    def text(self, state):
        return ",".join(map(str, state))


class BonusStreak(UltimateX):
    def __init__(self, plays, streaks, top):
        self.plays, self.streaks, self.top, self.start = plays, streaks, top, ((),) * plays

    def step(self, state, lines):
        win, after = 0, []
        for line, queue in zip(lines, map(list, state), strict=True):
            win += PAYS.get(line, 0) * (queue.pop(0) if queue else 1)
            if line in self.streaks:
                queue = [self.top for _ in queue] if queue else self.streaks[line]
            after.append(tuple(queue))
        return win, {tuple(after): 1}

    def text(self, state):
        return ",".join("-".join(map(str, queue)) for queue in state)


class Ladder:
    """The game of modes in `TOML`, written out again as code."""

    TOML = """
        [modes.base]
        bet = 9
        next = { "Four of a Kind" = "frenzy", "Full House" = { free = "1/3", base = "2/3" } }
        [modes.free]
        bet = 0
        multiplier = 2
        next = { "Three of a Kind" = "free", win = { frenzy = 0.1, base = 0.9 }, nothing = "base" }
        [modes.frenzy]
        bet = 9
        lasts = 2
        then = "free"
        pays = { "Three of a Kind" = 3 }
        next = { "Four Aces" = "base" }
    """
    plays, start, text = 1, "base", str

    def stake(self, state):
        return 0 if state == "free" else 9 / 5

    def step(self, state, lines):
        (line,) = lines
        pay = PAYS.get(line, 0)
        if state == "base":
            after = {"free": 1 / 3, "base": 2 / 3} if line == "Full House" else {"base": 1}
            return pay, {"frenzy:2": 1} if line.startswith("Four") else after
        if state == "free":
            after = {"frenzy:2": 0.1, "base": 0.9} if pay else {"base": 1}
            return 2 * pay, {"free": 1} if line == "Three of a Kind" else after
        pay = 3 if line in ("Three of a Kind", "Full House") else pay  # A full house contains three of a kind.
        return pay, {"base" if line == "Four Aces" else "frenzy:1" if state == "frenzy:2" else "free": 1}


class Solved:
    """Value iteration for a trial return, which is then moved until the game breaks even against it."""

    def __init__(self, game):
        self.game, self.states, endings = game, [game.start], list(product(LINES, repeat=game.plays))
        for state in self.states:
            self.states += sorted({later for e in endings for later in game.step(state, e)[1]} - set(self.states))
        steps = [[game.step(state, ending) for ending in endings] for state in self.states]
        wins = np.array([[win for win, _ in row] for row in steps], float)
        moves = np.array([[[after.get(later, 0) for later in self.states] for _, after in row] for row in steps], float)
        stakes, weights = (
            np.array(list(map(game.stake, self.states))),
            np.array([float(c) for c, _ in deals().values()]),
        )
        ends = [
            np.array([list(map(prod, product(map(float, lines), repeat=game.plays))) for lines in holds.values()])
            for _, holds in deals().values()
        ]
        self.rtp, self.values = 0, np.zeros(len(stakes))
        for _ in range(5):
            for _ in range(80):
                by_ending = (wins + moves @ self.values).T
                worths = [each @ by_ending for each in ends]
                better = weights @ [worth.max(axis=0) for worth in worths] - self.rtp * stakes
                self.values = (self.values + better - better[0]) / 2
            played = np.tensordot(weights, [e[w.argmax(axis=0)] for e, w in zip(ends, worths, strict=True)], 1)
            chain = np.einsum("se,set->st", played, moves)
            self.chances = np.linalg.matrix_power(chain, 512)[0]
            flow = self.chances[:, None] * played
            self.rtp = (flow * wins).sum() / (self.chances @ stakes)
        self._worths = dict(zip(deals(), worths, strict=True))
        self.variance = ((flow * wins**2).sum() - (flow * wins).sum() ** 2) / game.plays
        self.hit_frequency = flow.sum(axis=0) @ [ending[0] != "Nothing" for ending in endings]
        excess = wins - self.rtp * stakes[:, None]
        carried, later = np.einsum("se,set->t", flow * excess, moves), (played * excess).sum(axis=1)
        lagged = sum(carried @ np.linalg.matrix_power(chain, lag) @ later for lag in range(150))
        self.long_run_variance = ((flow * excess**2).sum() + 2 * lagged) / game.plays

    def costs(self, deal, state):
        """By the ranks of each hold."""
        worths = self._worths[ranks(deal)][:, self.states.index(state)]
        return dict(zip(deals()[ranks(deal)][1], worths.max() - worths, strict=True))


def play(solved, count, seed):
    """The stake and the win of each deal, with real cards."""
    rng, game, state = random.Random(seed), solved.game, solved.game.start
    for _ in range(count):
        deal = rng.sample(DECK, 5)
        costs = solved.costs(deal, state)
        held = keep(deal, min(costs, key=costs.get))
        win, after = game.step(state, [line_of(draw(deal, held, rng)) for _ in range(game.plays)])
        yield game.stake(state), win
        state = rng.choices(list(after), list(after.values()))[0]
