"""Bonus Streak's settings: the plays, the streak that each line earns, and the multiplier that tops a queue up."""

import math
from typing import Any, ClassVar, Self

from pipeline.errors import InputError, quoted
from pipeline.games.multiplied import (
    MOST_MULTIPLIER,
    MOST_PLAYS,
    USUAL_TOP,
    Multiplied,
    Queue,
    format_queue,
    read_multiplier,
)
from pipeline.games.settings import read_by_line, read_whole, whole_setting
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.units.tables import Storage

LONGEST_STREAK = 12
MOST_STATES = 1_200_000
MOST_STEPS = 15_000_000


class BonusStreak(Multiplied):
    key = "bonus_streak"
    titles: ClassVar = {"bonus-streak": "Bonus Streak"}
    in_words = (
        "Five-card draw, with a fee of five coins a play. A deal takes the first multiplier off each play's queue. "
        "A hand with a streak then fills an empty queue, or raises what is left to the top multiplier."
    )
    state_label = "Queues"
    is_lengthy = True
    part = "bonus-streak"
    storage = Storage(optional_parts=(part,))

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        section = document.section(cls.key)
        section.allow_only(("plays", "streaks", "top"))
        plays = whole_setting(section, "plays", 1, MOST_PLAYS)
        top = whole_setting(section, "top", 1, MOST_MULTIPLIER, USUAL_TOP)
        streaks = read_by_line(section.section("streaks"), paytable, _read_streak)
        if not streaks:
            raise InputError('[bonus_streak] has no streaks. Add them, as in streaks = { "Flush" = [2, 4, 8] }.')
        settings = cls(plays, tuple((line, streak) for line, streak in streaks if streak), top)
        for what, count, most in (
            ("states", settings.state_count, MOST_STATES),
            ("steps between states", math.comb(len(settings.queues.moves) + plays - 1, plays), MOST_STEPS),
        ):
            if count > most:
                raise InputError(
                    f"at {plays} plays these streaks make {count:,} {what}, and the limit is {most:,}. "
                    "Use fewer plays, or fewer or shorter streaks."
                )
        return settings

    @property
    def state_count(self) -> int:
        return math.comb(len(self.queues.all) + self.plays - 1, self.plays)  # Which play has which does not matter.

    def document(self) -> dict[str, Any]:
        return {
            self.key: {
                "plays": self.plays,
                "top": self.top,
                "streaks": {line: list(each) for line, each in self.streaks},
            }
        }

    def settings_in_words(self) -> dict[str, str]:
        streaks = ", ".join(f"{line.name} {format_queue(streak)}" for line, streak in self.streaks)
        return {"Streaks": streaks, "Top multiplier": str(self.top)}

    def parse_state(self, text: str) -> tuple[Queue, ...]:
        state = tuple(
            tuple(read_whole(each, "a multiplier", 1, MOST_MULTIPLIER) for each in item.split("-") if item)
            for item in self.split_state(text, ",", "queues")
        )
        state = tuple(() if queue == (1,) else queue for queue in state)  # A blank is shown as 1x.
        for queue in sorted(set(state) - set(self.queues.all)):
            possible = ", ".join(map(format_queue, self.queues.all[1:]))
            raise InputError(f"this machine never has the queue {format_queue(queue)}. It has {possible}, or a blank.")
        return state


def _read_streak(value: object, hand: str) -> Queue:
    if not isinstance(value, list) or len(value) > LONGEST_STREAK:
        raise InputError(
            f"the streak for {hand} is {quoted(value)}. Give a list of up to {LONGEST_STREAK} multipliers: [2, 4, 8]."
        )
    return tuple(read_multiplier(each, hand) for each in value)
