"""The best play of Bonus Streak, in passes that are spread over all the workers.

A pass takes a value for every state, finds each state's best holds, and bounds the return from both sides. The values
of that strategy, which are quick to find, start the next pass. `engine/long_run.py` says why this works.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from pipeline.engine import long_run
from pipeline.engine.figures import Award, Figures
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Box, Shortlist, shortlist_by_line
from pipeline.engine.tables import load_table
from pipeline.games.bonus_streak.chain import StreakChain
from pipeline.games.bonus_streak.passes import BlockPlay, StreakOutcomes, StreakPass
from pipeline.games.bonus_streak.queues import FIRST_STREAK, HIT, MISS
from pipeline.games.bonus_streak.space import QueueSpace, StateBlock, space_of
from pipeline.games.bonus_streak.variant import BonusStreak
from pipeline.games.memory import by_hand, frequencies, line_pays
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Floats
from pipeline.units.executors import available_cores, local_executor
from pipeline.units.rounds import Rounds

STAKE = 2  # On each play, in five-coin bets.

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


def solve(paytable: Paytable, rounds: Rounds) -> BestStreak:
    """Between passes the workers wait, so this process takes as many threads as there are of them."""
    with local_executor(min(max(rounds.executor.slots(), 1), available_cores())) as threads:
        rules = StreakRules(paytable)
        shares = rounds.shares(rules.space.blocks)
        with rounds.executor.keeping(rules.space.moves, *shares):
            return _improve(rules, StreakChain(rules.space, Rounds(threads)), shares, rounds)


def _improve(rules: StreakRules, chain: StreakChain, shares: list[Sequence[StateBlock]], rounds: Rounds) -> BestStreak:
    space, stake = rules.space, float(STAKE * rules.settings.plays)

    def improve(values: Floats, error: float) -> long_run.Pass[list[BlockPlay]]:
        plays = rules.new_pass(values, is_measuring=error < _NEARLY).spread(shares, rounds)
        return long_run.Pass(_by_state(space, [play.worths for play in plays]), chain.moves(plays, len(values)), plays)

    name = f"{rules.paytable.id} ({rules.paytable.hash})"
    problem = long_run.Problem(name, improve, np.full(len(space.sums), stake), enough=5e-10)
    rtp, error, values, last = long_run.iterate(problem, lambda: rules.first_guess(rounds), rounds)
    if last.strategy[0].measures is None:
        last = improve(values, 0)
    chances = long_run.stationary(last.moves)
    return BestStreak(_figures(rules, last.strategy, values, chances, rtp, error), values, chances)


def _by_state(space: QueueSpace, by_block: list[Floats]) -> Floats:
    gathered = np.empty((len(space.sums), *by_block[0].shape[1:]))
    for block, amounts in zip(space.blocks, by_block, strict=True):
        gathered[block.states] = amounts
    return gathered


def _figures(
    rules: StreakRules,
    plays: list[BlockPlay],
    values: Floats,
    chances: Floats,
    rtp: float,
    error: float,
) -> Figures:
    space = rules.space
    paytable = rules.paytable
    hands = rules.settings.plays
    pays = line_pays(rules.paytable)
    *lines, draw_variances, squared_evs, with_next = _by_state(space, [cast(Floats, play.measures) for play in plays]).T
    line_chances, line_wins = np.array(
        [[np.sum(chances * line), np.sum(chances * space.sums * line)] for line in lines]
    ).T
    mean, squares = line_wins @ pays, (np.array(rules.queues.taken) ** 2)[space.queues].sum(axis=1)
    # The plays' own draws count by the sum of the squared multipliers, and the deal by the square of the sum.
    variance = np.sum(chances * (squares * draw_variances + space.sums**2 * squared_evs)) - mean**2
    carried = np.sum(chances * (with_next - mean * values))  # A win's covariance with all later ones.
    # The share of the plays that have the largest multiplier, in each state, times the chance of the best line there.
    taken, best = np.array(rules.queues.taken)[space.queues], np.flatnonzero(pays == pays[line_chances > 0].max())
    largest = int(taken[chances > 0].max())
    top_chance = float(np.sum(chances * (taken == largest).mean(axis=1) * sum(lines[line] for line in best)))
    return Figures(
        frequencies(paytable, line_chances.tolist()),
        rtp=rtp,
        hit_frequency=float(line_chances @ (pays > 0)),
        variance=float(variance) / hands,
        covariance=None,
        total_combinations=None,
        stake=Fraction(STAKE),
        rtp_error=error,
        top_award=Award(paytable.pays(MAX_COINS)[best[0]] * largest * MAX_COINS, top_chance),
        long_run_variance=float(variance + 2 * carried) / hands,
        line_wins=by_hand(paytable, (line_wins * pays / hands).tolist()),
    )
