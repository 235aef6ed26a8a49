from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from biogp.engine.params.fit import FitParams
from biogp.engine.tables.table import Table
from biogp.store import attempts, datasets, jobs, models, resources, studies, workers
from biogp.store.resources import Request
from biogp.store.tables import Base, Job
from support import fit_frame, noisy_frame

EXPIRED, LONG = -1, 600


@pytest.fixture(scope="module")
def result():
    return fit_frame(noisy_frame(), max_evaluations=500)


@pytest.fixture
def submit(database):
    dataset = datasets.save(database, ["table"], [b"raw"], Table(noisy_frame()), Request())
    return lambda: jobs.submit(database, dataset.id, "y", FitParams(), Request()).id


def status(database, id):
    return resources.fetch(database, Job, id).status


def test_the_migrations_give_the_schema_of_the_tables(database):
    database.migrate()
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_dataset_of_many_chunks_comes_back_whole(database):
    frame = noisy_frame(300_000)
    dataset = datasets.save(database, ["large"], [], Table(frame), Request())
    assert datasets.load(database, dataset.id).frame.equals(frame)


def test_racing_workers_claim_each_job_once_oldest_first(database, submit):
    ids = [submit() for _ in range(21)]
    assert attempts.claim(database, LONG).job == ids[0]
    with ThreadPoolExecutor(8) as threads:
        claims = list(threads.map(lambda _: attempts.claim(database, LONG), range(30)))
    assert sorted(claim.job for claim in claims if claim) == ids[1:]


def test_a_worker_that_lost_its_lease_cannot_write(database, submit, result):
    id, stale = submit(), attempts.claim(database, EXPIRED)
    attempts.recover(database)
    fresh = attempts.claim(database, LONG)
    assert not attempts.beat(database, stale, LONG, None)
    attempts.finish(database, stale, result)
    attempts.fail(database, stale, "late")
    attempts.release(database, stale)
    assert (status(database, id), models.front(database, id)) == ("running", [])
    attempts.finish(database, fresh, result)
    assert len(models.front(database, id)) == len(result.models)


def test_a_heartbeat_keeps_the_job(database, submit):
    id, claim = submit(), attempts.claim(database, EXPIRED)
    assert attempts.beat(database, claim, LONG, None)
    attempts.recover(database)
    assert status(database, id) == "running"


def test_a_finished_job_never_changes(database, submit, result):
    id, claim = submit(), attempts.claim(database, EXPIRED)
    attempts.finish(database, claim, result)
    attempts.finish(database, claim, result)
    jobs.cancel(database, id)
    attempts.fail(database, claim, "late")
    attempts.recover(database)
    assert status(database, id) == "succeeded"
    assert len(models.front(database, id)) == len(result.models)


def test_three_lost_attempts_fail_a_job_and_planned_stops_use_none(database, submit):
    id = submit()
    for _ in range(5):
        attempts.release(database, attempts.claim(database, LONG))
    for expected in ("queued", "queued", "failed"):
        attempts.claim(database, EXPIRED)
        attempts.recover(database)
        assert status(database, id) == expected


def test_a_job_canceled_before_it_starts_never_runs(database, submit):
    jobs.cancel(database, id := submit())
    assert (status(database, id), attempts.claim(database, LONG)) == ("canceled", None)


@pytest.mark.parametrize("is_requeued_first", [True, False])
def test_a_canceled_job_that_lost_its_worker_ends_with_a_front(
    database, submit, result, is_requeued_first
):
    workers.report(database, "another", processes=1)
    id, lost = submit(), attempts.claim(database, LONG)
    attempts.beat(database, lost, EXPIRED, result.progress)
    if is_requeued_first:
        attempts.recover(database)
    jobs.cancel(database, id)
    attempts.recover(database)
    jobs.end_unwanted(database)
    again = attempts.claim(database, LONG)
    assert not attempts.beat(database, again, LONG, None)
    assert again.progress == result.progress.model_dump()
    assert resources.fetch(database, Job, id).progress == again.progress
    attempts.finish(database, again, result)
    assert status(database, id) == "canceled"
    assert len(models.front(database, id)) == len(result.models)


def test_with_no_worker_a_cancel_ends_a_requeued_job_and_keeps_its_progress(
    database, submit, result
):
    id, claim = submit(), attempts.claim(database, LONG)
    attempts.beat(database, claim, LONG, result.progress)
    attempts.release(database, claim)
    jobs.cancel(database, id)
    job = resources.fetch(database, Job, id)
    assert (job.status, job.progress) == ("canceled", result.progress.model_dump())


def test_a_canceled_job_stops_waiting_once_the_last_worker_is_gone(database, submit):
    workers.report(database, "last", processes=1)
    id, other = submit(), submit()
    attempts.release(database, attempts.claim(database, LONG))
    jobs.cancel(database, id)
    assert status(database, id) == "queued"
    workers.report(database, "last", processes=0)
    jobs.end_unwanted(database)
    assert (status(database, id), status(database, other)) == ("canceled", "queued")


def test_a_requeued_job_of_a_study_is_canceled_though_a_worker_is_alive(database, submit):
    workers.report(database, "alive", processes=1)
    dataset = resources.fetch(database, Job, single := submit()).dataset
    jobs.cancel(database, single)
    plan = {"dataset": dataset, "targets": ["y"], "variants": [{}], "repeats": 1}
    study = studies.submit(database, plan, [("y", FitParams(), None)], Request())
    attempts.release(database, claim := attempts.claim(database, LONG))
    studies.cancel(database, study.id, "study")
    assert status(database, claim.job) == "canceled"


def test_a_cancel_reaches_the_worker_and_its_models_are_kept(database, submit, result):
    id, claim = submit(), attempts.claim(database, LONG)
    jobs.cancel(database, id)
    assert not attempts.beat(database, claim, LONG, None)
    attempts.finish(database, claim, result)
    assert (status(database, id), len(models.front(database, id))) == (
        "canceled",
        len(result.models),
    )


def test_a_cancel_outranks_the_last_lost_attempt(database, submit):
    id = submit()
    for attempt in range(3):
        attempts.claim(database, EXPIRED)
        if attempt == 2:
            jobs.cancel(database, id)
        attempts.recover(database)
    assert status(database, id) == "canceled"


def test_a_single_job_is_claimed_before_an_older_studys(database, submit):
    dataset = resources.fetch(database, Job, first := submit()).dataset
    plan = {"dataset": dataset, "targets": ["y"], "variants": [{}], "repeats": 2}
    studies.submit(database, plan, [("y", FitParams(), None)], Request())
    second = submit()
    assert [attempts.claim(database, LONG).job for _ in range(2)] == [first, second]
