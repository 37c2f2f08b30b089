"""The best play of Bonus Streak, in passes that are spread over all the workers.

A pass takes a value for every state, finds each state's best holds, and bounds the return from both sides. The values
of that strategy, which are quick to find, start the next pass. `engine/long_run.py` says why this works.

Queues of 3-4 and 2-8 play as 2-4 and 3-8 do: each pair takes 5, and leaves a 4 and an 8. The solver keeps such states
apart, since their variances differ. A user is shown them as one, named "5: 4,8".
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, cast

import numpy as np

from pipeline.engine import long_run
from pipeline.engine.figures import Figures, best_figures
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Box, Contests, Shortlist, shortlist_by_line
from pipeline.engine.tables import load_table
from pipeline.engine.ties import TIED
from pipeline.games.dealer import Dealer, Dealt, coins_won, deal_class
from pipeline.games.memory import SlowSolution, Stored
from pipeline.games.multiplied import FIRST_STREAK, HIT, MISS, Queue, format_queue
from pipeline.games.multiplied_solution import (
    STAKE,
    MultipliedDetails,
    MultipliedSolution,
    QueueMachine,
    StateMeans,
    line_pays,
    play_hands,
)
from pipeline.games.solution import MOST_ACCOUNTS, StateAccount, States
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel
from pipeline.units.executors import Rounds, available_cores, local_executor

from .chain import StreakChain
from .passes import BlockPlay, StreakOutcomes, StreakPass
from .space import QueueMoves, QueueSpace, Steps, list_steps, number_rows, sort_and_number
from .variant import BonusStreak

_NEARLY = 3e-6  # After a pass with less error than this, the next is likely to be the last, so it measures too.


_space_of = lru_cache(maxsize=1)(QueueSpace)


class BestStreak(NamedTuple):
    figures: Figures
    values: Floats  # (states,)
    chances: Floats  # (states,)


class StreakRules:
    """What a pass needs to know of one paytable: its states, and the fate that each line brings."""

    def __init__(self, paytable: Paytable) -> None:
        self.paytable, self.settings = paytable, cast(BonusStreak, paytable.feature)
        self.queues, earned = self.settings.queues, self.settings.earned(paytable)
        meets = [[not own, bool(own), True, *(own == streak for streak in self.queues.streaks)] for own in earned]
        self._lines = StreakOutcomes(np.eye(len(earned)), line_pays(paytable), np.array(meets, np.float64))
        self._shortlists: dict[bytes, tuple[Shortlist, Floats]] = {}

    @cached_property
    def space(self) -> QueueSpace:
        return _space_of(self.settings) if self.settings.plays > 1 else QueueSpace(self.settings)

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
        low, high = (each[self.queues.left] / self.space.taken[:, None] for each in gains)
        box = Box(np.append(1, np.floor(low.min(axis=0) + 1e-300)), np.append(1, 2 * np.ceil(high.max(axis=0) / 2)))
        if (key := np.array(box).tobytes()) not in self._shortlists:
            table = load_table(self.paytable.game)
            pricing = price_paytable(table.categories, self.paytable, MAX_COINS)
            self._shortlists[key] = shortlist_by_line(table, pricing, self._lines.traits_of_lines, box)
        return self._shortlists[key]

    def first_guess(self, rounds: Rounds) -> Floats:
        """A state is worth about the sum of what its queues would be on machines of one play."""
        if self.settings.plays == 1:
            return np.array([sum(queue) - len(queue) for queue in self.queues.all], np.float64)
        alone = self.paytable.with_feature(replace(self.settings, plays=1))
        return np.asarray(solve(alone, Rounds(rounds.executor)).values[self.space.queues].sum(axis=1))


_rules = lru_cache(maxsize=1)(StreakRules)


def solve(paytable: Paytable, rounds: Rounds, known: Floats | None = None) -> BestStreak:
    """From the values of all the states, if they are `known`, one pass is enough."""
    rules = StreakRules(paytable)
    space, shares = rules.space, rounds.shares(rules.space.blocks)
    in_order = np.argsort(np.concatenate([block.states for block in space.blocks]))

    def improve(values: Floats, error: float) -> long_run.Pass[list[BlockPlay]]:
        gains = rules.gains(values)
        shortlist, line_chances = rules.shortlist(gains)
        is_measuring = error < _NEARLY or known is not None
        outcomes = rules.outcomes(line_chances)
        own = StreakPass(
            shortlist.contests, outcomes, space.moves, space.taken, space.left, values, gains, is_measuring
        )
        tasks = [partial(own.play, share) for share in reversed(shares)]  # The last take longest, so they start first.
        plays = [play for some in reversed(rounds.spread(tasks, own)) for play in some]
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
    taken = space.taken[space.queues]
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


_SECONDS_PER_STATE = 6e-5  # On one core, for telling the user.


@dataclass(frozen=True, repr=False)
class BonusStreakDetails(MultipliedDetails):
    states: int  # That differ in the sum that a deal takes, or in the queues that it leaves.
    state_value: float | None  # Of the queues asked about, in five-coin bets.

    headline = ("name", "plays", "states", "average_multiplier")

    def facts(self) -> list[tuple[str, str]]:
        facts = super().facts()
        facts.insert(-1, ("States", f"{self.states:,}"))
        if self.state_value is not None:
            facts.append(("These queues", f"{self.state_value:+.4f} five-coin bets against a machine with none"))
        return facts


class BonusStreakSolution(MultipliedSolution, SlowSolution[BestStreak]):
    hold_depends_on = "the queues"

    @property
    def rules(self) -> StreakRules:
        return _rules(self.bet.paytable)

    def solve(self, rounds: Rounds | None, stored: Stored | None) -> BestStreak:
        assert rounds, "it is always lengthy"
        known = np.array([stored.values[name] for name in self.listed])[self._merged[1]] if stored else None
        best = solve(self.bet.paytable, rounds, known)
        if stored and stored.bears_out(float(best.figures.rtp), best.figures.rtp_error):
            return best._replace(figures=replace(best.figures, rtp=stored.rtp, rtp_error=stored.error))
        return best

    def wait_in_words(self) -> str:
        states = self.rules.settings.state_count
        seconds = math.ceil(states * _SECONDS_PER_STATE / available_cores() ** 0.7 / 5) * 5
        return f"{states:,} sets of queues. Expect about {seconds} seconds"

    @cached_property
    def figures(self) -> Figures:
        best, space = self.best, self.rules.space
        details = BonusStreakDetails(
            self.bet.variant.name,
            self.bet.plays,
            float(np.sum(best.chances * space.sums)) / self.bet.plays,
            best_figures(self.bet.paytable, MAX_COINS).rtp,
            states=len(self._merged[0]),
            state_value=None if self.bet.state is None else self.state_value,
            settings=self.bet.variant.settings_in_words(),
        )
        return replace(best.figures, details=details)

    def states(self) -> States:
        firsts, merged = self._merged
        return States(list(self.listed), np.bincount(merged, self.best.chances).astype(float), self.best.values[firsts])

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        if len(firsts := self._merged[0]) > MOST_ACCOUNTS:
            return
        shortlist, line_chances = self.shortlist()
        shares = shortlist.contests.shares(np.column_stack(list(map(self.worths(line_chances), firsts))))
        wins = self.rules.space.sums[firsts] * (line_chances @ coins_won(self.bet) @ shares)
        for name, chance, _, win in zip(*self.states(), wins, strict=True):
            yield StateAccount(name, float(chance), self.bet.coins * self.bet.plays, float(win))

    @property
    def state_value(self) -> float:
        return float(self.best.values[self.index])

    @cached_property
    def listed(self) -> Mapping[str, int]:
        """As "14: 4,4-7-12", for the sum taken and the queues left that are not empty."""
        space, firsts = self.rules.space, self._merged[0]
        queues = list(map(format_queue, self.rules.queues.all))
        left = [",".join(queues[queue] for queue in row if queue) for row in space.remainders.tolist()]
        kinds = zip(firsts.tolist(), space.sums[firsts].tolist(), space.remainder_of[firsts].tolist(), strict=True)
        return {f"{total}: {left[row]}" if left[row] else str(total): index for index, total, row in kinds}

    def shortlist(self) -> tuple[Shortlist, Floats]:
        return self.rules.shortlist(self.rules.gains(self.best.values))

    def worths(self, line_chances: Floats) -> Callable[[int], Floats]:
        space, outcomes = self.rules.space, self.rules.outcomes(line_chances)

        def in_state(index: int) -> Floats:
            steps = list_steps(space.moves, space.remainders[[space.remainder_of[index]]])
            following = outcomes.products(steps.fates) @ (steps.ways * self.best.values[steps.following])
            return np.asarray(space.sums[index] * outcomes.evs + following)

        return in_state

    def dealer(self, holds: Ints | None) -> Dealer:
        if holds is not None:
            raise self.no_chart()
        space, (shortlist, line_chances) = self.rules.space, self.shortlist()
        steps, outcomes = list_steps(space.moves, space.remainders), self.rules.outcomes(line_chances)
        player = _Player(
            shortlist.contests,
            shortlist.contest_of,
            shortlist.first_hold,
            shortlist.holds,
            outcomes.evs,
            outcomes.fate_chances,
            space.moves,
            steps,
            steps.ways * self.best.values[steps.following],
            space.sums,
            space.remainder_of,
        )
        return self.dealer_with(self.figures, _play, player)

    @property
    def index(self) -> int:
        queues = [self.rules.queues.number[queue] for queue in cast(tuple[Queue, ...], self.bet.showing)]
        return int(number_rows(self.rules.space.moves, np.array([queues]))[0])

    @cached_property
    def _merged(self) -> tuple[Ints, Ints]:
        """States with the same sum and remainder play alike. One of each such kind, and the kind of each state."""
        space = self.rules.space
        kinds = space.remainder_of * (space.sums.max() + 1) + space.sums
        return np.unique(kinds, return_index=True, return_inverse=True)[1:]


class _Player(NamedTuple):
    """There are too many states to list their holds, so each deal's is worked out from these."""

    contests: Contests
    contest_of: Ints  # This and the next two are the shortlist's, and lead from a deal to its holds.
    first_hold: Ints
    holds: Ints
    evs: Floats  # (outcomes,)
    fate_chances: Floats  # (outcomes, fates)
    moves: QueueMoves
    steps: Steps
    step_values: Floats
    sums: Ints  # (states,)
    remainder_of: Ints


@kernel
def _play(machine: QueueMachine, player: _Player, block: Dealt, queues: Ints, rng: np.random.Generator) -> None:
    for deal in range(len(block.fresh)):
        for play in range(len(queues) if block.fresh[deal] else 0):
            queues[play] = machine.start[play]
        state, dealt = sort_and_number(player.moves, queues), deal_class(machine.shoe, rng)
        play_hands(machine, queues, dealt, _best_hold(player, state, dealt), block, deal, rng)


@inlined
def _best_hold(player: _Player, state: int, dealt: int) -> int:
    """Of the deal's shortlist, the hold worth most: its pay now, and each step's chance times where that leads."""
    contest, row, steps = player.contest_of[dealt], player.remainder_of[state], player.steps
    start, stop = player.contests.starts[contest], player.contests.starts[contest + 1]
    best, best_worth = start, -1e300
    for entry in range(start, stop if stop - start > 1 else start):
        outcome = player.contests.entrants[entry]
        worth = player.sums[state] * player.evs[outcome]
        for step in range(steps.starts[row], steps.starts[row + 1]):
            term = player.step_values[step]
            for play in range(steps.fates.shape[1]):
                term *= player.fate_chances[outcome, np.uint8(steps.fates[step, play])]
            worth += term
        is_favoured = outcome < player.contests.entrants[best]  # By the tie rule.
        if worth > best_worth + (-TIED if is_favoured else TIED) * abs(best_worth):
            best, best_worth = entry, worth
    return int(player.holds[player.first_hold[dealt] + best - start])
