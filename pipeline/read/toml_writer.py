"""A paytable as a file that reads back as the same paytable."""

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import tomlkit

from pipeline.cards.deck import Deck
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.amounts import MOST_DECIMALS, format_number
from pipeline.paytable.model import Line, Paytable
from pipeline.paytable.money import money_settings
from pipeline.paytable.pattern import Pattern

from .games import find_game
from .titles import find_mention, mentions_short_deck


def to_toml(paytable: Paytable) -> str:
    document: dict[str, Any] = {"id": paytable.id, "name": paytable.name, "game": paytable.game_id}
    game = find_game(paytable.game_id)
    if not game or game.deck != Deck(paytable.deck.wild_cards, paytable.deck.jokers):
        document |= {"wild": paytable.deck.wild_names, "jokers": paytable.deck.jokers}
    if paytable.deck.without or any(map(mentions_short_deck, (paytable.id, paytable.name, paytable.game_id))):
        document["without"] = paytable.deck.without_names
    document["coins"] = list(paytable.coins)
    document |= {key: value for key in ("assumed_coins", "assumed") if (value := getattr(paytable, key))}
    if paytable.feature and paytable.feature.is_optional:
        document["feature"] = paytable.feature.name
    if not paytable.feature and any(map(find_mention, (paytable.id, paytable.name, paytable.game_id))):
        document["feature"] = NO_FEATURE
    best_first = sorted(paytable.lines, key=lambda line: line.pays[-1], reverse=True)
    document["pays"] = {line.pattern: _pays(line, paytable.coins) for line in best_first}
    if paytable.published:
        document["published"] = {key: value for key, value in vars(paytable.published).items() if value}
    for feature in filter(None, (paytable.offered, paytable.feature)):
        document |= feature.remarks() | feature.document()
    if paytable.assumed not in document.get("assumed", ""):  # The feature's remarks have replaced it.
        document["assumed"] = f"{document['assumed']} {paytable.assumed}".strip()
    if paytable.money:
        document["money"] = money_settings(paytable.money)
    if played := {key: value for key, value in vars(paytable.played).items() if value}:
        document["played"] = played
    rules = document.pop("rules", ())
    sections = {key: document.pop(key) for key in list(document) if isinstance(document[key], Mapping)}
    blocks = [_entries(document), *([f"[{key}]", *_entries(values)] for key, values in sections.items())]
    blocks += [["[[rules]]", *_entries(rule)] for rule in rules]
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def _pays(line: Line, bets: tuple[int, ...]) -> Fraction | list[Fraction]:
    if line.pays.count(line.pays[0]) == len(bets) and 10**MOST_DECIMALS % line.pays[0].denominator == 0:
        return line.pays[0]
    return [pay * bet for pay, bet in zip(line.pays, bets, strict=True)]


def _entries(values: Mapping[Any, Any]) -> list[str]:
    """A run stores this text for each paytable, and a tomlkit document takes longer than solving one."""
    return [f"{_key(key)} = {_value(value)}" for key, value in values.items()]


def _key(key: str | Pattern) -> str:
    if isinstance(key, Pattern):
        return f'"{key.name}"'
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, Fraction):
        return format_number(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_entries(value))} }}" if value else "{}"
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return str(tomlkit.item(value).as_string())
