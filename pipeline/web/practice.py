"""Machines to practise on. They stay here, so the page never knows a card before it is drawn."""

import secrets
import threading
from collections import OrderedDict
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

import pipeline as vp
from pipeline.errors import InputError
from pipeline.questions.play.machine import Machine, Phase, Verdict

from .reply import Form, Reply
from .table_form import TableQuestion, arguments_for

router = APIRouter(tags=["Practice"])

_MOST_MACHINES = 32
_DEALS_COVERED = 200  # By the first credits.

_machines: OrderedDict[str, Machine] = OrderedDict()  # The one last played is last.
_lock = threading.Lock()


class Judgement(BaseModel):
    deal: list[str]
    held: list[int] = Field(description="Positions in the deal, from 0.")
    best: list[int]
    equally_good: list[list[int]]
    cost: float = Field(description="In coins.")

    @classmethod
    def of(cls, verdict: Verdict) -> "Judgement":
        held, best = list(verdict.held.positions), list(verdict.best.positions)
        ties = [list(hold.positions) for hold in verdict.equally_good]
        return cls(deal=list(verdict.deal), held=held, best=best, equally_good=ties, cost=float(verdict.cost))


class DrawnHand(BaseModel):
    cards: list[str]
    hand: str | None
    pay: float = Field(description="In coins, as are the prize and the win. All are before any tax.")
    multiplier: float
    prize: float
    win: float


class MachineDisplay(BaseModel):
    machine: str
    deals: int = Field(description="How many have been dealt.")
    plays: int
    is_holding: bool
    can_deal: bool
    cards: list[str | None]
    always_held: set[int]
    pays: dict[str, float] = Field(description="Coins, at the bet played.")
    showing: str
    showing_by_play: list[str] = Field(description="Such as each play's multiplier, for this deal or else the next.")
    credits: float
    stake: int
    paid_coins: int
    win: float
    hands: list[DrawnHand]
    verdict: Judgement | None = Field(description="Of the hold that was drawn to, or else that was warned of.")


class MachineQuestion(TableQuestion):
    seed: int | None = None


@router.post("/practice")
def open_machine(question: MachineQuestion, reply: Reply) -> MachineDisplay:
    bet = question.table.place_bet(reply.out)
    credits = _DEALS_COVERED * bet.coins * bet.plays
    machine = vp.train(credits=credits, seed=question.seed, **arguments_for(bet))
    with _lock:
        _machines[key := secrets.token_urlsafe(12)] = machine
        if len(_machines) > _MOST_MACHINES:
            _machines.popitem(last=False)
    return _display(key, machine, None)


class Press(Form):
    button: Literal["deal", "draw"]
    hard: bool = Field(default=False, description="Deal a close call.")
    held: set[int] = Field(default=set(), max_length=5)
    warn: bool = Field(default=False, description="Do not draw to a hold that is not the best.")


@router.post("/practice/{key}")
def press(key: str, question: Press, _: Reply) -> MachineDisplay:
    """A button that is not lit does nothing, so a press whose reply was lost can be sent again."""
    with _lock:
        if not (machine := _machines.get(key)):
            raise InputError("this machine has been switched off. Start a new one.")
        _machines.move_to_end(key)
        if _is_holding(machine) != (question.button == "draw"):
            return _display(key, machine, machine.verdict)
        machine.hard = question.hard
        if question.button == "draw":
            machine.held = question.held | machine.cabinet.always_held
            if not (verdict := machine.judge()):
                raise InputError("this game does not allow that hold.")
            if question.warn and verdict.cost:
                return _display(key, machine, verdict)
        machine.deal_or_draw()
        return _display(key, machine, machine.verdict if question.button == "draw" else None)


def _is_holding(machine: Machine) -> bool:
    return machine.phase == Phase.HOLDING


def _display(key: str, machine: Machine, verdict: Verdict | None) -> MachineDisplay:
    bet, paytable = machine.cabinet.bet, machine.cabinet.paytable
    best_first = sorted(zip(paytable.lines, paytable.face_pays(bet.paid_coins), strict=True), key=lambda n: -n[1])
    pays = {line.pattern.name: float(pay * bet.paid_coins) for line, pay in best_first}
    return MachineDisplay(
        machine=key,
        deals=machine.hands + _is_holding(machine),
        plays=machine.cabinet.plays,
        is_holding=_is_holding(machine),
        can_deal=machine.can_deal,
        cards=[None if card is None else machine.name_of(card) for card in machine.cards],
        always_held=machine.cabinet.always_held,
        pays=pays,
        showing=machine.showing,
        showing_by_play=bet.variant.state_by_play(machine.cabinet.state),
        credits=float(machine.credits + machine.win),
        stake=machine.cabinet.stake,
        paid_coins=bet.paid_coins,
        win=float(machine.win),
        hands=[
            DrawnHand(
                cards=list(map(machine.name_of, hand.cards)),
                hand=hand.line.name if hand.line else None,
                pay=pays[hand.line.name] if hand.line else 0,
                multiplier=float(hand.multiplier),
                prize=float(hand.prize),
                win=float(hand.win),
            )
            for hand in machine.final_hands
        ],
        verdict=Judgement.of(verdict) if verdict else None,
    )
