"""The rows of a request, read for a stored model."""

from biogp.app.http import dossiers
from biogp.app.http.row_requests import NewFiles, NewRows
from biogp.engine.common.problems import InputError
from biogp.engine.inputs.source import Source
from biogp.engine.model import replay
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import UNKNOWN, from_records
from biogp.engine.tables.table import Table
from biogp.store import datasets
from biogp.store.database import Database
from biogp.store.models import StoredModel


def source_of(given: NewRows | NewFiles, model: StoredModel, database: Database) -> Source:
    """The rows, read as the model's own were."""
    if isinstance(given, NewFiles) and given.file:
        return replay.from_files(model.recipe, given.files, *given.for_model(model.recipe))
    if isinstance(given, NewRows) and given.rows:
        return replay.from_records(model.recipe, given.rows)
    return _from_dataset(given.dataset or model.dataset, model, database)


def files_of(given: NewRows | NewFiles, model: StoredModel, database: Database) -> list[str]:
    """The names of the files that the rows came from. Rows in JSON have none."""
    if isinstance(given, NewFiles) and given.file:
        return [name[: datasets.MAX_NAME] for name in given.names]
    if isinstance(given, NewRows) and given.rows:
        return []
    return dossiers.files_of(database, given.dataset or model.dataset)


def weather_of(given: NewRows | NewFiles, database: Database) -> Table:
    """A typical year is read on its own evidence, since it has another source than the fit's."""
    if isinstance(given, NewFiles) and given.file:
        return given.weather()
    if isinstance(given, NewRows) and given.rows:
        return from_records(given.rows, ReadOptions(), UNKNOWN)
    if given.dataset:
        return datasets.load(database, given.dataset)
    raise InputError("Give a typical year's weather, as a `file`, a `dataset` or `rows`.")


def _from_dataset(id: str, model: StoredModel, database: Database) -> Source:
    """Another dataset's columns were guessed at without the model, so its files are read again."""
    if id != model.dataset:
        files, origin = datasets.originals(database, id)
        if files:
            return replay.from_upload(model.recipe, files, origin)
    return replay.from_tables(model.recipe, [datasets.load(database, id)])
