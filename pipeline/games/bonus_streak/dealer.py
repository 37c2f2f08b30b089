"""Bonus Streak with random cards. There are too many states to list their holds, so each deal's is worked out."""

from typing import NamedTuple, cast

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Contests
from pipeline.engine.tables import categorize_hands
from pipeline.engine.ties import TIED
from pipeline.games.bonus_streak.queues import Queue
from pipeline.games.bonus_streak.solver import StreakRules
from pipeline.games.bonus_streak.space import QueueMoves, Steps, list_steps, sort_and_number
from pipeline.games.dealer import Dealer, Dealt
from pipeline.games.shoe import Shoe, deal_class, draw_category
from pipeline.games.variant import Bet
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel


class _Player(NamedTuple):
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


class BonusStreakDealer(Dealer):
    def __init__(self, bet: Bet, expected: Figures, rules: StreakRules, values: Floats) -> None:
        super().__init__(bet, expected)
        space, queues, (shortlist, line_chances) = rules.space, rules.queues, rules.shortlist(rules.gains(values))
        steps = list_steps(space.moves, space.remainders)
        outcomes = rules.outcomes(line_chances)
        self._player = _Player(
            contests=shortlist.contests,
            contest_of=shortlist.contest_of,
            first_hold=shortlist.first_hold,
            holds=shortlist.holds,
            evs=outcomes.evs,
            fate_chances=outcomes.fate_chances,
            moves=space.moves,
            steps=steps,
            step_values=steps.ways * values[steps.following],
            sums=space.sums,
            remainder_of=space.remainder_of,
        )
        categories, category_of_hand = categorize_hands(bet.paytable.game)
        self._shoe = Shoe.of(bet.paytable.deck, category_of_hand)
        self._line_of = price_paytable(categories, bet.paytable, MAX_COINS).line_of
        self._taken, earned = np.array(queues.taken), rules.settings.earned(bet.paytable)
        self._start = [queues.number[queue] for queue in cast(tuple[Queue, ...], bet.showing)]
        self._following = np.array(
            [[queues.number[rules.settings.following(queue, streak)] for streak in earned] for queue in queues.all]
        )

    def new_memory(self) -> Ints:
        """The queues, and then those that a session starts with."""
        return np.array([self._start] * 2)

    def play(self, block: Dealt, memory: Ints, rng: np.random.Generator) -> None:
        _play(self._shoe, self._player, self._line_of, self.pays, self._taken, self._following, memory, block, rng)


@kernel
def _play(
    shoe: Shoe,
    player: _Player,
    line_of: Ints,
    pays: Floats,
    taken: Ints,
    following: Ints,
    memory: Ints,
    block: Dealt,
    rng: np.random.Generator,
) -> None:
    """`following` (queues, lines) is the next queue."""
    queues = memory[0]
    for deal in range(len(block.fresh)):
        if block.fresh[deal]:
            queues[:] = memory[1]
        state, dealt, won = sort_and_number(player.moves, queues), deal_class(shoe, rng), 0.0
        hold = _best_hold(player, state, dealt)
        for play in range(len(queues)):
            line = block.lines[deal, play] = line_of[draw_category(shoe, dealt, hold, rng)]
            won, queues[play] = won + taken[queues[play]] * pays[line], following[queues[play], line]
        block.wins[deal] = won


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
