"""The tie rule in a game of rules, where the variance that settles a tie depends on the situation.

Two holds may be worth the same, one for its pays and the other for its chance of a prize. Which has the lower variance
then goes by the multiplier showing, and by how many plays share that prize.
"""

import numpy as np

from pipeline.cards.subsets import HOLDS
from pipeline.engine.exact import Exact
from pipeline.engine.shortlist import Contests
from pipeline.engine.ties import TIED, merits
from pipeline.runtime.arrays import Floats, Ints

from .batches import Batch


def above_zero(batch: Batch, prices: Floats) -> Floats:
    """Ties are told by a share of the worth, so no term may cancel another."""
    kinds = len(batch.endings.pays.coins)
    return np.column_stack([prices[:, :kinds], prices[:, kinds:] - prices[:, kinds:].min(axis=1, keepdims=True)])


def settled_picks(contests: Contests, counts: Ints, batch: Batch, worths: Floats) -> Ints:
    """The picks (contests, rows), by the tie rule: the lowest variance of the deal's whole win, and so on.

    Variances are slow to find, so only the holds that lead a tied contest get one. An *entry* is one hold of one
    contest.
    """
    picks, _ = contests.picks(worths)
    owners, winners = contests.owners, contests.winners(picks)
    leads = worths[contests.entrants] >= np.take_along_axis(worths, winners, 0)[owners] * (1 - 2 * TIED)
    is_rival = leads & (contests.entrants[:, None] != winners[owners])
    is_tied = np.logical_or.reduceat(is_rival.any(axis=1), contests.starts[:-1])
    entries = np.flatnonzero(is_tied[owners] & leads.any(axis=1))
    outcomes, which = np.unique(contests.entrants[entries], return_inverse=True)
    merit = _merits(batch, counts[outcomes])[which]
    # A score has the merit as its high digit and the pick as its low, so that of equal merits the first pick wins.
    own_picks = entries - contests.starts[owners[entries]]
    scores = np.where(leads[entries], merit * HOLDS - own_picks[:, None], -np.inf)
    picks[is_tied] = -np.maximum.reduceat(scores, np.flatnonzero(np.diff(owners[entries], prepend=-1))) % HOLDS
    return picks


def _merits(batch: Batch, counts: Ints) -> Ints:
    """(outcomes, rows) their ranks by the tie rule. Without counters, near worths are compared exactly."""
    is_exact, scale = batch.model.is_exact, batch.model.hands.table.scale
    moments = batch.moments(Exact(counts, scale) if is_exact else counts / scale)
    by_line = batch.endings.pays.count_lines(counts).tolist()
    if is_exact:
        wins, squares = (Exact.of(each).numerators.tolist() for each in (moments.win, moments.square))
        return np.array([merits(*each, by_line) for each in zip(wins, squares, strict=True)]).T
    variances = np.array(moments.square - moments.win**2, np.float32).tolist()  # Fewer digits, so that equals stay so.
    return np.array([merits([0] * len(counts), each, by_line) for each in variances]).T
