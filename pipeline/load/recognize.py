"""Which game a paytable is for. A wrong deck gives a plausible wrong return, so doubt is an error."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.cards.notation import DEUCE, JOKER_RANK
from pipeline.errors import InputError, quoted
from pipeline.load.catalogue import catalogue, catalogue_paytable
from pipeline.load.draft import Draft
from pipeline.load.games import KnownGame, known_games, plain_words
from pipeline.load.hints import Hints
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.variants.registry import FEATURES

CUSTOM_GAME = "custom"

_FOUR_DEUCES = Pattern(Kind.FOUR_OF_A_KIND, (DEUCE,))
_FIVE_DEUCES = Pattern(Kind.FIVE_OF_A_KIND, (DEUCE,))
_REMEDY = "Name the game with --game, or its deck with --wild and --jokers."


def recognize(draft: Draft, titles: Sequence[str], hints: Hints) -> tuple[str, Deck]:
    """The game's id and its deck: from the hints, else the first title that names a game, else the lines."""
    if hints.deck:
        return (hints.known_game.id if hints.known_game else closest_game(draft, hints.deck)), hints.deck
    decks = _decks_implied(draft)
    title, game = next(((title, game) for title in titles if (game := game_in_title(title))), ("", None))
    if game and (game.deck in decks or (len(decks) != 1 and game.deck.wild_count)):
        game_id, deck, reason = game.id, game.deck, "its title"
    elif game:
        raise InputError(f"the title {quoted(title)} names {game.name}, but the hands do not fit it. {_REMEDY}")
    elif len(decks) == 1 and not _hints_at_other_wilds(titles, decks[0]):
        game_id, deck, reason = closest_game(draft, decks[0]), decks[0], "its hands"
    else:
        games = [known.id for known in _games_with_lines(_patterns(draft))]
        fitting = f" These hands fit {', '.join(games)}." if len(games) > 1 else ""
        raise InputError(f"cannot tell which cards are wild.{fitting} {_REMEDY}")
    name = known_games()[game_id].name if game_id in known_games() else "a game of its own"
    notices.tell(f"{draft.origin}: read as {name} ({deck.describe()}), from {reason}.")
    return game_id, deck


def game_in_title(title: str) -> KnownGame | None:
    """The game with the longest name in the title, unless other words there speak of other wild cards."""
    words = f" {plain_words(title)} "
    named = [(alias, game) for game in known_games().values() for alias in game.aliases if f" {alias} " in words]
    if not named:
        return None
    alias, game = max(named, key=lambda pair: len(pair[0]))
    return None if _hints_at_other_wilds([words.replace(f" {alias} ", " ")], game.deck) else game


def closest_game(draft: Draft, deck: Deck) -> str:
    """Of the known games with this deck and these lines, the one with the most alike paytable."""
    lines = list(draft.lines)
    for feature in FEATURES:
        with suppress(InputError):
            lines = feature.claim_lines(lines, deck)[1]
    pays = {line.pattern: line.pays[-1] for line in lines}
    alike = [paytable for game in _games_with_lines(set(pays)) if game.deck == deck for paytable in catalogue(game.id)]
    distances = {
        paytable.id: sum(
            abs(pay - pays[line.pattern]) / (pay + pays[line.pattern])
            for line, pay in zip(paytable.lines, paytable.pays(), strict=True)
        )
        for paytable in alike
    }
    return min(alike, key=lambda paytable: distances[paytable.id]).game_id if alike else CUSTOM_GAME


def usual_patterns(game: KnownGame) -> set[Pattern]:
    return {line.pattern for line in catalogue_paytable(game.usual).lines}


def _decks_implied(draft: Draft) -> list[Deck]:
    """The decks that the lines are made for: one if they settle it, otherwise several or none."""
    patterns = _patterns(draft)
    kinds = {pattern.kind for pattern in patterns}
    names = " ".join(entry.hand.casefold() for entry in draft.entries)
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


def _hints_at_other_wilds(titles: Sequence[str], deck: Deck) -> bool:
    words = plain_words(" ".join(titles))
    return bool(
        (re.search(r"\bjokers?\b", words) and not deck.jokers)
        or (re.search(r"\bdeuces\b", words) and DEUCE not in deck.wild_ranks)
        or (re.search(r"\bwilds?\b", words) and not deck.wild_count)
    )


def _patterns(draft: Draft) -> set[Pattern]:
    return {line.pattern for line in draft.lines} - {_FIVE_DEUCES}


def _games_with_lines(patterns: set[Pattern]) -> list[KnownGame]:
    return [game for game in known_games().values() if usual_patterns(game) == patterns]
