"""The holds of one deal, charts, and the review of real hands."""

import functools
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Base64Bytes, BaseModel, Field

import pipeline as vp
from pipeline.games.variant import Bet
from pipeline.questions.chart.question import MAX_CHART_LINES, ChartSource
from pipeline.web.problems import marking
from pipeline.web.reply import Answer, Question, Reply, Whole
from pipeline.web.table_form import TableQuestion, arguments_for

router = APIRouter(tags=["Strategy"])


class HandQuestion(TableQuestion):
    cards: str = Field(examples=["As Td 2c 2d 9h"])
    state: str | None = None
    rolled: str = Field(default="", examples=["Dice=7"], description="Several have commas between them.")


class HoldAnswer(Answer):
    cards: list[str]
    positions: list[int]
    ev: float
    ev_exact: str | None
    cost: float


class HandAnswer(Answer):
    deal_class: str
    holds: list[HoldAnswer]


@router.post("/hand", response_model=HandAnswer)
def analyze_hand(question: HandQuestion, reply: Reply) -> Any:
    rolled, arguments = list(filter(str.strip, question.rolled.split(","))), question.table.arguments(reply.out)
    return reply(vp.analyze_hand(cards=question.cards, state=question.state, rolled=rolled, **arguments))


class ChartChoice(Question):
    """The user's own text, or else a chart derived to a length."""

    max_lines: Annotated[Whole, Field(ge=1, le=MAX_CHART_LINES)] | None = None
    text: str | None = Field(default=None, max_length=20_000, description="As in a chart's file. Never a path.")

    def source(self, bet: Bet) -> ChartSource:
        """The API takes a single line for a file's name, so the text always gains a second."""
        return derived_chart(bet, self.max_lines, None) if self.text is None else f"{self.text}\n"


@functools.lru_cache(maxsize=8)  # The Risk page asks again at each change of bankroll.
def derived_chart(bet: Bet, max_lines: int | None, state: str | None) -> vp.ChartAnalysis:
    return vp.make_chart(max_lines=max_lines, state=state, **arguments_for(bet))


class ChartQuestion(TableQuestion, ChartChoice):
    state: str | None = None

    def answer(self, out: str) -> vp.ChartAnalysis:
        bet = self.table.place_bet(out)
        if self.text is None:
            return derived_chart(bet, self.max_lines, self.state)
        arguments = arguments_for(bet)
        with marking("text"):
            return vp.score_chart(chart=self.source(bet), state=self.state, **arguments)


class ChartLineAnswer(Answer):
    number: int
    wilds: int
    line: str
    deal: str | None
    hold: str | None


class ChartAnswer(Answer):
    lines: list[ChartLineAnswer]
    rtp: float
    optimal_rtp: float


@router.post("/chart", response_model=ChartAnswer)
def make_chart(question: ChartQuestion, reply: Reply) -> Any:
    chart = question.answer(reply.out)
    reply.notices.extend(chart.notices)  # It may have been derived for an earlier question.
    return reply(chart)


class ChartFiles(BaseModel):
    text: str = Field(description="To edit, and to give to `--chart`.")
    html: str = Field(description="A card that prints on one sheet.")


@router.post("/chart-files")
def write_chart(question: ChartQuestion, reply: Reply) -> ChartFiles:
    chart = question.answer(reply.out)
    return ChartFiles(text=chart.text, html=chart.html)


class ReviewQuestion(TableQuestion):
    """A CSV with the columns `deal` and `hold`, as text or as a file's bytes."""

    text: str = Field(default="", max_length=3_000_000)
    file: Base64Bytes | None = None


class ReviewAnswer(Answer):
    hands: int
    mistakes: int
    cost: float = Field(description="In bets.")
    rtp: float | None = Field(description="Null if the hands cannot tell.")


@router.post("/review", response_model=ReviewAnswer)
def review_hands(question: ReviewQuestion, reply: Reply) -> Any:
    bet = question.table.place_bet(reply.out)
    content = question.text.encode(errors="replace") if question.file is None else question.file
    arguments = arguments_for(bet)
    with marking("text" if question.file is None else "file"):
        return reply(vp.review_hands(file=content, skip_bad_rows=True, **arguments))
