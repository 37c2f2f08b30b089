"""All the paytables in one file, whatever its format."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import replace

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.errors import InputError, quoted, suggestion
from pipeline.load.catalogue import catalogue
from pipeline.load.document import KEYS, read_draft, stated_deck
from pipeline.load.draft import Draft
from pipeline.load.features import read_features
from pipeline.load.files import SWEEP_SUFFIX, decode, within_limit
from pipeline.load.games import find_game, known_games
from pipeline.load.hints import Hints
from pipeline.load.json_layout import json_parts
from pipeline.load.recognize import closest_game, recognize, usual_patterns
from pipeline.load.tables.columns import Reading, read_block
from pipeline.load.tables.grid import Grid
from pipeline.load.tables.layout import find_blocks
from pipeline.load.tables.numbers import percent_in
from pipeline.load.tables.text import text_grid
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable, Published
from pipeline.paytable.section import Section
from pipeline.spelling import command
from pipeline.variants.registry import FEATURES

EXTENSIONS = (".toml", ".csv", ".tsv", ".xlsx", ".json", ".md", ".txt")
MAX_PAYTABLES = 1_000


def read_paytables(content: bytes, origin: str, default_id: str, hints: Hints) -> list[Paytable]:
    """`origin` names the file in notices, and its extension says whether it is TOML or JSON."""
    if origin.casefold().endswith(SWEEP_SUFFIX):
        raise InputError(f"this is a sweep, not a paytable. Use {command('sweep')}.")
    found = list(_find_paytables(within_limit(content), origin, hints))
    if not found:
        raise InputError("no paytable found. Each line needs a hand and its pay, as in 'Full House, 9'.")
    if len(found) > MAX_PAYTABLES:
        raise InputError(f"the file has {len(found):,} paytables, and the limit is {MAX_PAYTABLES:,}.")
    paytables = []
    for number, item in enumerate(found, 1):
        paytable_id = default_id if number == 1 else f"{default_id}#{number}"
        place = origin if len(found) == 1 else f"{origin}#{number}"
        if isinstance(item, Section):
            paytables.append(from_document(item, paytable_id, place, hints))
        else:
            paytables.append(_from_table(item, paytable_id, place, hints))
    return paytables


def from_document(document: Section, default_id: str, origin: str, hints: Hints) -> Paytable:
    draft = read_draft(document, default_id, origin)
    stated, deck = document.get("game", str), stated_deck(document, origin)
    if deck is None:
        _refuse_misspelt_game(document)
        game_id, deck = recognize(draft, [stated or "", draft.name or ""], hints)
    elif hints.deck not in (None, deck):
        raise InputError(f"the file is for {deck.describe()}, and the options say otherwise. Leave them out.")
    else:
        game_id = "" if stated else closest_game(draft, deck)
    known = find_game(stated or "")
    return read_features(document, draft.finish(known.id if known else stated or game_id, deck), catalogue)


def _find_paytables(content: bytes, origin: str, hints: Hints) -> Iterator[Section | Reading]:
    if content.startswith(b"PK\x03\x04"):
        from pipeline.load.tables.workbook import workbook_grids

        for sheet, grid in workbook_grids(content).items():
            for reading in _readings(grid, origin, hints):
                yield (
                    reading if re.fullmatch(r"\w+ ?\d", sheet) else replace(reading, titles=[*reading.titles, sheet])
                )
        return
    text, name = decode(content), origin.casefold()
    if name.endswith(".toml") or re.search(r"^ *(?:\[pays\]|pays *= *\{)", text, re.MULTILINE):
        yield Section.parse(text)
    elif name.endswith(".json") or re.match(r'\s*(?:\{|\[\s*["\[{])', text):
        for part in json_parts(text):
            yield from ([_own_keys(part, origin)] if isinstance(part, Section) else _readings(part, origin, hints))
    else:
        yield from _readings(text_grid(text), origin, hints)


def _readings(grid: Grid, origin: str, hints: Hints) -> list[Reading]:
    blocks = [block for block in find_blocks(grid, origin) if block.rows]
    return [reading for block in blocks for reading in read_block(block, hints, origin)]


def _own_keys(document: Section, origin: str) -> Section:
    """JSON comes from other programs, which add keys. Only one that looks like ours misspelt is an error."""
    foreign = [key for key in document.values if key not in KEYS and not _resembles_key(key)]
    if foreign:
        notices.tell(f"{origin}: passed over the keys {', '.join(map(quoted, foreign))}.")
    return replace(document, values={key: value for key, value in document.values.items() if key not in foreign})


def _resembles_key(key: str) -> bool:
    return key.casefold().startswith(("wild", "joker")) or (len(key) < 8 and bool(suggestion(key.casefold(), KEYS[:7])))


def _refuse_misspelt_game(document: Section) -> None:
    stated = document.get("game", str) or ""
    if close := difflib.get_close_matches(stated.casefold(), known_games(), n=1, cutoff=0.85):
        raise InputError(
            f"{document.place('game')}: unknown game {quoted(stated)}. Did you mean {close[0]!r}? "
            "For a new game, state its deck with `wild` and `jokers`."
        )


def _from_table(reading: Reading, paytable_id: str, origin: str, hints: Hints) -> Paytable:
    title = " ".join(" ".join(reading.titles[:2]).split())[:MAX_NAME_LENGTH]
    percent = reading.percent or percent_in(title)
    published = Published(percent) if percent else None
    draft = Draft(paytable_id, origin, reading.entries, title if title.isprintable() else None, reading.bets, published)
    game_id, deck = recognize(draft, reading.titles, hints)
    notices.tell(f"{origin}: read as {reading.notice}.")
    _move_feature_lines(draft, deck)
    if game := known_games().get(game_id):
        kinds = {line.pattern.kind for line in draft.lines}
        if missing := sorted({pattern.kind.title for pattern in usual_patterns(game) if pattern.kind not in kinds}):
            notices.warn(f"{origin}: there is no pay for {', '.join(missing)}, which {game.name} usually has.")
    return draft.finish(game_id, deck)


def _move_feature_lines(draft: Draft, deck: Deck) -> None:
    """A machine's glass also lists the lines that only an optional feature can pay."""
    for feature in FEATURES:
        settings, rest = feature.claim_lines(draft.lines, deck)
        if settings:
            moved = " and ".join(line.pattern.name for line in draft.lines if line not in rest)
            notices.tell(
                f"{draft.origin}: {moved} cannot occur without {settings.title}, so it goes into [{feature.key}]."
            )
            draft.lines, draft.offered = tuple(rest), settings
