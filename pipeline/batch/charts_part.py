"""Strategy charts as a part of a run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.charts.chart import Chart, Judge
from pipeline.charts.derive import find_lines
from pipeline.charts.text import read_chart, write_chart
from pipeline.paytable.model import Paytable
from pipeline.records import chart_record
from pipeline.store.parquet import columns_of
from pipeline.units.grouping import Numbered, by_game, class_count
from pipeline.units.protocols import Write, failed_check

PAYTABLES_PER_UNIT = 8


@dataclass(frozen=True)
class ChartsUnit:
    """Some paytables of one game."""

    paytables: tuple[Numbered, ...]

    def compute(self, write: Write) -> list[dict[str, Any]]:
        return [_chart(numbered.paytable) for numbered in self.paytables]


@dataclass(frozen=True)
class ChartsPart:
    paytables: Sequence[Paytable]
    name: str = "charts"

    def plan(self, slots: int) -> list[ChartsUnit]:
        """Units of one deck stand together, as they share its shapes."""
        groups = by_game(self.paytables, min(PAYTABLES_PER_UNIT, math.ceil(len(self.paytables) / slots)))
        groups.sort(key=lambda group: (-class_count(group[0].paytable.deck), repr(group[0].paytable.deck)))
        return [ChartsUnit(group) for group in groups]

    def combine(self, units: Sequence[ChartsUnit], summaries: Sequence[Any], write: Write) -> list[str]:
        charts = sorted((chart for summary in summaries for chart in summary), key=lambda chart: chart["paytable_id"])
        write("charts", columns_of("charts", [chart | {"lines": len(chart["lines"])} for chart in charts]))
        write("chart_lines", columns_of("chart_lines", [chart | line for chart in charts for line in chart["lines"]]))
        return []


def _chart(paytable: Paytable) -> dict[str, Any]:
    """The figures are those of the stored text, read back."""
    judge = Judge(paytable)
    text = write_chart(Chart(paytable.deck, judge.high_cards, find_lines(judge)), paytable.name)
    record = chart_record(judge, read_chart(text, paytable.deck, 0))
    if record["rtp"] > record["optimal_rtp"]:
        raise failed_check(f"{paytable.id}: its chart returns more than perfect play.")
    return record | {"chart": text}
