"""What every function of the API does with its arguments and its notices."""

import functools
import operator
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, ParamSpec, TypeVar

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.results import Result
from pipeline.runtime.blas import one_blas_thread
from pipeline.spelling import option

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
E = TypeVar("E", bound=Enum)

Amount = int | float | str | Fraction | Decimal  # Text may be a percentage or money: "0.5%", "$1,220".
PathName = str | os.PathLike[str]
Cards = str | Iterable[str]
State = str | int | Iterable[int | str | Iterable[int]] | None  # Multipliers, queues of them, or a mode.


def with_notices(function: Callable[P, R]) -> Callable[P, R]:
    """Give the result every notice and assumption that came up on the way to it."""

    @functools.wraps(function)
    def answer(*arguments: P.args, **options: P.kwargs) -> R:
        with notices.collected() as heard, one_blas_thread():
            result = function(*arguments, **options)
        assumes = tuple(dict.fromkeys([*result.assumes, *heard.assumes]))
        return replace(result, notices=tuple(dict.fromkeys(heard.notices)), assumes=assumes)

    return answer


def whole(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    """The value of the option `name`, which may also be written 1e6."""
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        number = least - 1
    if isinstance(value, bool) or number < least or (most is not None and number > most):
        span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{option(name)} is {quoted(value)}. Give a whole number {span}.")
    return number


def whole_or_none(value: Any, name: str, least: int = 1, most: int | None = None) -> int | None:
    return None if value is None else whole(value, name, least, most)


def one_of(choices: type[E], value: object, name: str) -> E:
    try:
        return choices(str(value).strip().lower())
    except ValueError:
        names = ", ".join(choice.value for choice in choices)
        raise InputError(f"{option(name)} is {quoted(value)}. Choose from {names}.") from None


def several(values: Any) -> tuple[Any, ...]:
    """Where a list is expected, one value or none will do."""
    if values is None:
        return ()
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)


def as_text(cards: Cards) -> str:
    return " ".join(map(str, several(cards)))


def state_text(state: State) -> str | None:
    """[12, 1, 4] is "12,1,4", and [[2, 4], []] is "2-4,"."""
    return None if state is None else ",".join("-".join(map(str, several(item))) for item in several(state))


def not_both(**values: object) -> None:
    if all(values.values()):
        first, second = (option(name.replace("_", "-")) for name in values)
        raise InputError(f"choose {first} or {second}, not both.")
