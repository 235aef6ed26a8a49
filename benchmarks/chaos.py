"""200 jobs under 30 seeded faults, on real processes, Redis and Postgres."""

import argparse
import random
import signal
import time
from collections import Counter

import httpx
import redis as redis_client

from benchmarks.services import service
from tests.support import fit_frame, kill, noisy_frame

LEASE_SECONDS, SEEDS = 2, 10
PARAMS = {"max_evaluations": 100_000}


def faults(deployment, redis, postgres, chance: random.Random) -> dict:
    def freeze() -> None:
        kill(family := deployment.worker.family(), signal.SIGSTOP)
        time.sleep(2 * LEASE_SECONDS)
        kill(family, signal.SIGCONT)

    def restart(server, stop) -> None:
        stop()
        time.sleep(chance.uniform(0, 3))
        server.start()

    return {
        "kill a pool process": lambda: kill(deployment.worker.pool()[:1]),
        "kill the worker": lambda: restart(deployment, deployment.worker.crash),
        "stop the worker": lambda: restart(deployment, deployment.worker.stop),
        "freeze the worker": freeze,
        "kill the API": lambda: restart(deployment, deployment.api.crash),
        "kill Redis": lambda: restart(redis, redis.crash),
        "flush Redis": lambda: redis_client.from_url(redis.url).flushall(),
        "restart Postgres": lambda: restart(postgres, postgres.stop),
    }


def submit(client, index: int) -> dict:
    """As a careful client would: again and again, under one key."""
    while True:
        try:
            key = {"Idempotency-Key": str(index)}
            return (
                client.fit(wait=0, headers=key, seed=index % SEEDS, **PARAMS)
                .raise_for_status()
                .json()
            )
        except httpx.HTTPError:
            time.sleep(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--faults", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    chance = random.Random(given.seed)
    expected = [
        [each.expression for each in fit_frame(noisy_frame(), seed=seed, **PARAMS).models]
        for seed in range(SEEDS)
    ]
    with service(True, lease_seconds=LEASE_SECONDS) as (deployment, servers):
        client, kinds, jobs = deployment.client, faults(deployment, **servers, chance=chance), []
        plan = chance.sample((list(kinds) * given.faults)[: given.faults], given.faults)
        for done, name in enumerate(plan, 1):
            jobs += [
                submit(client, index)
                for index in range(len(jobs), given.jobs * done // given.faults)
            ]
            time.sleep(chance.uniform(0.5, 2))
            kinds[name]()
        outcomes = Counter()
        for index, job in enumerate(jobs):
            status = client.job(job, wait=100)["status"]
            is_same = [model["expression"] for model in client.front(job)] == expected[
                index % SEEDS
            ]
            outcomes[f"{status}, {'the same' if is_same else 'other'} models"] += 1
        stored = len(client.json("/v1/jobs?limit=1000")["items"]) - 1
        again = deployment.worker.log.read_text().count("started, attempt") - 1 - len(jobs)
    print(
        f"faults: {dict(Counter(plan))}\njobs: {dict(outcomes)}; {stored} stored; "
        f"{again} attempts repeated"
    )


if __name__ == "__main__":
    main()
