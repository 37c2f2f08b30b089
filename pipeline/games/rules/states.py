"""The states that a game of rules can reach, by any play."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pipeline.games.rules.endings import Batch, batches
from pipeline.games.rules.model import Model
from pipeline.games.rules.situations import expand
from pipeline.runtime.arrays import Bools, Ints

_ROWS_PER_BLOCK = 2048
_MOST_LINKED = 3000  # With up to so many codes, it is quicker to find where each leads than to search step by step.


@dataclass(frozen=True)
class Space:
    codes: Ints  # Ascending, so the first state is first.
    states_per_block: int

    def place_of(self, code: int) -> int | None:
        place = int(np.searchsorted(self.codes, code))
        return place if code in self.codes[place : place + 1] else None

    def blocks(self, places: Ints | None = None) -> list[Ints]:
        """Places among the states, few enough at a time to work on together."""
        places = np.arange(len(self.codes)) if places is None else places
        return np.split(places, range(self.states_per_block, len(places), self.states_per_block)) if len(places) else []


def explore(model: Model) -> Space:
    """It also refuses a rule that can never fire."""
    space, unfired = survey(model)
    if unfired and not model.bet.is_trial:
        raise _never_fires(model, min(unfired))
    return space


def survey(model: Model) -> tuple[Space, set[int]]:
    """The states, and the numbers of the rules that fire in none of them."""
    widest = max(len(expand(model, np.zeros(1, np.int32), group).start) for group in range(len(model.hands.members)))
    size = max(_ROWS_PER_BLOCK // widest, 1)
    space = Space(_reachable(model, size) if model.state_count > 1 else np.zeros(1, np.int32), size)
    unfired = {number for number, rule in enumerate(model.rules) if rule.is_written}
    for batch in every_batch(model, space.codes, size):
        late = batch.endings.late
        unfired -= {n for n in batch.fired if n not in late or batch.endings.fires[:, :, late.index(n)].any()}
        if not unfired:
            break
    return space, unfired


def every_batch(model: Model, codes: Ints, size: int) -> Iterator[Batch]:
    """Their rows' `start` counts from the first of these codes."""
    for first in range(0, len(codes), size):
        for group in range(len(model.hands.members)):
            rows = expand(model, codes[first : first + size], group)
            yield from batches(model, rows._replace(start=rows.start + first))


def _reachable(model: Model, size: int) -> Ints:
    def links_from(codes: Ints) -> Iterator[tuple[Ints, Ints]]:
        return ((batch.rows.start, way[2]) for batch in every_batch(model, codes, size) for way in batch.ways_on)

    @functools.cache
    def all_links() -> Bools:
        links = np.zeros((model.state_count, model.state_count), np.bool_)
        for starts, ends in links_from(np.arange(model.state_count, dtype=np.int32)):
            links[starts, ends] = True
        return links

    reached, newest = np.zeros(model.state_count, np.bool_), np.zeros(1, np.int32)
    while len(newest):
        reached[newest] = True
        before = reached.copy()
        if model.state_count <= _MOST_LINKED:
            reached |= all_links()[newest].any(axis=0)
        else:
            for _, ends in links_from(newest):
                reached[ends] = True
        newest = np.flatnonzero(reached & ~before).astype(np.int32)
    return np.flatnonzero(reached).astype(np.int32)


def _never_fires(model: Model, number: int) -> Exception:
    rule, pays = model.rules[number], model.pays(())
    if not any(model.meets_dealt(number, group, pays) for group in range(len(model.hands.members))):
        cause = "no deal meets its `dealt`"
    elif not any(model.meets_final(number, pays)):
        cause = "no hand meets its `final` with this deck and these pays"
    else:
        cause = "the counters never show what its `if` asks for when its turn comes"
    return model.error(rule, f"it can never fire, as {cause}.")
