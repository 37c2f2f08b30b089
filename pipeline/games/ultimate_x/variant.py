"""Ultimate X's settings: the plays, and the multiplier that each line earns."""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any, ClassVar, Self

from pipeline.errors import InputError
from pipeline.games.multiplied import (
    MOST_MULTIPLIER,
    MOST_PLAYS,
    Multiplied,
    Queue,
    multipliers_showing,
    read_multiplier,
)
from pipeline.games.settings import read_by_line, read_whole, spread, whole_setting
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section


class UltimateX(Multiplied):
    """Each queue and each streak has one multiplier."""

    key = "ultimate_x"
    titles: ClassVar = {"ultimate-x": "Ultimate X"}
    in_words = (
        "Five-card draw, with a fee of five coins a play. Each hand sets the multiplier of its play's next win, and "
        "a loss sets 1."
    )
    state_label = "Multipliers"
    blank = (1,)

    @property
    def multipliers(self) -> dict[Pattern, int]:
        return {line: times for line, (times,) in self.streaks}

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        section = document.section(cls.key)
        section.allow_only(("plays", "multipliers"))
        plays = whole_setting(section, "plays", 1, MOST_PLAYS)
        multipliers = read_by_line(section.section("multipliers"), paytable, read_multiplier)
        settings = cls(plays, tuple((line, (times,)) for line, times in multipliers))
        settings.check(paytable)
        return settings

    def document(self) -> dict[str, Any]:
        return {self.key: {"plays": self.plays, "multipliers": self.multipliers}}

    def check(self, paytable: Paytable) -> None:
        given = spread(self.streaks, paytable)
        if missing := [line.name for line in paytable.game.patterns if line not in given]:
            raise InputError(
                f"Ultimate X needs a multiplier for every line, and has none for {', '.join(missing)}. "
                f'Add each under [ultimate_x], as in multipliers = {{ "{missing[0]}" = 2 }}.'
            )

    def settings_in_words(self) -> dict[str, str]:
        return {"Multipliers": ", ".join(f"{line.name} {times}x" for line, times in self.multipliers.items())}

    def multiplier_left(self, state: Hashable) -> Fraction:
        return Fraction(sum(multipliers_showing(state)), self.plays)

    def parse_state(self, text: str) -> tuple[Queue, ...]:
        items = self.split_state(text, "," if "," in text else "", "multipliers")
        state = tuple(read_whole(item or 1, "a multiplier", 1, MOST_MULTIPLIER) for item in items)
        possible = sorted({1, *self.multipliers.values()})
        for multiplier in sorted(set(state) - set(possible)):
            raise InputError(f"this machine never shows {multiplier}. It has {', '.join(map(str, possible))}.")
        return tuple((times,) for times in state)
