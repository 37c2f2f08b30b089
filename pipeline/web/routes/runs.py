"""Stored runs and their reports. These are the only files of the user's that the app reads."""

import mimetypes
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Request, Response

import pipeline as vp
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, RUN_ID, Store
from pipeline.web.reply import Answer, Question, Reply

router = APIRouter(tags=["Runs"])
reports = APIRouter(include_in_schema=False)


class RunAnswer(Answer):
    run_id: str
    started: str
    parts: list[str]


@router.get("/runs", response_model=list[RunAnswer])
def list_runs(reply: Reply) -> Any:
    sweeps = _store(reply.out).sweeps()
    return reply.page("runs.html", vp.list_runs(out=reply.out), sweeps=sweeps, out=reply.out)


class DiffQuestion(Question):
    before: str
    after: str


class ChangeAnswer(Answer):
    paytable_id: str
    rtp_before: float | None
    rtp_after: float | None


class DiffAnswer(Answer):
    added: list[ChangeAnswer]
    removed: list[ChangeAnswer]
    changed: list[ChangeAnswer]


@router.post("/diff", response_model=DiffAnswer)
def diff(question: DiffQuestion, reply: Reply) -> Any:
    return reply(vp.diff(question.before, question.after, out=reply.out))


@reports.get("/runs/{run_id}/{name}")
def report_file(
    run_id: Annotated[str, Path(pattern=f"^{RUN_ID.pattern}$")],
    name: Annotated[str, Path(pattern=r"^[a-z0-9]{1,32}\.(html|css|js)$")],
    request: Request,
) -> Response:
    content = (_store(request.app.state.out).find(run_id, None).folder / REPORT / name).read()
    if content is None:
        raise HTTPException(404, f"the report has no such page. Build it with `vpoker report --run {run_id}`.")
    return Response(content, media_type=mimetypes.guess_type(name)[0])


def _store(out: str) -> Store:
    return Store(Location.of(out))
