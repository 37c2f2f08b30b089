"""What a part of a run, a unit of work and an executor must be.

A run is a list of *parts*, such as the returns or the charts. A part plans *units*, which need nothing from each other.
An *executor* computes them, on threads or on a cluster, and the part then combines what they hand back.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, TypeVar

from pipeline.errors import RunError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

MOST_WARNINGS = 1_000  # That a run lists. It counts the others.


class Write(Protocol):
    def __call__(self, table: str, columns: Mapping[str, Any], *position: int) -> None:
        """Add a file to a table. A table's files are in the order of their positions."""

    def pieces(self, table: str, pieces: Iterable[Mapping[str, Any]], *position: int) -> None:
        """One file from several sets of columns, which need not all be in memory at once."""

    def rows(self, table: str, rows: Sequence[Mapping[str, Any]], *position: int) -> None:
        """The same from rows. Keys that the table does not have are left out."""


class Unit(Protocol):
    """A frozen value that says all there is to know about a piece of work, in its `repr` too."""

    def compute(self, write: Write) -> Any:
        """Write the large tables, and return what `combine` needs: what JSON can hold, arrays and Fractions.

        A unit that a small worker may not be able to hold also has `memory`: the bytes that it needs, at the least.
        """


class Combined(NamedTuple):
    warnings: Sequence[str] = ()
    omits: Sequence[str] = ()  # What the part could not store, in sentences.
    untold_warnings: int = 0  # How many more there were.


class Part(Protocol):
    @property
    def name(self) -> str: ...

    def plan(self, slots: int) -> Sequence[Unit]:
        """Units for an executor that runs this many at once, the longest first."""

    def combine(self, units: Sequence[Any], summaries: Sequence[Any], write: Write) -> Combined:
        """Write the small tables. Raise RunError if the results fail a check."""


class Executor(Protocol):
    backlog: int  # How many units should wait their turn there, beyond one for each slot.
    writes_directly: bool  # Its workers are other processes of this machine, so they write their own files.

    def submit(self, function: Callable[[], T], memory: int = 0) -> Future[T]:
        """Raises RunError if no worker has `memory` bytes."""

    def keeping(self, *values: object) -> AbstractContextManager[None]:
        """Inside, these very objects are sent once and stay on the workers, however many tasks hold them."""

    def slots(self) -> int:
        """How many units can run at once just now. Raises RunError if the executor is lost."""


class TakeStep(Protocol):
    def __call__(self, name: str, action: Callable[[], T]) -> T:
        """Take one step. In a flow each is a Prefect task."""


def directly(name: str, action: Callable[[], T]) -> T:
    return action()


class Work(Protocol[T_co]):
    """Something to do on an executor: a stored job, or a simulation."""

    @property
    def name(self) -> str: ...

    def __call__(self, executor: Executor, step: TakeStep) -> T_co: ...


def failed_check(problem: str) -> RunError:
    return RunError(f"{problem} The run failed this check, so it is not published.")
