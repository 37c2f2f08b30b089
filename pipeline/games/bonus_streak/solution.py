from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import cast

import numpy as np

from pipeline import notices
from pipeline.engine.figures import Details, Figures, best_figures
from pipeline.engine.holds import RankedHolds
from pipeline.games.bonus_streak.dealer import BonusStreakDealer
from pipeline.games.bonus_streak.queues import Queue, format_queue
from pipeline.games.bonus_streak.solver import BestStreak, StreakRules, solve
from pipeline.games.bonus_streak.space import list_steps, number_rows
from pipeline.games.bonus_streak.variant import BonusStreak
from pipeline.games.cabinet import Cabinet
from pipeline.games.dealer import Dealer
from pipeline.games.memory import MultipliedCabinet, listed_holds, rank_by_worth
from pipeline.games.solution import MOST_ACCOUNTS, Solution, StateAccount, StateHolds, States
from pipeline.games.variant import FEW_STATES
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.results import Number
from pipeline.runtime import cache
from pipeline.runtime.arrays import Floats, Ints
from pipeline.spelling import command
from pipeline.units.executors import available_cores, local_executor
from pipeline.units.rounds import Rounds

_SECONDS_PER_STATE = 1.5e-4  # On one core, for telling the user.


@dataclass(frozen=True, repr=False)
class BonusStreakDetails(Details):
    plays: int
    states: int  # That differ in the sum that a deal takes, or in the queues that it leaves.
    average_multiplier: float
    ordinary_rtp: Number
    state_value: float | None  # Of the queues asked about, in five-coin bets.

    headline = ("name", "plays", "states", "average_multiplier")

    def facts(self) -> list[tuple[str, str]]:
        worth = ("These queues", f"{self.state_value or 0:+.4f} five-coin bets against a machine with none")
        return [
            *super().facts(),
            ("Average multiplier", f"{self.average_multiplier:.6f}"),
            ("States", f"{self.states:,}"),
            ("Without the feature", format_percent(self.ordinary_rtp)),
            *([] if self.state_value is None else [worth]),
        ]


_rules = lru_cache(maxsize=1)(StreakRules)
_at_hand: dict[str, BestStreak] = {}  # The latest, by the paytable's hash.


class BonusStreakSolution(Solution):
    hold_depends_on = "the queues"

    @property
    def rules(self) -> StreakRules:
        return _rules(self.bet.paytable)

    @property
    def best(self) -> BestStreak:
        return self._recall() or self.keep(_solve_here(self.bet.paytable))

    def keep(self, best: BestStreak) -> BestStreak:
        """For later questions, in this process and others."""
        _at_hand.clear()
        _at_hand[self.bet.paytable.hash] = best
        if len(best.values) > FEW_STATES:
            cache.remember(__name__, self.bet.paytable.hash, best)
        return best

    def _recall(self) -> BestStreak | None:
        key = self.bet.paytable.hash
        best: BestStreak | None = _at_hand.get(key) or cache.recall(__name__, key)
        if best:
            _at_hand[key] = best
        return best

    @property
    def has_many_states(self) -> bool:
        return self.rules.queues.state_count(self.bet.plays) > FEW_STATES

    @property
    def would_take_long(self) -> bool:
        return self.has_many_states and not self._recall()

    def solve_over(self, rounds: Rounds) -> None:
        self.keep(solve(self.bet.paytable, rounds))

    def restore(self, figures: Figures, states: States) -> None:
        firsts, merged = self._merged
        place = {name: row for row, name in enumerate(states.names)}
        rows = np.array([place[name] for name in self._names()])[merged]
        chances = np.asarray(states.chances)[rows] * (firsts[merged] == np.arange(len(merged)))
        self.keep(BestStreak(figures, np.asarray(states.values)[rows], chances))

    @cached_property
    def figures(self) -> Figures:
        best, space = self.best, self.rules.space
        details = BonusStreakDetails(
            self.bet.variant.name,
            self.bet.plays,
            len(self._merged[0]),
            float(np.sum(best.chances * space.sums)) / self.bet.plays,
            best_figures(self.bet.paytable, MAX_COINS).rtp,
            None if self.bet.state is None else self.state_value,
            settings=self.bet.variant.settings_in_words(),
        )
        return replace(best.figures, details=details)

    def states(self) -> States:
        firsts, merged = self._merged
        return States(self._names(), np.bincount(merged, self.best.chances).astype(float), self.best.values[firsts])

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        if len(firsts := self._merged[0]) > MOST_ACCOUNTS:
            return
        shortlist, line_chances = self.rules.shortlist(self.rules.gains(self.best.values))
        worths = np.column_stack([self._worths(state, line_chances) for state in firsts])
        evs = self.rules.outcomes(line_chances).evs @ shortlist.contests.shares(worths)
        wins = self.rules.space.sums[firsts] * evs * MAX_COINS
        for name, chance, _, win in zip(*self.states(), wins, strict=True):
            yield StateAccount(name, float(chance), self.bet.coins * self.bet.plays, float(win))

    @property
    def state_value(self) -> float:
        return float(self.best.values[self._state])

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return rank_by_worth(self.bet.paytable, deal, partial(self._worths, self._state))

    def holds_by_state(self) -> Iterator[StateHolds]:
        shortlist, line_chances = self.rules.shortlist(self.rules.gains(self.best.values))
        evs = self.rules.outcomes(line_chances).evs
        for name, state in zip(self._names(), self._merged[0].tolist(), strict=True):
            yield listed_holds(name, self.table, shortlist, self._worths(state, line_chances), evs)

    def _worths(self, state: int, line_chances: Floats) -> Floats:
        space, outcomes = self.rules.space, self.rules.outcomes(line_chances)
        steps = list_steps(space.moves, space.remainders[[space.remainder_of[state]]])
        following = outcomes.products(steps.fates) @ (steps.ways * self.best.values[steps.following])
        return np.asarray(space.sums[state] * outcomes.evs + following)

    def dealer(self, holds: Ints | None) -> Dealer:
        if holds is not None:
            raise self.no_chart()
        return BonusStreakDealer(self.bet, self.figures, self.rules, self.best.values)

    def cabinet(self) -> Cabinet:
        return MultipliedCabinet(self)

    @property
    def _state(self) -> int:
        queues = [self.rules.queues.number[queue] for queue in cast(tuple[Queue, ...], self.bet.showing)]
        return int(number_rows(self.rules.space.moves, np.array([queues]))[0])

    @cached_property
    def _merged(self) -> tuple[Ints, Ints]:
        """States with the same sum and remainder play alike. One of each such kind, and the kind of each state."""
        space = self.rules.space
        kinds = space.remainder_of * (space.sums.max() + 1) + space.sums
        return np.unique(kinds, return_index=True, return_inverse=True)[1:]

    def _names(self) -> list[str]:
        """As "14: 4,4-7-12", for the sum taken and the queues left that are not empty."""
        space = self.rules.space
        firsts = self._merged[0]
        queues = list(map(format_queue, self.rules.queues.all))
        left = [",".join(queues[queue] for queue in row if queue) for row in space.remainders.tolist()]
        kinds = zip(space.sums[firsts].tolist(), space.remainder_of[firsts].tolist(), strict=True)
        return [f"{total}: {left[row]}" if left[row] else str(total) for total, row in kinds]


def _solve_here(paytable: Paytable) -> BestStreak:
    settings = cast(BonusStreak, paytable.feature)
    if (states := settings.queues.state_count(settings.plays)) > FEW_STATES:
        notices.tell(
            f"{paytable.id} has {states:,} sets of queues. Expect about "
            f"{math.ceil(states * _SECONDS_PER_STATE / available_cores() ** 0.7 / 5) * 5} seconds, once. "
            f"{command('run')} can spread it over a cluster, and resume if it is stopped."
        )
    with local_executor() as executor:
        return solve(paytable, Rounds(executor))
