"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from biogp.app import problems
from biogp.app.routes import datasets, health, jobs, models, page, studies
from biogp.app.service import Service


def make_api(service: Service) -> FastAPI:
    api: FastAPI = FastAPIOffline(
        title="biogp",
        summary="Upload a table, name a column, and get formulas from simplest to most accurate.",
        version=version("biogp"),
        responses=problems.RESPONSES,
        redoc_url=None,
    )
    api.state.service = service
    problems.install(api)
    for module in (jobs, datasets, models, studies, health):
        api.include_router(module.router)
    page.mount(api)
    return api
