"""A table size's draws: settle a table, play it with real decks, fit the correction to those games, and repeat."""

import functools
import logging
from dataclasses import replace

import numpy as np

from pipeline.runtime import cache

from .correction import NO_CORRECTION, fit_correction
from .draws import DrawStrategy, best_reply, settle
from .rules import Rules
from .showdowns import play_table
from .tables import load_hands

MODEL = "fitted-card-removal"
MODEL_NOTE = "Approximate: opponents play the same table, and what your cards take from theirs is fitted to real games."

# Each fit plays this many hands. The first only has to bring the table near enough for the second.
FITTING_HANDS = (1_000_000, 9_000_000)
_ROUGH_REPLIES = 2  # Before each fit.

log = logging.getLogger(__name__)


@functools.lru_cache(maxsize=2)
def load_strategy(rules: Rules, players: int) -> DrawStrategy:
    return cache.cached(__name__, f"{rules} {players}", lambda: _solve(rules, players))


def _solve(rules: Rules, players: int) -> DrawStrategy:
    """The games are seeded, so every call gives the same table."""
    log.info("Fitting the draws for %d players to games with real cards. This takes some seconds, once.", players)
    hands, correction = load_hands(rules), NO_CORRECTION
    holds = hands.naive_holds()
    for fit, count in enumerate(FITTING_HANDS):
        for _ in range(_ROUGH_REPLIES):
            holds = best_reply(rules, players, correction, holds)[0].holds
        # The reply's chances are those against `holds`, so these are the games that they must be fitted to.
        table = replace(best_reply(rules, players, correction, holds)[0], holds=holds)
        games = play_table(table, count // players, np.random.default_rng([players, fit]))
        correction = fit_correction(hands, table.chances, games)
    return settle(rules, players, correction, holds)
