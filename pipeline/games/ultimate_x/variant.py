"""Ultimate X's settings: the plays, and the multiplier that each line earns."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Self, cast

from pipeline.errors import InputError
from pipeline.games.multiplied import MOST_MULTIPLIER, MOST_PLAYS, Multiplied, read_multiplier
from pipeline.games.settings import ByLine, read_by_line, read_whole, spread, whole_setting
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section


@dataclass(frozen=True)
class UltimateX(Multiplied):
    """A state is the multiplier showing on each play."""

    multipliers: ByLine[int]

    key = "ultimate_x"
    titles: ClassVar = {"ultimate-x": "Ultimate X"}
    in_words = (
        "Five-card draw, with a fee of five coins a play. Each hand sets the multiplier of its play's next win, and "
        "a loss sets 1."
    )
    state_label = "Multipliers"

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        section = document.section(cls.key)
        section.allow_only(("plays", "multipliers"))
        plays = whole_setting(section, "plays", 1, MOST_PLAYS)
        settings = cls(plays, read_by_line(section.section("multipliers"), paytable, read_multiplier))
        settings.check(paytable)
        return settings

    def document(self) -> dict[str, Any]:
        return {self.key: {"plays": self.plays, "multipliers": dict(self.multipliers)}}

    def check(self, paytable: Paytable) -> None:
        given = spread(self.multipliers, paytable)
        if missing := [line.name for line in paytable.game.patterns if line not in given]:
            raise InputError(
                f"Ultimate X needs a multiplier for every line, and has none for {', '.join(missing)}. "
                f'Add each under [ultimate_x], as in multipliers = {{ "{missing[0]}" = 2 }}.'
            )

    def earned(self, paytable: Paytable) -> list[int]:
        """By each line, and then by "nothing"."""
        return [*spread(self.multipliers, paytable).values(), 1]

    def settings_in_words(self) -> dict[str, str]:
        return {"Multipliers": ", ".join(f"{line.name} {times}x" for line, times in self.multipliers)}

    def multipliers_showing(self, state: Hashable) -> list[int]:
        return list(cast(tuple[int, ...], state))

    def next_state(self, paytable: Paytable, state: Hashable, lines: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(self.earned(paytable).__getitem__, lines))

    def multiplier_left(self, state: Hashable) -> Fraction:
        return Fraction(sum(self.multipliers_showing(state)), self.plays)

    @property
    def first_state(self) -> tuple[int, ...]:
        return (1,) * self.plays

    def parse_state(self, text: str) -> tuple[int, ...]:
        items = self.split_state(text, "," if "," in text else "", "multipliers")
        state = tuple(read_whole(item or 1, "a multiplier", 1, MOST_MULTIPLIER) for item in items)
        possible = sorted({1, *(multiplier for _, multiplier in self.multipliers)})
        for multiplier in sorted(set(state) - set(possible)):
            raise InputError(f"this machine never shows {multiplier}. It has {', '.join(map(str, possible))}.")
        return state

    def format_state(self, state: Hashable) -> str:
        return ",".join(map(str, cast(tuple[int, ...], state)))
