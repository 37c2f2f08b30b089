"""Taking turns to work, and giving an answer in the form that was asked for."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

import jinja2
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict

from pipeline import notices
from pipeline.report.blocks import Block
from pipeline.report.templating import new_environment
from pipeline.results import Result, plain
from pipeline.views import describe

TEMPLATES = new_environment(jinja2.PackageLoader(__package__))

_MOST_WORKING, _MOST_WAITING = 2, 30  # For each route.


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=200)


class Answer(BaseModel):
    """These are the keys to rely on. It also has all the others that the command prints."""

    model_config = ConfigDict(extra="allow")


@dataclass
class _Lane:
    """Each route has its own, so that slow work on one page never holds up another."""

    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_MOST_WORKING))
    requests: int = 0


_lanes: defaultdict[Any, _Lane] = defaultdict(_Lane)


@dataclass(frozen=True)
class Replier:
    wants_html: bool
    notices: list[str]
    out: str  # The folder of runs.

    def __call__(self, result: Result, blocks: Iterable[Block] | None = None) -> Any:
        """The result as JSON, or else as its view shows it, unless other `blocks` are given."""
        return self.page("answer.html", result, blocks=describe(result) if blocks is None else blocks)

    def page(self, template: str, result: Any, **more: Any) -> Any:
        if not self.wants_html:
            return plain(result)
        told = list(dict.fromkeys(self.notices))
        return HTMLResponse(TEMPLATES.get_template(template).render(result=result, notices=told, **more))


async def _take_turn(request: Request) -> AsyncIterator[Replier]:
    lane = _lanes[request.app, request.scope["endpoint"]]
    if lane.requests >= _MOST_WORKING + _MOST_WAITING:
        raise HTTPException(429, "too many questions of this kind are waiting. Ask again in a moment.")
    lane.requests += 1
    try:
        async with lane.turns:
            if await request.is_disconnected():  # The user has typed on.
                raise HTTPException(408, "the question was withdrawn.")
            with notices.collected() as (told, _):
                yield Replier("text/html" in request.headers.get("accept", ""), told, request.app.state.out)
    finally:
        lane.requests -= 1


Reply = Annotated[Replier, Depends(_take_turn, scope="function")]
