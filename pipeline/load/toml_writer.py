"""A paytable as a file that reads back as the same paytable."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import tomlkit
from tomlkit.items import KeyType, SingleKey

from pipeline.cards.deck import Deck
from pipeline.load.feature_words import find_mention
from pipeline.load.games import find_game
from pipeline.load.money import money_settings
from pipeline.load.titles import mentions_short_deck
from pipeline.paytable.amounts import DECIMAL_PLACES, format_number
from pipeline.paytable.model import Line, Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.variants.variant import NO_FEATURE


def to_toml(paytable: Paytable) -> str:
    document: dict[str, Any] = {"id": paytable.id, "name": paytable.name, "game": paytable.game_id}
    game = find_game(paytable.game_id)
    if not game or game.deck != Deck(paytable.deck.wild_cards, paytable.deck.jokers):
        document |= {"wild": paytable.deck.wild_names, "jokers": paytable.deck.jokers}
    if paytable.deck.without or any(map(mentions_short_deck, (paytable.id, paytable.name, paytable.game_id))):
        document["without"] = paytable.deck.without_names
    document["coins"] = list(paytable.coins)
    if paytable.feature and paytable.feature.is_optional:
        document["feature"] = paytable.feature.name
    if not paytable.feature and any(map(find_mention, (paytable.id, paytable.name, paytable.game_id))):
        document["feature"] = NO_FEATURE
    best_first = sorted(paytable.lines, key=lambda line: -line.pays[-1])
    document["pays"] = {line.pattern: _pays(line, paytable.coins) for line in best_first}
    if paytable.published:
        document["published"] = {key: value for key, value in vars(paytable.published).items() if value}
    document |= {feature.key: feature.section() for feature in (paytable.offered, paytable.feature) if feature}
    if paytable.money:
        document["money"] = money_settings(paytable.money)
    if played := {key: value for key, value in vars(paytable.played).items() if value}:
        document["played"] = played
    written = tomlkit.document()
    for key, value in document.items():
        written[key] = _filled(tomlkit.table(), value) if isinstance(value, Mapping) else _item(value)
    return written.as_string()


def _pays(line: Line, bets: tuple[int, ...]) -> Fraction | list[Fraction]:
    if len(set(line.pays)) == 1 and (line.pays[0] * 10**DECIMAL_PLACES).denominator == 1:
        return line.pays[0]
    return [pay * bet for pay, bet in zip(line.pays, bets, strict=True)]


def _filled(table: Any, values: Mapping[Any, Any]) -> Any:
    for key, value in values.items():
        table.append(SingleKey(key.name, KeyType.Basic) if isinstance(key, Pattern) else key, _item(value))
    return table


def _item(value: Any) -> Any:
    if isinstance(value, Fraction):
        return tomlkit.value(format_number(value))
    if isinstance(value, list | tuple):
        return list(map(_item, value))
    if isinstance(value, Mapping):
        padding = tomlkit.ws(" " * bool(value))
        return _filled(tomlkit.inline_table().add(padding), value).add(padding)
    return value
