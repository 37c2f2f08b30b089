"""From the cells that name a game to the bet that it stands for.

A floor has thousands of rows and a few dozen different names, such as "9/6" beside "Double Double Bonus Triple Play".
Each name is read once, as shorthand, a catalogue id or a file, and so is each that turns out to be unknown.
"""

import functools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.games.registry import every_bet, place_bet
from pipeline.games.variant import MAX_PLAYS, Bet
from pipeline.paytable.amounts import read_number
from pipeline.paytable.model import Line, Paytable
from pipeline.paytable.pattern import Kind
from pipeline.questions.choosing import load_paytable
from pipeline.read.catalogue import catalogue_ids
from pipeline.read.games import Hints, find_game
from pipeline.read.sources import load_content, load_one
from pipeline.read.titles import PLAYS, find_mention, names_a_game, take_plays

from .stated import StatedHold

MAX_PAYTABLES = 2_000
SHORT_ROYAL = Fraction(250)
PROGRESSIVE = re.compile(r"(?i)\bprog(?:ressive)?\b")


class UnknownGameError(InputError):
    """It may be a slot or keno, or lack its pays. A user can choose to leave it out."""


@dataclass(frozen=True, eq=False)
class Named:
    """Rows that name the same bet share one of these."""

    paytable: Paytable  # With any feature, which a smaller bet does not play.
    bet: Bet
    smallest: Bet  # On as many plays.
    assumes: tuple[str, ...]  # What reading its name took for granted.

    @functools.lru_cache(maxsize=4096)  # noqa: B019 - rows must get the very same one.
    def at_bet(self, cell: str, denomination: Fraction) -> "Named":
        """At the bet that a row states. That may be for each play or for all together, and may be money."""
        largest = self.bet
        if cell.casefold().startswith("max"):
            return self
        coins = read_number(re.sub(r"(?i) ?(?:coin|credit)s?$", "", cell), "the bet")
        if coins % 1 or re.search("[$€£]", cell):
            coins /= denomination * largest.plays
        elif coins > largest.coins and not coins % largest.plays:
            coins /= largest.plays
        if coins % 1 or coins < 1:
            raise InputError(f"the bet is {quoted(cell)}, which is not a whole number of coins on each play.")
        return replace(self, bet=place_bet(self.paytable, int(coins), largest.plays))


class GameNames:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder  # The floor file's own.
        self._found: dict[tuple[str, ...], Named | InputError] = {}
        self._by_id: dict[str, Paytable] = {}
        self.with_meters = functools.cache(self._with_meters)
        self._by_hold = functools.cache(self._by_its_hold)

    def named(self, pays: str, game: str, plays: str, hold: StatedHold | None, contribution: Fraction) -> Named:
        """The largest bet that a row's cells name. Any may be empty."""
        if (cells := (pays, game, plays)) not in self._found:
            try:
                self._found[cells] = self._read(*cells)
            except InputError as error:
                self._found[cells] = error
        found = self._found[cells]
        if isinstance(found, UnknownGameError):
            found = self._by_hold(*cells, hold, contribution) or found
        if isinstance(found, InputError):
            raise found.with_traceback(None)
        return found

    def _read(self, pays: str, game: str, plays_cell: str) -> Named:
        with notices.collected() as heard:
            paytable, plays = self._first_known(_readings(pays, game), _read_plays(plays_cell))
        return self._on_its_bets(paytable, paytable.played.coins, plays or paytable.played.plays, heard.assumes)

    def _on_its_bets(self, paytable: Paytable, coins: int | None, plays: int | None, assumes: Iterable[str]) -> Named:
        # Two tables can share an id, as one with and without Split Card do, or two with different meters.
        if (known := self._by_id.setdefault(paytable.id.casefold(), paytable)) != paytable:
            feature = paytable.feature if paytable.feature != known.feature else None
            paytable = replace(paytable, id=f"{paytable.id}-{feature.name if feature else paytable.hash[:6]}")
            self._by_id[paytable.id.casefold()] = paytable
        bet = place_bet(paytable, coins, plays)
        return Named(paytable, bet, smallest_bet(paytable, bet.plays), tuple(dict.fromkeys(assumes)))

    def _with_meters(self, named: Named, meters: tuple[tuple[str, Fraction], ...]) -> Named:
        said = "A meter with no contribution is taken as its line's pay throughout."
        paytable = load_paytable(named.paytable, meter=dict(meters))
        return self._on_its_bets(paytable, named.bet.coins, named.bet.plays, [*named.assumes, said])

    def _by_its_hold(
        self, pays: str, name: str, plays_cell: str, hold: StatedHold | None, contribution: Fraction
    ) -> Named | UnknownGameError | None:
        """A game that is named with no pays. None if this is no such game."""
        for reading in _readings(pays, name):
            plays, rest = take_plays(PROGRESSIVE.sub("", reading))
            if game := find_game(rest):
                break
        else:
            return None
        fitting = hold.tables(game.id, game.id, 1, contribution) if hold else []
        if len(fitting) == 1:
            named = self._read(fitting[0], "", plays_cell or str(plays or ""))
            return replace(named, assumes=(*named.assumes, f"A game with no pays is {fitting[0]}, as its par says."))
        by_par = f", and its par fits {' and '.join(fitting) or 'no table of the catalogue'}" if hold else ""
        return UnknownGameError(f"the pays of {game.name} are missing{by_par}. Add them, as in '9/6 Jacks or Better'.")

    def _first_known(self, readings: list[str], plays: int | None) -> tuple[Paytable, int | None]:
        problems: list[str] = []
        for name in readings:
            if self._folder and os.path.isfile(self._folder / re.sub(r"#\d+$", "", name)):  # noqa: PTH113 - any text.
                return load_one(str(self._folder / name)), plays
            in_name, rest = (None, name) if name.casefold() in catalogue_ids() else take_plays(name)
            if in_name and plays not in (None, in_name):
                raise InputError(f"{quoted(name)} is a {in_name}-play game, and the row says {plays} plays.")
            hints = Hints(plays=in_name or plays) if find_mention(rest) else Hints()
            try:
                paytable, assumes = _quietly_read(" ".join(rest.split()).lstrip("{[<"), hints)
            except InputError as error:
                problems += error.problems
            else:
                notices.assume(*assumes)
                return paytable, in_name or plays
        raise UnknownGameError(problems[0] if problems else "there is no game.")


@functools.lru_cache(maxsize=2 * MAX_PAYTABLES)
def _quietly_read(name: str, hints: Hints) -> tuple[Paytable, list[str]]:
    """With what that assumes. The results name each row's paytable, and a notice of each reading would bury them."""
    with notices.collected() as heard, notices.held_back():
        return load_content(name, hints=hints)[0], heard.assumes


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
    adds_plays = take_plays(game)[0] and not take_plays(paytable)[0] and paytable.casefold() not in catalogue_ids()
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
