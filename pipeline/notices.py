"""What the user should hear beside a result: how an input was read, or why a figure is doubtful.

A notice is logged at once, which is how it reaches a terminal, and is also kept for the result's `notices`.
An *assumption* is not logged: it is part of the result, and goes wherever its figures do. *Progress* goes to whoever
is watching the work, who may also stop it there.
"""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Heard(NamedTuple):
    notices: list[str]
    assumes: list[str]


class Progress(NamedTuple):
    what: str  # Such as "lines".
    done: int
    total: int


class WithdrawnError(Exception):
    """A watcher raises it when nobody waits for the result any more."""


_watcher: ContextVar[Callable[[Progress], None]] = ContextVar("watcher", default=lambda _: None)
_kept: ContextVar[tuple[Heard, ...]] = ContextVar("notices", default=())
_held: ContextVar[list[tuple[str, int]] | None] = ContextVar("held", default=None)

log = logging.getLogger(__name__)


def tell(text: str, level: int = logging.INFO) -> None:
    if (held := _held.get()) is not None:
        held.append((text, level))
        return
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


@contextmanager
def held_back() -> Iterator[list[tuple[str, int]]]:
    """The notices given inside, for `tell` to give later or in another process."""
    held: list[tuple[str, int]] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def counted(items: Collection[T], what: str) -> Iterator[T]:
    """The items of a loop that may take seconds."""
    for done, item in enumerate(items):
        _watcher.get()(Progress(what, done, len(items)))
        yield item


@contextmanager
def watched(watcher: Callable[[Progress], None]) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
