"""All the paytables in one file, whatever its format."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from pipeline import notices
from pipeline.errors import InputError, quoted, suggestion
from pipeline.load.catalogue import catalogue
from pipeline.load.document import KEYS, read_draft, stated_deck
from pipeline.load.draft import Draft, warn_of_low_royal
from pipeline.load.features import read_features, refuse_unplayed_feature
from pipeline.load.files import SWEEP_SUFFIX, decode, within_limit
from pipeline.load.games import find_game, known_games
from pipeline.load.hints import Hints
from pipeline.load.json_layout import json_parts
from pipeline.load.recognize import closest_game, recognize, settle_ranks, usual_patterns
from pipeline.load.tables.columns import Reading, read_block
from pipeline.load.tables.grid import Sheet, check_variety
from pipeline.load.tables.layout import find_blocks
from pipeline.load.tables.numbers import percent_in
from pipeline.load.tables.page import page_sheets
from pipeline.load.tables.text import text_grid
from pipeline.load.titles import names_a_game
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable, Published
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.paytable.section import Section
from pipeline.spelling import command
from pipeline.variants.registry import FEATURES

EXTENSIONS = (".toml", ".csv", ".tsv", ".xlsx", ".json", ".html", ".htm", ".md", ".txt")
MAX_PAYTABLES = 1_000

_FENCED = re.compile(r"^ *(```|~~~).*\n((?s:.*?))^ *\1", re.MULTILINE)
_TOML = re.compile(r"^[^\S\n]*(?:\[pays\]|pays\s*=\s*\{)", re.MULTILINE)
_JSON = re.compile(r'\s*(?:\{|\[\s*["\[{])')
_HTML = re.compile(r"<(?:table|tr|td|html|div|li|p|br)[\s/>]", re.IGNORECASE)


def read_paytables(content: bytes, origin: str, default_id: str, hints: Hints) -> list[Paytable]:
    """`origin` names the file in notices, and its extension says whether it is TOML or JSON."""
    if origin.casefold().endswith(SWEEP_SUFFIX):
        raise InputError(f"this is a sweep, not a paytable. Use {command('sweep')}.")
    found = list(islice(_find_paytables(within_limit(content), origin, hints), MAX_PAYTABLES + 1))
    if not found:
        raise InputError("no paytable found. Each line needs a hand and its pay, as in 'Full House, 9'.")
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
            paytables.append(_from_table(item, paytable_id, place, [*earlier, PurePath(origin).stem], hints))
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
        for block in find_blocks(part.grid, origin):
            yield from read_block(replace(block, titles=[*block.titles, *part.titles]), hints, origin)


def _parts(content: bytes, origin: str) -> Iterator[Section | Sheet]:
    if content.startswith(b"PK\x03\x04"):
        from pipeline.load.tables.workbook import workbook_sheets

        yield from workbook_sheets(content)
        return
    text = decode(content)
    fences = [fence for fence in islice(_FENCED.finditer(text), MAX_PAYTABLES + 1) if _format(fence[2], "")]
    for fence in fences:  # Blank lines stand for what is around each, so that errors name the file's own lines.
        yield from _text_parts("\n" * text.count("\n", 0, fence.start(2)) + fence[2], "", origin)
    if fences:
        text = _FENCED.sub(lambda fence: "\n" * fence[0].count("\n") if _format(fence[2], "") else fence[0], text)
    yield from _text_parts(text, "" if "```" in text or fences else PurePath(origin).suffix.casefold(), origin)


def _text_parts(text: str, suffix: str, origin: str) -> Iterable[Section | Sheet]:
    match _format(text, suffix):
        case ".toml":
            return [Section.parse(text)]
        case ".json":
            return [_own_keys(part, origin) if isinstance(part, Section) else part for part in json_parts(text)]
        case ".html":
            return page_sheets(text)
    return [Sheet(text_grid(text))]


def _format(text: str, suffix: str) -> str | None:
    """None for plain text, with or without delimiters."""
    if suffix in (".toml", ".json"):
        return suffix
    return ".toml" if _TOML.search(text) else ".json" if _JSON.match(text) else ".html" if _HTML.search(text) else None


def _own_keys(document: Section, origin: str) -> Section:
    """JSON comes from other programs, which add keys. Only one that looks like ours misspelt is an error."""
    check_variety(document.values)
    foreign = [key for key in document.values if key not in KEYS and not _resembles_key(key)]
    if foreign:
        notices.tell(f"{origin}: passed over the keys {', '.join(map(quoted, foreign))}.")
    return replace(document, values={key: value for key, value in document.values.items() if key not in foreign})


def _resembles_key(key: str) -> bool:
    return key.casefold().startswith(("wild", "joker", "without")) or (
        len(key) < 8 and bool(suggestion(key.casefold(), KEYS[:8]))
    )


def _refuse_misspelt_game(document: Section) -> None:
    stated = document.get("game", str) or ""
    if close := difflib.get_close_matches(stated.casefold(), known_games(), n=1, cutoff=0.85):
        raise InputError(
            f"{document.place('game')}: unknown game {quoted(stated)}. Did you mean {close[0]!r}? "
            "For a new game, state its deck with `wild` and `jokers`."
        )


def _hands(reading: Reading) -> list[str]:
    return [entry.hand for entry in reading.entries]


def _from_table(reading: Reading, paytable_id: str, origin: str, surroundings: list[str], hints: Hints) -> Paytable:
    title = " ".join(" ".join(reading.titles[:2]).split())[:MAX_NAME_LENGTH]
    percent = reading.percent or percent_in(title)
    draft = Draft(
        *(paytable_id, origin, reading.entries, title if title.isprintable() else None, reading.bets),
        published=Published(percent) if percent else None,
        titles=reading.titles,
        surroundings=[*(note.text for note in reading.notes), *surroundings],
    )
    game_id, deck = recognize(draft, hints)
    settle_ranks(draft, hints)
    notices.tell(f"{origin}: read as {reading.notice}.")
    paytable = _with_feature_lines_apart(draft.finish(game_id, deck))
    if hints.feature is None:
        refuse_unplayed_feature(paytable, [*draft.titles, *draft.surroundings, paytable_id])
    _check_notes(reading, paytable)
    _compare_with_its_game(paytable)
    warn_of_low_royal(paytable, origin)
    return paytable


def _check_notes(reading: Reading, paytable: Paytable) -> None:
    """A note such as "* 4000 with five coins" changes a pay, so it cannot be passed over."""
    paid = {pay * coins for pay in paytable.pays() for coins in (1, paytable.max_bet)}
    for text in [*reading.titles, *(note.text for note in reading.notes)]:
        figures = {int(re.sub("[.,]", "", found)) for found in re.findall(r"\b(?:\d\d?[.,])?\d{3,6}\b(?!%)", text)}
        is_of_a_bet = re.search(r"(?i)\b(?:max\w*|5|five)[ -](?:coin|bet|credit)", text)
        if figures - paid and is_of_a_bet and not names_a_game(text):
            raise InputError(
                f"the note {quoted(text)} gives a pay that the table lacks. "
                "Write it in the hand's row, as in '250 (800 at 5)', or take the note out."
            )
    for text, line_number in reading.notes:
        notices.tell(f"{paytable.origin}: line {line_number}, {quoted(text)}, is not a hand and was passed over.")


def _compare_with_its_game(paytable: Paytable) -> None:
    if not (game := known_games().get(paytable.game_id)):
        return
    usual, kinds = usual_patterns(game), {pattern.kind for pattern in paytable.game.patterns}
    if Pattern(Kind.ONE_PAIR) in set(paytable.game.patterns) - usual:
        raise InputError(f"{game.name} does not pay every pair. Say which pairs pay, as in 'Jacks or Better'.")
    if missing := sorted({pattern.kind.title for pattern in usual if pattern.kind not in kinds}):
        notices.warn(f"{paytable.origin}: there is no pay for {', '.join(missing)}, which {game.name} usually has.")


def _with_feature_lines_apart(paytable: Paytable) -> Paytable:
    """A machine's glass also lists the lines that only an optional feature can pay."""
    for feature in FEATURES:
        settings, rest = feature.claim_lines(paytable.lines, paytable.deck)
        if settings:
            moved = " and ".join(line.pattern.name for line in paytable.lines if line not in rest)
            notices.tell(
                f"{paytable.origin}: {moved} cannot occur without {settings.title}, so it goes into [{feature.key}]."
            )
            paytable = replace(paytable, lines=tuple(rest)).offering(settings)
    return paytable
