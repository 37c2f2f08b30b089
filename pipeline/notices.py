"""What the user should hear beside a result: how an input was read, or why a figure is doubtful.

A notice is logged at once, which is how it reaches a terminal, and is also kept for the result's `notices`.
Progress is only logged. An *assumption* is not logged: it is part of the result, and goes wherever its figures do.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Heard(NamedTuple):
    notices: list[str]
    assumes: list[str]


_kept: ContextVar[tuple[Heard, ...]] = ContextVar("notices", default=())

log = logging.getLogger(__name__)


def tell(text: str, level: int = logging.INFO) -> None:
    log.log(level, "%s", text)
    for heard in _kept.get():
        heard.notices.append(text)


def assume(*sentences: str) -> None:
    """Say what the figures that are being worked out take for granted."""
    for heard in _kept.get():
        heard.assumes.extend(sentences)


def warn(text: str) -> None:
    tell(text, logging.WARNING)


@contextmanager
def collected() -> Iterator[Heard]:
    """Lists that gain every notice and assumption given inside."""
    heard = Heard([], [])
    token = _kept.set((*_kept.get(), heard))
    try:
        yield heard
    finally:
        _kept.reset(token)
