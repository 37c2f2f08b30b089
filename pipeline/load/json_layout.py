"""Finding the paytables in JSON: documents like our TOML files, or pays in any plain arrangement."""

import json
from collections.abc import Iterator
from typing import Any

from pipeline.errors import InputError, quoted
from pipeline.load.tables.grid import Cell, Grid, check_size, typed_cell
from pipeline.paytable.grammar import is_hand
from pipeline.paytable.section import Section

_MAX_DEPTH = 6


def json_parts(text: str) -> list[Section | Grid]:
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("this JSON is nested too deeply, or has a number that is too long.") from None
    return list(_parts(value, [], Section({}, text), 0))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise InputError(f"the key {quoted(key)} is given twice in one object. Keep one.")
        members[key] = value
    return members


def _parts(value: Any, titles: list[str], source: Section, depth: int) -> Iterator[Section | Grid]:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return
    if isinstance(value, dict) and isinstance(value.get("pays"), dict):
        yield Section(value, source.text)
    elif rows := _rows(value):
        check_size(len(rows), max(map(len, rows)))
        cells = [[typed_cell(item, _line(row, source)) for item in row] for row in rows]
        yield [*([Cell(title, None)] for title in titles), *cells]
    elif isinstance(value, dict):
        named = [value[key] for key in ("name", "title", "game") if isinstance(value.get(key), str)]
        for key, member in value.items():
            yield from _parts(member, named or [key, *titles], source, depth + 1)
    else:
        for member in value:
            yield from _parts(member, titles, source, depth + 1)


def _rows(value: dict[str, Any] | list[Any]) -> list[list[Any]]:
    """The table in an object of pays, a list of records or a list of rows; otherwise no rows."""
    if isinstance(value, dict):
        rows = [[key, *_spread(member)] for key, member in value.items()]
    elif value and all(isinstance(record, dict) for record in value):
        keys = [key for key in dict.fromkeys(key for record in value for key in record) if key != "hand_id"]
        widths = {key: max(len(_spread(record.get(key))) for record in value) for key in keys}
        header = [key if widths[key] == 1 else "" for key in keys for _ in range(widths[key])]
        rows = [header, *([item for key in keys for item in _spread(record.get(key))] for record in value)]
    else:
        rows = [_spread(row) for row in value]
    items = [item for row in rows for item in row]
    is_flat = not any(isinstance(item, dict | list) for item in items)
    has_pays = any(isinstance(item, int | float) or str(item).isdigit() for item in items)
    return rows if is_flat and has_pays and any(isinstance(item, str) and is_hand(item) for item in items) else []


def _spread(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _line(row: list[Any], source: Section) -> int | None:
    """Where the row's hand is named, if it is named only once."""
    name = next((json.dumps(item) for item in row if isinstance(item, str) and item), "")
    text = source.text
    return text.count("\n", 0, text.find(name)) + 1 if name and "\n" in text.strip() and text.count(name) == 1 else None
