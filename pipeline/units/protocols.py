"""What a part of a run, a unit of work and an executor must be."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

from pipeline.errors import RunError

T = TypeVar("T")


class Write(Protocol):
    def __call__(self, table: str, columns: Mapping[str, Any], *position: int) -> None:
        """Add a file to a table. A table's files are in the order of their positions."""


class Unit(Protocol):
    """A frozen value that says all there is to know about a piece of work, in its `repr` too."""

    def compute(self, write: Write) -> Any:
        """Write the large tables, and return what `combine` needs in a form that JSON can hold."""


class Part(Protocol):
    @property
    def name(self) -> str: ...

    def plan(self, slots: int) -> Sequence[Unit]:
        """Units for an executor that runs this many at once, the longest first."""

    def combine(self, units: Sequence[Any], summaries: Sequence[Any], write: Write) -> list[str]:
        """Write the small tables and return warnings. Raise RunError if the results fail a check."""


class Executor(Protocol):
    def submit(self, function: Callable[[], T]) -> Future[T]: ...

    def slots(self) -> int:
        """How many units can run at once just now. Raises RunError if the executor is lost."""


def failed_check(problem: str) -> RunError:
    return RunError(f"{problem} The run failed this check, so it is not published.")
