"""A designer's questions: PAR sheets and progressive meters."""

from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field

import pipeline as vp
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.paytable.amounts import parse_share_of_bet
from pipeline.paytable.model import Paytable, UsualPlay
from pipeline.questions.choosing import in_coins
from pipeline.web.problems import marking
from pipeline.web.reply import Answer, Question, Reply
from pipeline.web.routes.strategy import ChartChoice
from pipeline.web.table_form import TableForm, TableQuestion, arguments_for

router = APIRouter(tags=["Design"])

MAX_FAMILY = 11
MAX_METERS = 4

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ParQuestion(TableQuestion):
    """Every bet, unless the table names one."""

    family: list[TableForm] = Field(default=[], max_length=MAX_FAMILY, description="More tables, which come first.")
    chart: ChartChoice | None = Field(default=None, description="For all to be played by. One derived is the table's.")

    def answer(self, out: str) -> vp.ParSheet:
        bets = [table.place_bet(out) for table in (*self.family, self.table)]
        paytables = _told_apart([replace(arguments_for(bet)["paytable"], played=UsualPlay()) for bet in bets])
        plays = {bet.plays for bet in bets}
        if len(plays) > 1 and [place_bet(each).plays for each in paytables] != [bet.plays for bet in bets]:
            raise InputError("the tables of a family need the same number of plays, unless their feature sets it.")
        return vp.make_par_sheet(
            paytables,
            coins=self.table.bet,
            plays=plays.pop() if len(plays) == 1 else None,
            chart=self.chart.source(bets[-1]) if self.chart else None,
        )


def _told_apart(family: list[Paytable]) -> list[Paytable]:
    """Those that share a name gain the start of their hash."""
    names = [each.name for each in family]
    return [
        replace(each, name=f"{each.name[:190]} [{each.hash[:6]}]") if names.count(each.name) > 1 else each
        for each in family
    ]


class ParBetAnswer(Answer):
    coins: int
    rtp: float
    hold: float
    hit_frequency: float
    standard_deviation: float | None
    volatility_index: float | None


class ParPaytableAnswer(Answer):
    paytable_id: str
    paytable_hash: str
    bets: list[ParBetAnswer]


class ParAnswer(Answer):
    paytables: list[ParPaytableAnswer]


@router.post("/par", response_model=ParAnswer)
def make_par_sheet(question: ParQuestion, reply: Reply) -> Any:
    return reply(question.answer(reply.out))


@router.post("/par.{kind}", response_class=Response, responses={200: {"content": {XLSX: {}, "text/html": {}}}})
def write_par_sheet(kind: Literal["xlsx", "html"], question: ParQuestion, reply: Reply) -> Response:
    sheet = question.answer(reply.out)
    content, media_type = (sheet.to_xlsx(), XLSX) if kind == "xlsx" else (sheet.to_html().encode(), "text/html")
    return Response(content, headers={"Content-Disposition": f"attachment; filename=par.{kind}"}, media_type=media_type)


class MeterQuestion(Question):
    line: str
    reset: str | None = Field(default=None, description="Coins, or money. By default what the line pays now.")
    contribution: str = Field(examples=["1%"])


class ProgressiveQuestion(TableQuestion):
    meters: list[MeterQuestion] = Field(min_length=1, max_length=MAX_METERS)


class PlayerAnswer(Answer):
    mean_jackpot: float
    cycle: float
    rtp: float


class ProgressiveAnswer(Answer):
    fixed: PlayerAnswer
    adapting: PlayerAnswer


@router.post("/progressive", response_model=ProgressiveAnswer)
def assess_progressive(question: ProgressiveQuestion, reply: Reply) -> Any:
    bet, resets = question.table.place_bet(reply.out), []
    paytable = bet.paytable
    for number, meter in enumerate(question.meters):
        with marking(f"meters.{number}.line"):
            usual = paytable.face_pays()[paytable.lines.index(paytable.line(meter.line))] * paytable.max_bet
        with marking(f"meters.{number}.reset"):
            resets.append(in_coins(meter.reset or usual, "the reset", paytable))
        with marking(f"meters.{number}.contribution"):
            parse_share_of_bet(meter.contribution, "the contribution")
    if reply.wants_html and not solve(bet).is_plain:
        reply.notices.append("a meter's growth is followed only in ordinary games. This is where it breaks even.")
        levels = [vp.find_breakeven(line=meter.line, **arguments_for(bet)) for meter in question.meters]
        return reply(levels[0], [block for level in levels for block in level.blocks()])
    lines, shares = zip(*((meter.line, meter.contribution) for meter in question.meters), strict=True)
    found = vp.assess_progressive(line=lines, reset=resets, contribution=shares, **arguments_for(bet))
    return reply(found)
