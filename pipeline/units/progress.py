"""A progress bar on a terminal, and a line at each tenth in a log."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

log = logging.getLogger(__name__)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call as each unit finishes."""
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
