"""Errors as the page needs them: in plain words, each with the field that it is about."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pipeline.errors import InputError, RunError, about, field_of, quoted
from pipeline.games.variant import NO_FEATURE
from pipeline.notices import WithdrawnError
from pipeline.spelling import option
from pipeline.web.reply import TEMPLATES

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


class FieldProblem(BaseModel, frozen=True):
    message: str
    field: str | None = Field(default=None, description="Its path in the question, such as `table.lines.3.pays.4`.")


class Refusal(BaseModel):
    problems: list[FieldProblem]


def refusal(status: int, *problems: str) -> Response:
    listed = list(dict.fromkeys(map(_for_page, problems)))[:_MOST_PROBLEMS]
    return Response(Refusal(problems=listed).model_dump_json(), status, media_type="application/json")


def _for_page(problem: str) -> FieldProblem:
    """One passes an option to a command, but chooses it on a page."""
    field = field_of(problem) or ("table.feature" if option("feature", NO_FEATURE) in problem else None)
    message = re.sub(r"\b[Pp]ass (?=“)", lambda verb: "Choose " if verb[0].istitle() else "choose ", problem)
    if rule := _ABOUT_A_RULE.match(message):
        field = ".".join(filter(None, ["table.rules", str(int(rule[1]) - 1), rule[2]]))
    return FieldProblem(message=message.replace(' or write feature = "none"', ""), field=field)


def _in_plain_words(error: Mapping[str, Any]) -> str:
    words = _PLAIN_WORDS.get(error["type"])
    message = words.format(typed=quoted(error["input"]), **error.get("ctx", {})) if words else f"{error['msg']}."
    return about(".".join(map(str, error["loc"][1:])), message)


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case InputError():
            status, problems = 422, error.problems
        case RequestValidationError():
            status, problems = 422, tuple(map(_in_plain_words, error.errors()))
        case HTTPException():
            status, problems = error.status_code, (error.detail,)
        case WithdrawnError():
            status, problems = 408, ("the question was withdrawn.",)
        case _:
            status, problems = (
                500,
                (str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}.",),
            )
    if not request.url.path.startswith("/api/") and "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(TEMPLATES.get_template("refused.html").render(messages=problems), status)
    return refusal(status, *problems)


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (InputError, RequestValidationError, HTTPException, WithdrawnError, RunError, Exception), _explain
)
