"""The holds of one deal, and charts."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

import pipeline as vp
from pipeline.web.glass import TableQuestion
from pipeline.web.reply import Answer, Reply

router = APIRouter(tags=["Strategy"])


class HandQuestion(TableQuestion):
    cards: str = Field(examples=["As Td 2c 2d 9h"])
    state: str | None = None


class HoldAnswer(Answer):
    cards: list[str]
    positions: list[int]
    ev: float
    ev_exact: str
    cost: float


class HandAnswer(Answer):
    deal_class: str
    holds: list[HoldAnswer]


@router.post("/hand", response_model=HandAnswer)
def analyze_hand(question: HandQuestion, reply: Reply) -> Any:
    ranked = vp.analyze_hand(cards=question.cards, state=question.state, **question.table.arguments(reply.out))
    return reply("hand.html", ranked)


class ChartQuestion(TableQuestion):
    max_lines: int | None = None
    state: str | None = None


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
    chart = vp.make_chart(max_lines=question.max_lines, state=question.state, **question.table.arguments(reply.out))
    return reply("chart.html", chart)
