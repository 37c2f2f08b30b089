"""Paytables as players say them: "9/6 job", "NSUD", "job 1-2-3-4-6-9-25-50-800"."""

import re
from dataclasses import replace
from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError
from pipeline.load.catalogue import catalogue, catalogue_paytable
from pipeline.load.games import KnownGame, find_game, known_games, plain_words
from pipeline.load.hints import Hints
from pipeline.paytable.amounts import format_number, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_COINS, Line, Paytable
from pipeline.paytable.pattern import Pattern

_NUMBERS = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?: *[-/–,:] *\d+(?:\.\d+)?)+(?![\w.])")


def read_shorthand(text: str, hints: Hints) -> Paytable | None:
    """None if the text is not shorthand at all."""
    found = _NUMBERS.search(text)
    words = plain_words(text.replace(found[0], " ") if found else text)
    numbers = [parse_pay(number, "a line") for number in re.findall(r"[\d.]+", found[0])] if found else []
    game = find_game(words) if words else hints.known_game
    if nicknamed := _nicknamed(words):
        paytable = _check_nickname(nicknamed, numbers)
    elif game and numbers:
        paytable = _from_numbers(game, numbers)
    elif game and words:
        ids = ", ".join(paytable.id for paytable in catalogue(game.id))
        raise InputError(f"{game.name} has many paytables. Give its pays, or one of these ids: {ids}.")
    elif numbers and not words:
        raise InputError("these pays could be for many games. Add the game, as in '9/6 job', or use --game.")
    else:
        return None
    pays = sorted(zip(paytable.lines, paytable.pays(), strict=True), key=lambda pair: -pair[1])
    listed = ", ".join(f"{line.pattern.name} {format_number(pay)}" for line, pay in pays)
    notices.tell(f"{text!r}: read as {paytable.id}, per coin at {paytable.max_bet} coins: {listed}.")
    return paytable


def _nicknamed(words: str) -> Paytable | None:
    """A nickname alone will do when only one game has it; otherwise it needs the game's name."""
    meant = {
        paytable_id
        for game in known_games().values()
        for nickname, paytable_id in game.nicknames.items()
        if words == nickname or any(words in (f"{nickname} {name}", f"{name} {nickname}") for name in game.aliases)
    }
    if len(meant) > 1:
        raise InputError(f"this could be {' or '.join(sorted(meant))}. Add the game's name.")
    return catalogue_paytable(meant.pop()) if meant else None


def _check_nickname(paytable: Paytable, numbers: list[Fraction]) -> Paytable:
    if numbers and not _has_pays(paytable, _assign(known_games()[paytable.game_id], numbers)):
        raise InputError(f"the nickname means {paytable.id}, which has other pays. Give one or the other.")
    return paytable


def _from_numbers(game: KnownGame, numbers: list[Fraction]) -> Paytable:
    stated = _assign(game, numbers)
    paytables = catalogue(game.id)
    standard = [paytable for paytable in paytables if re.fullmatch(r".*/[\d-]+", paytable.id)]
    fitting = [paytable for paytable in standard if _has_pays(paytable, stated)]
    if len(fitting) > 1:
        raise InputError(f"this could be {' or '.join(paytable.id for paytable in fitting)}. Give more of its pays.")
    if fitting:
        return fitting[0]
    # "9/6/4 double bonus" differs from 9/6 in its straight, so start from the table that shares most.
    usual = catalogue_paytable(game.usual)
    first_two = dict(list(stated.items())[:2])
    base = next((paytable for paytable in standard if game.shortest == 2 and _has_pays(paytable, first_two)), usual)
    pays = {**dict(zip(base.game.patterns, base.pays(), strict=True)), **stated}
    if same := next((paytable for paytable in paytables if _has_pays(paytable, pays)), None):
        return same
    label = "-".join(map(format_number, numbers))
    if len(stated) < len(pays):
        notices.tell(f"{label} {game.name} is not in the catalogue, so its other pays are those of {base.id}.")
    return replace(
        base,
        id=f"{game.id}/{label}",
        name=f"{label.replace('-', '/')} {game.name}",
        coins=(MAX_COINS,),
        lines=tuple(Line(pattern, (pay,)) for pattern, pay in pays.items()),
        published=None,
        origin=f"{game.id}/{label}",
    )


def _assign(game: KnownGame, numbers: list[Fraction]) -> dict[Pattern, Fraction]:
    usual = catalogue_paytable(game.usual)
    if len(numbers) == len(usual.lines):
        return _assign_all(game, numbers)
    if not game.shortest <= len(numbers) <= len(game.shorthand):
        raise InputError(
            f"shorthand for {game.name} has {game.shortest} or more of the pays for {', '.join(game.shorthand)}, "
            f"or all {len(usual.lines)} pays. This has {len(numbers)}."
        )
    if numbers[0] < numbers[-1]:
        raise InputError(f"short lists go from high to low: {', '.join(game.shorthand)}.")
    return dict(zip(map(parse_hand, game.shorthand), numbers, strict=False))


def _assign_all(game: KnownGame, numbers: list[Fraction]) -> dict[Pattern, Fraction]:
    """Sites order lines by pay or by rank of hand. Take the order that is nearest the usual pays."""
    usual = catalogue_paytable(game.usual)
    usual_pays = dict(zip(usual.game.patterns, usual.pays(), strict=True))
    falling = numbers if numbers[0] >= numbers[-1] else numbers[::-1]
    if falling[-1] == MAX_COINS and all(number % MAX_COINS == 0 for number in falling[1:]):
        notices.tell("The lowest pay is 5, so these are read as coins paid for a 5-coin bet.")
        falling = [number / MAX_COINS for number in falling]
    elif falling[-1] != 1:
        raise InputError("a full list is per coin and ends in 1, or is for five coins and ends in 5.")
    by_pay = sorted(usual_pays, key=lambda pattern: -usual_pays[pattern])
    by_kind = sorted(by_pay, key=lambda pattern: pattern.seniority(usual.deck)[:3], reverse=True)
    readings = [dict(zip(order, falling, strict=True)) for order in (by_pay, by_kind)]
    for paytable in catalogue(game.id):  # A known paytable's numbers mean that paytable, in any order.
        if sorted(paytable.pays()) == sorted(falling) and not any(_has_pays(paytable, r) for r in readings):
            readings.append(dict(zip(paytable.game.patterns, paytable.pays(), strict=True)))
    lowest_five = by_pay[-5:]
    readings = [reading for reading in readings if [reading[line] for line in lowest_five] == falling[-5:]]
    return min(readings, key=lambda pays: sum(abs(pays[p] - pay) / (pays[p] + pay) for p, pay in usual_pays.items()))


def _has_pays(paytable: Paytable, pays: dict[Pattern, Fraction]) -> bool:
    return pays.items() <= dict(zip(paytable.game.patterns, paytable.pays(), strict=True)).items()
