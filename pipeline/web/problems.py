"""Errors as the page needs them: in plain words, each with the field that it is about."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pipeline.errors import InputError, RunError, about, field_of, quoted
from pipeline.notices import WithdrawnError

from .reply import TEMPLATES

_MOST_PROBLEMS = 100
_OF_THE_TABLE = ("feature", "plays", "rules.", "counters.")  # A question has these under `table`.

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
    field = field_of(problem)
    return FieldProblem(message=problem, field=f"table.{field}" if field and field.startswith(_OF_THE_TABLE) else field)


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
