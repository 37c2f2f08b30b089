"""Choosing holds when a hand also changes what later deals are worth.

Dealt Jh Js 9s 4s 2s, the ordinary game keeps the jacks: they pay 1.54 on average, and the four spades 1.28. If a
flush also multiplies the next win by 11, the spades are better; unless a 12 is showing now, which favours the pay.
So the best hold depends on the machine's *state*, and each outcome has one value for each state.

The game works those values out. This module takes them to the best hold of every deal, in all states at once. It
reads only the holds that can win while the worth of some *traits* of an outcome, such as its expected pay and its
chance of a flush, stays in a box. The game must check that its values do.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import Shortlist, shortlist
from pipeline.engine.tables import DrawTable
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import kernel

TIED = 2.0**-44  # Values that differ by less than this share of themselves are equal but for rounding.
_STATES_AT_ONCE = 32


class TraitBox(NamedTuple):
    low: Floats  # (traits,) the least that each is worth
    high: Floats

    def holds(self, worths: Floats) -> bool:
        return bool(((self.low <= worths) & (worths <= self.high)).all())


class Field(NamedTuple):
    """Contests one after another. Outcomes are numbered, and so listed, with the tie rule's favourite first."""

    starts: Ints  # (contests + 1,) where each begins in `entrants`
    entrants: Ints  # Outcomes.
    chances: Floats  # (contests,) of being dealt

    def choose(self, values: Floats) -> tuple[Floats, Floats]:
        """From values (outcomes, states): what a deal is worth in each state, and how often it plays each outcome."""
        best, shares = np.zeros(values.shape[1]), np.zeros(values.shape)
        _choose(self, np.ascontiguousarray(values), best, shares)
        return best, shares

    def narrowed(self, traits: Floats, box: TraitBox) -> tuple["Field", Ints, Floats]:
        """For a smaller box: the contests that are still open, the outcomes that their new numbers stand for, and how
        often the others play each outcome."""
        survives = _survivors(self, traits, box.low, box.high)
        sizes = np.add.reduceat(survives, self.starts[:-1])
        contest = np.repeat(np.arange(len(sizes)), sizes)
        entrants, is_open = self.entrants[survives], sizes[contest] > 1
        settled: Any = np.bincount(entrants[~is_open], self.chances[contest[~is_open]], len(traits))
        outcomes, numbers = np.unique(entrants[is_open], return_inverse=True)
        return Field(_starts(sizes[sizes > 1]), numbers, self.chances[sizes > 1]), outcomes, settled


@dataclass(frozen=True, eq=False)
class Lookahead:
    field: Field
    line_chances: Floats  # (outcomes, lines) with "nothing" last
    places: Ints  # For each entrant, where the shortlist has it.
    listed: Shortlist

    @classmethod
    def of(cls, table: DrawTable, pricing: Pricing, traits_of_lines: Floats, box: TraitBox) -> "Lookahead":
        """`traits_of_lines` (lines, traits) is never negative. An outcome's traits are the means of its lines'."""
        traits: Any = table.outcomes @ traits_of_lines[pricing.line_of]
        listed = shortlist(replace(table, outcomes=traits), *box)
        counts = table.outcomes[listed.outcomes]
        by_line = pricing.by_line(counts)
        order = np.lexsort([*-by_line.T[::-1], counts @ pricing.pays.astype(np.float64) ** 2])
        contests = np.concatenate([np.arange(len(row)) for row in listed.entrants])
        places = np.repeat(np.arange(len(listed.entrants)), list(map(len, listed.entrants)))
        entrants = np.argsort(order)[np.concatenate(listed.entrants)]
        in_turn = np.argsort(contests * len(order) + entrants, kind="stable")
        field = Field(_starts(np.bincount(contests)), entrants[in_turn], listed.weights / listed.weights.sum())
        return cls(field, by_line[order] / table.scale, places[in_turn], listed)

    def holds(self, values: Floats) -> Ints:
        """The best hold of each class of deals, given one state's values (outcomes,)."""
        entered, starts = values[self.field.entrants], self.field.starts[:-1]
        best = np.maximum.reduceat(entered, starts)[self._contest_of_entrant]
        leaders = np.flatnonzero(entered >= best - TIED * np.abs(best))
        return self.listed.holds_in(self.places[leaders[np.searchsorted(leaders, starts)]])

    @cached_property
    def _contest_of_entrant(self) -> Ints:
        return np.repeat(np.arange(len(self.field.chances)), np.diff(self.field.starts))


def _starts(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes)])


@kernel
def _choose(field: Field, values: Floats, best: Floats, shares: Floats) -> None:
    """States go in batches of a fixed size, whose loops become a few vector instructions."""
    outcomes, states = values.shape
    batch, played = np.zeros((outcomes, _STATES_AT_ONCE)), np.empty((outcomes, _STATES_AT_ONCE))
    total, level = np.empty(_STATES_AT_ONCE), np.empty(_STATES_AT_ONCE)
    for first in range(0, states, _STATES_AT_ONCE):
        count = min(_STATES_AT_ONCE, states - first)
        for outcome in range(outcomes):
            for state in range(count):
                batch[outcome, state] = values[outcome, first + state]
        total[:] = 0
        played[:] = 0
        _choose_in_batch(field, batch, played, total, level)
        for state in range(count):
            best[first + state] = total[state]
        for outcome in range(outcomes):
            for state in range(count):
                shares[outcome, first + state] = played[outcome, state]


@kernel
def _choose_in_batch(field: Field, values: Floats, played: Floats, total: Floats, level: Floats) -> None:
    for contest in range(len(field.chances)):
        start, stop, chance = field.starts[contest], field.starts[contest + 1], field.chances[contest]
        for state in range(len(level)):
            level[state] = -np.inf
        for entry in range(start, stop):
            value = values[field.entrants[entry]]
            for state in range(len(level)):
                level[state] = max(level[state], value[state])
        for state in range(len(level)):
            total[state] += chance * level[state]
            level[state] -= TIED * abs(level[state])
        for entry in range(start, stop):
            value, share = values[field.entrants[entry]], played[field.entrants[entry]]
            for state in range(len(level)):
                wins = value[state] >= level[state]
                share[state] += chance if wins else 0.0
                level[state] = np.inf if wins else level[state]


@kernel
def _survivors(field: Field, traits: Floats, low: Floats, high: Floats) -> Bools:
    """An entrant goes if another beats it even in the corner of the box that suits it most."""
    survives = np.ones(len(field.entrants), np.bool_)
    for contest in range(len(field.chances)):
        for entry in range(field.starts[contest], field.starts[contest + 1]):
            for rival in range(field.starts[contest], field.starts[contest + 1]):
                if rival != entry and survives[rival]:
                    margin = size = 0.0
                    for trait in range(len(low)):
                        own = traits[field.entrants[entry], trait]
                        lead = traits[field.entrants[rival], trait] - own
                        margin += min(lead * low[trait], lead * high[trait])
                        size += abs(own * high[trait])
                    if margin > 1e-9 * size:
                        survives[entry] = False
                        break
    return survives
