"""Strategy charts as a part of a run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.paytable.model import Paytable
from pipeline.questions.chart.chart import Chart, Judge
from pipeline.questions.chart.derive import find_lines
from pipeline.questions.chart.mistakes import line_uses
from pipeline.questions.chart.text import legend, write_chart
from pipeline.results import Row, plain
from pipeline.runs.rows import return_row
from pipeline.spelling import command
from pipeline.units.grouping import Numbered, by_game, class_count
from pipeline.units.protocols import Combined, Write, failed_check

PAYTABLES_PER_UNIT = 8


@dataclass(frozen=True)
class ChartsUnit:
    """Some paytables of one game."""

    paytables: tuple[Numbered, ...]

    def compute(self, write: Write) -> dict[str, list[Any]]:
        charts, omitted = [], []
        for _, paytable in self.paytables:
            try:
                with notices.held_back():  # The part that solved it has given them.
                    charts.append(_chart(paytable))
            except InputError as error:
                omitted.append(f"{paytable.id} has no chart: {error}")
        return {"charts": charts, "omitted": omitted}


@dataclass(frozen=True)
class ChartsPart:
    paytables: Sequence[Paytable]
    name: str = "charts"

    def plan(self, slots: int) -> list[ChartsUnit]:
        """Units of one deck stand together, as they share its shapes."""
        groups = by_game(self.paytables, min(PAYTABLES_PER_UNIT, math.ceil(len(self.paytables) / slots)))
        groups.sort(key=lambda group: (-class_count(group[0].paytable.deck), repr(group[0].paytable.deck)))
        return [ChartsUnit(group) for group in groups]

    def combine(self, units: Sequence[ChartsUnit], summaries: Sequence[Any], write: Write) -> Combined:
        charts = sorted(
            (chart for each in summaries for chart in each["charts"]), key=lambda chart: chart["paytable_id"]
        )
        write.rows("charts", [chart | {"lines": len(chart["lines"])} for chart in charts])
        write.rows("chart_lines", [chart | line for chart in charts for line in chart["lines"]])
        return Combined(omits=sorted(reason for each in summaries for reason in each["omitted"]))


def _chart(paytable: Paytable) -> Row:
    if solve(bet := place_bet(paytable)).has_many_states:
        raise InputError(f"it has too many states to chart in a run. Use {command('chart')}.")
    judge = Judge(bet)
    chart = Chart(paytable.deck, judge.high_cards, find_lines(judge))
    played = judge.figures_with(chart.play[1])
    if played.rtp > judge.optimal_rtp + 10 * Fraction(judge.solution.figures.rtp_error):
        raise failed_check(f"{paytable.id}: its chart returns more than perfect play.")
    return return_row(judge.bet, played, played) | {
        "optimal_rtp": float(judge.optimal_rtp),
        "lines": plain(line_uses(judge, chart)),
        "chart": write_chart(chart, paytable.name),
        "legend": " ".join(legend(chart)),
    }
