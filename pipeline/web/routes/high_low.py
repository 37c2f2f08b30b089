"""California High/Low Split."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

import pipeline as vp
from pipeline.questions.high_low.rules import Rules
from pipeline.web.problems import marking
from pipeline.web.reply import Answer, Question, Reply, Whole

router = APIRouter(prefix="/hilo", tags=["High/Low"])


class DrawQuestion(Question):
    cards: str
    players: int = Field(ge=3, le=8)
    rules: Rules = Rules.STANDARD


class DrawShareAnswer(Answer):
    cards: list[str]
    share: float


class DrawAnswer(Answer):
    holds: list[DrawShareAnswer]


@router.post("/hand", response_model=DrawAnswer)
def analyze_draws(question: DrawQuestion, reply: Reply) -> Any:
    with marking("cards"):
        return reply(vp.analyze_high_low_hand(**question.model_dump()))


class ShowdownQuestion(Question):
    hands: str = Field(max_length=1_000, description="One to a line, in seat order.")
    pot: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    rules: Rules = Rules.STANDARD


class SeatAnswer(Answer):
    share: float
    share_exact: str
    high: str
    low: str | None


class ShowdownAnswer(Answer):
    players: list[SeatAnswer]


@router.post("/showdown", response_model=ShowdownAnswer)
def showdown(question: ShowdownQuestion, reply: Reply) -> Any:
    hands = [line for line in question.hands.splitlines() if line.strip()]
    with marking("hands"):
        return reply(vp.showdown(hands, pot=question.pot, rules=question.rules))
