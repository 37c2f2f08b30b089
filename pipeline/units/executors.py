"""Feeding an executor, in one go or in rounds that each need the whole of the last; and the executor of `--local`."""

import logging
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, Protocol, TypeVar, runtime_checkable

from .protocols import Combined, Executor, Write

K = TypeVar("K")
T = TypeVar("T")

_POLL_SECONDS = 1

log = logging.getLogger(__name__)


def as_finished(
    executor: Executor | None, tasks: Mapping[K, Callable[[], T]], memory: Mapping[K, int] | None = None
) -> Iterator[tuple[K, T]]:
    """Results as they come. Only so many tasks are out at a time, so memory does not grow with their number.

    With no executor, they are done here, one after another.
    """
    if not executor:
        yield from ((key, task()) for key, task in tasks.items())
        return
    waiting = iter(tasks.items())
    running: dict[Future[T], K] = {}
    try:
        while True:
            room = 2 * executor.slots() + executor.backlog - len(running)
            for key, task in islice(waiting, max(room, 0)):
                running[executor.submit(task, (memory or {}).get(key, 0))] = key
            if not running:
                return
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()


def in_order(executor: Executor | None, tasks: Sequence[Callable[[], T]]) -> list[T]:
    results = dict(as_finished(executor, dict(enumerate(tasks))))
    return [results[number] for number in range(len(tasks))]


def even_slices(length: int, most: int) -> list[slice]:
    """As few as can have at most `most` members each, and as even in size as can be."""
    count = math.ceil(length / most)
    return [slice(length * each // count, length * (each + 1) // count) for each in range(count)]


def slices_for(executor: Executor | None, length: int, least: int, most: int) -> list[slice]:
    """Two for each slot, unless they would have fewer members than are worth sending out, or more than `most`."""
    slots = executor.slots() if executor else 1
    return even_slices(length, min(max(math.ceil(length / (2 * slots)), least), most))


def available_cores() -> int:
    """Within this process's affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


@dataclass
class LocalExecutor:
    """Threads in this process. Kernels and the Parquet writer release the GIL."""

    pool: ThreadPoolExecutor
    threads: int
    backlog = 1
    writes_directly = False

    def submit(self, function: Callable[[], T], memory: int = 0) -> Future[T]:
        return self.pool.submit(function)

    def keeping(self, *values: object) -> AbstractContextManager[None]:
        return nullcontext()

    def slots(self) -> int:
        return self.threads


@contextmanager
def local_executor(workers: int | None = None) -> Iterator[Executor]:
    threads = workers or available_cores()
    pool = ThreadPoolExecutor(threads)
    try:
        yield LocalExecutor(pool, threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, or a line at each tenth in a log. Yields a function to call as each unit finishes."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
            task = bar.add_task(title, total=total)
            yield lambda: bar.advance(task)
        return
    finished = count(1)

    def advance() -> None:
        done = next(finished)
        if 10 * done // total > 10 * (done - 1) // total:
            log.info("%s: %d of %d units done", title, done, total)

    yield advance


_TASKS_PER_SLOT = 6
_ENOUGH_TASKS = 64  # Sending out more takes the driver longer than it saves,
_BLOCKS_WORTH_A_TASK = 8  # unless there are more slots, and each would still get so many blocks.


@dataclass(frozen=True)
class Rounds:
    """In a run, what is saved under a key outlives a kill. It may hold what JSON can, arrays and Fractions."""

    executor: Executor
    save: Callable[[str, Any], None] = lambda key, progress: None
    recall: Callable[[str], Any] = lambda key: None

    def shares(self, blocks: Sequence[T]) -> list[Sequence[T]]:
        """Runs of blocks: enough to keep every worker busy to the end of a round."""
        slots = self.executor.slots()
        count = min(_TASKS_PER_SLOT * slots, max(_ENOUGH_TASKS, min(slots, len(blocks) // _BLOCKS_WORTH_A_TASK)))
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
