"""Finding the paytables in JSON: documents like our TOML files, or pays in any plain arrangement.

An object with an object `pays` is a document. Anything else is searched for what can be laid out as a table, and then
read as any printed table is. These all become the row "Flush, 6":

    {"Flush": 6}    [["Flush", 6]]    [{"hand": "Flush", "pay": 6}]    {"flush": {"label": "Flush", "payout": 6}}

The keys on the way down to a table are its titles, and so is what a neighbouring key says of the deck. The other
keys beside it are its *notes*, so {"max_bet": {"Royal Flush": 4000}} is weighed as "max bet Royal Flush 4000".
"""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any

from pipeline.errors import InputError, quoted, suggestion
from pipeline.paytable.grammar import count_hand_words, is_hand, resembles_hand
from pipeline.paytable.model import MAX_COINS, MAX_LINES, MAX_NAME_LENGTH
from pipeline.paytable.section import Section

from .cells.rows import Row, Sheet, cell_text
from .draft import KEYS, Aside
from .features import FEATURE_KEYS
from .tables.grid import bet_in, check_size, check_variety, is_corner, is_number, is_pay, is_statistic, says
from .titles import find_mention

_MAX_DEPTH = 6
_BETS = range(1, MAX_COINS + 1)
_SETTINGS = {"final", "dealt", "chance", "multiply", "extra_plays", "multipliers", "streaks", "rate", "lasts"}
_COMMON_KEYS = ("id", "name", "game", "wild", "jokers", "without", "coins", "pays")

Part = tuple[Section | Sheet, list[Aside]]


def json_parts(text: str) -> list[Part]:
    try:
        return list(_parts(json.loads(text.replace("\u00a0", " "), object_pairs_hook=_without_repeats), [], text, 0))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("this JSON is nested too deeply, or has a number that is too long.") from None


def _document(record: dict[str, Any], text: str) -> Part:
    """Other programs add keys. Only one that speaks of the deck or a feature, or is ours misspelt, is an error."""

    def is_foreign(key: str) -> bool:
        value, word = record[key], key.casefold()
        if key in ("rules", "multipliers"):  # Others use these for a description, and for another list of pays.
            return all(isinstance(each, str) for each in _spread(value)) == (key == "rules") and bool(value)
        if key == "bet" and value in range(1, MAX_COINS) and "rules" not in record:
            return True  # Their bet is in coins at these pays. Ours would buy five-coin wins for so few.
        is_misspelt = len(key) < 8 and suggestion(word, _COMMON_KEYS)
        is_of_the_deck = word.startswith(("wild", "joker", "without")) or _deck({key: value})
        return not (key in KEYS or is_misspelt or is_of_the_deck or _is_of_a_feature(key, value))

    check_variety(record)
    notes = [note for key in list(filter(is_foreign, record)) for note in _notes(key, record.pop(key))]
    check_size(len(notes), 1)
    return Section(record, text), notes


def _notes(key: str, value: Any) -> list[Aside]:
    """One for each thing that a key holds. What is switched off says nothing, nor do figures such as chances."""
    is_idle = says("other figures", _spaced(key)) or is_statistic(_spaced(key))
    members = value.items() if isinstance(value, dict) else [("", value)]
    if not value or (is_idle and not isinstance(value, str) and not says("top bet", _spaced(key))):
        return [Aside(f"the key {quoted(key)}", "")]
    return [
        Aside(
            f"the key {quoted(key)}",
            _spaced(f"{key} {name} {_in_words(name or key, each)}"[:MAX_NAME_LENGTH]),
            not _is_prose(each),
        )
        for name, each in members
    ]


def _in_words(key: str, value: Any) -> str:
    """Of a hand's pays by bet, only the last bears on the return."""
    is_by_bet = isinstance(value, list) and len(value) == MAX_COINS and is_hand(key)
    return f"max bet {cell_text(value[-1])}" if is_by_bet else cell_text(value)


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and not is_number(value)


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


def _parts(value: Any, titles: list[str], text: str, depth: int) -> Iterator[Part]:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return
    check_size(len(value), 1)
    if isinstance(value, dict) and isinstance(value.get("pays"), dict) and not _is_of_records(value["pays"]):
        yield _document(value, text)
        return
    if isinstance(value, dict):
        for key in value.keys() & set(FEATURE_KEYS) - {"bet", "plays", "multipliers"}:
            if _is_of_a_feature(key, value[key]) and _has_settings(value[key]):
                raise InputError(f"{quoted(key)} is read only beside an object `pays`, with a key for each hand.")
        titles = _titles(value) or titles
        value = {key: member for key, member in value.items() if not _titles({key: member})}
    if isinstance(value, list) and value and all(isinstance(line, str) and line[-1:].isdigit() for line in value):
        yield Sheet([Row(0, [line]) for line in value], tuple(titles)), []
    elif rows := _rows(value):
        searched = text if len(rows) <= 2 * MAX_LINES else ""  # Finding the lines of many rows takes too long.
        yield Sheet([Row(_line(row, searched), list(map(cell_text, row))) for row in rows], tuple(titles)), []
    elif isinstance(value, dict):
        found = {
            key: list(_parts(member, titles if is_pay(key) or is_corner(key) else [key, *titles], text, depth + 1))
            for key, member in value.items()
        }
        tables = [key for key in found if found[key] and not says("other figures", _spaced(key))]
        tables = [key for key in tables if count_hand_words(str(value[key])) > 3 or len(found[key]) > 1] or tables
        tables = tables or list(filter(found.get, found))
        notes = [note for key in found if tables and key not in tables for note in _notes(key, value[key])]
        check_size(len(notes) * sum(len(found[key]) for key in tables), 1)
        yield from ((part, own + notes) for key in tables for part, own in found[key])
    else:
        for member in value:
            yield from _parts(member, titles, text, depth + 1)


def _has_settings(value: Any) -> bool:
    """Whether it has the keys of a rule or of a feature, and is not just what another program calls its pays."""
    return any(isinstance(each, dict) and each.keys() & _SETTINGS for each in _spread(value))


def _spaced(key: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z\d])|[][{}'_:]", " ", key).split())


def _is_of_records(pays: dict[str, Any]) -> bool:
    """As in {"flush": {"label": "Flush", "payout": 6}}."""
    return bool(pays) and all(isinstance(each, dict) and _spread(each) == [each] for each in pays.values())


def _titles(record: dict[str, Any]) -> list[str]:
    return [
        text
        for key, text in record.items()
        if isinstance(text, str) and (key in ("name", "title", "game") or find_mention(text))
    ] + _deck(record)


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
            if not has_pays or is_hand(key) or resembles_hand(key) or _may_pay(member)
        ]
        if MAX_COINS + 1 in map(len, rows):  # Beside a pay for each bet, a lone number is per coin, as in our files.
            rows = [
                [row[0], *(row[1] * bet for bet in _BETS)]
                if list(map(type, row)) in ([str, int], [str, float])
                else row
                for row in rows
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
    hands = {key: sum(is_hand(str(record.get(key, ""))) for record in records) for key in keys}
    if names := [key for key in keys if 2 * hands[key] > len(records)]:
        pays = [key for key in keys if key not in names and any(_may_pay(each.get(key)) for each in records)]
        keys = [max(names, key=hands.__getitem__), *pays]
    widths = {key: max(len(_spread(record.get(key))) for record in records) for key in keys}
    header = [_spaced(key) if width == 1 else "" for key, width in widths.items() for _ in range(width)]
    return [header, *([item for key in keys for item in _spread(record.get(key, "-"))] for record in records)]


def _may_pay(value: Any) -> bool:
    return _has_numbers(value) or (isinstance(value, str) and says("top bet", value))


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
