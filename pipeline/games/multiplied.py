"""What Ultimate X and Bonus Streak share: a fixed number of plays, each with a *queue* of multipliers, for ten coins.

With 3-4-7-12 waiting, a deal takes the 3 and leaves 4-7-12. The hand then has one of two *fates*: if its line has no
*streak* it leaves that alone, and with one it makes it 12-12-12. An empty queue becomes the streak itself.

Ultimate X is the case in which every streak has one multiplier. Nothing is ever left, so each hand sets the next.
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from pipeline.errors import InputError, quoted
from pipeline.paytable.model import Paytable
from pipeline.spelling import option

from .settings import ByLine, read_whole, spread
from .variant import Bet, Memory, Variant

MOST_PLAYS = 10
MOST_MULTIPLIER = 100
USUAL_TOP = 12

MISS, HIT, EITHER, FIRST_STREAK = range(4)  # Fates. An empty queue has one for each streak, from the last of these on.

Queue = tuple[int, ...]


class Queues:
    """Every queue that a play can have. They go by their numbers, and 0 is the empty one.

    Each pair of a queue left and a fate is a *move*.
    """

    def __init__(self, streaks: Iterable[Queue], top: int) -> None:
        self.streaks = sorted(set(streaks) - {()}, key=lambda streak: (sum(streak), streak))
        longest = max(map(len, self.streaks), default=0)
        endings = {streak[start:] for streak in self.streaks for start in range(len(streak))}
        self.all = sorted({(), *endings, *((top,) * n for n in range(longest))}, key=lambda each: (len(each), each))
        self.number = {queue: number for number, queue in enumerate(self.all)}
        self.taken = multipliers_showing(self.all)
        self.left = [self.number[queue[1:]] for queue in self.all]
        self.moves = [  # The queue left, the fate, and the next queue.
            (left, fate, self.number[following])
            for left in sorted(set(self.left))
            for fate, following in self._fates(self.all[left], top)
        ]

    def _fates(self, left: Queue, top: int) -> list[tuple[int, Queue]]:
        if not left:
            return [(MISS, ()), *enumerate(self.streaks, FIRST_STREAK)]
        topped = (top,) * len(left)
        return [(EITHER, left)] if left == topped else [(MISS, left), (HIT, topped)]


def format_queue(queue: Queue) -> str:
    return "-".join(map(str, queue))


@dataclass(frozen=True)
class Multiplied(Variant, Memory):
    """A state is the queue of each play."""

    plays: int
    streaks: ByLine[Queue]
    top: int = USUAL_TOP

    blank: ClassVar[Queue] = ()  # What a play starts with, and what a loss earns.

    coins = 10

    @cached_property
    def queues(self) -> Queues:
        return Queues([self.blank, *dict(self.streaks).values()], self.top)

    def earned(self, paytable: Paytable) -> list[Queue]:
        """By each line, and then by "nothing"."""
        streaks = spread(self.streaks, paytable)
        return [*(streaks.get(line, self.blank) for line in paytable.game.patterns), self.blank]

    def following(self, queue: Queue, earned: Queue) -> Queue:
        """One play's step, for the simulator and the trainer alike: its queue after a hand that earns this streak."""
        left = queue[1:]
        return ((self.top,) * len(left) or earned) if earned else left

    @classmethod
    def usual(cls, name: str, paytable: Paytable, plays: int | None, known: Sequence[Paytable]) -> Self:
        if plays is None:
            raise InputError(
                f"{cls.titles[name]} differs with the number of plays. "
                f"Add {option('plays', 10)}, or give the settings in a [{cls.key}] section."
            )
        fitting = [each for each in known if isinstance(each.feature, cls) and each.feature.plays == plays]
        if known and not fitting:
            counts = sorted({each.feature.plays for each in known if isinstance(each.feature, cls)})
            raise InputError(
                f"{cls.titles[name]} is known for this game at {' or '.join(map(str, counts))} plays. "
                f"For {plays}, give the settings in a [{cls.key}] section."
            )
        return super().usual(name, paytable, plays, fitting)

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet | None:
        if plays not in (None, self.plays):
            raise self.other_plays(paytable, self.plays)
        bet = super().bet(paytable, coins, self.plays)
        if bet and paytable.net != paytable:  # A threshold would make holds depend on each multiplier, not their sum.
            raise self.refusal("taxes or tips")
        return bet

    @property
    def memory(self) -> Memory:
        return self

    @property
    def first_state(self) -> tuple[Queue, ...]:
        return (self.blank,) * self.plays

    def format_state(self, state: Any) -> str:
        return ",".join(map(format_queue, state))

    def state_by_play(self, state: Any) -> list[str]:
        return ["" if queue == (1,) else " → ".join(f"{times}x" for times in queue) for queue in state]

    def state_in_words(self, state: Hashable) -> str:
        by_play = self.state_by_play(state)
        return f"Multipliers {', '.join(each or '1x' for each in by_play)}" if any(by_play) else "No multipliers"

    def split_state(self, text: str, separator: str, what: str) -> list[str]:
        """One item for each play. It may be as `state_in_words` gives it."""
        if text.strip().casefold() == "no multipliers":
            return [""] * self.plays
        plain = re.sub(r"(?i)^\s*multipliers\b", "", re.sub(r"\s*(?:→|->)\s*", "-", text))
        items = [item.strip() for item in plain.split(separator or None)]
        if len(items) != self.plays:
            raise InputError(
                f"{quoted(text)} has {len(items)} {what}, and the machine has {self.plays} plays. "
                "Give one for each, between commas."
            )
        return items


def read_multiplier(value: object, hand: str) -> int:
    return read_whole(value, f"the multiplier for {hand}", 1, MOST_MULTIPLIER)


def multipliers_showing(state: Any) -> list[int]:
    """What the next deal takes from each play's queue."""
    return [queue[0] if queue else 1 for queue in state]
