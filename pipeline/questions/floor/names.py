"""From the cells that name a game to the bet that it stands for."""

import os
import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.games.registry import every_bet, place_bet
from pipeline.games.variant import MAX_PLAYS, Bet
from pipeline.paytable.model import Line, Paytable
from pipeline.paytable.pattern import Kind
from pipeline.questions.floor.cells import read_number
from pipeline.read.catalogue import catalogue_files
from pipeline.read.hints import Hints
from pipeline.read.sources import load_content, load_one
from pipeline.read.titles import PLAYS, find_mention, names_a_game, take_plays

MAX_PAYTABLES = 2_000
SHORT_ROYAL = Fraction(250)


class UnknownGameError(InputError):
    """It may be a slot or keno, which a user can choose to leave out."""


@dataclass(frozen=True, eq=False)
class Named:
    """Rows that name the same bet share one of these."""

    paytable: Paytable  # With any feature, which a smaller bet does not play.
    bet: Bet
    smallest: Bet  # On as many plays.
    assumes: tuple[str, ...]  # What reading its name took for granted.


@dataclass
class GameNames:
    folder: Path | None  # The floor file's own. A floor that came as bytes opens no file.
    _read: dict[tuple[str, ...], Named | InputError] = field(default_factory=dict)
    _shorthand: dict[tuple[str, Hints], tuple[Paytable, list[str]]] = field(default_factory=dict)
    _by_id: dict[str, Paytable] = field(default_factory=dict)

    def named(self, paytable: str, game: str, plays: str, coins: str, denomination: Fraction | None) -> Named:
        """Each is a row's cell, or empty. A bet may be written as money."""
        key = paytable, game, plays, coins, str(denomination) if coins else ""
        if key not in self._read:
            try:
                self._read[key] = self._bet(paytable, game, _read_plays(plays), coins, denomination)
            except InputError as error:
                self._read[key] = error
        found = self._read[key]
        if isinstance(found, InputError):
            raise type(found)(*found.problems)
        return found

    def _bet(self, pays: str, game: str, plays: int | None, coins: str, denomination: Fraction | None) -> Named:
        with notices.collected() as heard:
            paytable, plays = self._first_known(_readings(pays, game), plays)
        # Two tables can share an id, as one with and without Split Card do.
        if self._by_id.setdefault(paytable.id.casefold(), paytable) != paytable:
            paytable = replace(
                paytable, id=f"{paytable.id}-{paytable.feature.name if paytable.feature else paytable.hash[:6]}"
            )
            self._by_id[paytable.id.casefold()] = paytable
        largest = place_bet(paytable, paytable.played.coins, plays or paytable.played.plays)
        bet = place_bet(paytable, _read_coins(coins, largest, denomination), largest.plays) if coins else largest
        return Named(paytable, bet, smallest_bet(paytable, bet.plays), tuple(dict.fromkeys(heard.assumes)))

    def _loaded(self, name: str, hints: Hints) -> Paytable:
        if (name, hints) not in self._shorthand:
            # The results name each row's paytable. A notice of how each was read would bury them.
            with notices.collected() as heard, notices.held_back():
                self._shorthand[name, hints] = load_content(name, hints=hints)[0], heard.assumes
        paytable, assumes = self._shorthand[name, hints]
        notices.assume(*assumes)
        return paytable

    def _first_known(self, readings: list[str], plays: int | None) -> tuple[Paytable, int | None]:
        problems: list[str] = []
        for name in readings:
            if self.folder and os.path.isfile(self.folder / re.sub(r"#\d+$", "", name)):  # noqa: PTH113 - any text.
                return load_one(os.fspath(self.folder / name)), plays
            in_name, rest = (None, name) if name.casefold() in catalogue_files() else take_plays(name)
            if in_name and plays not in (None, in_name):
                raise InputError(f"{quoted(name)} is a {in_name}-play game, and the row says {plays} plays.")
            try:
                hints = Hints(plays=in_name or plays) if find_mention(rest) else Hints()
                return self._loaded(" ".join(rest.split()).lstrip("{[<"), hints), in_name or plays
            except InputError as error:
                problems += error.problems
        raise UnknownGameError(problems[0] if problems else "there is no game.")


def smallest_bet(paytable: Paytable, plays: int) -> Bet:
    """Many paytables describe only five coins, but their machines take one too."""
    bet = every_bet(paytable, plays)[0]
    if bet.coins == 1 or bet.paytable.feature:
        return bet
    lines = [
        Line(line.pattern, (min(line.pays[0], SHORT_ROYAL) if line.pattern.kind == Kind.ROYAL_FLUSH else line.pays[0],))
        for line in paytable.lines
    ]
    return place_bet(replace(bet.paytable, coins=(1,), lines=tuple(lines), published=None), 1, plays)


def _readings(paytable: str, game: str) -> list[str]:
    """An export may have both, as "9/6" beside "Double Double Bonus". One alone must not lose what the other says."""
    if not (paytable and game):
        return list(filter(None, [paytable or game]))
    adds_a_feature = find_mention(game) and not (find_mention(paytable) or "." in paytable)
    adds_plays = take_plays(game)[0] and not take_plays(paytable)[0] and paytable.casefold() not in catalogue_files()
    alone = [] if adds_a_feature else [f"{paytable} {take_plays(game)[0]} play" if adds_plays else paytable]
    is_a_code = not (re.search(r"\d[/-]\d|%", paytable) or names_a_game(paytable) or find_mention(paytable))
    return [f"{paytable} {game}", *alone, *([game] if is_a_code else [])]


def _read_plays(cell: str) -> int | None:
    if not cell:
        return None
    plays = take_plays(cell)[0] or PLAYS.get(cell.casefold()) or read_number(cell, "the number of plays")
    if plays % 1 or not 1 <= plays <= MAX_PLAYS:
        raise InputError(
            f"the number of plays is {quoted(cell)}, and a deal has 1 to {MAX_PLAYS}. "
            "If that column counts the games played, call it `games`."
        )
    return int(plays)


def _read_coins(cell: str, largest: Bet, denomination: Fraction | None) -> int:
    """For each play. The cell may be for all plays together, and may be money."""
    if cell.casefold().startswith("max"):
        return largest.coins
    coins = read_number(re.sub(r"(?i) ?(?:coin|credit)s?$", "", cell), "the bet")
    if denomination and (coins % 1 or re.search("[$€£]", cell)):
        coins /= denomination * largest.plays
    elif coins > largest.coins:
        coins = coins if coins % largest.plays else coins / largest.plays
    if coins % 1 or coins < 1:
        raise InputError(f"the bet is {quoted(cell)}, which is not a whole number of coins on each play.")
    return int(coins)
