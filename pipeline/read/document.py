"""The keys of a paytable file (docs/paytables.md), in TOML or JSON, as a Draft. `features` reads those of features."""

import re
from pathlib import PurePath

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.errors import InputError, located
from pipeline.paytable.model import MAX_COINS, Published, UsualPlay
from pipeline.paytable.money import Money
from pipeline.paytable.section import Section
from pipeline.read.draft import Draft
from pipeline.read.features import FEATURE_KEYS
from pipeline.read.games import find_game
from pipeline.read.money import MONEY_KEYS, read_money

KEYS = (
    "id",
    "name",
    "game",
    "wild",
    "jokers",
    "without",
    "coins",
    "assumed_coins",
    "pays",
    "published",
    "money",
    "played",
    *FEATURE_KEYS,
)


def read_draft(document: Section, default_id: str, origin: str) -> Draft:
    document.allow_only(KEYS)
    if "pays" not in document.values:
        raise InputError('there is no [pays] section. Add one, with lines such as "Full House" = 9.')
    stated_id = document.get("id", str)
    return Draft(
        id=default_id if stated_id is None else stated_id,
        origin=origin,
        entries=document.section("pays").entries(),
        name=document.get("name", str),
        titles=[title for key in ("game", "name") if (title := document.get(key, str))],
        surroundings=[PurePath(origin).stem],
        without=stated_without(document),
        coins=_read_coins(document, "coins"),
        assumed_coins=_read_coins(document, "assumed_coins") or (),
        published=_read_published(document),
        money=_read_money(document),
        played=_read_played(document),
    )


def stated_deck(document: Section, origin: str) -> Deck | None:
    """The deck that the file's `game`, `wild` and `jokers` give, if they give one."""
    game = find_game(document.get("game", str) or "")
    wild, jokers = document.get("wild", list), document.get("jokers", int)
    if wild is None and jokers is None:
        return game.deck if game else None
    usual = game.deck if game else Deck()
    with located(document.place("wild")):
        wild_cards = usual.wild_cards if wild is None else Deck.from_names(map(str, wild)).wild_cards
    with located(document.place("jokers")):
        deck = Deck(wild_cards, usual.jokers if jokers is None else Deck.from_names((), jokers).jokers)
    if game and deck != usual:
        notices.warn(f"{origin}: using {deck.describe()}, although {game.name} has {usual.describe()}.")
    return deck


def stated_without(document: Section) -> tuple[str, ...] | None:
    names = document.get("without", list)
    with located(document.place("without")):
        return None if names is None else tuple(Deck.from_names(without=map(str, names)).without_names)


def _read_coins(document: Section, key: str) -> tuple[int, ...] | None:
    coins = document.get(key, list)
    if coins is None:
        return None
    in_range = all(type(bet) is int and 1 <= bet <= MAX_COINS for bet in coins)
    if not (coins and in_range and coins == sorted(set(coins))):
        raise InputError(f"{document.place(key)}: {key} must list bets from 1 to {MAX_COINS} in rising order.")
    return tuple(coins)


def _read_published(document: Section) -> Published | None:
    if "published" not in document.values:
        return None
    section = document.section("published")
    section.allow_only(("percent", "source"))
    percent = str(section.values.get("percent", "")).strip().removesuffix("%")
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,20})?", percent):
        raise InputError(f'{document.place("published")}: [published] needs a return, as in percent = "99.54".')
    return Published(percent, section.get("source", str))


def _read_played(document: Section) -> UsualPlay:
    section = document.section("played")
    section.allow_only(("coins", "plays"))
    for key in section.values:
        if (section.get(key, int) or 0) < 1:
            raise InputError(f"{section.place(key)}: {key} must be 1 or more.")
    return UsualPlay(**section.values)


def _read_money(document: Section) -> Money | None:
    section = document.section("money")
    section.allow_only(MONEY_KEYS)
    with located(document.place("money")):
        return read_money(section.values)
