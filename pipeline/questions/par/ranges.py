"""Where the return lies after so many games. A *game* is one paid deal, with the free deals that follow it.

A thousand games of Multi-Strike always stake 20,000 coins, though they take about 1,894 deals, and seldom just so many.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.engine.figures import GAMES, Figures
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.questions.chart.chart import Chart
from pipeline.questions.risk.sampled import SampledRisk
from pipeline.questions.risk.totals import Deals, PaidGames, Total, Wager

CONFIDENCES = (0.90, 0.95, 0.99)


@dataclass(frozen=True)
class ReturnRange:
    """As much chance lies below it as above it."""

    games: int
    confidence: float
    low: float
    high: float
    method: str


def return_ranges(bet: Bet, chart: Chart | None, figures: Figures) -> Iterator[ReturnRange]:
    """`bet` has no money rules. Where the stakes of games vary, a result is set against their mean."""
    deal_stake = figures.stake * bet.plays * bet.paid_coins
    if wager := PaidGames.of(solve(bet).chain(chart.play[1] if chart else None)):
        steps, step_stake, method = GAMES[0], deal_stake * figures.deals_per_game, "exact"
    else:
        # The deals of the fewest games are cut into equal stretches, each short enough to sample many times.
        steps, sample = math.ceil(figures.deals_per_game), SampledRisk(bet, chart)
        deals = round(GAMES[0] * figures.deals_per_game / steps)
        wager, step_stake = Wager(sample.stretch(deals)), deal_stake * deals
        method = f"sampled from {sample.sessions_sampled(deals):,} sessions of {deals:,} deals"
    for games in GAMES:
        count = steps * games // GAMES[0]
        if total := Total.of([Deals(wager, count)]):
            for confidence in CONFIDENCES:
                yield ReturnRange(games, confidence, *total.return_range(count * step_stake, confidence), method)
