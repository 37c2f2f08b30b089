"""Where the return lies after so many games. A *game* is one paid deal, with the free deals that follow it.

A thousand games of Multi-Strike always stake 20,000 coins, though they take about 1,894 deals, and seldom just so many.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pipeline.charts.chart import Chart
from pipeline.engine.figures import GAMES, Figures
from pipeline.play.sampled_risk import SampledRisk
from pipeline.risk.totals import Deals, Total, Wager
from pipeline.variants.odds import Chain
from pipeline.variants.registry import solve
from pipeline.variants.variant import Bet

CONFIDENCES = (0.90, 0.95, 0.99)
_DOUBLINGS = 30  # Enough for a billion free deals in a row.


@dataclass(frozen=True)
class ReturnRange:
    """As much chance lies below it as above it."""

    games: int
    confidence: float
    low: float
    high: float
    method: str


class PaidGames(Wager):
    """A wager whose step is a whole game: a deal, then any number of free ones, and then a landing on a paid state.

    With F for one free deal's transform, "any number" is 1 + F + F² + ..., or (1 + F)(1 + F²)(1 + F⁴)... Where that
    has no limit it overflows, and `Total` passes over such a slope.
    """

    def __init__(self, chain: Chain) -> None:
        is_paid = np.array(chain.stakes) > 0
        self._to_free = chain.landings * ~is_paid
        self._ending = chain.landings @ is_paid  # (landings,) the chance that the game ends there
        to_paid = chain.landings * is_paid / np.where(self._ending, self._ending, 1)[:, None]
        super().__init__(replace(chain, landings=to_paid))

    def _matrices(self, exponents: Any) -> Any:
        games = super()._matrices(exponents)
        free = self._to_free @ games
        for _ in range(_DOUBLINGS if self._to_free.any() else 0):
            games, free = games + games @ free, free @ free
        return games * self._ending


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
