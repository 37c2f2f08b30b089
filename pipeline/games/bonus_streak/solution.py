"""Bonus Streak, solved.

Queues of 3-4 and 2-8 play as 2-4 and 3-8 do: each pair takes 5, and leaves a 4 and an 8. The solver keeps such states
apart, since their variances differ. A user is shown them as one, named "5: 4,8".
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from pipeline.engine.figures import Figures, best_figures
from pipeline.engine.shortlist import Contests, Shortlist
from pipeline.engine.ties import TIED
from pipeline.games.bonus_streak.solver import BestStreak, StreakRules, solve
from pipeline.games.bonus_streak.space import QueueMoves, Steps, list_steps, number_rows, sort_and_number
from pipeline.games.dealer import Dealer, Dealt, coins_won, deal_class
from pipeline.games.memory import SlowSolution, Stored
from pipeline.games.multiplied import Queue, format_queue
from pipeline.games.multiplied_solution import MultipliedDetails, MultipliedSolution, QueueMachine, play_hands
from pipeline.games.solution import MOST_ACCOUNTS, StateAccount, States
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel
from pipeline.units.executors import available_cores
from pipeline.units.rounds import Rounds

_SECONDS_PER_STATE = 1.5e-4  # On one core, for telling the user.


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


_rules = lru_cache(maxsize=1)(StreakRules)


class BonusStreakSolution(MultipliedSolution, SlowSolution[BestStreak]):
    hold_depends_on = "the queues"

    @property
    def rules(self) -> StreakRules:
        return _rules(self.bet.paytable)

    def solve(self, rounds: Rounds | None, stored: Stored | None) -> BestStreak:
        assert rounds, "it is always lengthy"
        known = np.array([stored.values[name] for name in self.listed()])[self._merged[1]] if stored else None
        best = solve(self.bet.paytable, rounds, known)
        if stored and stored.bears_out(float(best.figures.rtp), best.figures.rtp_error):
            return best._replace(figures=replace(best.figures, rtp=stored.rtp, rtp_error=stored.error))
        return best

    def wait_in_words(self) -> str:
        states = self.bet.variant.state_count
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
        return States(
            list(self.listed()), np.bincount(merged, self.best.chances).astype(float), self.best.values[firsts]
        )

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

    def listed(self) -> Mapping[str, int]:
        """As "14: 4,4-7-12", for the sum taken and the queues left that are not empty."""
        space, firsts = self.rules.space, self._merged[0]
        queues = list(map(format_queue, self.rules.queues.all))
        left = [",".join(queues[queue] for queue in row if queue) for row in space.remainders.tolist()]
        kinds = np.column_stack([firsts, space.sums[firsts], space.remainder_of[firsts]]).tolist()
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
