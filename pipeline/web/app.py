"""The routes, the guard and the files of the page, put together."""

import functools
import mimetypes
from collections import defaultdict
from importlib import metadata

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles

import pipeline as vp
from pipeline.pages.html import static_text
from pipeline.results import Row

from . import editor, practice, questions, routes
from .guard import Guard
from .problems import HANDLERS, Refusal
from .reply import TEMPLATES, Lane

FIRST_PAYTABLE = "jacks-or-better/9-6"

# Python takes these from Windows's registry, where a program may have made them text/plain. No browser runs that.
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def make_app(host: str, out: str) -> FastAPI:
    app = FastAPI(
        title="video-poker-pipeline",
        version=metadata.version("video-poker-pipeline"),
        description="An answer has the keys of its command's --json. With `Accept: text/html` it is a piece of a page.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # Both viewers load their scripts from another host.
        redoc_url=None,
        exception_handlers=HANDLERS,
    )
    app.state.out, app.state.lanes = out, defaultdict(Lane)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.add_middleware(Guard, host=host)
    for module in (editor, routes, practice):
        app.include_router(module.router, prefix="/api", responses={422: {"model": Refusal}})
    app.include_router(routes.reports)
    plain_document = app.openapi
    app.openapi = lambda: routes.with_answers(plain_document())  # type: ignore[method-assign]

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        known = {
            "features": vp.list_features(),
            "first": FIRST_PAYTABLE,
            "most_meters": questions.MAX_METERS,
            "usual_coin": questions.USUAL_DENOMINATION,
        }
        return HTMLResponse(TEMPLATES.get_template("app.html").render(known))

    @app.get("/api/progress/{ticket}", include_in_schema=False)
    async def progress(ticket: str) -> Row:
        """Of the question that was asked with this in its X-Ticket header."""
        for work in (work for lane in app.state.lanes.values() for work in lane.questions if work.ticket == ticket):
            return {"is_queued": not work.has_begun} | (work.progress._asdict() if work.progress else {})
        return {}

    @app.get("/shared/plotly.js", include_in_schema=False)
    def plotly() -> Response:
        return Response(_plotly(), media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})

    app.mount("/shared", StaticFiles(packages=[("pipeline.pages", "static")]))
    app.mount("/static", StaticFiles(packages=[("pipeline.web", "static")]))
    return app


@functools.cache
def _plotly() -> bytes:
    return static_text("plotly.js").encode()
