"""Bonus Streak's settings: the plays, the streak that each line earns, and the multiplier that tops a queue up."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self, cast

from pipeline.errors import InputError, quoted
from pipeline.games.bonus_streak.queues import Queue, Queues, format_queue
from pipeline.games.multiplied import MOST_MULTIPLIER, MOST_PLAYS, Multiplied, read_multiplier
from pipeline.games.settings import ByLine, read_by_line, read_whole, spread, whole_setting
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.units.tables import Storage

USUAL_TOP = 12
LONGEST_STREAK = 12
MOST_STATES = 1_200_000
MOST_STEPS = 15_000_000


@dataclass(frozen=True)
class BonusStreak(Multiplied):
    """A state is the queue of each play."""

    streaks: ByLine[Queue]
    top: int = USUAL_TOP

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

    @cached_property
    def queues(self) -> Queues:
        return Queues((streak for _, streak in self.streaks), self.top)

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
            ("states", settings.queues.state_count(plays), MOST_STATES),
            ("steps between states", settings.queues.step_count(plays), MOST_STEPS),
        ):
            if count > most:
                raise InputError(
                    f"at {plays} plays these streaks make {count:,} {what}, and the limit is {most:,}. "
                    "Use fewer plays, or fewer or shorter streaks."
                )
        return settings

    def document(self) -> dict[str, Any]:
        return {
            self.key: {
                "plays": self.plays,
                "top": self.top,
                "streaks": {line: list(each) for line, each in self.streaks},
            }
        }

    def earned(self, paytable: Paytable) -> list[Queue]:
        """By each line, and then by "nothing"."""
        streaks = spread(self.streaks, paytable)
        return [*(streaks.get(line, ()) for line in paytable.game.patterns), ()]

    def following(self, queue: Queue, earned: Queue) -> Queue:
        left = queue[1:]
        return ((self.top,) * len(left) or earned) if earned else left

    def settings_in_words(self) -> dict[str, str]:
        streaks = ", ".join(f"{line.name} {format_queue(streak)}" for line, streak in self.streaks)
        return {"Streaks": streaks, "Top multiplier": str(self.top)}

    def multipliers_showing(self, state: Hashable) -> list[int]:
        return [queue[0] if queue else 1 for queue in cast(tuple[Queue, ...], state)]

    def next_state(self, paytable: Paytable, state: Hashable, lines: Sequence[int]) -> tuple[Queue, ...]:
        earned = map(self.earned(paytable).__getitem__, lines)
        return tuple(map(self.following, cast(tuple[Queue, ...], state), earned))

    @property
    def first_state(self) -> tuple[Queue, ...]:
        return ((),) * self.plays

    def parse_state(self, text: str) -> tuple[Queue, ...]:
        state = tuple(
            tuple(read_whole(each, "a multiplier", 1, MOST_MULTIPLIER) for each in item.split("-") if item)
            for item in self.split_state(text, ",", "queues")
        )
        for queue in sorted(set(state) - set(self.queues.all)):
            possible = ", ".join(map(format_queue, self.queues.all[1:]))
            raise InputError(f"this machine never has the queue {format_queue(queue)}. It has {possible}, or a blank.")
        return state

    def format_state(self, state: Hashable) -> str:
        return ",".join(map(format_queue, cast(tuple[Queue, ...], state)))


def _read_streak(value: object, hand: str) -> Queue:
    if not isinstance(value, list) or len(value) > LONGEST_STREAK:
        raise InputError(
            f"the streak for {hand} is {quoted(value)}. Give a list of up to {LONGEST_STREAK} multipliers: [2, 4, 8]."
        )
    return tuple(read_multiplier(each, hand) for each in value)
