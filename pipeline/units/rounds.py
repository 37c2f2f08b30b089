"""Work that goes in rounds, each of which needs the whole of the last."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, runtime_checkable

from pipeline.units.executors import even_slices, in_order
from pipeline.units.protocols import Combined, Executor, Write

T = TypeVar("T")

_TASKS_PER_SLOT = 6
_ENOUGH_TASKS = 64  # Unless there are more slots. Sending out more takes the driver longer than it saves.


@dataclass(frozen=True)
class Rounds:
    """In a run, what is saved under a key outlives a kill. It may hold what JSON can, arrays and Fractions."""

    executor: Executor
    save: Callable[[str, Any], None] = lambda key, progress: None
    recall: Callable[[str], Any] = lambda key: None

    def shares(self, blocks: Sequence[T]) -> list[Sequence[T]]:
        """Runs of blocks: enough to keep every worker busy to the end of a round."""
        count = min(_TASKS_PER_SLOT * self.executor.slots(), max(_ENOUGH_TASKS, self.executor.slots()))
        return [blocks[some] for some in even_slices(len(blocks), math.ceil(len(blocks) / count))]

    def spread(self, tasks: Sequence[Callable[[], T]], *shared: object) -> list[T]:
        """One round, over all the workers. The results are in the tasks' order, and what they share is sent once."""
        with self.executor.keeping(*shared):
            return in_order(self.executor, tasks)


@runtime_checkable
class IteratedPart(Protocol):
    """A part of a run that cannot plan all its work at the start."""

    @property
    def name(self) -> str: ...

    def iterate(self, rounds: Rounds, write: Write) -> Combined: ...
