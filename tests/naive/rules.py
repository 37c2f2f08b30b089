"""A game of rules by brute force on 16 cards, straight from the words of its file. Suits play no part."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, reduce
from itertools import product

import numpy as np

from tests.naive.features import HANDS, PAYS, ranks

FINALS = sorted(set(map(ranks, HANDS)))


@cache
def deals():
    """By a deal's ranks: its chance, and for the ranks of each hold the chance of each of FINALS."""
    found = {}
    for name, count in Counter(map(ranks, HANDS)).items():
        deal, draws = next(set(hand) for hand in HANDS if ranks(hand) == name), defaultdict(Counter)
        for hand in HANDS:
            draws[frozenset(deal.intersection(hand))][ranks(hand)] += 1
        holds = {ranks(held): np.array([own[final] for final in FINALS]) / own.total() for held, own in draws.items()}
        found[name] = count / len(HANDS), holds
    return found


def line_of(hand, pays):
    (rank, most), (_, second) = Counter(hand).most_common(2)
    made = {
        "Four Aces": most == 4 and rank == "A",
        "Four of a Kind": most == 4,
        "Full House": (most, second) == (3, 2),
        "Three of a Kind": most >= 3,
        "Two Pair": second >= 2,
    }
    return max((line for line in made if made[line]), key=pays.get, default=None)


def meets(condition, hand, pays):
    line = line_of(hand, pays)
    if isinstance(condition, list):
        return any(meets(each, hand, pays) for each in condition)
    if isinstance(condition, dict):
        return all(among(hand.count(rank), count) for rank, count in condition.items())
    words = {"any": True, "win": pays.get(line, 0) > 0, "nothing": not pays.get(line, 0)}
    words |= {"Four of a Kind": line in ("Four Aces", "Four of a Kind"), "Four 2s": hand.count("2") == 4}
    return words.get(condition, condition == line)


def among(value, wanted):
    if isinstance(wanted, dict):
        return wanted["from"] <= value <= wanted["to"]
    return value in wanted if isinstance(wanted, list) else value == wanted


class Game:
    def __init__(self, document):
        self.document, self.counters, self.rules = document, document.get("counters", {}), document["rules"]
        self.start = tuple(values[0] for values in self.counters.values())

    def allows(self, rule, state):
        shown = dict(zip(self.counters, state, strict=True))
        return all(among(shown[name], wanted) for name, wanted in rule.get("if", {}).items())

    def stake(self, state):
        bets = [rule["bet"] for rule in self.rules if "bet" in rule and self.allows(rule, state)]
        return [self.document.get("bet", 5), *bets][-1] * self.document.get("plays", 1)

    def amounts(self, amount, state):
        if isinstance(amount, dict):
            return [(weight / sum(amount.values()), float(value)) for value, weight in amount.items()]
        return [(1, state[list(self.counters).index(amount)] if isinstance(amount, str) else amount)]

    def rolls(self, rule, state):
        """Each chance, with the multiplier, the prize and the extra plays."""
        tables = [
            self.amounts(rule.get(key, none), state)
            for key, none in (("multiply", None), ("prize", 0), ("extra_plays", 0))
        ]
        return [(a * b * c, times, prize, int(extra)) for (a, times), (b, prize), (c, extra) in product(*tables)]

    def moves(self, rule, state):
        state, names = list(state), list(self.counters)
        for name, step in rule.get("step", {}).items():
            values = self.counters[name]
            state[names.index(name)] = values[
                min(max(values.index(state[names.index(name)]) + step, 0), len(values) - 1)
            ]
        for name, amount in rule.get("set", {}).items():
            at = names.index(name)
            return [(chance, (*state[:at], value, *state[at + 1 :])) for chance, value in self.amounts(amount, state)]
        return [(1, tuple(state))]

    def tree(self, deal, state, at=0, pays=PAYS, times=(), each=0, once=0, extra=0):
        """("chance", [(chance, tree)]), ("offer", [declined, taken]) or ("hold", what its ending depends on)."""
        if at == len(self.rules):
            late = tuple(
                number
                for number, rule in enumerate(self.rules)
                if "final" in rule and self.allows(rule, state) and meets(rule.get("dealt", "any"), deal, pays)
            )
            return "hold", (state, tuple(pays.items()), times, each, once, extra, late)
        rule, skipped = self.rules[at], self.tree(deal, state, at + 1, pays, times, each, once, extra)
        if "final" in rule or not (self.allows(rule, state) and meets(rule.get("dealt", "any"), deal, pays)):
            return skipped
        own = {"Four Aces": rule["pays"]["Four of a Kind"]} if "Four of a Kind" in rule.get("pays", {}) else {}
        per_play, branches = rule.get("per") == "play", []
        for (a, multiplier, prize, more), (b, moved) in product(self.rolls(rule, state), self.moves(rule, state)):
            amounts = each + prize * per_play, once + prize * (not per_play), extra + more
            with_it = times if multiplier is None else (*times, multiplier)
            branches.append(
                (a * b, self.tree(deal, moved, at + 1, pays | own | rule.get("pays", {}), with_it, *amounts))
            )
        fired = ("offer", [skipped, ("chance", branches)]) if rule.get("optional") else ("chance", branches)
        chance = float(Fraction(rule.get("chance", 1)))
        return ("chance", [(chance, fired), (1 - chance, skipped)]) if chance < 1 else fired

    @cache  # noqa: B019
    def ending(self, state, pays, times, each, once, extra, late):
        """Which kind each of FINALS is, and for each row of kinds, one a play: [(chance, win, next state)]."""
        pays, rules = dict(pays), [self.rules[number] for number in late]
        keys = [
            (pays.get(line_of(hand, pays), 0), *(meets(rule["final"], hand, pays) for rule in rules)) for hand in FINALS
        ]
        kinds, plays = sorted(set(keys)), self.document.get("plays", 1) + extra
        rows = [self.settle(hands, rules, state, times, each, once) for hands in product(kinds, repeat=plays)]
        return np.array([[key == kind for kind in kinds] for key in keys]), plays, rows

    def settle(self, hands, rules, state, times, each, once):
        ways = [(1, [times] * len(hands), each * len(hands) + once, state)]
        for number, rule in enumerate(rules, 1):
            chance, met = (
                float(Fraction(rule.get("chance", 1))),
                [play for play, hand in enumerate(hands) if hand[number]],
            )
            falls = [(chance * c, (multiplier, prize)) for c, multiplier, prize, _ in self.rolls(rule, state)]
            falls += [(1 - chance, None)] if chance < 1 else []
            sharing = [met] if rule.get("per") == "deal" and met else [[play] for play in met]
            later = []
            for (so_far, multipliers, prizes, now), fallen in product(ways, product(falls, repeat=len(sharing))):
                multipliers, fired = (
                    list(multipliers),
                    [(plays, roll) for plays, (_, roll) in zip(sharing, fallen, strict=True) if roll],
                )
                for plays, (multiplier, _) in fired:
                    for play in plays if multiplier is not None else ():
                        multipliers[play] = (*multipliers[play], multiplier)
                chance_now, won = so_far * np.prod([c for c, _ in fallen]), sum(prize for _, (_, prize) in fired)
                later += [
                    (chance_now * c, multipliers, prizes + won, to)
                    for c, to in (self.moves(rule, now) if fired else [(1, now)])
                ]
            ways = later
        combine = (lambda own: sum(own) if own else 1) if self.document.get("multipliers") == "add" else np.prod
        return [
            (chance, prizes + sum(5 * hand[0] * combine(own) for hand, own in zip(hands, multipliers, strict=True)), to)
            for chance, multipliers, prizes, to in ways
        ]


class Solved:
    """By policy iteration over every state that the counters can show. Amounts are in coins."""

    def __init__(self, document):
        self.game = game = Game(document)
        self.states, self._trees = [game.start], {}
        for state in self.states:
            self._trees[state] = {deal: game.tree(deal, state) for deal in deals()}
            for leaf in {leaf for tree in self._trees[state].values() for leaf in leaves(tree)}:
                self.states += {to for row in game.ending(*leaf)[2] for _, _, to in row} - set(self.states)
        count, stakes = len(self.states), np.array(list(map(game.stake, self.states)), float)
        self.values, self._tables = np.zeros(count), {}
        for _ in range(30):
            sums = np.array(
                [
                    sum(deals()[deal][0] * self.best(deal, tree) for deal, tree in self._trees[state].items())
                    for state in self.states
                ]
            )
            wins, squares, moves, wins_by_move = sums[:, 0], sums[:, 1], sums[:, 2 : 2 + count], sums[:, 2 + count :]
            solved = np.linalg.solve(np.column_stack([stakes, (np.eye(count) - moves)[:, 1:]]), wins)
            before, self.rtp, self.values = self.values, solved[0], np.append(0, solved[1:])
            if np.allclose(before, self.values, rtol=0, atol=1e-10):
                break
        chances = np.linalg.lstsq(np.vstack([moves.T - np.eye(count), np.ones(count)]), np.eye(count + 1)[-1])[0]
        unit, gaps = 25 * document.get("plays", 1), self.values - (self.values + self.rtp * stakes)[:, None]
        self.variance = (chances @ squares - (chances @ wins) ** 2) / unit
        self.long_run_variance = chances @ (squares + (2 * wins_by_move * gaps + moves * gaps**2).sum(axis=1)) / unit

    def holds(self, deal, leaf):
        """For each hold, the means of: the win, its square, each next state, and the win times each next state."""
        if (deal, leaf) not in self._tables:
            if leaf not in self._tables:
                self._tables[leaf] = np.array([self._sums(row) for row in self.game.ending(*leaf)[2]])
            kind_of, plays, _ = self.game.ending(*leaf)
            chances = {held: reduce(np.kron, [finals @ kind_of] * plays) for held, finals in deals()[deal][1].items()}
            self._tables[deal, leaf] = {held: each @ self._tables[leaf] for held, each in chances.items()}
        return self._tables[deal, leaf]

    def _sums(self, row):
        to = np.eye(len(self.states))
        return sum(
            c * np.array([win, win**2, *to[self.states.index(s)], *win * to[self.states.index(s)]]) for c, win, s in row
        )

    def worth(self, sums):
        return sums[0] + sums[2 : 2 + len(self.states)] @ self.values

    def best(self, deal, tree):
        kind, below = tree
        if kind == "chance":
            return sum(chance * self.best(deal, each) for chance, each in below)
        if kind == "offer":
            return max((self.best(deal, each) for each in below), key=lambda sums: round(self.worth(sums), 8))
        return max(
            self.holds(deal, below).values(), key=lambda sums: (round(self.worth(sums), 8), sums[0] ** 2 - sums[1])
        )


def leaves(tree):
    kind, below = tree
    if kind == "hold":
        return {below}
    return set().union(*(leaves(each if kind == "offer" else each[1]) for each in below))


def random_game(rng):
    """Two to four rules that use every key. Counters are reset now and then, so that play never sticks."""
    counters = rng.choice([{}, {"a": [1, 2, 4]}, {"a": [1, 3], "b": [2, 1]}])
    hands = [
        "win",
        "nothing",
        "Two Pair",
        "Three of a Kind",
        "Four of a Kind",
        "Four 2s",
        {"A": 2},
        ["Full House", {"5": 0}],
    ]
    rules = []
    for _ in range(rng.randint(2, 4)):
        is_late, name = rng.random() < 0.55, rng.choice([*counters] or [None])
        effects = {"multiply": [2, 0.5, {"1": 2, "3": 1}, name or 3], "prize": [7, {"2": 3, "20": 1}, name or 1]}
        effects |= (
            {"step": [{name: 1}, {name: -1}], "set": [{name: 1}, {"a": {"1": 1, str(counters["a"][-1]): 2}}]}
            if name
            else {}
        )
        effects |= {} if is_late else {"pays": [{"Two Pair": 3}, {"Four of a Kind": 0.5, "Full House": 0}]}
        effects |= (
            {} if is_late or any("extra_plays" in rule for rule in rules) else {"extra_plays": [1, {"0": 1, "1": 1}]}
        )
        rule = {key: rng.choice(effects[key]) for key in rng.sample(sorted(effects), rng.randint(1, 2))}
        conditions = {"dealt": rng.choice(hands), "chance": "1/3"} | ({"if": {name: 1}} if name else {})
        rule |= {key: value for key, value in conditions.items() if rng.random() < 0.35}
        if is_late:
            rule |= {"final": rng.choice([*hands, "any"]), "per": rng.choice(["deal", "play"])}
        elif rng.random() < 0.3:
            rule["optional"] = True
        elif rule.keys() <= {"prize", "dealt", "if"} and not isinstance(rule["prize"], dict):
            rule["per"] = "play"
        rules.append(rule)
    for name, values in counters.items():
        rules.insert(rng.choice([0, len(rules)]), {"chance": "1/5", "set": {name: dict.fromkeys(map(str, values), 1)}})
    rules += [{"if": {"a": counters["a"][-1]}, "bet": rng.choice([0, 9])}] if counters and rng.random() < 0.5 else []
    settings = {"bet": 6, "plays": rng.randint(1, 2), "multipliers": rng.choice(["add", "multiply"])}
    return settings | {"counters": counters, "rules": rules}
