"""Work that goes in rounds, each of which needs the whole of the last."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, runtime_checkable

from pipeline.units.executors import in_order
from pipeline.units.protocols import Combined, Executor, Write

T = TypeVar("T")


@dataclass(frozen=True)
class Rounds:
    """In a run, what is saved under a key outlives a kill. It must be in a form that JSON can hold."""

    executor: Executor
    save: Callable[[str, Any], None] = lambda key, progress: None
    recall: Callable[[str], Any] = lambda key: None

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
