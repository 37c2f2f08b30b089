"""What the user should hear beside a result: how an input was read, or why a figure is doubtful.

A notice is logged at once, which is how it reaches a terminal, and is also kept for the result's `notices`.
Progress is only logged.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_kept: ContextVar[tuple[list[str], ...]] = ContextVar("notices", default=())

log = logging.getLogger(__name__)


def tell(text: str, level: int = logging.INFO) -> None:
    log.log(level, "%s", text)
    for notices in _kept.get():
        notices.append(text)


def warn(text: str) -> None:
    tell(text, logging.WARNING)


@contextmanager
def collected() -> Iterator[list[str]]:
    """A list that gains every notice given inside."""
    notices: list[str] = []
    token = _kept.set((*_kept.get(), notices))
    try:
        yield notices
    finally:
        _kept.reset(token)
