"""What Ultimate X and Bonus Streak share: a fixed number of plays, each with multipliers of its own, for ten coins."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from pipeline.errors import InputError, quoted
from pipeline.games.settings import read_whole
from pipeline.games.variant import Bet, Variant
from pipeline.paytable.model import Paytable
from pipeline.spelling import option

MOST_PLAYS = 10
MOST_MULTIPLIER = 100


@dataclass(frozen=True)
class Multiplied(Variant):
    plays: int

    @property
    def coins(self) -> int:
        return 10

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
            raise InputError(
                f"{paytable.id} is a {self.plays}-play machine, and its multipliers are for that. "
                f"Leave out {option('plays')}."
            )
        bet = super().bet(paytable, coins, self.plays)
        if bet and paytable.net != paytable:  # A threshold would make holds depend on each multiplier, not their sum.
            raise self.refusal("taxes or tips")
        return bet

    @abstractmethod
    def multipliers_showing(self, state: Hashable) -> list[int]:
        """For each play of the next deal."""

    def state_by_play(self, state: Hashable) -> list[str]:
        queues = [text.split("-") for text in self.format_state(state).split(",")]
        return ["" if queue in ([""], ["1"]) else " → ".join(f"{times}x" for times in queue) for queue in queues]

    def state_in_words(self, state: Hashable) -> str:
        by_play = self.state_by_play(state)
        return f"Multipliers {', '.join(each or '1x' for each in by_play)}" if any(by_play) else "No multipliers"

    @abstractmethod
    def next_state(self, paytable: Paytable, state: Hashable, lines: Sequence[int]) -> Hashable:
        """After the plays end in these lines."""

    def split_state(self, text: str, separator: str, what: str) -> list[str]:
        """One item for each play."""
        items = [item.strip() for item in text.split(separator or None)]
        if len(items) != self.plays:
            raise InputError(
                f"{quoted(text)} has {len(items)} {what}, and the machine has {self.plays} plays. "
                "Give one for each, between commas."
            )
        return items


def read_multiplier(value: object, hand: str) -> int:
    return read_whole(value, f"the multiplier for {hand}", 1, MOST_MULTIPLIER)
