"""A slot analyst's question: a floor's machines against their games."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Base64Bytes, Field

import pipeline as vp
from pipeline.web.reply import Answer, Question, Reply
from pipeline.web.routes.design import XLSX

router = APIRouter(tags=["Floor"])


class FloorQuestion(Question):
    """A floor file, as text or as bytes. Its paytables are ids or shorthand: no file is opened."""

    text: str = Field(default="", max_length=3_000_000)
    file: Base64Bytes | None = None
    by: str | None = Field(default=None, description="Columns to total by, between commas.")
    denomination: str | None = None
    player_error: str | None = Field(default=None, examples=["3%"])
    skip_unknown: bool = False
    pay: str | None = Field(default=None, examples=["Full House=8"])

    def answer(self, out: str) -> vp.Floor:
        content = self.text.encode(errors="replace") if self.file is None else self.file
        return vp.assess_floor(content, **self.model_dump(exclude={"text", "file"}), out=out)


class MachineAnswer(Answer):
    asset: str
    coin_in: float
    theoretical_hold: float | None
    actual_hold: float | None
    chance_loose: float | None
    chance_tight: float | None
    flag: str | None


class FloorAnswer(Answer):
    machines: list[MachineAnswer]


@router.post("/floor", response_model=FloorAnswer)
def assess_floor(question: FloorQuestion, reply: Reply) -> Any:
    return reply(question.answer(reply.out))


@router.post("/floor.xlsx", response_class=Response, responses={200: {"content": {XLSX: {}}}})
def write_floor(question: FloorQuestion, reply: Reply) -> Response:
    headers = {"Content-Disposition": "attachment; filename=floor.xlsx"}
    return Response(question.answer(reply.out).to_xlsx(), headers=headers, media_type=XLSX)
