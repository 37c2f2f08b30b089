"""The two ways to fail. Every message names the cause and, where there is one, the remedy."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """What the user gave cannot be used. Holds one or more problems, each a line of text."""

    def __str__(self) -> str:
        return "\n".join(self.problems)

    @property
    def problems(self) -> tuple[str, ...]:
        return self.args


class RunError(RuntimeError):
    """The input was good but the work failed: a lost cluster, a full disk, a damaged file."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of each problem raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(*(f"{place}: {problem}" for problem in error.problems)) from None


class Problems:
    """Gathers problems, so that the user hears of them all at once."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, problem: str) -> None:
        self._found.append(problem)

    @contextmanager
    def gather(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._found += error.problems

    def raise_any(self) -> None:
        if self._found:
            raise InputError(*self._found)


def quoted(text: object) -> str:
    """The user's text, made safe and short enough for one line of a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """' Did you mean ...?' for the closest choice, or nothing when none is close."""
    closest = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {closest[0]!r}?" if closest else ""
