"""The best play of Bonus Streak, in passes that are spread over all the workers.

A pass takes a value for every state, finds each state's best holds, and bounds the return from both sides. The values
of that strategy, which are quick to find, start the next pass. `engine/long_run.py` says why this works.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from pipeline.engine import long_run
from pipeline.engine.figures import Figures
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Box, Shortlist, shortlist_by_line
from pipeline.engine.tables import load_table
from pipeline.games.bonus_streak.chain import StreakChain
from pipeline.games.bonus_streak.passes import BlockPlay, StreakOutcomes, StreakPass
from pipeline.games.bonus_streak.space import QueueSpace, space_of
from pipeline.games.bonus_streak.variant import BonusStreak
from pipeline.games.multiplied import FIRST_STREAK, HIT, MISS
from pipeline.games.multiplied_solution import STAKE, StateMeans, line_pays
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Floats
from pipeline.units.executors import available_cores, local_executor
from pipeline.units.rounds import Rounds

_NEARLY = 3e-6  # After a pass with less error than this, the next is likely to be the last, so it measures too.


class BestStreak(NamedTuple):
    figures: Figures
    values: Floats  # (states,)
    chances: Floats  # (states,)


class StreakRules:
    def __init__(self, paytable: Paytable) -> None:
        self.paytable, self.settings = paytable, cast(BonusStreak, paytable.feature)
        self.queues, earned = self.settings.queues, self.settings.earned(paytable)
        meets = [[not own, bool(own), True, *(own == streak for streak in self.queues.streaks)] for own in earned]
        self._lines = StreakOutcomes(np.eye(len(earned)), line_pays(paytable), np.array(meets, np.float64))
        self._shortlists: dict[bytes, tuple[Shortlist, Floats]] = {}

    @cached_property
    def space(self) -> QueueSpace:
        return space_of(self.settings) if self.settings.plays > 1 else QueueSpace(self.settings)

    def outcomes(self, line_chances: Floats) -> StreakOutcomes:
        return replace(self._lines, line_chances=line_chances)

    def gains(self, values: Floats) -> Box:
        """(queues, streaks): the least and the most that one play's chance of each streak or a better adds to the next
        state's value, whatever the other plays have."""
        low, high = np.zeros((2, len(self.queues.all), len(self.queues.streaks)))
        for (_, _, worse), (left, fate, better) in zip(self.queues.moves, self.queues.moves[1:], strict=False):
            if fate == HIT or fate >= FIRST_STREAK:
                gain = values[self.space.with_one_more[better]] - values[self.space.with_one_more[worse]]
                streak = max(fate - FIRST_STREAK, MISS)
                low[left, streak], high[left, streak] = gain.min(), gain.max()
        return Box(low, high)

    def shortlist(self, gains: Box) -> tuple[Shortlist, Floats]:
        """For every state, with its line chances. Its box is rounded outwards, so that passes can share it."""
        low, high = (each[self.queues.left] / np.array(self.queues.taken)[:, None] for each in gains)
        box = Box(np.append(1, np.floor(low.min(axis=0) + 1e-300)), np.append(1, 2 * np.ceil(high.max(axis=0) / 2)))
        if (key := np.array(box).tobytes()) not in self._shortlists:
            table = load_table(self.paytable.game)
            pricing = price_paytable(table.categories, self.paytable, MAX_COINS)
            self._shortlists[key] = shortlist_by_line(table, pricing, self._lines.traits_of_lines, box)
        return self._shortlists[key]

    def new_pass(self, values: Floats, is_measuring: bool) -> StreakPass:
        gains = self.gains(values)
        shortlist, line_chances = self.shortlist(gains)
        taken = np.array(self.queues.taken)
        left = np.array(self.queues.left)
        outcomes = self.outcomes(line_chances)
        return StreakPass(shortlist.contests, outcomes, self.space.moves, taken, left, values, gains, is_measuring)

    def first_guess(self, rounds: Rounds) -> Floats:
        """A state is worth about the sum of what its queues would be on machines of one play."""
        if self.settings.plays == 1:
            return np.array([sum(queue) - len(queue) for queue in self.queues.all], np.float64)
        alone = self.paytable.with_feature(replace(self.settings, plays=1))
        return np.asarray(solve(alone, Rounds(rounds.executor)).values[self.space.queues].sum(axis=1))


def solve(paytable: Paytable, rounds: Rounds, known: Floats | None = None) -> BestStreak:
    """From the values of all the states, if they are `known`, one pass is enough."""
    rules = StreakRules(paytable)
    space, shares = rules.space, rounds.shares(rules.space.blocks)
    in_order = np.argsort(np.concatenate([block.states for block in space.blocks]))

    def improve(values: Floats, error: float) -> long_run.Pass[list[BlockPlay]]:
        plays = rules.new_pass(values, is_measuring=error < _NEARLY or known is not None).spread(shares, rounds)
        worths = np.concatenate([play.worths for play in plays])[in_order]
        return long_run.Pass(worths, chain.moves(plays, len(values)), plays)

    stakes = np.full(len(space.sums), float(STAKE * rules.settings.plays))
    enough = long_run.PROMISED_ERROR / (2 if known is None else 1)
    problem = long_run.Problem(f"{paytable.id} ({paytable.hash})", improve, stakes, enough)
    # Between passes the workers wait, so this process takes as many threads as there are of them.
    thread_count = min(max(rounds.executor.slots(), 1), available_cores())
    with local_executor(thread_count) as threads, rounds.executor.keeping(space.moves, *shares):
        chain = StreakChain(space, Rounds(threads))
        rtp, error, values, last = long_run.iterate(
            problem, lambda: rules.first_guess(rounds) if known is None else known, rounds
        )
        if last.strategy[0].measures is None:
            last = improve(values, 0)
        chances = long_run.stationary(last.moves)
    measures = np.concatenate([cast(Floats, play.measures) for play in last.strategy])[in_order].T
    draw_variances, squared_evs, with_next = measures[-3:]
    taken = np.array(rules.queues.taken)[space.queues]
    largest = int(taken[chances > 0].max())
    means = StateMeans(
        chances,
        values,
        space.sums,
        lines=measures[:-3],
        draw_variances=draw_variances,
        squared_evs=squared_evs,
        with_next=with_next,
        squares=chances * (taken**2).sum(axis=1),
        showing_largest=chances * (taken == largest).mean(axis=1),
        largest=largest,
    )
    return BestStreak(means.figures(paytable, rtp, error), values, chances)
