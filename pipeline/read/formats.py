"""All the paytables in one file, whatever its format.

A file is first cut into parts. Each is a *document*, with keys as in our own TOML files, or a *sheet* of cells, in
which `tables` finds paytables as they are printed. Both end as a Draft, whose game is then recognized. Text around a
table is never trusted to be idle: it is searched for names of machines and for pays, and what is left is named as
passed over.
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.games.registry import FEATURES, place_bet
from pipeline.paytable.grammar import find_hand, says_natural_royal
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.paytable.section import Section
from pipeline.spelling import command, option

from .catalogue import catalogue, usual_pays
from .cells.rows import Sheet
from .cells.sheets import WORKBOOK_START, read_sheets, text_sheets
from .draft import Aside, Draft, read_draft, stated_deck, warn_of_low_royal
from .features import SETTING_KEYS, read_features, refuse_unplayed_feature, with_named_feature
from .files import SWEEP_SUFFIX, decode, within_limit
from .games import Hints, find_game, known_games
from .json_layout import Part, json_parts
from .notes import with_notes
from .recognize import closest_game, recognize, settle_ranks
from .tables.columns import read_block
from .tables.grid import MAX_TAGS
from .tables.layout import find_blocks
from .tables.text import as_grid, merit
from .titles import title_above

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
    for number, (item, notes) in enumerate(found, 1):
        paytable_id = default_id if number == 1 else f"{default_id}#{number}"
        where = origin if len(found) == 1 else f"{origin}#{number}"
        if isinstance(item, Section):
            paytables.append(from_document(item, paytable_id, where, hints, notes))
        else:
            # The first table's title may be meant for all that have its hands.
            first = found[0][0]
            earlier = first.titles if isinstance(first, Draft) and first.hands == item.hands else []
            item.id, item.origin, item.notes = paytable_id, where, [*item.notes, *notes]
            item.surroundings = [*(note.text for note in item.notes), *earlier, PurePath(origin).stem]
            paytables.append(_from_table(item, hints))
    return paytables


def from_document(
    document: Section, default_id: str, origin: str, hints: Hints, notes: Sequence[Aside] = ()
) -> Paytable:
    draft = read_draft(document, default_id, origin)
    draft.surroundings = [*(note.text for note in notes), *draft.surroundings]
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
    paytable = with_notes(draft.finish(known.id if known else stated or game_id, deck), notes)
    paytable = read_features(document, paytable, catalogue)
    if not (paytable.feature and document.values.keys() & SETTING_KEYS):  # Its own settings may be any machine's.
        titles = [*draft.titles, draft.id, *draft.surroundings]
        refuse_unplayed_feature(titles, hints.feature or document.get("feature", str))
    return paytable


def _from_table(draft: Draft, hints: Hints) -> Paytable:
    game_id, deck = recognize(draft, hints)
    settle_ranks(draft, hints)
    notices.tell(f"{draft.origin}: read as {draft.units}.")
    paytable = _with_feature_lines_apart(draft.finish(game_id, deck))
    refuse_unplayed_feature([*draft.titles, *draft.surroundings, draft.id], hints.feature)
    for entry in draft.entries:  # Programs call the lowest line "Pair", and keep in their code which pairs count.
        if find_hand(entry.hand) == Pattern(Kind.ONE_PAIR) and not re.search("(?i)any|all|2|deuce|two", entry.hand):
            raise InputError(
                f"{entry.where}: a machine seldom pays every pair. "
                "Say which pairs pay, as in 'Jacks or Better', or write 'Any Pair'."
            )
    for title in [] if paytable.game.has_places else draft.titles:
        if re.search(r"(?i)(?:sequential|reversible) royal|\bace\$", title):
            raise InputError(f"{quoted(title)} speaks of cards in order, but no line pays for that. Add the line.")
    paytable = with_notes(paytable, [*(Aside("", title) for title in draft.titles), *draft.notes])
    _tell_of_missing_lines(draft, paytable)
    warn_of_low_royal(paytable, draft.origin)
    return _at_large_bet(paytable, draft.large_bet, hints) if draft.large_bet else paytable


def _at_large_bet(paytable: Paytable, coins: int, hints: Hints) -> Paytable:
    """The stake is a rule of the game. A feature that is asked for must have that stake, and leave the pays alone."""
    assumed = f"The pays are those for {coins} coins. None are known for a smaller bet."
    if not hints.feature:
        return replace(read_features(Section({"bet": coins}), paytable, catalogue), assumed=assumed)
    bet = place_bet(with_named_feature(paytable, hints.feature, hints.plays, catalogue), None, hints.plays)
    if (bet.coins, bet.paid_from.pay_of) != (coins, paytable.pay_of):
        raise InputError(
            f"these are pays for {coins} coins, and {option('feature', hints.feature)} has another bet or other pays. "
            "Give the pays for five coins, or leave out that option and any machine's name."
        )
    return replace(paytable, assumed=assumed)


def _tell_of_missing_lines(draft: Draft, paytable: Paytable) -> None:
    kinds, game = {hand.kind for hand in paytable.pay_of}, known_games().get(paytable.game_id)
    if game and (missing := sorted({hand.kind.title for hand in usual_pays(game) if hand.kind not in kinds})):
        notices.warn(f"{paytable.origin}: there is no pay for {', '.join(missing)}, which {game.name} usually has.")
    has_one_royal = Kind.ROYAL_FLUSH in kinds and Kind.WILD_ROYAL_FLUSH not in kinds
    if paytable.deck.wild_count and has_one_royal and not any(map(says_natural_royal, draft.hands)):
        notices.assume("Royal Flush means a natural royal. A wild one gets the best other line that it makes.")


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


def _find_paytables(content: bytes, origin: str, hints: Hints) -> Iterator[tuple[Section | Draft, list[Aside]]]:
    for part, notes in _parts(content, origin):
        if isinstance(part, Section):
            yield part, notes
            continue
        for block in find_blocks(as_grid(part.rows)):
            block.titles += dict.fromkeys([*part.titles, *title_above(part.before)])
            yield from ((draft, notes) for draft in read_block(block, hints, origin))


def _parts(content: bytes, origin: str) -> Iterator[Part]:
    if content.startswith(WORKBOOK_START):
        yield from ((sheet, []) for sheet in read_sheets(content, merit, MAX_TAGS))
        return
    text = decode(content)
    rest, suffix = text, "" if "```" in text else PurePath(origin).suffix.casefold()
    for fence in islice(_FENCED.finditer(text), MAX_PAYTABLES + 1):  # Markdown may have TOML or JSON in them.
        if not (_TOML.search(fence[2]) or _JSON.match(fence[2])):
            continue
        # Blank lines stand for what is taken out, so that errors name the file's own lines.
        before, alone = text[: fence.start()], "\n" * text.count("\n", 0, fence.start(2)) + fence[2]
        rest, suffix = rest.replace(fence[0], "\n" * fence[0].count("\n"), 1), ""
        for part, notes in _text_parts(alone, ""):
            if isinstance(part, Sheet):
                yield part._replace(before=before), notes
            else:
                titles = title_above(before)
                yield replace(part, values={"name": titles[0], **part.values}) if titles else part, notes
    yield from _text_parts(rest, suffix)


def _text_parts(text: str, suffix: str) -> list[Part]:
    if suffix == ".toml" or (suffix != ".json" and _TOML.search(text)):
        return [(Section.parse(text), [])]
    if suffix == ".json" or _JSON.match(text):
        return json_parts(text)
    return [(sheet, []) for sheet in text_sheets(text, merit, MAX_TAGS)]
