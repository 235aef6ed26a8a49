import pytest
from example_meter import BASELINE, METER, WEATHER

from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.buildings.savings.reckon import savings as reckon
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.store import attempts, datasets, jobs, models, savings
from biogp.store.resources import Request
from timed import table_of


@pytest.fixture
def model(database):
    table = table_of(METER, WEATHER)
    params = FitParams(**BASELINE, algorithm="change_point", split={"method": "blocks"})
    result = fit(table, "kwh", params)
    dataset = datasets.save(database, ["meter"], [b""], table, Request())
    job = jobs.submit(database, dataset.id, "kwh", result.params, Request())
    attempts.finish(database, attempts.claim(database, 60), result)
    return models.load(database, models.front(database, job.id)[0]["id"])


@pytest.fixture
def found(database, model):
    own = models.fit_of(database, model)
    return reckon(own, own.source, SavingsParams(accept=["fit"]))


def test_a_refit_that_loses_a_race_takes_the_winners_row(database, model, found):
    describe, winners = found.baseline.as_model, []

    def overtaken():
        found.baseline.as_model = describe
        winners.append(models.as_applied(database, model, found.baseline))
        return describe()

    found.baseline.as_model = overtaken
    assert [models.as_applied(database, model, found.baseline)] == winners != [model.id]


def test_too_many_rows_are_not_kept(database, model, found, monkeypatch):
    monkeypatch.setattr(savings, "MOST_ROWS", 366)
    assert len(savings.rows(database, savings.save(database, found, Request(), model).id)) == 366
    monkeypatch.setattr(savings, "MOST_ROWS", 365)
    saving = savings.save(database, found, Request(), model)
    assert savings.rows(database, saving.id) is None
