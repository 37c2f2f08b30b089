"""Which game a paytable is for. A wrong deck gives a plausible wrong return, so doubt is an error.

The lines often settle it: "Four Deuces" with no pay for a pair is made for wild deuces. Such a deck is *implied*. A
title may name a deck too, and must then fit the lines. With only "Wild Royal" and "Five of a Kind" to go by, any card
could be the wild one, so the user is asked.
"""

import re
from contextlib import suppress

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.cards.notation import DEUCE, JOKER_RANK
from pipeline.errors import InputError, quoted
from pipeline.games.registry import FEATURES
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.spelling import option, passing

from .catalogue import catalogue, distance, usual_pays
from .draft import Draft
from .games import Hints, KnownGame, known_games
from .titles import deck_in_title, game_in_title, mentions_short_deck, mentions_wilds, names_36_cards

CUSTOM_GAME = "custom"

_FOUR_DEUCES = Pattern(Kind.FOUR_OF_A_KIND, (DEUCE,))
_FIVE_DEUCES = Pattern(Kind.FIVE_OF_A_KIND, (DEUCE,))


def recognize(draft: Draft, hints: Hints) -> tuple[str, Deck]:
    """The game's id and its deck: from the hints, else the titles, else the file's name, else the lines."""
    if hints.deck:
        return (hints.known_game.id if hints.known_game else closest_game(draft, hints.deck)), hints.deck
    try:
        title, deck = _deck_and_its_title(draft)
    except InputError as error:
        remedy = f"Name the game with {option('game')}, or its deck with {option('wild')} and {option('jokers')}."
        raise InputError(f"{error} {remedy}") from None
    game = game_in_title(title)
    game_id = game.id if game and game.deck == deck else closest_game(draft, deck)
    name = known_games()[game_id].name if game_id in known_games() else "a game of its own"
    reason = "its title" if title in draft.titles else quoted(title) if title else "its hands"
    notices.tell(f"{draft.origin}: read as {name} ({deck.describe()}), from {reason}.")
    return game_id, deck


def settle_ranks(draft: Draft, hints: Hints) -> None:
    """A short deck has the ranks that the file or the hints say, or else those of the 36 cards that a title names."""
    if hints.without is not None:
        hinted = Deck.from_names(without=(name for name in hints.without if name.casefold() != "none")).without_names
        if draft.without is not None and list(draft.without) != hinted:
            raise InputError(f"the file states its own `without`. Leave out {option('without')}.")
        draft.without = hinted
    titles = [title for title in (*draft.titles, *draft.surroundings, draft.id) if mentions_short_deck(title)]
    if titles and draft.without is None:
        if not all(map(names_36_cards, titles)):
            raise InputError(
                f"{quoted(titles[0])} speaks of a short deck. "
                f"Say which ranks it lacks, as in {option('without', '2-5')} "
                f'or without = ["2-5"]; for all 52 cards, {passing("without", "none")} or write without = [].'
            )
        notices.tell(f"{draft.origin}: read as a deck without 2s to 5s, from {quoted(titles[0])}.")
        draft.without = ("2-5",)


def _deck_and_its_title(draft: Draft) -> tuple[str, Deck]:
    implied = _decks_implied(draft)
    named = [(title, deck) for title in draft.titles if (deck := deck_in_title(title))]
    if named and not _fits(named[0][1], draft, implied):
        title, deck = named[0]
        game = game_in_title(title)
        what = game.name if game and game.deck == deck else deck.describe()
        raise InputError(
            f"cannot tell which cards are wild: the title {quoted(title)} names {what}, but the hands do not fit it."
        )
    # What stands further off counts only where it speaks of wild cards that the hands allow.
    around = [(text, deck) for text in draft.surroundings if mentions_wilds(text) and (deck := deck_in_title(text))]
    if fitting := [(text, deck) for text, deck in named + around if _fits(deck, draft, implied)]:
        title, deck = fitting[0]
        for other_title, other in fitting[1:]:
            has_more = not set(other.wild_cards) <= set(deck.wild_cards) or other.jokers > deck.jokers
            if has_more and (other_title in draft.titles or not game_in_title(other_title)):
                raise InputError(f"{quoted(title)} and {quoted(other_title)} name different wild cards.")
        return title, deck
    if len(implied) == 1 and (implied[0].wild_count or not any(map(mentions_wilds, draft.titles))):
        return "", implied[0]
    games = [known.id for known in _games_with_lines(_patterns(draft))]
    fitting_games = f" These hands fit {', '.join(games)}." if len(games) > 1 else ""
    raise InputError(f"cannot tell which cards are wild.{fitting_games}")


def _fits(deck: Deck, draft: Draft, implied: list[Deck]) -> bool:
    """Hands made for wild cards fit any deck that has those which they name."""
    if deck in implied or not deck.wild_count or implied == [Deck()]:
        return deck in implied
    names = _names(draft)
    needs_deuces = "deuce" in names and DEUCE not in deck.wild_ranks and len(implied) == 1 and implied[0].wild_cards
    return not needs_deuces and bool(deck.jokers or "joker" not in names)


def closest_game(draft: Draft, deck: Deck) -> str:
    """Of the known games with this deck and these lines, the one with the most alike paytable."""
    lines = list(draft.lines)
    for feature in FEATURES:
        with suppress(InputError):
            lines = feature.claim_lines(lines, deck)[1]
    pays = {line.pattern: line.pays[-1] for line in lines}
    tables = [paytable for game in _games_with_lines(set(pays)) if game.deck == deck for paytable in catalogue(game.id)]
    alike = [paytable for paytable in tables if paytable.pay_of.keys() == pays.keys()]
    return min(alike, key=lambda paytable: distance(pays, paytable.pay_of)).game_id if alike else CUSTOM_GAME


def _decks_implied(draft: Draft) -> list[Deck]:
    """The decks that the lines are made for: one if they settle it, otherwise several or none."""
    patterns = _patterns(draft)
    kinds = {pattern.kind for pattern in patterns}
    names = _names(draft)
    has_joker = "joker" in names or Kind.FIVE_WILDS in kinds or any(JOKER_RANK in p.kickers for p in patterns)
    pays_pairs = bool(kinds & {Kind.ONE_PAIR, Kind.TWO_PAIR})
    if _FOUR_DEUCES in patterns and not pays_pairs:
        return [Deck.from_names("2", jokers=int(has_joker))]
    speaks_of_wilds = re.search("wild|(no|without) deuce", names) or (
        "natural" in names and Kind.FIVE_OF_A_KIND in kinds
    )
    if has_joker or speaks_of_wilds or Kind.WILD_ROYAL_FLUSH in kinds:
        if Kind.ONE_PAIR in kinds and "deuce" not in names and (has_joker or _games_with_lines(patterns)):
            return [Deck(jokers=1)]
        return []
    if Kind.FIVE_OF_A_KIND in kinds:  # Either a joker game, or a natural one with a feature's line.
        others = {pattern for pattern in patterns if pattern.kind != Kind.FIVE_OF_A_KIND}
        return [Deck()] if _games_with_lines(others) else [Deck(), Deck(jokers=1)]
    return [Deck()] if pays_pairs or Kind.THREE_OF_A_KIND not in kinds else [Deck(), Deck.from_names("2")]


def _names(draft: Draft) -> str:
    return " ".join(draft.hands).casefold()


def _patterns(draft: Draft) -> set[Pattern]:
    return {line.pattern for line in draft.lines} - {_FIVE_DEUCES}


def _games_with_lines(patterns: set[Pattern]) -> list[KnownGame]:
    return [game for game in known_games().values() if usual_pays(game).keys() == patterns]
