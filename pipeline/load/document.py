"""The paytable file format (docs/paytables.md), read and written."""

import json
import logging
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from pipeline.cards.deck import Deck
from pipeline.errors import InputError, located, quoted, suggestion
from pipeline.load.draft import Draft, Entry, read_lines
from pipeline.load.games import find_game
from pipeline.load.money import MONEY_KEYS, money_settings, read_money
from pipeline.paytable.amounts import format_number, parse_rate
from pipeline.paytable.model import MAX_COINS, Line, Paytable, Published, SplitCardFeature
from pipeline.paytable.money import Money

T = TypeVar("T")

KEYS = ("id", "name", "game", "wild", "jokers", "coins", "pays", "published", "split_card", "money")
_TYPE_NAMES = {str: "text in quotes", int: "a whole number", list: "a list in brackets", dict: "a [section]"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Section:
    """A table of a parsed file, with the file's text at hand to say where a key stands."""

    values: Mapping[str, Any]
    text: str = ""
    start: int = 0

    @classmethod
    def parse(cls, text: str) -> "Section":
        try:
            return cls(tomllib.loads(text, parse_float=Decimal), text)
        except (ValueError, RecursionError, ArithmeticError) as error:
            line = re.search(r"at line (\d+)", str(error))
            if not line:
                raise InputError(f"this is not valid TOML: {error}.") from None
            shown = quoted(text.split("\n")[int(line[1]) - 1].strip())
            cause = "this key is given twice; keep one" if "overwrite" in str(error) else f"not valid TOML: {error}"
            raise InputError(f"line {line[1]}: {shown}: {cause}.") from None

    def line_number(self, key: str) -> int | None:
        offset = self._offset(key)
        return None if offset is None else self.text.count("\n", 0, offset) + 1

    def place(self, key: str) -> str:
        number = self.line_number(key)
        return f"line {number}" if number else quoted(key)

    def allow_only(self, keys: Collection[str]) -> None:
        unknown = [
            f"{self.place(key)}: unknown key {quoted(key)}."
            + (suggestion(key.lower(), keys) or f" The keys here are {', '.join(keys)}.")
            for key in self.values
            if key not in keys
        ]
        if unknown:
            raise InputError(*unknown)

    def get(self, key: str, expected: type[T]) -> T | None:
        value = self.values.get(key)
        if value is not None and type(value) is not expected:
            raise InputError(f"{self.place(key)}: {key} must be {_TYPE_NAMES[expected]}, not {quoted(value)}.")
        return value

    def section(self, key: str) -> "Section":
        return Section(self.get(key, dict) or {}, self.text, self._offset(key) or self.start)

    def entries(self) -> list[Entry]:
        return [Entry(self.line_number(hand), hand, pay) for hand, pay in self.values.items()]

    def _offset(self, key: str) -> int | None:
        written = re.compile(rf"""(?:^|[\[{{,.])[ \t]*(["']?){re.escape(key)}(\1)[ \t]*[=:\].]""", re.MULTILINE)
        match = written.search(self.text, self.start)
        return match.start(1) if match else None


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
        coins=_read_coins(document),
        published=_read_published(document),
        split_card=_read_split_card(document),
        money=_read_money(document),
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
        log.warning("%s: using %s, although %s has %s.", origin, deck.describe(), game.name, usual.describe())
    return deck


def _read_coins(document: Section) -> tuple[int, ...] | None:
    coins = document.get("coins", list)
    if coins is None:
        return None
    in_range = all(type(bet) is int and 1 <= bet <= MAX_COINS for bet in coins)
    if not (coins and in_range and coins == sorted(set(coins))):
        raise InputError(f"{document.place('coins')}: coins must list bets from 1 to {MAX_COINS} in rising order.")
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


def _read_split_card(document: Section) -> SplitCardFeature | None:
    if "split_card" not in document.values:
        return None
    section = document.section("split_card")
    section.allow_only(("rate", "pays"))
    with located(section.place("rate")):
        rate = parse_rate(section.values["rate"], "the rate") if "rate" in section.values else None
    lines = read_lines(section.section("pays").entries(), (MAX_COINS,))
    return SplitCardFeature(rate, tuple((line.pattern, line.pays[0]) for line in lines))


def _read_money(document: Section) -> Money | None:
    section = document.section("money")
    section.allow_only(MONEY_KEYS)
    with located(document.place("money")):
        return read_money(section.values)


def to_toml(paytable: Paytable) -> str:
    """A file that reads back as the same paytable, with the best pay first."""
    rows = [f"id = {_text(paytable.id)}", f"name = {_text(paytable.name)}", f"game = {_text(paytable.game_id)}"]
    game = find_game(paytable.game_id)
    if not game or game.deck != paytable.deck:
        rows += [f"wild = {json.dumps(paytable.deck.wild_names)}", f"jokers = {paytable.deck.jokers}"]
    rows += [f"coins = {list(paytable.coins)}", "", "[pays]"]
    for line in sorted(paytable.lines, key=lambda line: -line.pays[-1]):
        rows.append(f"{_text(line.pattern.name)} = {_pays(line, paytable.coins)}")
    if paytable.published:
        rows += ["", "[published]", f"percent = {_text(paytable.published.percent)}"]
        rows += [f"source = {_text(paytable.published.source)}"] if paytable.published.source else []
    if feature := paytable.split_card:
        added = ", ".join(f"{_text(pattern.name)} = {format_number(pay)}" for pattern, pay in feature.pays)
        rows += ["", "[split_card]", *([] if feature.rate is None else [f"rate = {_rate(feature.rate)}"])]
        rows.append(f"pays = {{ {added} }}" if added else "pays = {}")
    if paytable.money:
        rows += ["", "[money]", *(f"{key} = {json.dumps(v)}" for key, v in money_settings(paytable.money).items())]
    return "\n".join(rows) + "\n"


def _pays(line: Line, bets: tuple[int, ...]) -> str:
    if len(set(line.pays)) == 1 and (line.pays[0] * 10**4).denominator == 1:
        return format_number(line.pays[0])
    return f"[{', '.join(format_number(pay * bet) for pay, bet in zip(line.pays, bets, strict=True))}]"


def _rate(rate: Fraction) -> str:
    return _text(f"{format_number(rate * 100)}%")


def _text(text: str) -> str:
    """A JSON string is also a TOML string."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
