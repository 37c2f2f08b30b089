"""How often each outcome is played, in each of some situations.

With thousands of situations, most deals are played alike in all that have like prices. So the situations are halved
by one price, again and again. At each step, the contests that those left all decide alike are settled once for them
all. Only the few that stay open to the end are decided situation by situation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.exact import Numbers, as_array
from pipeline.engine.shortlist import Box, Contests
from pipeline.runtime.arrays import Floats, Ints

_ROWS_DECIDED_TOGETHER = 64
ENTRANTS_WORTH_HALVING = 2000


class Piece(NamedTuple):
    rows: Any  # Their places, or a slice.
    outcomes: Any
    deals: Numbers  # (rows, outcomes), or only (outcomes,) where those rows play alike


@dataclass(frozen=True)
class Shares:
    outcomes: Ints  # Those of the shortlist that are played. Features have a row for each.
    pieces: Sequence[Piece]
    weights: Any  # (rows,) the chance of one deal

    def times(self, chances: Floats) -> "Shares":
        return replace(self, weights=self.weights * chances)

    def mean(self, features: Numbers) -> Any:
        """(outcomes, features) -> (rows, features): their sum over each row's deals, by chance."""
        if len(self.pieces) == 1 and isinstance(self.pieces[0].rows, slice):
            return as_array(self.pieces[0].deals @ features) * self.weights[:, None]
        means = np.zeros((len(self.weights), features.shape[1]))
        for rows, outcomes, deals in self.pieces:
            means[rows] += deals @ features[outcomes]
        return means * self.weights[:, None]

    def total(self, first: tuple[Any, Numbers], second: tuple[Any, Numbers] | None = None) -> Any:
        """The sum, by chance, of a term or a product of two. Each is prices (rows, n) and features (outcomes, n)."""
        if not second:
            return (self.mean(first[1]) * first[0]).sum()
        total = 0
        for rows, outcomes, deals in self.pieces:
            (a, of_a), (b, of_b) = ((prices[rows], features[outcomes]) for prices, features in (first, second))
            weights = self.weights[rows]
            if isinstance(deals, np.ndarray) and deals.ndim == 1:
                total += (((a.T * weights) @ b) * ((of_a.T * deals) @ of_b)).sum()
            else:
                total += as_array(((deals * (a @ of_a.T)) @ of_b * b).sum(axis=1)) @ weights
        return total


def by_halving(
    contests: Contests, traits: Floats, prices: Floats, weights: Floats, rough: tuple[Floats, Floats]
) -> Shares:
    """`rough` has fewer traits and prices, which are apart from each other, and whose last pair bounds what is left."""
    rough_traits, rough_prices = rough
    pieces, waiting = list[Piece](), [(contests, np.arange(len(traits)), np.arange(len(prices)))]
    while waiting:
        open_, outcomes, rows = waiting.pop()
        low, high = rough_prices[rows].min(axis=0), rough_prices[rows].max(axis=0)
        low[-1], own_traits = -high[-1], rough_traits[outcomes]
        open_, still_open, settled = open_.narrowed(own_traits, Box(low, high), paired=len(low) - 1)
        pieces.append(Piece(rows, outcomes[settled > 0], settled[settled > 0]))
        outcomes = outcomes[still_open]
        if len(rows) > _ROWS_DECIDED_TOGETHER and len(open_.entrants) > ENTRANTS_WORTH_HALVING:
            price = _most_telling(open_, own_traits[still_open], high - low)
            by_price = np.argsort(rough_prices[rows, price], kind="stable")
            waiting += [(open_, outcomes, half) for half in np.array_split(rows[by_price], 2)]
        elif len(outcomes):
            deals = open_.tally(open_.places(traits[outcomes] @ prices[rows].T)[0], len(outcomes))
            is_played = deals.any(axis=1)
            pieces.append(Piece(rows, outcomes[is_played], deals[is_played].T.copy()))
    is_played = np.bincount(np.concatenate([piece.outcomes for piece in pieces]), minlength=len(traits)) > 0
    places = np.cumsum(is_played) - 1
    pieces = [piece._replace(outcomes=places[piece.outcomes]) for piece in pieces if len(piece.outcomes)]
    return Shares(np.flatnonzero(is_played), pieces, weights)


def _most_telling(contests: Contests, traits: Floats, widths: Floats) -> int:
    """The price whose range does most to keep a sample of the contests open. The last is only a bound."""
    some = contests.starts[:-1][:: 1 + len(contests.weights) // 500]
    gaps = np.abs(traits[contests.entrants[some]] - traits[contests.entrants[some + 1]])
    shares_of_swing = gaps * widths / (gaps @ widths + 1e-30)[:, None]
    return int(np.argmax(shares_of_swing.sum(axis=0)[:-1]))
