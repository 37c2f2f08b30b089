"""What High/Low's correction for the player's own cards gains, against the table without it."""

import numpy as np

from pipeline.cards.subsets import KEEPS
from pipeline.questions.high_low.correction import NO_CORRECTION
from pipeline.questions.high_low.draws import DrawStrategy, settle
from pipeline.questions.high_low.rules import DECK, Rules
from pipeline.questions.high_low.showdowns import mean_and_error, play_deals, shares_won
from pipeline.questions.high_low.tables import load_hands
from pipeline.runtime.arrays import Floats, Ints


def solve_uncorrected(rules: Rules, players: int) -> DrawStrategy:
    """The table that would be best if opponents' hands were independent of the player's."""
    return settle(rules, players, NO_CORRECTION, load_hands(rules).naive_holds())


def gain_against(table: DrawStrategy, holds: Ints, games: int, seed: int = 0) -> tuple[float, float]:
    """The part of a pot that one player gains each game by playing `holds` among opponents who play `table`, and its
    standard error. Only deals in which the two differ are played, each both ways."""
    classes, rng = load_hands(table.rules).classes, np.random.default_rng(seed)
    differing = classes.weights * (holds != table.holds)
    rows = rng.choice(len(holds), games, p=differing / differing.sum())
    cards = 1 << classes.deals[rows].astype(np.int64)

    def shares_with(chosen: Ints) -> Floats:
        held = (cards * KEEPS[chosen[rows]]).sum(axis=1)
        return np.concatenate([shares_won(batch)[:, 0] for batch in play_deals(table, cards.sum(axis=1), held, rng)])

    return mean_and_error((shares_with(holds) - shares_with(table.holds)) * differing.sum() / DECK.deal_count)
