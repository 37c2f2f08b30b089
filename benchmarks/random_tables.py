"""Seeded paytables that no casino has, to try charts on."""

import random
from contextlib import suppress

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
