"""All the paytables in one file, whatever its format.

A file is first cut into parts. Each is a *document*, with keys as in our own TOML files, or a *sheet* of cells, in
which `tables` finds paytables as they are printed. Both end as a Draft, whose game is then recognized. Text around a
table is never trusted to be idle: a note that gives a pay, or a title that names a feature, stops the reading.
"""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.games.registry import FEATURES
from pipeline.paytable.grammar import find_hand, says_natural_royal
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.paytable.section import Section
from pipeline.spelling import command

from .catalogue import catalogue, usual_pays
from .cells.rows import Sheet
from .cells.sheets import WORKBOOK_START, read_sheets, text_sheets
from .draft import Draft, read_draft, stated_deck, warn_of_low_royal
from .features import read_features, refuse_unplayed_feature
from .files import SWEEP_SUFFIX, decode, within_limit
from .games import Hints, find_game, known_games
from .json_layout import json_parts
from .recognize import closest_game, recognize, settle_ranks
from .tables.columns import read_block
from .tables.grid import MAX_TAGS, digits_of
from .tables.layout import find_blocks
from .tables.text import as_grid, merit
from .titles import names_a_game, title_above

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
        where = origin if len(found) == 1 else f"{origin}#{number}"
        if isinstance(item, Section):
            paytables.append(from_document(item, paytable_id, where, hints))
        else:
            # The first table's title may be meant for all that have its hands.
            earlier = found[0].titles if isinstance(found[0], Draft) and found[0].hands == item.hands else []
            item.id, item.origin = paytable_id, where
            item.surroundings = [*(text for _, text in item.notes), *earlier, PurePath(origin).stem]
            paytables.append(_from_table(item, hints))
    return paytables


def from_document(document: Section, default_id: str, origin: str, hints: Hints) -> Paytable:
    draft = read_draft(document, default_id, origin)
    stated, deck = document.get("game", str) or "", stated_deck(document, origin)
    if deck is None:
        if close := difflib.get_close_matches(stated.casefold(), known_games(), n=1, cutoff=0.85):
            raise InputError(
                f"{document.where('game')}: unknown game {quoted(stated)}. Did you mean {close[0]!r}? "
                "For a new game, state its deck with `wild` and `jokers`."
            )
        game_id, deck = recognize(draft, hints)
    elif hints.deck not in (None, deck):
        raise InputError(f"the file is for {deck.describe()}, and the options say otherwise. Leave them out.")
    else:
        game_id = "" if stated else closest_game(draft, deck)
    known = find_game(stated)
    settle_ranks(draft, hints)
    paytable = read_features(document, draft.finish(known.id if known else stated or game_id, deck), catalogue)
    if hints.feature is None and "feature" not in document.values:
        refuse_unplayed_feature(paytable, [paytable.name, paytable.id, paytable.game_id, PurePath(origin).stem])
    return paytable


def _from_table(draft: Draft, hints: Hints) -> Paytable:
    game_id, deck = recognize(draft, hints)
    settle_ranks(draft, hints)
    notices.tell(f"{draft.origin}: read as {draft.units}.")
    paytable = _with_feature_lines_apart(draft.finish(game_id, deck))
    if hints.feature is None:
        refuse_unplayed_feature(paytable, [*draft.titles, *draft.surroundings, draft.id])
    for entry in draft.entries:  # Programs call the lowest line "Pair", and keep in their code which pairs count.
        if find_hand(entry.hand) == Pattern(Kind.ONE_PAIR) and not re.search("(?i)any|all|2|deuce|two", entry.hand):
            raise InputError(
                f"{entry.where}: a machine seldom pays every pair. "
                "Say which pairs pay, as in 'Jacks or Better', or write 'Any Pair'."
            )
    _check_notes(draft, paytable)
    _tell_of_missing_lines(draft, paytable)
    warn_of_low_royal(paytable, draft.origin)
    return paytable


def _check_notes(draft: Draft, paytable: Paytable) -> None:
    """A note such as "* 4000 with five coins" changes a pay, so it cannot be passed over."""
    paid = {pay * coins for pay in paytable.pays() for coins in (1, paytable.max_bet)}
    for text in [*draft.titles, *(text for _, text in draft.notes)]:
        figures = set(map(digits_of, re.findall(r"\b(?:\d\d?[.,])?\d{3,6}\b(?!%)", text)))
        is_of_a_bet = re.search(r"(?i)\b(?:max\w*|5|five)[ -](?:coin|bet|credit)", text)
        if figures - paid and is_of_a_bet and not names_a_game(text):
            raise InputError(
                f"the note {quoted(text)} gives a pay that the table lacks. "
                "Write it in the hand's row, as in '250 (800 at 5)', or take the note out."
            )
    for title in [] if paytable.game.has_places else draft.titles:
        if re.search(r"(?i)(?:sequential|reversible) royal|\bace\$", title):
            raise InputError(f"{quoted(title)} speaks of cards in order, but no line pays for that. Add the line.")
    for line, text in draft.notes:
        notices.tell(f"{paytable.origin}: line {line}, {quoted(text)}, is not a hand and was passed over.")


def _tell_of_missing_lines(draft: Draft, paytable: Paytable) -> None:
    kinds, game = {hand.kind for hand in paytable.pay_of}, known_games().get(paytable.game_id)
    if game and (missing := sorted({hand.kind.title for hand in usual_pays(game) if hand.kind not in kinds})):
        notices.warn(f"{paytable.origin}: there is no pay for {', '.join(missing)}, which {game.name} usually has.")
    has_one_royal = Kind.ROYAL_FLUSH in kinds and Kind.WILD_ROYAL_FLUSH not in kinds
    if paytable.deck.wild_count and has_one_royal and not any(map(says_natural_royal, draft.hands)):
        notices.assume("Only a natural royal is paid as a royal. One with a wild card is a straight flush.")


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


def _find_paytables(content: bytes, origin: str, hints: Hints) -> Iterator[Section | Draft]:
    for part in _parts(content, origin):
        if isinstance(part, Section):
            yield part
            continue
        for block in find_blocks(as_grid(part.rows), origin):
            block.titles += dict.fromkeys([*part.titles, *title_above(part.before)])
            yield from read_block(block, hints, origin)


def _parts(content: bytes, origin: str) -> Iterator[Section | Sheet]:
    if content.startswith(WORKBOOK_START):
        yield from read_sheets(content, merit, MAX_TAGS)
        return
    text = decode(content)
    rest, suffix = text, "" if "```" in text else PurePath(origin).suffix.casefold()
    for fence in islice(_FENCED.finditer(text), MAX_PAYTABLES + 1):  # Markdown may have TOML or JSON in them.
        if not (_TOML.search(fence[2]) or _JSON.match(fence[2])):
            continue
        # Blank lines stand for what is taken out, so that errors name the file's own lines.
        before, alone = text[: fence.start()], "\n" * text.count("\n", 0, fence.start(2)) + fence[2]
        rest, suffix = rest.replace(fence[0], "\n" * fence[0].count("\n"), 1), ""
        for part in _text_parts(alone, "", origin):
            if isinstance(part, Sheet):
                yield part._replace(before=before)
            else:
                titles = title_above(before)
                yield replace(part, values={"name": titles[0], **part.values}) if titles else part
    yield from _text_parts(rest, suffix, origin)


def _text_parts(text: str, suffix: str, origin: str) -> Iterable[Section | Sheet]:
    if suffix == ".toml" or (suffix != ".json" and _TOML.search(text)):
        return [Section.parse(text)]
    if suffix == ".json" or _JSON.match(text):
        return json_parts(text, origin)
    return text_sheets(text, merit, MAX_TAGS)
