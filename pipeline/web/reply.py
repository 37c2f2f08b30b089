"""Taking turns to work, and giving an answer in the form that was asked for."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any

import jinja2
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, BeforeValidator, ConfigDict

from pipeline import notices
from pipeline.paytable.amounts import plain_digits
from pipeline.questions.options import OPTIONS
from pipeline.results import Result, plain
from pipeline.runs.report.templating import report_environment

TEMPLATES = report_environment(jinja2.PackageLoader(__package__))

_MOST_WORKING, _MOST_WAITING = 2, 30  # For each route.


def _without_commas(value: Any) -> Any:
    return plain_digits(value, "this number") if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_without_commas)]  # As a person types it: "2,000".


def _with_help(schema: dict[str, Any]) -> None:
    for name, described in schema["properties"].items():
        if name in OPTIONS:
            described.setdefault("description", OPTIONS[name].help)


class Form(BaseModel):
    """What a page sends. A field that has an option's name has its help too."""

    model_config = ConfigDict(extra="forbid", str_max_length=200, json_schema_extra=_with_help)


@dataclass(eq=False)
class OpenQuestion:
    """A question that has been asked and not yet answered."""

    ticket: str | None  # The asker's own name for it, by which to ask how it is going.
    hung_up: asyncio.Task[None]
    has_begun: bool = False
    progress: notices.Progress | None = None

    def watch(self, progress: notices.Progress) -> None:
        self.progress = progress
        if self.hung_up.done():
            raise notices.WithdrawnError


@dataclass
class Lane:
    """Each route has its own, so that slow work on one page never holds up another."""

    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_MOST_WORKING))
    questions: set[OpenQuestion] = field(default_factory=set)

    @asynccontextmanager
    async def turn(self, work: OpenQuestion) -> AsyncIterator[None]:
        """A question that is withdrawn while it waits gives up its place at once."""
        if len(self.questions) >= _MOST_WORKING + _MOST_WAITING:
            raise HTTPException(429, "too many questions of this kind are waiting. Ask again in a moment.")
        self.questions.add(work)
        turn = asyncio.create_task(self.turns.acquire())
        try:
            await asyncio.wait([turn, work.hung_up], return_when=asyncio.FIRST_COMPLETED)
            if work.hung_up.done():
                raise notices.WithdrawnError
            work.has_begun = True
            yield
        finally:
            self.questions.remove(work)
            if not turn.cancel():
                self.turns.release()


@dataclass
class Replier:
    wants_html: bool
    notices: list[str]
    out: str  # The folder of runs.
    template: str = "answer.html"
    more: dict[str, Any] = field(default_factory=dict)  # For that template.
    shown: Sequence[Any] = ()  # The results on the page, where it has more than the answer.

    def __call__(self, result: Result) -> Any:
        """The result as JSON, or else as its layout shows it."""
        blocks = (block for each in self.shown or [result] for block in each.blocks())
        return self.page(self.template, result, blocks=blocks, **self.more)

    def page(self, template: str, result: Any, **more: Any) -> Any:
        if not self.wants_html:
            return JSONResponse(plain(result))
        told = list(dict.fromkeys(self.notices))
        return HTMLResponse(TEMPLATES.get_template(template).render(result=result, notices=told, **more))


async def _take_turn(request: Request) -> AsyncIterator[Replier]:
    state = request.app.state
    work = OpenQuestion(request.headers.get("x-ticket"), asyncio.create_task(_until_hung_up(request)))
    try:
        async with state.lanes[request.scope["endpoint"]].turn(work):
            with notices.collected() as (told, _), notices.watched(work.watch):
                yield Replier("text/html" in request.headers.get("accept", ""), told, state.out)
    finally:
        work.hung_up.cancel()


async def _until_hung_up(request: Request) -> None:
    """The question's body has been read by now."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


Reply = Annotated[Replier, Depends(_take_turn, scope="function")]
