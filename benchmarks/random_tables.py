"""Seeded paytables that no casino has, to try charts on, and games of rules for a deck of 2s, 3s, 5s and aces."""

import random
from contextlib import suppress
from typing import Any

from pipeline import InputError, load_paytable
from pipeline.paytable.model import Paytable

FAMILIES = (
    *("jacks-or-better/9-6", "double-double-bonus/9-6", "jacks-or-better/8-5", "deuces-wild/25-15-9-5-3-2"),
    *("joker-poker-kings/20-7-5", "joker-poker-two-pair/16-8-5", "one-eyed-jacks/200-75-50"),
)
_RANKS = ("3s", "4s", "5s", "6s", "7s", "8s", "9s", "10s", "Jacks", "Queens", "Kings", "Aces", "3s-6s", "Aces or 8s")


def random_table(seed: int) -> Paytable:
    """One of the families, with each pay moved by up to a third, and up to three lines added for odd ranks."""
    rng, paytable = random.Random(seed), load_paytable(FAMILIES[seed % len(FAMILIES)])
    pays = {pattern.name: pay for pattern, pay in zip(paytable.game.patterns, paytable.pays(), strict=True)}
    for hand, pay in pays.items():
        paytable = paytable.with_pay(hand, round(pay * rng.uniform(0.67, 1.33)))
    for _ in range(rng.randint(0, 3)):
        ranks, four = rng.choice(_RANKS), pays.get("Four of a Kind", 50)
        hand, prize = rng.choice(
            [
                (f"Four {ranks}", four * rng.randint(2, 10)),
                (f"Four {ranks}", four * rng.randint(2, 10)),
                (f"Four {ranks} with {rng.choice(['2', 'K', '9-J'])}", four * rng.randint(4, 16)),
                (f"Three {ranks}", rng.randint(4, 6)),
                (f"Pair of {ranks}", rng.randint(1, 2)),
            ]
        )
        with suppress(InputError):  # It has that line already, or the line cannot be made.
            paytable = load_paytable(paytable, add_pay={hand: prize})
    return paytable


def random_game(rng: random.Random) -> dict[str, Any]:
    """Two to four rules that use every key. Counters are reset now and then, so that play never sticks."""
    counters: dict[str, Any] = rng.choice([{}, {"a": [1, 2, 4]}, {"a": [1, 3], "b": [2, 1]}])
    hands: list[Any] = [
        "win",
        "nothing",
        "Two Pair",
        "Three of a Kind",
        "Four of a Kind",
        "Four 2s",
        {"A": 2},
        ["Full House", {"5": 0}],
    ]
    rules: list[dict[str, Any]] = []
    for _ in range(rng.randint(2, 4)):
        is_late, name = rng.random() < 0.55, rng.choice([*counters] or [None])
        effects: dict[str, list[Any]] = {
            "multiply": [2, 0.5, {"1": 2, "3": 1}, name or 3],
            "prize": [7, {"2": 3, "20": 1}, name or 1],
        }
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
        conditions: dict[Any, Any] = {"dealt": rng.choice(hands), "chance": "1/3"} | ({"if": {name: 1}} if name else {})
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
