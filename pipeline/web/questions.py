"""What the app can be asked, as a table from each route to its question.

A question has the fields of its page, under the names of the API's options, and hands them to the API's function. The
API reads the values, and says which field is at fault. So all that stands here is what the browser does differently:
it can name no file, and its limits are lower.
"""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Base64Bytes, Field

import pipeline as vp
from pipeline.errors import InputError, concerning
from pipeline.games.registry import place_bet, solve
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import parse_share_of_bet
from pipeline.paytable.model import UsualPlay
from pipeline.questions.choosing import in_coins, is_money

from .reply import Form, Replier, Whole
from .table_form import TableForm, TableQuestion, arguments_for

MAX_FAMILY = 11
MAX_METERS = 4
MAX_SESSION_HANDS = 50_000
USUAL_DENOMINATION = "0.25"


class AnalyzeQuestion(TableQuestion):
    def answer(self, reply: Replier) -> vp.Analysis:
        reply.template = "analysis.html"
        return vp.analyze(**self.arguments(reply))


class LineWorthQuestion(TableQuestion):
    """What raising each line by one, for each coin bet, would add to the return."""

    def answer(self, reply: Replier) -> vp.Result:
        return vp.value_lines(**self.arguments(reply))


class HandQuestion(TableQuestion):
    cards: str = Field(examples=["As Td 2c 2d 9h"])
    state: str | None = None
    rolled: str = Field(default="", examples=["Dice=7"], description="Several have commas between them.")

    def answer(self, reply: Replier) -> vp.HandAnalysis:
        return vp.analyze_hand(**self.arguments(reply))


class ChartChoice(Form):
    """The user's own text, or else a chart derived to a length."""

    max_lines: Whole | None = None
    text: str | None = Field(default=None, max_length=20_000, description="As in a chart's file. Never a path.")

    def source(self, bet: Bet) -> Any:
        """The API takes a single line for a file's name, so the text always gains a second."""
        return _derived_chart(bet, self.max_lines, None) if self.text is None else f"{self.text}\n"


@functools.lru_cache(maxsize=8)  # The Risk page asks again at each change of bankroll.
def _derived_chart(bet: Bet, max_lines: int | None, state: str | None) -> vp.ChartAnalysis:
    return vp.make_chart(max_lines=max_lines, state=state, **arguments_for(bet))


class ChartQuestion(TableQuestion, ChartChoice):
    state: str | None = None

    def answer(self, reply: Replier) -> vp.ChartAnalysis:
        bet = self.table.place_bet(reply.out)
        if self.text is None:
            chart = _derived_chart(bet, self.max_lines, self.state)
            reply.notices.extend(chart.notices)  # It may have been derived for an earlier question.
            return chart
        arguments = arguments_for(bet)
        with concerning("text"):
            return vp.score_chart(chart=self.source(bet), state=self.state, **arguments)


class Upload(Form):
    """A table, as text or as a file's bytes. Its paytables are ids or shorthand: no file is opened."""

    text: str = Field(default="", max_length=3_000_000, exclude=True)
    file: Base64Bytes | None = Field(default=None, exclude=True)
    column: str = Field(default="", exclude=True, examples=["asset=Serial; win=Drop"])

    @property
    def chosen(self) -> dict[str, Any]:
        return {"column": [choice for choice in self.column.split(";") if choice.strip()]}

    @property
    def content(self) -> bytes:
        return self.text.encode(errors="replace") if self.file is None else self.file


class ReviewQuestion(TableQuestion, Upload):
    """Its table has the columns `deal` and `hold`."""

    listed: Whole | None = None

    def answer(self, reply: Replier) -> vp.Review:
        arguments = self.arguments(reply)
        with concerning("text" if self.file is None else "file"):
            return vp.review_hands(file=self.content, skip_bad_rows=True, **arguments | self.chosen)


class FloorQuestion(Upload):
    by: str | None = Field(default=None, description="Columns to total by, between commas.")
    denomination: str | None = None
    player_error: str | None = None
    skip_unknown: bool = False
    jackpots: str | None = None
    rows: str | None = None
    meters_in: str | None = None
    pay: str | None = None

    def answer(self, reply: Replier) -> vp.Floor:
        from pipeline.questions.floor.file import FLOOR_ROLES

        reply.template, reply.more = "floor_answer.html", {"roles": FLOOR_ROLES}
        return vp.assess_floor(self.content, out=reply.out, **self.model_dump() | self.chosen)


class SessionQuestion(TableQuestion):
    hands: Whole = Field(le=MAX_SESSION_HANDS)
    bankroll: str | None = Field(default=None, description="In money, or as `240 bets`.")
    denomination: str | None = Field(default=None, description=f"By default the table's, or else {USUAL_DENOMINATION}.")
    chart: ChartChoice | None = Field(default=None, description="To play by. By default play is perfect.")

    def in_money(self, reply: Replier) -> dict[str, Any]:
        """Its arguments. A bare bankroll is money here, though it is bets to the commands."""
        bet, bankroll = self.table.place_bet(reply.out), self.bankroll
        coin = self.denomination or self.table.money.denomination.strip() or USUAL_DENOMINATION
        with concerning("denomination"):
            bet = place_bet(vp.load_paytable(bet.paytable, denomination=coin), bet.coins, bet.plays)
        if not (bankroll is None or is_money(bankroll) or "bet" in bankroll.lower()):
            bankroll = f"${bankroll}"
        chart = self.chart and self.chart.source(bet)
        return self.model_dump() | arguments_for(bet) | {"bankroll": bankroll, "chart": chart, "denomination": None}


class RiskQuestion(SessionQuestion):
    ruin: str | None = None
    rebate: str | None = None
    hand_pay: str | None = None

    def answer(self, reply: Replier) -> vp.Risk:
        return vp.assess_risk(**self.in_money(reply))


class PathsQuestion(SessionQuestion):
    seed: int = 0

    def answer(self, reply: Replier) -> vp.Result:
        return vp.simulate_sessions(**self.in_money(reply))


class ParQuestion(TableQuestion):
    """Every bet, unless the table names one."""

    family: list[TableForm] = Field(default=[], max_length=MAX_FAMILY, description="More tables, which come first.")
    chart: ChartChoice | None = Field(default=None, description="For all to be played by. One derived is the table's.")

    def answer(self, reply: Replier) -> vp.ParSheet:
        bets = [table.place_bet(reply.out) for table in (*self.family, self.table)]
        names, paytables = [bet.paytable.name for bet in bets], []
        for paytable in (arguments_for(bet)["paytable"] for bet in bets):
            # Those that share a name gain the start of their hash.
            name = paytable.name if names.count(paytable.name) == 1 else f"{paytable.name[:190]} [{paytable.hash[:6]}]"
            paytables.append(replace(paytable, name=name, played=UsualPlay()))
        plays = {bet.plays for bet in bets}
        if len(plays) > 1 and [place_bet(each).plays for each in paytables] != [bet.plays for bet in bets]:
            raise InputError("the tables of a family need the same number of plays, unless their feature sets it.")
        chart = self.chart.source(bets[-1]) if self.chart else None
        return vp.make_par_sheet(
            paytables, coins=self.table.bet, plays=plays.pop() if len(plays) == 1 else None, chart=chart
        )


class GrowingMeter(Form):
    line: str
    reset: str | None = Field(default=None, description="Coins, or money. By default what the line pays now.")
    contribution: str = Field(examples=["1%"])


class ProgressiveQuestion(TableQuestion):
    meters: list[GrowingMeter] = Field(min_length=1, max_length=MAX_METERS)

    def answer(self, reply: Replier) -> vp.Progressive | vp.Breakeven:
        bet, resets = self.table.place_bet(reply.out), []
        paytable, lines = bet.paytable, [meter.line for meter in self.meters]
        for number, meter in enumerate(self.meters):
            with concerning(f"meters.{number}.line"):
                usual = paytable.face_pays()[paytable.lines.index(paytable.line(meter.line))] * paytable.max_bet
            with concerning(f"meters.{number}.reset"):
                resets.append(in_coins(meter.reset or usual, "the reset", paytable))
            with concerning(f"meters.{number}.contribution"):
                parse_share_of_bet(meter.contribution, "the contribution")
        if reply.wants_html and not solve(bet).is_plain:
            reply.notices.append("a meter's growth is followed only in ordinary games. This is where it breaks even.")
            reply.shown = levels = [vp.find_breakeven(line=line, **arguments_for(bet)) for line in lines]
            return levels[0]
        shares = [meter.contribution for meter in self.meters]
        return vp.assess_progressive(line=lines, reset=resets, contribution=shares, **arguments_for(bet))


class DrawQuestion(Form):
    cards: str
    players: int = Field(ge=3, le=8)
    rules: str = "standard"

    def answer(self, reply: Replier) -> vp.DrawAnalysis:
        with concerning("cards"):
            return vp.analyze_high_low_hand(**self.model_dump())


class ShowdownQuestion(Form):
    hands: str = Field(max_length=1_000, description="One to a line, in seat order.")
    pot: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    rules: str = "standard"

    def answer(self, reply: Replier) -> vp.Showdown:
        with concerning("hands"):
            return vp.showdown(
                [line for line in self.hands.splitlines() if line.strip()], pot=self.pot, rules=self.rules
            )


class DiffQuestion(Form):
    before: str
    after: str

    def answer(self, reply: Replier) -> vp.Difference:
        return vp.diff(self.before, self.after, out=reply.out)


QUESTIONS: dict[str, Any] = {
    "analyze": AnalyzeQuestion,
    "line-worth": LineWorthQuestion,
    "hand": HandQuestion,
    "chart": ChartQuestion,
    "review": ReviewQuestion,
    "risk": RiskQuestion,
    "sessions": PathsQuestion,
    "par": ParQuestion,
    "progressive": ProgressiveQuestion,
    "floor": FloorQuestion,
    "hilo/hand": DrawQuestion,
    "hilo/showdown": ShowdownQuestion,
    "diff": DiffQuestion,
}
