"""The modes of one machine, checked as a whole. Those with a name, such as Multi-Strike, are files in `bundled/`.

A state is a mode; or in one that lasts so many deals, the mode and the deals left: "shockwave:7".
"""

from __future__ import annotations

import functools
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pipeline.errors import InputError, Problems, located, quoted
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section
from pipeline.spelling import option
from pipeline.variants.modes.mode import Mode, find_name
from pipeline.variants.variant import Bet, Variant

if TYPE_CHECKING:
    from pipeline.variants.solution import Solution

MOST_MODES = 64
MOST_STATES = 200

_BUNDLED = Path(__file__).with_name("bundled")

Following = Mapping[str, Sequence[Mapping[str, Fraction]]]  # By state, and then by line: each next state's chance.


@dataclass(frozen=True)
class Modes(Variant):
    modes: tuple[Mode, ...]
    known_as: str = field(default="modes", compare=False)
    note: str | None = field(default=None, compare=False)  # What its bundled settings assume.

    key = "modes"
    titles: ClassVar = tomllib.loads((_BUNDLED / "titles.toml").read_text(encoding="utf-8"))
    in_words = (
        "Five-card draw in modes. Each sets the bet, the pays and a multiplier, and the hand picks the next, "
        "perhaps by chance. Wins are five-coin wins."
    )
    state_label = "Mode"

    @property
    def name(self) -> str:
        return self.known_as

    @classmethod
    def read(cls, section: Section, paytable: Paytable) -> Self:
        """Modes that are a bundled game's get its name."""
        settings = cls._read_modes(section, paytable)
        for name in cls.titles:
            document = _bundled(name, paytable.game_id)
            if document and list(document.values["modes"]) == list(section.values):
                with suppress(InputError):
                    if (usual := cls.usual(name, paytable, None, ())) == settings:
                        return usual
        return settings

    @classmethod
    def _read_modes(cls, section: Section, paytable: Paytable) -> Self:
        names, modes, problems = list(section.values), [], Problems()
        if not 1 <= len(names) <= MOST_MODES:
            raise InputError(f"there are {len(names):,} modes. Give 1 to {MOST_MODES}, each as [modes.NAME].")
        for name, count in Counter(name.casefold() for name in names).items():
            if count > 1:
                problems.add(f"two modes are called {quoted(name)} (letter case does not count). Rename one.")
        for name in names:
            with problems.gather(), located(f"mode {quoted(name)}"):
                modes.append(Mode.read(name, section.section(name), names, paytable))
        problems.raise_any()
        settings = cls(tuple(modes))
        if len(settings.mode_of) > MOST_STATES:
            raise InputError(
                f"counting deals left, there are {len(settings.mode_of):,} states. The limit is {MOST_STATES}."
            )
        settings.check(paytable)
        return settings

    def section(self) -> dict[str | Pattern, Any]:
        return {mode.name: mode.section() for mode in self.modes}

    @classmethod
    def usual(cls, name: str, paytable: Paytable, plays: int | None, known: Sequence[Paytable]) -> Self:
        if not (document := _bundled(name, paytable.game_id)):
            games = sorted(file.suffixes[0][1:] for file in _BUNDLED.glob(f"{name}.*.toml"))
            raise InputError(
                f"the settings of {cls.titles[name]} are not known for {paytable.game_id}"
                + f", only for {' and '.join(games)}" * bool(games)
                + ". Give them as [modes] in a paytable file; docs/features.md shows how."
            )
        with located(cls.titles[name]):
            settings = cls._read_modes(Section(document.values["modes"]), paytable)
        return replace(settings, known_as=name, note=document.get("note", str))

    @functools.cached_property
    def mode_of(self) -> dict[str, Mode]:
        """By state, the starting one first."""
        return {state: mode for mode in self.modes for state in mode.states}

    def following(self, paytable: Paytable) -> Following:
        entry, following = {mode.name: mode.states[0] for mode in self.modes}, {}
        for mode in self.modes:
            by_line = mode.following(paytable, self.modes[0].name)
            when_over = {entry[name]: chance for name, chance in mode.then} if mode.lasts else {mode.name: Fraction(1)}
            for state, staying in zip(
                mode.states, [*({later: Fraction(1)} for later in mode.states[1:]), when_over], strict=True
            ):
                goes_to = {name: {first: Fraction(1)} for name, first in entry.items()} | {mode.name: staying}
                mixed = {
                    chances: _mixture((chance, goes_to[name]) for name, chance in chances) for chances in set(by_line)
                }
                following[state] = [mixed[chances] for chances in by_line]
        return following

    def check(self, paytable: Paytable) -> None:
        steps = {state: set().union(*lines) for state, lines in self.following(paytable).items()}
        reached, first = _reached(steps, self.first_state), self.modes[0].name
        for mode in self.modes:
            if mode.states[0] not in reached:
                raise InputError(f"mode {quoted(mode.name)} is never reached. Name it in a `next`, or take it out.")
        for state in sorted(reached, key=list(steps).index):
            onward = {self.mode_of[each] for each in _reached(steps, state)}
            if not any(mode.bet for mode in onward):
                raise endless_free_play(self.mode_of[state])
            if self.modes[0] not in onward:
                raise InputError(
                    f"play cannot come back from mode {quoted(self.mode_of[state].name)} to {quoted(first)}. "
                    "Give it a way out in its `next`."
                )

    @property
    def coins(self) -> int:
        return max(mode.bet for mode in self.modes)

    @property
    def most_pay(self) -> int:
        return super().most_pay // max(Fraction(1), *(mode.multiplier for mode in self.modes))

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet | None:
        bet = super().bet(paytable, coins, plays)
        if bet and bet.plays > 1 and self.depends_on_hands(paytable):
            raise InputError(f"{self.inability(option('plays', plays))} Its next mode depends on the hand.")
        return bet

    def depends_on_hands(self, paytable: Paytable) -> bool:
        return any(line != lines[0] for lines in self.following(paytable).values() for line in lines)

    @property
    def first_state(self) -> str:
        return self.modes[0].states[0]

    def parse_state(self, text: str) -> str:
        if ":" in text:
            return find_name(":".join(map(str.strip, text.split(":"))), self.mode_of, "state")
        entries = {mode.name: mode.states[0] for mode in self.modes}
        return entries[find_name(text, entries)]

    def solve(self, bet: Bet) -> Solution:
        from pipeline.variants.modes.solution import ModesSolution

        return ModesSolution(bet)


def endless_free_play(mode: Mode) -> InputError:
    return InputError(
        f"free play in mode {quoted(mode.name)} need never end, so the return has no limit. "
        "Give it a bet, a `lasts`, or a way out that no hold avoids."
    )


@functools.cache
def _bundled(name: str, game_id: str) -> Section | None:
    files = {file.stem: file for file in _BUNDLED.iterdir()}
    file = files.get(f"{name}.{game_id}") or files.get(name)
    return Section.parse(file.read_text(encoding="utf-8")) if file else None


def _mixture(parts: Iterable[tuple[Fraction, Mapping[str, Fraction]]]) -> dict[str, Fraction]:
    mixed: dict[str, Fraction] = {}
    for weight, chances in parts:
        for state, chance in chances.items():
            mixed[state] = mixed.get(state, 0) + weight * chance
    return mixed


def _reached(steps: Mapping[str, set[str]], start: str) -> set[str]:
    reached, newest = set[str](), {start}
    while newest:
        reached |= newest
        newest = {later for state in newest for later in steps[state]} - reached
    return reached
