"""Choosing a paytable, and its figures."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from pydantic import Base64Bytes, BaseModel, Field

import pipeline as vp
from pipeline import views
from pipeline.api.choosing import choose_bet
from pipeline.cards.notation import HAND_SIZE, card_name
from pipeline.errors import InputError
from pipeline.variants.variant import Bet
from pipeline.web.glass import Glass, TableQuestion, own_options
from pipeline.web.reply import Answer, Question, Reply

router = APIRouter(tags=["Paytable"])

_EXAMPLE_DEAL = ("Ac", "Qd", "Td", "3s", "5d")  # A close call in Jacks or Better.


class ListedPaytable(Answer):
    paytable_id: str
    game: str
    name: str


@router.get("/list", response_model=list[ListedPaytable])
def list_paytables(reply: Reply) -> Any:
    return reply.page("catalogue.html", vp.list_paytables().to_dict())


class ReadQuestion(Question):
    text: str = Field("", max_length=1_000_000, description="An id, shorthand or a table. Never a path.")
    file: Base64Bytes | None = None
    file_name: str = ""
    game: str | None = None
    pays_for: int | None = None
    decimal_mark: str | None = None
    feature: str | None = None
    plays: int | None = None


class Glasses(BaseModel):
    tables: list[Glass]
    notices: list[str]


@router.post("/read")
def read(question: ReadQuestion, reply: Reply) -> Glasses:
    """Each paytable in some text or a file, as the `table` that the other questions take."""
    hints = question.model_dump(exclude={"text", "file", "file_name"})
    found = vp.read_paytables(question.text if question.file is None else question.file, question.file_name, **hints)
    return Glasses(tables=list(map(Glass.of, found.paytables)), notices=reply.notices)


class Description(BaseModel):
    paytable_hash: str
    coins: int
    plays: int
    feature: str | None
    feature_title: str | None = Field(description="If the bet plays it.")
    settings: str
    state_label: str = Field(description="What the state is called, in a game with a memory.")
    first_state: str
    options: tuple[str, ...] = Field(description="The keys that the table's `options` may have.")
    cards: list[str] = Field(description="All that a deal can show.")
    example_deal: list[str]
    toml: str


@router.post("/describe")
def describe(question: TableQuestion, reply: Reply) -> Description:
    """Check a table, and write it as a file. Nothing is solved."""
    paytable = question.table.read()
    bet = choose_bet(paytable, question.table.bet, question.table.plays, out=reply.out)
    return Description(
        paytable_hash=bet.paytable.hash,
        coins=bet.coins,
        plays=bet.plays,
        feature=paytable.feature.name if paytable.feature else None,
        feature_title=bet.variant.title if bet.paytable.feature else None,
        settings=Glass.of(paytable).settings,
        state_label=bet.variant.state_label,
        first_state=bet.variant.format_state(bet.showing) if bet.variant.state_label else "",
        options=own_options(paytable),
        cards=(cards := _cards_of(bet)),
        example_deal=_example_deal(bet, cards),
        toml=vp.write_paytable(paytable),
    )


def _cards_of(bet: Bet) -> list[str]:
    own = set(map(card_name, bet.paytable.deck.cards))
    return [name for name in dict.fromkeys(bet.variant.card_names) if own.issuperset(name.split("/"))]


def _example_deal(bet: Bet, cards: list[str]) -> list[str]:
    """As many cards as the game takes."""
    deal = [card for card in dict.fromkeys([*_EXAMPLE_DEAL, *cards]) if card in cards][:HAND_SIZE]
    while deal:
        with suppress(InputError):
            bet.parse_deal(" ".join(deal))
            break
        deal.pop()
    return deal


class Frequency(Answer):
    hand_id: str
    hand: str
    pay: float
    combinations: int | None
    probability: float


class AnalysisAnswer(Answer):
    rtp: float
    rtp_exact: str | None
    variance: float
    covariance: float | None
    hit_frequency: float
    total_combinations: int | None
    hands: list[Frequency]


@router.post("/analyze", response_model=AnalysisAnswer)
def analyze(question: TableQuestion, reply: Reply) -> Any:
    found = vp.analyze(**question.table.arguments(reply.out))
    return reply.page("analysis.html", found, blocks=views.describe(found))


class WorthAnswer(Answer):
    hand_id: str
    hand: str
    rtp_change: float


@router.post("/line-worth")
def value_lines(question: TableQuestion, reply: Reply) -> list[WorthAnswer]:
    """What raising each line by one, for each coin bet, would add to the return."""
    return [WorthAnswer(**line) for line in vp.value_lines(**question.table.arguments(reply.out)).to_dict()]
