"""The best play of Bonus Streak, in passes that are spread over all the workers.

A pass takes a value for every state, finds each state's best holds, and bounds the return from both sides. The values
of that strategy, which are quick to find, start the next pass. `engine/long_run.py` says why this works.
"""

import base64
import logging
import math
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import NamedTuple, cast

import numpy as np

from pipeline import notices
from pipeline.engine import long_run
from pipeline.engine.figures import Figures
from pipeline.engine.lookahead import Lookahead, TraitBox
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import load_table
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Floats
from pipeline.units.executors import available_cores, local_executor
from pipeline.units.rounds import Rounds
from pipeline.variants.bonus_streak.chain import StreakChain
from pipeline.variants.bonus_streak.passes import BlockPlay, Pass, StreakOutcomes
from pipeline.variants.bonus_streak.queues import FIRST_STREAK, HIT, MISS
from pipeline.variants.bonus_streak.space import Space, space_of
from pipeline.variants.bonus_streak.variant import BonusStreak
from pipeline.variants.memory import by_hand, frequencies, line_pays

STAKE = 2  # On each play, in five-coin bets.
FEW_STATES = 20_000  # Up to so many take about a second.

_ENOUGH = 5e-10  # The error of the return at which passes stop.
_NEARLY = 3e-6  # After a pass with less error than this, the next is likely to be the last, so it measures too.

log = logging.getLogger(__name__)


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
        self._lookaheads: dict[bytes, Lookahead] = {}

    @cached_property
    def space(self) -> Space:
        return space_of(self.settings) if self.settings.plays > 1 else Space(self.settings)

    def outcomes(self, line_chances: Floats) -> StreakOutcomes:
        return replace(self._lines, line_chances=line_chances)

    def gains(self, values: Floats) -> TraitBox:
        """(queues, streaks): the least and the most that one play's chance of each streak or a better adds to the next
        state's value, whatever the other plays have."""
        low, high = np.zeros((2, len(self.queues.all), len(self.queues.streaks)))
        for (_, _, worse), (left, fate, better) in zip(self.queues.moves, self.queues.moves[1:], strict=False):
            if fate == HIT or fate >= FIRST_STREAK:
                gain = values[self.space.with_one_more[better]] - values[self.space.with_one_more[worse]]
                streak = max(fate - FIRST_STREAK, MISS)
                low[left, streak], high[left, streak] = gain.min(), gain.max()
        return TraitBox(low, high)

    def lookahead(self, gains: TraitBox) -> Lookahead:
        """For every state. Its box is rounded outwards, so that passes can share it."""
        low, high = (each[self.queues.left] / np.array(self.queues.taken)[:, None] for each in gains)
        box = TraitBox(
            np.append(1, np.floor(low.min(axis=0) + 1e-300)), np.append(1, 2 * np.ceil(high.max(axis=0) / 2))
        )
        if (key := np.array(box).tobytes()) not in self._lookaheads:
            table = load_table(self.paytable.game)
            pricing = price_paytable(table.categories, self.paytable, MAX_COINS)
            self._lookaheads[key] = Lookahead.of(table, pricing, self._lines.traits_of_lines, box)
        return self._lookaheads[key]

    def new_pass(self, values: Floats, is_measuring: bool) -> Pass:
        gains = self.gains(values)
        lookahead = self.lookahead(gains)
        taken = np.array(self.queues.taken)
        left = np.array(self.queues.left)
        outcomes = self.outcomes(lookahead.line_chances)
        return Pass(lookahead.field, outcomes, self.space.moves, taken, left, values, gains, is_measuring)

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
        return _improve(rules, StreakChain(rules.space, Rounds(threads)), rounds)


def _improve(rules: StreakRules, chain: StreakChain, rounds: Rounds) -> BestStreak:
    paytable = rules.paytable
    space, stake = rules.space, STAKE * rules.settings.plays
    done, error, values = _resume(paytable, rounds) or (0, math.inf, rules.first_guess(rounds))
    for number in range(done + 1, long_run.MOST_PASSES):
        work = rules.new_pass(values, is_measuring=error < _NEARLY)
        plays = work.spread(space.blocks, rounds)
        worths = _by_state(space, [play.worths for play in plays])
        low, high = ((worths - values).min() / stake).item(), ((worths - values).max() / stake).item()
        rounding = long_run.ROUNDING * (1 + np.abs(worths).max().item()) / stake
        error = (high - low) / 2 + rounding
        if len(values) > FEW_STATES:
            log.info(
                "%s: pass %d puts the return between %s and %s.",
                paytable.id,
                number,
                *(format_percent(each, 9) for each in (low, high)),
            )
        if work.is_measuring and error <= max(_ENOUGH, 4 * rounding):
            chances = chain.chances(plays, len(values))
            return BestStreak(_figures(rules, plays, values, chances, (low, high), error), values, chances)
        wins = space.sums * _by_state(space, [play.pays for play in plays])
        values = chain.values(
            plays, wins, worths - worths[0], stake * max(min(error**2, error / 100), rounding, _ENOUGH / 10)
        )
        del plays  # The next pass's are as large.
        rounds.save(_key(paytable, number), [error, base64.b64encode(values.tobytes()).decode()])
    raise long_run.unsettled(paytable.id)


def _key(paytable: Paytable, number: int) -> str:
    return f"{paytable!r} pass {number}"


def _resume(paytable: Paytable, rounds: Rounds) -> tuple[int, float, Floats] | None:
    """The passes that an unpublished run made, the error of the last, and the values that it left."""
    latest = None
    for number in count(1):
        if not (saved := rounds.recall(_key(paytable, number))):
            break
        latest = number, saved[0], np.frombuffer(base64.b64decode(saved[1])).copy()
    if latest:
        notices.tell(f"{paytable.id}: going on after pass {latest[0]} of an unpublished run.")
    return latest


def _by_state(space: Space, by_block: list[Floats]) -> Floats:
    gathered = np.empty((len(space.sums), *by_block[0].shape[1:]))
    for block, amounts in zip(space.blocks, by_block, strict=True):
        gathered[block.states] = amounts
    return gathered


def _figures(
    rules: StreakRules,
    plays: list[BlockPlay],
    values: Floats,
    chances: Floats,
    bounds: tuple[float, float],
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
    return Figures(
        frequencies(paytable, line_chances.tolist()),
        rtp=sum(bounds) / 2,
        hit_frequency=float(line_chances @ (pays > 0)),
        variance=float(variance) / hands,
        covariance=None,
        total_combinations=None,
        stake=STAKE,
        rtp_error=error,
        long_run_variance=float(variance + 2 * carried) / hands,
        line_wins=by_hand(paytable, (line_wins * pays / hands).tolist()),
    )
