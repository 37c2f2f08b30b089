"""The routes of the page that edits a paytable: the catalogue, reading a file, and checking what was typed."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import Base64Bytes, BaseModel, Field

import pipeline as vp
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, RANKS, card_name, with_symbols
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import format_number
from pipeline.paytable.model import MAX_LINES, Paytable
from pipeline.questions.choosing import choose_bet
from pipeline.questions.sections import rounds_to
from pipeline.read.catalogue import catalogue_ids, catalogue_paytable
from pipeline.results import Row
from pipeline.runs.report.search import VOCABULARY, search_terms

from .reply import Form, Reply, Whole
from .table_form import Coins, FeatureForm, LineForm, TableForm, TableQuestion, own_options, takes_minutes

router = APIRouter(tags=["Paytable"])

_EXAMPLE_DEAL = ("Ac", "Qd", "Td", "3s", "5d")  # A close call in Jacks or Better.


@router.get("/list")
def list_paytables(reply: Reply) -> Any:
    rows = vp.list_paytables().to_dict()
    terms = {row["paytable_id"]: _search_terms(row) for row in rows}
    return reply.page("catalogue.html", rows, terms=terms, vocabulary=VOCABULARY)


def _search_terms(row: Row) -> Row:
    bet = place_bet(catalogue_paytable(row["paytable_id"]))
    return search_terms(row, bet.paytable.pays(), bet.plays if bet.plays > 1 else None)


class ListedReturn(BaseModel):
    rtp: float | None = Field(description="Null for a game that takes minutes, until a run has solved it.")
    is_assumed: bool = False
    rounds_to_published: bool = True


@router.get("/list/{paytable_id:path}")
def solve_listed(paytable_id: str, reply: Reply) -> ListedReturn:
    if paytable_id not in catalogue_ids():
        raise HTTPException(404, "the catalogue has no such paytable.")
    bet = choose_bet(catalogue_paytable(paytable_id), out=reply.out)
    if takes_minutes(bet):
        return ListedReturn(rtp=None)
    rtp, published = solve(bet).figures.rtp, bet.paytable.published
    is_rounded = not published or rounds_to(rtp, published.percent)
    return ListedReturn(rtp=float(rtp), is_assumed=bool(bet.assumes), rounds_to_published=is_rounded)


class ReadQuestion(Form):
    text: str = Field("", max_length=1_000_000, description="An id, shorthand or a table. Never a path.")
    file: Base64Bytes | None = None
    file_name: str = ""
    game: str | None = None
    wild: str = Field(default="", description="Ranks or cards, with spaces between them.")
    jokers: Whole | None = None
    without: str = ""
    pays_for: Whole | None = None
    decimal_mark: str | None = None
    feature: str | None = None
    plays: Whole | None = None


class Tables(BaseModel):
    tables: list[TableForm]
    notices: list[str]


@router.post("/read")
def read(question: ReadQuestion, reply: Reply) -> Tables:
    """Each paytable in some text or a file, as the `table` that the other questions take."""
    hints = question.model_dump(exclude={"text", "file", "file_name"})
    hints |= {key: tuple(hints[key].replace(",", " ").split()) for key in ("wild", "without")}
    found = vp.read_paytables(question.text if question.file is None else question.file, question.file_name, **hints)
    tables = list(map(TableForm.of, found.paytables))
    for table in tables:
        table.plays = question.plays or table.plays
    return Tables(tables=tables, notices=reply.notices)


class CellsQuestion(Form):
    coins: Coins
    lines: list[LineForm] = Field(max_length=MAX_LINES)


@router.post("/cells")
def fill_cells(question: CellsQuestion) -> list[list[str]]:
    """Each line's pays, with those that are in proportion worked out. The rest of the table need not be right."""
    return [line.cells(question.coins) for line in question.lines]


class Description(BaseModel):
    name: str
    deck: str
    denomination: str | None
    paytable_hash: str
    coins: int
    plays: int
    feature: str | None
    feature_title: str | None = Field(description="If the bet plays it.")
    feature_in_words: str = Field(description="How it is played, if the bet plays one.")
    feature_facts: list[tuple[str, str]] = Field(description="Its settings and rules, each with a label.")
    feature_form: FeatureForm
    has_usual_settings: bool = Field(description="They are those that choosing its feature by name would give.")
    state_label: str = Field(description="What the state is called, in a game with a memory.")
    first_state: str
    has_rolls: bool = Field(description="A rule may be rolled before the hold.")
    options: tuple[str, ...] = Field(description="The keys that the table's `options` may have.")
    cards: list[str] = Field(description="All that a deal can show.")
    wild_cards: list[str]
    example_deal: list[str]
    toml: str


@router.post("/describe")
def describe(question: TableQuestion, reply: Reply) -> Description:
    """Check a table, and write it as a file. Nothing is solved."""
    paytable = question.table.read()
    bet = choose_bet(paytable, out=reply.out)
    return Description(
        name=paytable.name,
        deck=_in_words(paytable.deck),
        denomination=format_number(coin) if (coin := paytable.money and paytable.money.denomination) else None,
        paytable_hash=bet.paytable.hash,
        coins=bet.coins,
        plays=bet.plays,
        feature=paytable.feature.name if paytable.feature else None,
        feature_title=bet.variant.title if bet.paytable.feature else None,
        feature_in_words=bet.variant.in_words if bet.paytable.feature else "",
        feature_facts=bet.variant.facts(),
        feature_form=FeatureForm.given_by(paytable),
        has_usual_settings=_has_usual_settings(paytable, bet.plays),
        state_label=bet.variant.memory.state_label if bet.variant.memory else "",
        first_state=bet.state_text or "",
        has_rolls=bet.variant.has_rolls,
        options=own_options(paytable),
        cards=(cards := _cards_of(bet)),
        wild_cards=[card_name(card) for card in bet.paytable.deck.cards if bet.paytable.deck.is_wild(card)],
        example_deal=_example_deal(bet, cards),
        toml=vp.write_paytable(paytable),
    )


def _has_usual_settings(paytable: Paytable, plays: int) -> bool:
    with suppress(InputError):
        if feature := paytable.feature:
            return vp.load_paytable(paytable.with_feature(None), feature=feature.name, plays=plays).feature == feature
    return False


def _in_words(deck: Deck) -> str:
    """Such as "52 cards, every 2 and J♠ wild"."""
    wild = " and ".join(f"every {name}" if name in RANKS else with_symbols(name) for name in deck.wild_names)
    plain = replace(deck, wild_cards=()).describe()
    return f"{plain}, {wild} wild" if wild else plain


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
