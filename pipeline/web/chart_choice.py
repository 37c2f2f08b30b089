"""Which chart a question means: the user's own text, or else one derived to a length."""

import functools
from typing import Annotated

from pydantic import Field

import pipeline as vp
from pipeline.api.charting import MAX_CHART_LINES, ChartSource
from pipeline.variants.variant import Bet
from pipeline.web.reply import Question, Whole
from pipeline.web.table_form import arguments_for


class ChartChoice(Question):
    max_lines: Annotated[Whole, Field(ge=1, le=MAX_CHART_LINES)] | None = None
    text: str | None = Field(default=None, max_length=20_000, description="As in a chart's file. Never a path.")

    def source(self, bet: Bet) -> ChartSource:
        """The API takes a single line for a file's name, so the text always gains a second."""
        return derived_chart(bet, self.max_lines, None) if self.text is None else f"{self.text}\n"


@functools.lru_cache(maxsize=8)  # The Risk page asks again at each change of bankroll.
def derived_chart(bet: Bet, max_lines: int | None, state: str | None) -> vp.ChartAnalysis:
    return vp.make_chart(max_lines=max_lines, state=state, **arguments_for(bet))
