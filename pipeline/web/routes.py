"""The routes that answer a question, those that write its result as a file, and those of stored runs."""

import mimetypes
from dataclasses import fields, is_dataclass
from fractions import Fraction
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from fastapi import APIRouter, HTTPException, Path, Request, Response

import pipeline as vp
from pipeline.results import NOT_A_KEY, Row
from pipeline.store.location import Location
from pipeline.store.runs import REPORT, RUN_ID, Store

from .questions import QUESTIONS, ChartQuestion, FloorQuestion, ParQuestion
from .reply import Reply

router = APIRouter()
reports = APIRouter(include_in_schema=False)

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", Fraction: "number", str: "string"}


def _add_route(path: str, kind: Any) -> None:
    @router.post(f"/{path}", name=path, description=kind.__doc__, response_model=None)
    def answer(question: kind, reply: Reply) -> Any:
        return reply(question.answer(reply))


for _row in QUESTIONS.items():
    _add_route(*_row)


def with_answers(document: Row) -> Row:
    """The OpenAPI document, with each answer's schema. That comes from its result, and so loads every question."""
    for path, kind in QUESTIONS.items():
        content = document["paths"][f"/api/{path}"]["post"]["responses"]["200"]["content"]
        content["application/json"]["schema"] = _schema(get_type_hints(kind.answer)["return"])
    return document


def _schema(kind: Any) -> Row:
    members = get_args(kind)
    if get_origin(kind) in (Union, UnionType):
        return {"anyOf": [_schema(members[0]), {"type": "null"}]} if NoneType in members else _schema(members[0])
    if get_origin(kind) is tuple:
        return {"type": "array", "items": _schema(members[0])}
    if is_dataclass(kind) and kind is not vp.Result:
        hints = get_type_hints(kind)
        keys = {each.name: _schema(hints[each.name]) for each in fields(kind) if each.metadata != NOT_A_KEY}
        return {"type": "object", "properties": keys}
    return {"type": _JSON_TYPES[kind]} if kind in _JSON_TYPES else {}


def _download(name: str, content: bytes | str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, headers=headers, media_type=mimetypes.guess_type(name)[0])


@router.post("/par.{kind}")
def write_par_sheet(kind: Literal["xlsx", "html"], question: ParQuestion, reply: Reply) -> Response:
    sheet = question.answer(reply)
    return _download(f"par.{kind}", sheet.to_xlsx() if kind == "xlsx" else sheet.to_html())


@router.post("/floor.xlsx")
def write_floor(question: FloorQuestion, reply: Reply) -> Response:
    return _download("floor.xlsx", question.answer(reply).to_xlsx())


@router.post("/chart-files")
def write_chart(question: ChartQuestion, reply: Reply) -> dict[str, str]:
    """The `text` is to edit, and to give to `--chart`. The `html` is a card that prints on one sheet."""
    chart = question.answer(reply)
    return {"text": chart.text, "html": chart.html}


@router.get("/runs")
def list_runs(reply: Reply) -> Any:
    sweeps = Store(Location.of(reply.out)).sweeps()
    return reply.page("runs.html", vp.list_runs(out=reply.out), sweeps=sweeps, out=reply.out)


@reports.get("/runs/{run_id}/{name}")
def report_file(
    run_id: Annotated[str, Path(pattern=f"^{RUN_ID.pattern}$")],
    name: Annotated[str, Path(pattern=r"^[a-z0-9]{1,32}\.(html|css|js)$")],
    request: Request,
) -> Response:
    """These are the only files of the user's that the app reads."""
    content = (Store(Location.of(request.app.state.out)).find(run_id, None).folder / REPORT / name).read()
    if content is None:
        raise HTTPException(404, f"the report has no such page. Build it with `vpoker report --run {run_id}`.")
    return Response(content, media_type=mimetypes.guess_type(name)[0])
