"""The routes, the guard and the files of the page, put together."""

import functools
from importlib import metadata

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles

import pipeline as vp
from pipeline.report.templating import static_text
from pipeline.web.guard import Guard
from pipeline.web.problems import HANDLERS, Refusal
from pipeline.web.reply import TEMPLATES
from pipeline.web.routes import design, high_low, paytables, practice, risk, runs, strategy

FIRST_PAYTABLE = "jacks-or-better/9-6"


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
    app.state.out = out
    app.add_middleware(Guard, host=host)
    for module in (paytables, strategy, risk, practice, design, high_low, runs):
        app.include_router(module.router, prefix="/api", responses={422: {"model": Refusal}})
    app.include_router(runs.reports)

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        known = {"features": vp.list_features(), "first": FIRST_PAYTABLE, "most_meters": design.MAX_METERS}
        return HTMLResponse(TEMPLATES.get_template("app.html").render(known))

    @app.get("/shared/plotly.js", include_in_schema=False)
    def plotly() -> Response:
        return Response(_plotly(), media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})

    app.mount("/shared", StaticFiles(packages=[("pipeline.report", "static")]))
    app.mount("/static", StaticFiles(packages=[("pipeline.web", "static")]))
    return app


@functools.cache
def _plotly() -> bytes:
    return static_text("plotly.js").encode()
