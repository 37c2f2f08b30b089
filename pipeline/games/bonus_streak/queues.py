"""Every queue that a play can have, and how one leads to the next. Queues go by their numbers; 0 is the empty one.

With 3-4-7-12 waiting, a deal takes the 3 and leaves 4-7-12. The hand then has one of two *fates*: with no streak of its
own it leaves that alone, and with one it makes it 12-12-12. Each pair of a queue left and a fate is a *move*.
"""

import math
from collections.abc import Iterable

Queue = tuple[int, ...]

MISS, HIT, EITHER, FIRST_STREAK = range(4)  # Fates. An empty queue has one for each streak, from the last of these on.


class Queues:
    def __init__(self, streaks: Iterable[Queue], top: int) -> None:
        self.streaks = sorted(set(streaks) - {()}, key=lambda streak: (sum(streak), streak))
        longest = max(map(len, self.streaks), default=0)
        endings = {streak[start:] for streak in self.streaks for start in range(len(streak))}
        self.all = sorted({(), *endings, *((top,) * n for n in range(longest))}, key=lambda each: (len(each), each))
        self.number = {queue: number for number, queue in enumerate(self.all)}
        self.taken = [queue[0] if queue else 1 for queue in self.all]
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

    def state_count(self, plays: int) -> int:
        """Which play has which queue does not matter."""
        return math.comb(len(self.all) + plays - 1, plays)

    def step_count(self, plays: int) -> int:
        return math.comb(len(self.moves) + plays - 1, plays)


def format_queue(queue: Queue) -> str:
    return "-".join(map(str, queue))
