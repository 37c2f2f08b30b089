"""Machines to practise on. They stay here, so the page never knows a card before it is drawn."""

import secrets
import threading
from collections import OrderedDict
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

import pipeline as vp
from pipeline.engine.holds import Offer
from pipeline.errors import InputError
from pipeline.questions.play.machine import Answer, Machine, Phase, Verdict

from .reply import Form, Reply
from .table_form import TableQuestion, arguments_for

router = APIRouter(tags=["Practice"])

_MOST_MACHINES = 32
_DEALS_COVERED = 200  # By the first credits.

_machines: OrderedDict[str, Machine] = OrderedDict()  # The one last played is last.
_lock = threading.Lock()


class Judgement(BaseModel):
    """Of a hold, or of the answer to an offer."""

    number: int = Field(description="How many holds and answers came before it.")
    deal: list[str]
    cost: float = Field(description="In coins.")
    held: list[int] = Field(default=[], description="Positions in the deal, from 0.")
    best: list[int] = []
    equally_good: list[list[int]] = []
    offer: str | None = None
    takes: bool | None = None

    @classmethod
    def of(cls, verdict: Verdict | Answer, number: int) -> "Judgement":
        shared: dict[str, Any] = {"number": number, "deal": verdict.deal, "cost": float(verdict.cost)}
        if isinstance(verdict, Answer):
            return cls(offer=_in_words(verdict.offer), takes=verdict.takes, **shared)
        ties = [list(hold.positions) for hold in verdict.equally_good]
        return cls(held=list(verdict.held.positions), best=list(verdict.best.positions), equally_good=ties, **shared)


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
    turn: int = Field(description="How many holds and answers have been played.")
    offer: str | None = Field(description="It must be taken or declined before the hold.")
    is_holding: bool
    can_deal: bool
    cards: list[str | None]
    always_held: set[int]
    pays: dict[str, float] = Field(description="Coins, at the bet played.")
    showing: str
    showing_by_play: list[str] = Field(description="Such as each play's multiplier, for this deal or else the next.")
    credits: float
    stake: int = Field(description="Of the deal shown.")
    paid_coins: int
    win: float
    hands: list[DrawnHand]
    verdict: Judgement | None = Field(description="Of this deal's last hold or answer, or of one that was warned of.")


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
    return _display(key, machine)


class Press(Form):
    button: Literal["deal", "take", "decline", "draw"]
    turn: int | None = Field(default=None, description="The display's. A press for an earlier one does nothing.")
    hard: bool = Field(default=False, description="Deal a close call.")
    held: set[int] = Field(default=set(), max_length=5)
    warn: bool = Field(default=False, description="Do not play a hold or an answer that is not the best.")


@router.post("/practice/{key}")
def press(key: str, question: Press, _: Reply) -> MachineDisplay:
    """A button that is not lit does nothing, so a press whose reply was lost can be sent again."""
    with _lock:
        if not (machine := _machines.get(key)):
            raise InputError("this machine has been switched off. Start a new one.")
        _machines.move_to_end(key)
        if question.turn not in (None, _turn(machine)):
            return _display(key, machine)
        machine.hard = question.hard
        verdict: Verdict | Answer | None = None
        match question.button, machine.phase:
            case "deal", Phase.BETTING | Phase.WON:
                button = machine.deal_or_draw
            case "take" | "decline", Phase.OFFERED:
                takes = question.button == "take"
                button, verdict = machine.take if takes else machine.decline, machine.judge_answer(takes)
            case "draw", Phase.HOLDING:
                machine.held = question.held | machine.cabinet.always_held
                button, verdict = machine.deal_or_draw, machine.judge()
                if not verdict:
                    raise InputError("this game does not allow that hold.")
            case _:
                return _display(key, machine)
        if verdict and verdict.cost and question.warn:
            return _display(key, machine, verdict)
        button()
        return _display(key, machine)


def _turn(machine: Machine) -> int:
    return machine.hands + machine.answers


def _in_words(offer: Offer) -> str:
    return f"{offer.name}: {offer.terms}"


def _display(key: str, machine: Machine, warned_of: Verdict | Answer | None = None) -> MachineDisplay:
    verdict, turn = warned_of or machine.verdict or machine.answer, _turn(machine)
    bet, paytable = machine.cabinet.bet, machine.cabinet.paytable
    best_first = sorted(zip(paytable.lines, paytable.face_pays(bet.paid_coins), strict=True), key=lambda n: -n[1])
    pays = {line.pattern.name: float(pay * bet.paid_coins) for line, pay in best_first}
    return MachineDisplay(
        machine=key,
        deals=machine.hands + (not machine.is_between_hands),
        turn=turn,
        offer=_in_words(machine.offer) if machine.offer else None,
        plays=machine.cabinet.plays,
        is_holding=machine.phase == Phase.HOLDING,
        can_deal=machine.can_deal,
        cards=[None if card is None else machine.name_of(card) for card in machine.cards],
        always_held=machine.cabinet.always_held,
        pays=pays,
        showing=machine.showing,
        showing_by_play=bet.variant.state_by_play(machine.cabinet.state),
        credits=float(machine.credits + machine.win),
        stake=machine.stake,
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
        verdict=Judgement.of(verdict, turn if warned_of else turn - 1) if verdict else None,
    )
