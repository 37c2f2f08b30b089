"""Errors as the page needs them: each with the field that it is about, so that the page can mark it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pipeline.errors import InputError, RunError

_MOST_PROBLEMS = 100


class Problem(BaseModel):
    message: str
    field: str | None = Field(default=None, description="Its path in the question, such as `table.lines.3.pays.4`.")


class Refusal(BaseModel):
    problems: list[Problem]


class FieldError(Exception):
    """Its arguments are Problems."""


@contextmanager
def marking(field: str) -> Iterator[None]:
    """Whatever is wrong inside is wrong with this field."""
    try:
        yield
    except InputError as error:
        raise FieldError(*(Problem(message=message, field=field) for message in error.problems)) from None


def refusal(status: int, *problems: str | Problem) -> Response:
    listed = [Problem(message=each) if isinstance(each, str) else each for each in problems[:_MOST_PROBLEMS]]
    return Response(Refusal(problems=listed).model_dump_json(), status, media_type="application/json")


def _explain(_: Request, error: Exception) -> Response:
    match error:
        case InputError() | FieldError():
            return refusal(422, *error.args)
        case RequestValidationError():
            places = [(each["msg"], ".".join(map(str, each["loc"][1:]))) for each in error.errors()]
            return refusal(422, *(Problem(message=f"{message}.", field=field) for message, field in places))
        case HTTPException():
            return refusal(error.status_code, error.detail)
    return refusal(500, str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}.")


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (InputError, FieldError, RequestValidationError, HTTPException, RunError, Exception), _explain
)
