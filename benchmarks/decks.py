"""Hands whose places count, and decks that are not 52 cards."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Figure, cpu_seconds, vpoker
from pipeline import analyze, load_paytable, write_paytable


def decks() -> Iterator[Figure]:
    for name, paytable_id, target in (
        ("A sequential royal", "jacks-or-better/9-6-sequential", 1),
        ("A reversible royal", "jacks-or-better/9-6-reversible", None),
        ("ACE$", "bonus-poker/8-5-aces-in-order", None),
    ):
        yield Figure(f"{name}, CPU", cpu_seconds(partial(analyze, load_paytable(paytable_id)), 3), "s", target)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "jokers.toml")
        text = write_paytable("joker-poker-kings/20-7-5")
        for jokers in (1, 5):  # The first compiles the kernels into a cache that has no tables.
            path.write_text(f"jokers = {jokers}\n{text}")
            before = os.times()
            finished = vpoker("analyze", path, VPOKER_CACHE=folder)
        after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    yield Figure("A new deck of 57 cards, CPU of the whole command", seconds, "s", 10)
    yield Figure("Its memory", finished.gigabytes, "GB", 2)
