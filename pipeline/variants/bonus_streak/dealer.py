"""Bonus Streak with random cards. There are too many states to list their holds, so each deal's is worked out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.engine.lookahead import TIED, Field
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import categorize_hands
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel
from pipeline.variants.bonus_streak.solver import StreakRules
from pipeline.variants.bonus_streak.space import QueueMoves, Steps, list_steps, sort_and_number
from pipeline.variants.dealer import Dealer, Dealt, Prize
from pipeline.variants.shoe import Shoe, deal_class, draw_category
from pipeline.variants.variant import Bet


class _Player(NamedTuple):
    field: Field
    places: Ints  # The next four are the shortlist's, and lead from a deal to its holds.
    contest_of: Ints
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
        super().__init__(bet, (expected, expected))
        space, queues, lookahead = rules.space, rules.queues, rules.lookahead(rules.gains(values))
        steps = list_steps(space.moves, space.remainders)
        outcomes = rules.outcomes(lookahead.line_chances)
        self._player = _Player(
            field=lookahead.field,
            places=lookahead.places,
            contest_of=lookahead.listed.contest_of,
            first_hold=lookahead.listed.first_hold,
            holds=lookahead.listed.holds,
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
        self._following = np.array(
            [[queues.number[rules.settings.following(queue, streak)] for streak in earned] for queue in queues.all]
        )

    @property
    def prizes(self) -> Sequence[Prize]:
        return self.multiplied_prizes(int(self._taken.max()))

    def deal(self, rng: np.random.Generator) -> Iterator[Dealt]:
        block, queues = self.new_block(), np.zeros(self.bet.plays, np.int64)
        while True:
            _play(self._shoe, self._player, self._line_of, self._taken, self._following, queues, block, rng)
            yield block


@kernel
def _play(
    shoe: Shoe,
    player: _Player,
    line_of: Ints,
    taken: Ints,
    following: Ints,
    queues: Ints,
    block: Dealt,
    rng: np.random.Generator,
) -> None:
    """`following` (queues, lines) is the next queue."""
    for deal in range(len(block.fresh)):
        state, dealt = sort_and_number(player.moves, queues), deal_class(shoe, rng)
        hold = _best_hold(player, state, dealt)
        block.fresh[deal] = state == 0
        for play in range(len(queues)):
            line = line_of[draw_category(shoe, dealt, hold, rng)]
            block.prizes[deal, play] = (taken[queues[play]] - 1) * following.shape[1] + line
            queues[play] = following[queues[play], line]


@inlined
def _best_hold(player: _Player, state: int, dealt: int) -> int:
    contest, row, steps = player.contest_of[dealt], player.remainder_of[state], player.steps
    start, stop = player.field.starts[contest], player.field.starts[contest + 1]
    best, best_worth = start, -1e300
    for entry in range(start, stop if stop - start > 1 else start):
        outcome = player.field.entrants[entry]
        worth = player.sums[state] * player.evs[outcome]
        for step in range(steps.starts[row], steps.starts[row + 1]):
            term = player.step_values[step]
            for play in range(steps.fates.shape[1]):
                term *= player.fate_chances[outcome, np.uint8(steps.fates[step, play])]
            worth += term
        if worth > best_worth + TIED * abs(best_worth):
            best, best_worth = entry, worth
    return int(player.holds[player.first_hold[dealt] + player.places[best]])
