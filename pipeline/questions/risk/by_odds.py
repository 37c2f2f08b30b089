"""Sampling a game from its chain, where that is known but a session is too long or too wide to compute.

Dealing Jh Js 9s 4s 2s, looking up its hold among 80 states and drawing to it takes 500 ns. The chain already says how
often a deal in that state wins 15 coins and leads to the next, so one random number does as well, in 20 ns. `simulate`
never plays this way, as it is there to check those very odds.
"""

from functools import lru_cache

import numpy as np

from pipeline.errors import InputError
from pipeline.games.dealer import Dealer, Dealt
from pipeline.games.odds import Chain
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.games.wins import Wins
from pipeline.questions.chart.chart import Chart
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel


@lru_cache(maxsize=1)
def net_chain(bet: Bet, chart: Chart | None) -> Chain | None:
    """Of a chart, or of the holds that are best after taxes and tips."""
    return solve(bet.net).chain(chart.play[1] if chart else None)


def dealer_by_odds(bet: Bet, chart: Chart | None) -> Dealer | None:
    """For a `net` bet. It says nothing of lines. None if there is no chain, or its plays have too many totals."""
    try:
        if bet != bet.net or not (chain := net_chain(bet, chart)):
            return None
        wins = Wins.of(chain, float(chain.spacing))
    except InputError:
        return None
    states, following, amounts, chances = wins.by_state(wins.amounts)
    order = np.lexsort((-chances, states))  # Each state's likeliest moves first.
    firsts = np.searchsorted(states[order], np.arange(len(chain.stakes) + 1))
    moves = firsts, chances[order], following[order], amounts[order], np.array(chain.stakes, np.int64)
    solution = solve(bet)
    expected = solution.figures_with(chart.play[1]) if chart else solution.figures
    dealer = Dealer(bet, expected, lambda block, state, rng: _play(*moves, chain.start, block, state, rng), 1)
    dealer.ticks = chain.spacing.denominator
    return dealer


@kernel
def _play(
    firsts: Ints,
    chances: Floats,
    following: Ints,
    amounts: Floats,
    stakes: Ints,
    start: int,
    block: Dealt,
    memory: Ints,
    rng: np.random.Generator,
) -> None:
    state = memory[0]
    for deal in range(len(block.fresh)):
        state = start if block.fresh[deal] else state
        move, luck = firsts[state], rng.random()
        while luck >= chances[move] and move + 1 < firsts[state + 1]:
            move, luck = move + 1, luck - chances[move]
        block.stakes[deal], block.wins[deal], state = stakes[state], amounts[move], following[move]
    memory[0] = state
