"""Where the return lies after so many games."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.charts.chart import Chart
from pipeline.engine.figures import GAMES, Figures
from pipeline.play.sampled_risk import SampledRisk
from pipeline.risk.totals import Deals, Total, Wager
from pipeline.variants.registry import solve
from pipeline.variants.variant import Bet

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
    """`bet` has no money rules. Where stakes vary, a result is set against the mean stake."""
    stake, stretch, method = figures.stake * bet.plays * bet.paid_coins, 1, "exact"
    if not (wager := Wager.of(solve(bet).chain(chart.play[1] if chart else None))):
        sample, stretch = SampledRisk(bet, chart), GAMES[0]
        wager = Wager(sample.stretch(stretch))
        method = f"sampled from {sample.sessions_sampled(stretch):,} sessions of {stretch:,} games"
    for games in GAMES:
        if total := Total.of([Deals(wager, games // stretch)]):
            for confidence in CONFIDENCES:
                yield ReturnRange(games, confidence, *total.return_range(games * stake, confidence), method)
