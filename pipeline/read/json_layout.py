"""Finding the paytables in JSON: documents like our TOML files, or pays in any plain arrangement.

An object with an object `pays` is a document. Anything else is searched for what can be laid out as a table, and then
read as any printed table is. These all become the row "Flush, 6":

    {"Flush": 6}    [["Flush", 6]]    [{"hand": "Flush", "pay": 6}]    {"flush": {"label": "Flush", "payout": 6}}

The keys on the way down to a table are its titles, and so is what a neighbouring key says of the deck.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, quoted, suggestion
from pipeline.paytable.grammar import is_hand, resembles_hand
from pipeline.paytable.model import MAX_COINS, MAX_LINES
from pipeline.paytable.section import Section

from .cells.rows import Row, Sheet, cell_text
from .draft import KEYS
from .features import FEATURE_KEYS
from .tables.grid import bet_in, check_size, check_variety, is_corner, is_number, is_pay, says
from .titles import find_mention

_MAX_DEPTH = 6
_SETTINGS = {"final", "dealt", "chance", "multiply", "extra_plays", "multipliers", "streaks", "rate", "lasts"}
_COMMON_KEYS = ("id", "name", "game", "wild", "jokers", "without", "coins", "pays")


def json_parts(text: str, origin: str) -> list[Section | Sheet]:
    try:
        value = json.loads(text.replace("\u00a0", " "), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("this JSON is nested too deeply, or has a number that is too long.") from None
    return [_own_keys(part, origin) if isinstance(part, Section) else part for part in _parts(value, [], text, 0)]


def _own_keys(document: Section, origin: str) -> Section:
    """Other programs add keys. Only one that speaks of the deck or a feature, or is ours misspelt, is an error."""

    def is_foreign(key: str) -> bool:
        value, word = document.values[key], key.casefold()
        if key in ("rules", "multipliers"):  # Others use these for a description, and for another list of pays.
            return all(isinstance(each, str) for each in _spread(value)) == (key == "rules") and bool(value)
        if key == "bet" and value in range(1, MAX_COINS) and "rules" not in document.values:
            return True  # Their bet is in coins at these pays. Ours would buy five-coin wins for so few.
        is_misspelt = len(key) < 8 and suggestion(word, _COMMON_KEYS)
        is_of_the_deck = word.startswith(("wild", "joker", "without")) or _deck({key: value})
        return not (key in KEYS or is_misspelt or is_of_the_deck or _is_of_a_feature(key, value))

    check_variety(document.values)
    if foreign := list(filter(is_foreign, document.values)):
        notices.tell(f"{origin}: passed over the keys {', '.join(map(quoted, foreign))}.")
    return replace(document, values={key: value for key, value in document.values.items() if key not in foreign})


def _is_of_a_feature(key: str, value: Any) -> bool:
    """Text is no setting of one, but for how multipliers combine."""
    is_a_setting = value in ("add", "multiply") or not all(isinstance(each, str | bool) for each in _spread(value))
    is_named = find_mention(key) or get_close_matches(_spaced(key).casefold(), FEATURE_KEYS, n=1, cutoff=0.8)
    return bool(is_a_setting and is_named)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise InputError(f"the key {quoted(key)} is given twice in one object. Keep one.")
        members[key] = value
    return members


def _parts(value: Any, titles: list[str], text: str, depth: int) -> Iterator[Section | Sheet]:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return
    check_size(len(value), 1)
    if isinstance(value, dict) and isinstance(value.get("pays"), dict) and not _is_of_records(value["pays"]):
        yield Section(value, text)
        return
    if isinstance(value, dict):
        for key in value.keys() & set(FEATURE_KEYS) - {"bet", "plays", "multipliers"}:
            if _is_of_a_feature(key, value[key]) and _has_settings(value[key]):
                raise InputError(f"{quoted(key)} is read only beside an object `pays`, with a key for each hand.")
        titles = _titles(value) or titles
        value = {key: member for key, member in value.items() if not _titles({key: member})}
    if isinstance(value, list) and value and all(isinstance(line, str) and line[-1:].isdigit() for line in value):
        yield Sheet([Row(0, [line]) for line in value], tuple(titles))
    elif rows := _rows(value):
        searched = text if len(rows) <= 2 * MAX_LINES else ""  # Finding the lines of many rows takes too long.
        yield Sheet([Row(_line(row, searched), list(map(cell_text, row))) for row in rows], tuple(titles))
    elif isinstance(value, dict):
        found = {
            key: list(_parts(member, titles if is_pay(key) or is_corner(key) else [key, *titles], text, depth + 1))
            for key, member in value.items()
        }
        others = [key for key, parts in found.items() if parts and says("other figures", _spaced(key))]
        for key in others if sum(map(bool, found.values())) > len(others) else ():
            notices.warn(f"the figures under {quoted(key)} are not pays, and play no part in the return.")
            del found[key]
        yield from chain(*found.values())
    else:
        for member in value:
            yield from _parts(member, titles, text, depth + 1)


def _has_settings(value: Any) -> bool:
    """Whether it has the keys of a rule or of a feature, and is not just what another program calls its pays."""
    return any(isinstance(each, dict) and each.keys() & _SETTINGS for each in _spread(value))


def _spaced(key: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", key)


def _is_of_records(pays: dict[str, Any]) -> bool:
    """As in {"flush": {"label": "Flush", "payout": 6}}."""
    return bool(pays) and all(isinstance(each, dict) and _spread(each) == [each] for each in pays.values())


def _titles(record: dict[str, Any]) -> list[str]:
    return [*(record[key] for key in ("name", "title", "game") if isinstance(record.get(key), str)), *_deck(record)]


def _deck(record: dict[str, Any]) -> list[str]:
    """What its keys say of the deck, as a title would have it."""
    wild, sizes = [], []
    for key, value in record.items():
        if value and re.fullmatch(r"(?i)wilds?(?:.?(?:card|rank)s?)?", key) and not isinstance(value, bool):
            wild += [f"{str(rank).removesuffix('s')}s" for rank in _spread(value)]
        elif value and re.fullmatch(r"(?i)(?:(?:num|has|use|with).?)?jokers?(?:.?count)?", key):
            wild.insert(0, f"{'one' if value is True else value} jokers")
        elif isinstance(value, int) and value != 52 and re.fullmatch(r"(?i)deck(?:.?size)?", key):
            sizes.append(f"{value} cards")
    return [f"{' and '.join(wild)} wild", *sizes] if wild else sizes


def _rows(value: dict[str, Any] | list[Any]) -> list[list[Any]]:
    """The table in an object of pays, a list of records or a list of rows; otherwise no rows."""
    if isinstance(value, dict) and _is_of_records(value) and sum(map(is_hand, value)) > len(value) / 2:
        return _rows([{**record, "": key} for key, record in value.items()])
    if isinstance(value, dict):
        has_pays = sum(map(is_hand, islice(value, 2 * MAX_LINES))) > 3
        rows = [  # Among pays, a program may keep a description, a flag or its own settings.
            [key, *_spread(member)]
            for key, member in value.items()
            if not has_pays or is_hand(key) or resembles_hand(key) or _has_numbers(member)
        ]
    elif not value or not all(isinstance(record, dict) for record in value):
        rows = list(map(_spread, value))
    elif all(len(record) == 1 for record in value):
        rows = [[key, *_spread(member)] for record in value for key, member in record.items()]
    else:
        rows = _rows_of_records(value)
    items = list(chain(*rows))
    texts = [item for item in items if isinstance(item, str)]
    check_variety(texts)
    is_flat = not any(isinstance(item, dict | list) for item in items)
    has_numbers = any(isinstance(item, int | float) for item in items) or any(map(is_number, texts))
    return rows if is_flat and has_numbers and any(map(is_hand, texts)) else []


def _rows_of_records(records: list[dict[str, Any]]) -> list[list[Any]]:
    """A header and the rows. Of the keys that name hands the best is kept, and of the others those with numbers."""
    keys = [key for key in dict.fromkeys(chain(*records)) if key != "hand_id"]
    check_size(len(records), len(keys))
    hands = {key: sum(is_hand(str(record.get(key))) for record in records) for key in keys}
    if names := [key for key in keys if 2 * hands[key] > len(records)]:
        pays = [key for key in keys if key not in names and any(_has_numbers(each.get(key)) for each in records)]
        keys = [max(names, key=hands.__getitem__), *pays]
    widths = {key: max(len(_spread(record.get(key))) for record in records) for key in keys}
    header = [_spaced(key) if width == 1 else "" for key, width in widths.items() for _ in range(width)]
    return [header, *([item for key in keys for item in _spread(record.get(key, "-"))] for record in records)]


def _has_numbers(value: Any) -> bool:
    return any(type(item) in (int, float) or (isinstance(item, str) and is_number(item)) for item in _spread(value))


def _spread(value: Any) -> list[Any]:
    """A value as cells. An object of pays by bet, {"1": 250, "2": 500}, is as good as a list."""
    keys = list(value) if isinstance(value, dict) else []
    if keys and (list(map(bet_in, keys)) == list(range(1, len(keys) + 1)) or (len(keys) == 1 and is_pay(keys[0]))):
        return list(value.values())
    return value if isinstance(value, list) else [value]


def _line(row: list[Any], text: str) -> int:
    """Where the row's hand is named, if it is named only once. Otherwise 0."""
    name = next((json.dumps(item) for item in row if isinstance(item, str) and item), "")
    return text.count("\n", 0, text.find(name)) + 1 if name and "\n" in text.strip() and text.count(name) == 1 else 0
