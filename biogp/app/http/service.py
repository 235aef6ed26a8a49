"""What every route needs, and the headers that several share."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from io import BufferedIOBase
from typing import Annotated, cast

from fastapi import Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from biogp.app.http.statuses import Statuses
from biogp.app.http.watcher import Watcher
from biogp.engine.tables.content import Content, opened
from biogp.store import jobs, resources, studies
from biogp.store.database import Database
from biogp.store.settings import Settings
from biogp.store.tables import UNFINISHED, Resource, Status, Study

MAX_WAIT_SECONDS = 3600
CANCEL_SECONDS = 60  # that a cancel waits: longer than a lease, in case the worker is dead
LIGHT_JOBS = 500  # the API sums up so many itself. A portfolio's take 60 KB of memory each


class HeavyError(Exception):
    """A call that is light as a rule has turned out not to be. A helper process answers it."""


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    wake: Callable[[int], None]  # workers, for so many jobs
    watcher: Watcher
    is_apart: bool = False  # in a helper process
    statuses: Statuses = field(default_factory=Statuses)

    def once[Row: Resource](
        self,
        table: type[Row],
        key: str | None,
        identity: Iterable[str | Content],
        create: Callable[[resources.Request], Row],
    ) -> Row:
        """What `create` stores, or what it stored for the same `Idempotency-Key` and `identity`."""
        digest = hashlib.sha256()
        if key is not None:
            for part in identity:
                file = opened(part.encode() if isinstance(part, str) else part)
                digest.update(hashlib.file_digest(cast(BufferedIOBase, file), "sha256").digest())
        request = resources.Request(self.database.owner or "", key, digest.hexdigest())
        return resources.once(self.database, table, request, lambda: create(request))

    def check_room(self, count: int) -> None:
        jobs.check_room(self.database, count, self.settings.max_queued_jobs)

    def check_light(self, *ids: str) -> None:
        """Before the jobs of these studies or portfolios are read."""
        if not self.is_apart and studies.have_more_jobs(self.database, ids, LIGHT_JOBS):
            raise HeavyError

    async def study_after(self, seconds: float, id: str, kind: studies.Kind) -> Study:
        """A study or a portfolio once it has ended, or as it stands after that many seconds."""
        study = await run_in_threadpool(studies.fetch, self.database, id, kind)
        if seconds:
            await self.watcher.wait(id, seconds)
            study = await run_in_threadpool(studies.fetch, self.database, id, kind)
        await run_in_threadpool(self.check_light, id)
        return study


def accepted[Answer](answer: Answer, location: str, status: Status, response: Response) -> Answer:
    """A repeat of a submission may find that its work has ended."""
    response.headers["Location"] = location
    response.status_code = 202 if status in UNFINISHED else 200
    return answer


async def _service(request: Request) -> Service:
    """The service as the caller's key sees it."""
    service: Service = request.app.state.service
    return replace(service, database=replace(service.database, owner=request.scope["owner"]))


async def _wait(
    prefer: Annotated[
        list[str] | None,
        Header(description="`wait=60` holds the answer until the work ends, for up to 60 s."),
    ] = None,
) -> float:
    match = re.search(r'\bwait\s*=\s*"?([0-9]+(\.[0-9]+)?)', ",".join(prefer or ()), re.I)
    return min(float(match[1]), MAX_WAIT_SECONDS) if match else 0


ServiceOf = Annotated[Service, Depends(_service)]
Wait = Annotated[float, Depends(_wait)]
MAY_WAIT = Depends(_wait)  # for the docs of a submission. The middleware `Apart` does the waiting
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[str | None, Query(pattern="^[0-9a-f]{24}$", description="A page's `next`.")]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=255, description="A repeat with the same key gets the first one's answer."),
]
