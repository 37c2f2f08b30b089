"""Where the return lies after so many games."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.charts.chart import Chart
from pipeline.engine.figures import GAMES, Figures
from pipeline.errors import InputError
from pipeline.play.prospects import prospects_of
from pipeline.risk.prospects import IndependentDeals
from pipeline.risk.session import Spread, spread_of
from pipeline.risk.wager import Wager
from pipeline.variants.variant import Bet

CONFIDENCES = (0.90, 0.95, 0.99)

_POINTS_PER_DEVIATION = 500


@dataclass(frozen=True)
class ReturnRange:
    """As much chance lies below it as above it."""

    games: int
    confidence: float
    low: float
    high: float
    method: str


def return_ranges(bet: Bet, chart: Chart | None, figures: Figures) -> Iterator[ReturnRange]:
    """`bet` has no money rules. Where stakes vary, a result is set against the mean stake."""
    stake = float(figures.stake) * bet.plays
    for games, (spread, method) in zip(GAMES, _spreads(bet, chart, figures), strict=True):
        for confidence in CONFIDENCES:
            low, high = (1 + spread.quantile((1 + side * confidence) / 2) / (games * stake) for side in (-1, 1))
            yield ReturnRange(games, confidence, low, high, method)


def _spreads(bet: Bet, chart: Chart | None, figures: Figures) -> Iterator[tuple[Spread, str]]:
    prospects, stretch = prospects_of(bet, GAMES[0], chart), GAMES[0]
    first, sessions = prospects.spread(stretch), prospects.sessions_sampled(stretch)
    yield first, f"sampled from {sessions:,} sessions" if sessions else "exact"
    for games in GAMES[1:]:
        try:
            exact = prospects.spread(games) if isinstance(prospects, IndependentDeals) else None
        except InputError:  # A huge top award spreads it over too many values.
            exact = None
        if exact:
            yield exact, "exact"
        else:
            yield _joined(first, games // stretch, bet, figures), f"approximate: stretches of {stretch:,} games joined"


def _joined(stretch: Spread, count: int, bet: Bet, figures: Figures) -> Spread:
    """So many independent stretches, moved to the exact long-run mean and variance. Only their shape is kept."""
    chances = np.diff(stretch.at_most, prepend=0)
    results = stretch.results[chances > 1e-15] - stretch.results[0]
    chances = chances[chances > 1e-15] / chances[chances > 1e-15].sum()
    deviation = math.sqrt(chances @ (results - chances @ results) ** 2) or 1
    by_point = np.bincount(np.round(results / deviation * _POINTS_PER_DEVIATION).astype(np.int64), chances).astype(
        float
    )
    wager = Wager(np.flatnonzero(by_point), by_point[by_point > 0], 1, 1, Fraction(0), Fraction(0))
    total, hands = spread_of([wager], count), count * GAMES[0] * bet.plays
    scores = (total.results - count * wager.mean) / (math.sqrt(count * wager.variance) or 1)
    mean = float((figures.rtp - 1) * figures.stake)
    variance = float(figures.long_run_variance_at(bet.plays))
    return Spread(hands * mean + scores * math.sqrt(hands * variance), total.at_most, stretch.error)
