"""What the solutions of games with a memory share. Their figures are floats, and the return has a proven bound.

Ten-play Bonus Streak takes minutes to solve, so a solution is kept in three ways, and looked for in this order:

- in this process, for the next question;
- in the cache on disk, if it has many states;
- in a run, which has only the return and each state's value. Values are all that the passes carry from one to the
  next, so one more pass gives every other figure, whichever version stored them.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from pipeline import notices
from pipeline.engine.figures import HandFrequency
from pipeline.engine.pricing import Pricing
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.pattern import NOTHING
from pipeline.results import Number
from pipeline.runtime import cache
from pipeline.runtime.arrays import Floats
from pipeline.spelling import command
from pipeline.units.executors import Rounds, local_executor

from .solution import Solution
from .variant import Bet

B = TypeVar("B")

_CHART_TICKS = 2**16
_KEPT_AT_HAND = 4

_at_hand: dict[Bet, Any] = {}  # The oldest first.


class Stored(NamedTuple):
    """What a run keeps of a solution."""

    values: Mapping[str, float]  # By the names that `Solution.states` gives.
    rtp: float
    error: float

    def bears_out(self, rtp: float, error: float) -> bool:
        """Other passes prove another bound. Where the two agree, every answer should quote the run's."""
        return abs(self.rtp - rtp) <= self.error + error


class SlowSolution(Solution, Generic[B]):
    """It may take minutes to find `best`, which is the same for all states of the bet."""

    def __init__(self, bet: Bet) -> None:
        super().__init__(bet)
        self.game = replace(bet, state=None, rolled=(), charts_its_state=False)

    @abstractmethod
    def solve(self, rounds: Rounds | None, stored: Stored | None) -> B:
        """On these workers, if any. The passes start from the values that are stored, if any are."""

    @abstractmethod
    def wait_in_words(self) -> str:
        """How many states it has, and how long they take."""

    @cached_property
    def best(self) -> B:
        if best := self._recall():
            return best
        if self.has_many_states:
            notices.tell(
                f"{self.bet.paytable.id} has {self.wait_in_words()}, once. "
                f"{command('run')} can spread it over a cluster, and resume if it is stopped."
            )
        return self.solve_here(None)

    def solve_here(self, stored: Stored | None) -> B:
        if not self.bet.variant.is_lengthy:
            return self.keep(self.solve(None, stored))
        with local_executor() as executor:
            return self.keep(self.solve(Rounds(executor), stored))

    def solve_over(self, rounds: Rounds) -> None:
        self.keep(self.solve(rounds, None))

    @property
    def would_take_long(self) -> bool:
        return self.has_many_states and not self._recall()

    def keep(self, best: B, on_disk: bool = True) -> B:
        self.best = _at_hand[self.game] = best
        for game in list(_at_hand)[:-_KEPT_AT_HAND]:
            _at_hand.pop(game, None)
        if on_disk and self.has_many_states:
            cache.remember(type(self).__module__, self.cache_key, best)
        return best

    @property
    def cache_key(self) -> str:
        """It is the same for all files that mean the same."""
        paytable = self.bet.paytable
        return repr((paytable.hash, self.bet.plays, paytable.is_net and paytable.money))

    def _recall(self) -> B | None:
        if self.game in _at_hand or not self.has_many_states:
            return _at_hand.get(self.game)
        best = cache.recall(type(self).__module__, self.cache_key)
        return self.keep(best, on_disk=False) if best else None


def frequencies(paytable: Paytable, chances: Sequence[Number], total: int | None = None) -> tuple[HandFrequency, ...]:
    """Exact chances are also given as counts out of `total`."""
    lines = zip([*paytable.game.patterns, NOTHING], [*paytable.pays(MAX_COINS), Fraction(0)], chances, strict=True)
    hands = [
        HandFrequency(line.hand_id, line.name, pay, total and int(chance * total), chance)
        for line, pay, chance in lines
    ]
    return tuple(sorted(hands, key=lambda hand: -hand.pay))


def by_hand(paytable: Paytable, amounts: Sequence[Number]) -> dict[str, Number]:
    return {line.hand_id: amount for line, amount in zip([*paytable.game.patterns, NOTHING], amounts, strict=True)}


def chart_pricing(pricing: Pricing, worths: Floats) -> Pricing:
    """For a chart to aim at: these worths (categories,) instead of the pays."""
    pays = np.round((worths - worths.min()) * _CHART_TICKS).astype(np.int64)
    return replace(pricing, pays=pays, ticks=_CHART_TICKS)
