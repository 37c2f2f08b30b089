"""Sessions and bankrolls, in money."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

import pipeline as vp
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import parse_rate
from pipeline.paytable.money import parse_amount
from pipeline.questions.choosing import choose_bet, in_bets, is_money
from pipeline.questions.play.question import sessions
from pipeline.web.problems import marking
from pipeline.web.reply import Answer, Reply, Whole
from pipeline.web.routes.strategy import ChartChoice
from pipeline.web.table_form import TableQuestion, arguments_for

router = APIRouter(tags=["Risk"])

MAX_SESSION_HANDS = 50_000
USUAL_DENOMINATION = "0.25"


class SessionQuestion(TableQuestion):
    hands: Whole = Field(ge=1, le=MAX_SESSION_HANDS, description="The deals in a session.")
    bankroll: str | None = Field(default=None, description="In money, or as `240 bets`.")
    denomination: str | None = Field(default=None, description=f"By default the table's, or else {USUAL_DENOMINATION}.")
    chart: ChartChoice | None = Field(default=None, description="To play by. By default play is perfect.")

    def place_bet(self, out: str) -> Bet:
        bet = self.table.place_bet(out)
        coin = self.denomination or self.table.money.denomination.strip() or USUAL_DENOMINATION
        with marking("denomination"):
            return choose_bet(bet.paytable, bet.coins, bet.plays, denomination=coin)

    def arguments(self, bet: Bet) -> dict[str, Any]:
        with marking("bankroll"):
            bankroll = in_bets(as_money(self.bankroll), "the bankroll", bet)
        chart = self.chart.source(bet) if self.chart else None
        return arguments_for(bet) | {"hands": self.hands, "bankroll": bankroll, "chart": chart}


def as_money(amount: str | None) -> str | None:
    """A bare number is money here, though it is bets to the commands."""
    return amount if amount is None or is_money(amount) or "bet" in amount.lower() else f"${amount}"


class RiskQuestion(SessionQuestion):
    ruin: str | None = None
    rebate: str | None = Field(default=None, description="The share of a session's loss that comes back.")
    hand_pay: str | None = Field(default=None, description="The win, in money, from which one is paid by hand.")

    def arguments(self, bet: Bet) -> dict[str, Any]:
        """Each is read here first, so that a fault is marked in its own field."""
        own = self.model_dump(include={"ruin", "rebate", "hand_pay"}, exclude_none=True)
        for name, text in own.items():
            with marking(name):
                (parse_amount if name == "hand_pay" else parse_rate)(text, f"the {name.replace('_', ' ')}")
        return super().arguments(bet) | own


class RiskAnswer(Answer):
    """Amounts are in bets."""

    rtp: float
    variance: float | None
    ruin_probability: float | None
    bankroll_needed: float | None


@router.post("/risk", response_model=RiskAnswer)
def assess_risk(question: RiskQuestion, reply: Reply) -> Any:
    bet = question.place_bet(reply.out)
    return reply(vp.assess_risk(**question.arguments(bet)))


class PathsQuestion(SessionQuestion):
    seed: int = 0


class PathAnswer(Answer):
    is_ruined: bool
    deals: list[int]
    results: list[float]


@router.post("/sessions", response_model=list[PathAnswer])
def simulate_sessions(question: PathsQuestion, reply: Reply) -> Any:
    bet = question.place_bet(reply.out)
    paths = vp.simulate_sessions(seed=question.seed, **question.arguments(bet))
    return reply(paths, sessions(paths, bet))
