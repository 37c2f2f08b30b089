"""Errors as the page needs them: in plain words, each with the field that it is about."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pipeline.errors import InputError, RunError, quoted
from pipeline.games.variant import NO_FEATURE
from pipeline.notices import WithdrawnError
from pipeline.spelling import option
from pipeline.web.reply import TEMPLATES

FieldOf = Callable[[str], str | None]

_MOST_PROBLEMS = 100
_ABOUT_A_RULE = re.compile(r"rule (\d+)(?: \(.*?\))?: (?:`(\w+)`:? )?")  # In reading it, or later in solving it.

# By the type of pydantic's error. Any other is a program's mistake, and keeps pydantic's words.
_PLAIN_WORDS = {
    "missing": "fill this in.",
    "int_parsing": "{typed} is not a whole number.",
    "int_from_float": "{typed} is not a whole number.",
    "int_parsing_size": "this number is too large.",
    "greater_than_equal": "give {ge:,} or more.",
    "less_than_equal": "give at most {le:,}.",
    "string_too_long": "this has more than {max_length:,} characters, which is the app's limit.",
    "too_long": "there are {actual_length:,} of these, and the app takes {max_length:,}.",
    "string_unicode": "this has a broken character. Type it again.",
}


class FieldProblem(BaseModel):
    message: str
    field: str | None = Field(default=None, description="Its path in the question, such as `table.lines.3.pays.4`.")


class Refusal(BaseModel):
    problems: list[FieldProblem]


class FieldError(Exception):
    """Its arguments are FieldProblems."""


class Marks:
    """Gathers the problems of several fields, so that all are marked at once."""

    def __init__(self) -> None:
        self._found: list[FieldProblem] = []

    @contextmanager
    def gather(self, field: str, field_of: FieldOf = lambda _: None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            found = (FieldProblem(message=message, field=field_of(message) or field) for message in error.problems)
            self._found += [problem for problem in found if problem not in self._found]

    def raise_any(self) -> None:
        if self._found:
            raise FieldError(*self._found)


@contextmanager
def marking(field: str, field_of: FieldOf = lambda _: None) -> Iterator[None]:
    """Whatever is wrong inside is wrong with this field, unless `field_of` knows better from its message."""
    marks = Marks()
    with marks.gather(field, field_of):
        yield
    marks.raise_any()


def refusal(status: int, *problems: str | FieldProblem) -> Response:
    listed = [_for_page(each) for each in problems[:_MOST_PROBLEMS]]
    return Response(Refusal(problems=listed).model_dump_json(), status, media_type="application/json")


def _for_page(problem: str | FieldProblem) -> FieldProblem:
    """One passes an option to a command, but chooses it on a page."""
    if isinstance(problem, str):
        problem = FieldProblem(
            message=problem, field="table.feature" if option("feature", NO_FEATURE) in problem else None
        )
    message = re.sub(r"\b[Pp]ass (?=“)", lambda verb: "Choose " if verb[0].istitle() else "choose ", problem.message)
    field = problem.field
    if rule := _ABOUT_A_RULE.match(message):
        field = ".".join(filter(None, ["table.rules", str(int(rule[1]) - 1), rule[2]]))
    return FieldProblem(message=message.replace(' or write feature = "none"', ""), field=field)


def _in_plain_words(error: Mapping[str, Any]) -> FieldProblem:
    words = _PLAIN_WORDS.get(error["type"])
    message = words.format(typed=quoted(error["input"]), **error.get("ctx", {})) if words else f"{error['msg']}."
    return FieldProblem(message=message, field=".".join(map(str, error["loc"][1:])))


def _explain(request: Request, error: Exception) -> Response:
    status, problems = _causes(error)
    if not request.url.path.startswith("/api/") and "text/html" in request.headers.get("accept", ""):
        messages = [_for_page(each).message for each in problems]
        return HTMLResponse(TEMPLATES.get_template("refused.html").render(messages=messages), status)
    return refusal(status, *problems)


def _causes(error: Exception) -> tuple[int, list[str | FieldProblem]]:
    match error:
        case InputError() | FieldError():
            return 422, list(error.args)
        case RequestValidationError():
            return 422, list(map(_in_plain_words, error.errors()))
        case HTTPException():
            return error.status_code, [error.detail]
        case WithdrawnError():
            return 408, ["the question was withdrawn."]
    return 500, [str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}."]


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (InputError, FieldError, RequestValidationError, HTTPException, WithdrawnError, RunError, Exception), _explain
)
