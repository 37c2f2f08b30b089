"""The two ways to fail. Every message names the cause and, where there is one, the remedy."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager


class Fault(str):
    """A line of an error that knows what to mark on a page: an option's name, or a path such as `rules.0.chance`."""

    field: str | None = None


def about(field: str | None, message: str) -> Fault:
    problem = Fault(message)
    problem.field = field
    return problem


def field_of(problem: str) -> str | None:
    return getattr(problem, "field", None)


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
def located(where: str, field: str | None = None) -> Iterator[None]:
    """Put `where` in front of each problem raised inside.

    One that has no field yet is about `field`. One whose field starts with a dot is about that part of `field`.
    """
    try:
        yield
    except InputError as error:
        problems = []
        for problem in error.problems:
            own = field_of(problem) or ""
            path = (field or "") + own if own[:1] in ("", ".") else own
            problems.append(about(path or None, f"{where}: {problem}" if where else problem))
        raise InputError(*problems) from None


def concerning(field: str) -> AbstractContextManager[None]:
    """Whatever is wrong inside is wrong with this field, unless the code that found it knows better."""
    return located("", field)


class Problems:
    """Gathers problems, so that the user hears of them all at once."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, problem: str) -> None:
        self._found.append(problem)

    @contextmanager
    def gather(self, field: str | None = None) -> Iterator[None]:
        try:
            with located("", field):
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
