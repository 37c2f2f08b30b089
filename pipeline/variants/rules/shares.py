"""How often each outcome is played, in each of some situations.

With thousands of situations, most deals are played alike in all that have like prices. So the situations are halved
by one price, again and again. At each step, the contests that those left all decide alike are settled once for them
all. Only the few that stay open to the end are decided situation by situation.
"""

from collections.abc import Iterator, Sequence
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

    def halve(open_: Contests, outcomes: Ints, rows: Ints) -> Iterator[Piece]:
        low, high = rough_prices[rows].min(axis=0), rough_prices[rows].max(axis=0)
        low[-1], own_traits = -high[-1], rough_traits[outcomes]
        open_, still_open, settled = open_.narrowed(own_traits, Box(low, high), paired=len(low) - 1)
        yield Piece(rows, outcomes[settled > 0], settled[settled > 0])
        outcomes = outcomes[still_open]
        if len(rows) > _ROWS_DECIDED_TOGETHER and len(open_.entrants) > ENTRANTS_WORTH_HALVING:
            some = open_.starts[:-1][:: 1 + len(open_.weights) // 500]
            gaps = np.abs(np.subtract(*(own_traits[still_open[open_.entrants[some + place]]] for place in (0, 1))))
            shares_of_swing = (gaps * (high - low)) / (gaps @ (high - low) + 1e-30)[:, None]
            widest = np.argmax(shares_of_swing.sum(axis=0)[:-1])
            for half in np.array_split(rows[np.argsort(rough_prices[rows, widest], kind="stable")], 2):
                yield from halve(open_, outcomes, half)
        elif len(outcomes):
            deals = open_.tally(open_.places(traits[outcomes] @ prices[rows].T)[0], len(outcomes))
            is_played = deals.any(axis=1)
            yield Piece(rows, outcomes[is_played], deals[is_played].T.copy())

    pieces = list(halve(contests, np.arange(len(traits)), np.arange(len(prices))))
    is_played = np.bincount(np.concatenate([piece.outcomes for piece in pieces]), minlength=len(traits)) > 0
    places = np.cumsum(is_played) - 1
    pieces = [piece._replace(outcomes=places[piece.outcomes]) for piece in pieces if len(piece.outcomes)]
    return Shares(np.flatnonzero(is_played), pieces, weights)
