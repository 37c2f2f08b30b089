"""All the paytables in one file, whatever its format."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from pipeline.errors import InputError, quoted
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.read.catalogue import catalogue
from pipeline.read.cells.rows import Sheet
from pipeline.read.cells.sheets import WORKBOOK_START, read_sheets, text_sheets
from pipeline.read.document import read_draft, stated_deck
from pipeline.read.features import read_features, refuse_unplayed_feature
from pipeline.read.files import SWEEP_SUFFIX, decode, within_limit
from pipeline.read.from_table import from_table
from pipeline.read.games import find_game, known_games
from pipeline.read.hints import Hints
from pipeline.read.json_layout import json_parts
from pipeline.read.recognize import closest_game, recognize, settle_ranks
from pipeline.read.tables.columns import Reading, read_block
from pipeline.read.tables.grid import MAX_TAGS
from pipeline.read.tables.layout import find_blocks
from pipeline.read.tables.text import as_grid, merit
from pipeline.read.titles import title_above
from pipeline.spelling import command

EXTENSIONS = (".toml", ".csv", ".tsv", ".xlsx", ".json", ".html", ".htm", ".md", ".txt")
MAX_PAYTABLES = 1_000

_FENCED = re.compile(r"^ *(```|~~~).*\n((?s:.*?))^ *\1", re.MULTILINE)
_TOML = re.compile(r"^[^\S\n]*(?:\[pays\]|pays\s*=\s*\{)", re.MULTILINE)
_JSON = re.compile(r'\s*(?:\{(?!\s*\w)|\[\s*["\[{])')


def read_paytables(content: bytes, origin: str, default_id: str, hints: Hints) -> list[Paytable]:
    """`origin` names the file in notices, and its extension says whether it is TOML or JSON."""
    if origin.casefold().endswith(SWEEP_SUFFIX):
        raise InputError(f"this is a sweep, not a paytable. Use {command('sweep')}.")
    found = list(islice(_find_paytables(within_limit(content), origin, hints), MAX_PAYTABLES + 1))
    if not found:
        raise InputError(
            "no paytable found. Prose and source code are not read. "
            "Put each hand on a line with its pay, as in 'Full House, 9'."
        )
    if len(found) > MAX_PAYTABLES:
        raise InputError(f"the file has more than the limit of {MAX_PAYTABLES:,} paytables.")
    paytables = []
    for number, item in enumerate(found, 1):
        paytable_id = default_id if number == 1 else f"{default_id}#{number}"
        place = origin if len(found) == 1 else f"{origin}#{number}"
        if isinstance(item, Section):
            paytables.append(from_document(item, paytable_id, place, hints))
        else:
            earlier = found[0].titles if isinstance(found[0], Reading) and _hands(found[0]) == _hands(item) else []
            paytables.append(from_table(item, paytable_id, place, [*earlier, PurePath(origin).stem], hints))
    return paytables


def from_document(document: Section, default_id: str, origin: str, hints: Hints) -> Paytable:
    draft = read_draft(document, default_id, origin)
    stated, deck = document.get("game", str), stated_deck(document, origin)
    if deck is None:
        _refuse_misspelt_game(document)
        game_id, deck = recognize(draft, hints)
    elif hints.deck not in (None, deck):
        raise InputError(f"the file is for {deck.describe()}, and the options say otherwise. Leave them out.")
    else:
        game_id = "" if stated else closest_game(draft, deck)
    known = find_game(stated or "")
    settle_ranks(draft, hints)
    paytable = read_features(document, draft.finish(known.id if known else stated or game_id, deck), catalogue)
    if hints.feature is None and "feature" not in document.values:
        refuse_unplayed_feature(paytable, [paytable.name, paytable.id, paytable.game_id, PurePath(origin).stem])
    return paytable


def _find_paytables(content: bytes, origin: str, hints: Hints) -> Iterator[Section | Reading]:
    for part in _parts(content, origin):
        if isinstance(part, Section):
            yield part
            continue
        titles = dict.fromkeys([*part.titles, *title_above(part.before)])
        for block in find_blocks(as_grid(part.rows), origin):
            yield from read_block(replace(block, titles=[*block.titles, *titles]), hints, origin)


def _parts(content: bytes, origin: str) -> Iterator[Section | Sheet]:
    if content.startswith(WORKBOOK_START):
        yield from read_sheets(content, merit, MAX_TAGS)
        return
    text = decode(content)
    fences = [fence for fence in islice(_FENCED.finditer(text), MAX_PAYTABLES + 1) if _format(fence[2], "")]
    for fence in fences:  # Blank lines stand for what is around each, so that errors name the file's own lines.
        before = text[: fence.start()]
        for part in _text_parts("\n" * text.count("\n", 0, fence.start(2)) + fence[2], "", origin):
            if isinstance(part, Sheet):
                yield part._replace(before=before)
            else:
                titles = title_above(before)
                yield replace(part, values={"name": titles[0], **part.values}) if titles else part
    if fences:
        text = _FENCED.sub(lambda fence: "\n" * fence[0].count("\n") if _format(fence[2], "") else fence[0], text)
    yield from _text_parts(text, "" if "```" in text or fences else PurePath(origin).suffix.casefold(), origin)


def _text_parts(text: str, suffix: str, origin: str) -> Iterable[Section | Sheet]:
    match _format(text, suffix):
        case ".toml":
            return [Section.parse(text)]
        case ".json":
            return json_parts(text, origin)
    return text_sheets(text, merit, MAX_TAGS)


def _format(text: str, suffix: str) -> str | None:
    """None for a table."""
    if suffix in (".toml", ".json"):
        return suffix
    return ".toml" if _TOML.search(text) else ".json" if _JSON.match(text) else None


def _refuse_misspelt_game(document: Section) -> None:
    stated = document.get("game", str) or ""
    if close := difflib.get_close_matches(stated.casefold(), known_games(), n=1, cutoff=0.85):
        raise InputError(
            f"{document.place('game')}: unknown game {quoted(stated)}. Did you mean {close[0]!r}? "
            "For a new game, state its deck with `wild` and `jokers`."
        )


def _hands(reading: Reading) -> list[str]:
    return [entry.hand for entry in reading.entries]
