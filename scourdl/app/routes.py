"""The server's application, and the addresses that the page calls."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from scourdl.app import bridges, draft_files, lists, page, tabs
from scourdl.app.api import TypedSite, api, model_named
from scourdl.app.draft import Draft
from scourdl.app.form import System
from scourdl.app.guard import Guard, refusal
from scourdl.app.menus import menus
from scourdl.app.uploads import BridgesFile, Format, SitesFile, attachment, table_file
from scourdl.bridges.labels import NoKindError
from scourdl.commands.bridge import is_plan
from scourdl.errors import InputError
from scourdl.pipeline.model import Model


class Form(TypedSite):
    system: System
    against: str | None = None
    confirm: list[str] = Field(default_factory=list)


class Drafts(BaseModel):
    bridges: list[Draft] = Field(min_length=1)
    system: System = "si"


def create_app(models: Mapping[str, Model], host: str = "127.0.0.1") -> FastAPI:
    """Return the page and the API for these models. No request can open another."""
    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(title="scourdl", version=version("scourdl"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, host=host)
    app.mount("/static", StaticFiles(packages=[("scourdl.app", "static")]))
    for error in (InputError, RequestValidationError, HTTPException):
        app.add_exception_handler(error, _refuse)
    app.include_router(api(models), prefix="/api")
    app.include_router(_site_page(models), include_in_schema=False)
    app.include_router(_bridge_page(models), include_in_schema=False)
    return app


def _site_page(models: Mapping[str, Model]) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def calculator(model: str | None = None) -> HTMLResponse:
        first = next(iter(tabs.by_structure(models).values()))[0]
        return HTMLResponse(page.calculator(models, model_named(models, model or first)))

    @router.post("/result")
    def result(sent: Form) -> page.Result:
        name = model_named(models, sent.model)
        return page.result(models, name, sent.site, sent.system, sent.against, sent.confirm)

    @router.get("/example")
    def example(model: str, system: System) -> Response:
        table = lists.example_list(models[model_named(models, model)], system)
        return attachment(table_file(table, "csv"), "sites.csv")

    @router.post("/list")
    def listed(upload: SitesFile, model: str, format: Format) -> Response:
        answer = lists.answer_list(tabs.rivals(models, model_named(models, model)), upload)
        table = lists.for_reading(answer.table, answer.sites.source.shape[1])
        content = table_file(table, format, answer.sites.dialect)
        return attachment(content, f"answers.{format}", lists.list_summary(answer))

    return router


def _bridge_page(models: Mapping[str, Model]) -> APIRouter:
    router = APIRouter()

    @router.get("/bridge")
    def whole_bridge() -> HTMLResponse:
        return HTMLResponse(page.bridge(models))

    @router.post("/bridge-fields")
    def fields(draft: Draft) -> HTMLResponse:
        return HTMLResponse(page.bridge_fields(draft))

    @router.post("/bridge-sheet")
    def sheet(sent: Drafts) -> page.Result:
        return page.bridge_sheet(sent.bridges[0], sent.system)

    @router.post("/bridge-ranking")
    def ranking(sent: Drafts) -> HTMLResponse:
        return HTMLResponse(page.bridge_ranking(sent.bridges, sent.system))

    @router.post("/bridge-table")
    def save(sent: Drafts, format: Format) -> Response:
        content = table_file(draft_files.table_of(sent.bridges), format)
        return attachment(content, f"bridges.{format}")

    @router.post("/bridge-open")
    def open_file(upload: BridgesFile) -> draft_files.Opened:
        with upload.as_file() as path:
            return draft_files.open_file(path, upload.keys, upload.approach)

    @router.post("/bridge-answers")
    def answers(upload: BridgesFile, format: Format) -> Response:
        if is_plan(upload.name):
            raise InputError("A HEC-RAS plan holds no grain sizes. Open it, and fill them in.")
        result = bridges.answer_table(upload)
        table = lists.for_reading(result.foundations)
        content = table_file(table, format, result.totals.elements.dialect)
        return attachment(content, f"foundations.{format}", bridges.table_summary(result))

    return router


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.detail, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 422)
    if isinstance(error, NoKindError):
        return refusal(
            "This is no table of bridges: it has no column 'kind'. See the example.", 422
        )
    more = {"errors": getattr(error, "errors", None), "menus": list(map(asdict, menus(error)))}
    stated = {key: value for key, value in more.items() if value}
    return refusal(str(error), 422, getattr(error, "field", ""), **stated)
