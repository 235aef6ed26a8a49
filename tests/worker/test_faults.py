import signal

import psutil
import pytest

from support import ENDLESS, Deployment, until


@pytest.fixture
def deployment(servers, tmp_path):
    with Deployment(tmp_path, lease_seconds=2, **servers) as running:
        yield running


def alive(processes):
    return [
        each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE
    ]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_leaves_no_process_and_the_work_resumes(deployment, how):
    client = deployment.client
    jobs = [client.fit(wait=0, **ENDLESS).json() for _ in range(4)]
    for job in jobs[:2]:
        client.until_searching(job)
    started, family = client.job(jobs[0])["started_at"], deployment.worker.family()
    deployment.worker.stop(how)
    assert deployment.worker.popen.returncode == 0
    until(lambda: not alive(family), 5)
    assert "Traceback" not in deployment.worker.log.read_text()
    deployment.start()
    assert client.job(client.until_searching(jobs[0]))["started_at"] > started
