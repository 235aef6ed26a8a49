import pytest

from biogp.engine.search.progress import Progress
from biogp.store.attempts import Claim
from biogp.worker.heartbeat import CATCH_UP_SECONDS, Heartbeat
from support import until


def progress(evaluations, seconds=0.1):
    return Progress(fraction=0, generation=1, evaluations=evaluations, seconds=seconds, front=[])


@pytest.fixture
def unwanted(database):
    """Of a second attempt that was told to stop. The first came to 1,000 evaluations."""
    claim = Claim("gone", 2, "dataset", "y", {}, progress=progress(1000).model_dump())
    with Heartbeat(database, claim, lease_seconds=60) as heartbeat:
        until(lambda: not heartbeat.observe(progress(5000)))
        yield heartbeat


def test_a_job_that_started_again_stops_once_it_has_caught_up_or_had_its_time(unwanted):
    assert unwanted.observe(progress(999))
    assert not unwanted.observe(progress(1000))
    assert not unwanted.observe(progress(999, seconds=CATCH_UP_SECONDS))
