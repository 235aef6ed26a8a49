"""Reading the models that jobs stored."""

import zlib
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from biogp.engine.data.recipe import Recipe
from biogp.engine.data.split import Parts
from biogp.engine.data.table import Table
from biogp.engine.problems import InputError
from biogp.store import datasets, resources
from biogp.store.database import Database
from biogp.store.tables import Job, Json, Model


@dataclass(frozen=True)
class StoredModel:
    job: str
    expression: str
    recipe: Recipe


def front(database: Database, job: str) -> list[Json]:
    with database.read() as session:
        resources.get(session, Job, job)
        return list(
            session.scalars(select(Model.content).filter_by(job=job).order_by(Model.position))
        )


def load(database: Database, id: str) -> StoredModel:
    with database.read() as session:
        model = resources.get(session, Model, id)
        if model.content["expression"] is None:
            raise InputError(
                "This model is a network, kept only as a yardstick: it has errors, but no formula."
            )
        recipe = session.scalar(select(Job.recipe).filter_by(id=model.job))
    return StoredModel(model.job, model.content["expression"], Recipe.model_validate(recipe))


def fitted_rows(database: Database, model: StoredModel) -> tuple[Table, Parts]:
    """The table that a model was fitted on, and the part that each of its rows played."""
    with database.read() as session:
        job = resources.get(session, Job, model.job)
        parts = np.frombuffer(zlib.decompress(job.parts or b""), np.int8)
    return datasets.load(database, job.dataset), parts
