"""A paytable from what was read in a table: its game is recognized, and what stands around it is checked."""

import re
from dataclasses import replace

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.games.registry import FEATURES
from pipeline.paytable.grammar import find_hand, says_natural_royal
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable, Published
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.read.catalogue import usual_patterns
from pipeline.read.draft import Draft, warn_of_low_royal
from pipeline.read.features import refuse_unplayed_feature
from pipeline.read.games import known_games
from pipeline.read.hints import Hints
from pipeline.read.recognize import recognize, settle_ranks
from pipeline.read.tables.columns import Reading
from pipeline.read.tables.numbers import percent_in
from pipeline.read.titles import names_a_game


def from_table(reading: Reading, paytable_id: str, origin: str, surroundings: list[str], hints: Hints) -> Paytable:
    title = " ".join(" ".join(reading.titles[:2]).split())[:MAX_NAME_LENGTH]
    percent = reading.percent or percent_in(title)
    draft = Draft(
        paytable_id,
        origin,
        reading.entries,
        name=title if title.isprintable() else None,
        coins=reading.bets,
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
    _check_pairs(reading)
    _check_notes(reading, paytable)
    _compare_with_its_game(paytable)
    _state_what_is_assumed(reading, paytable)
    warn_of_low_royal(paytable, origin)
    return paytable


def _check_pairs(reading: Reading) -> None:
    """Programs call the lowest line "Pair", and keep in their code which pairs count."""
    for entry in reading.entries:
        if find_hand(entry.hand) == Pattern(Kind.ONE_PAIR) and not re.search("(?i)any|all|2|deuce|two", entry.hand):
            raise InputError(
                f"{entry.place}: a machine seldom pays every pair. "
                "Say which pairs pay, as in 'Jacks or Better', or write 'Any Pair'."
            )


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
    for title in [] if paytable.game.has_places else reading.titles:
        if re.search(r"(?i)(?:sequential|reversible) royal|\bace\$", title):
            raise InputError(f"{quoted(title)} speaks of cards in order, but no line pays for that. Add the line.")
    for text, line_number in reading.notes:
        notices.tell(f"{paytable.origin}: line {line_number}, {quoted(text)}, is not a hand and was passed over.")


def _state_what_is_assumed(reading: Reading, paytable: Paytable) -> None:
    kinds = {pattern.kind for pattern in paytable.game.patterns}
    has_one_royal = kinds & {Kind.ROYAL_FLUSH, Kind.WILD_ROYAL_FLUSH} == {Kind.ROYAL_FLUSH}
    if paytable.deck.wild_count and has_one_royal and not any(says_natural_royal(e.hand) for e in reading.entries):
        notices.assume("Only a natural royal is paid as a royal. One with a wild card is a straight flush.")


def _compare_with_its_game(paytable: Paytable) -> None:
    if not (game := known_games().get(paytable.game_id)):
        return
    usual, kinds = usual_patterns(game), {pattern.kind for pattern in paytable.game.patterns}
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
