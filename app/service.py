"""What every route needs, and the headers that several share."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Header, Query, Request

from biogp.app.watcher import Watcher
from biogp.store import resources
from biogp.store.database import Database
from biogp.worker.queue import Bell

MAX_WAIT_SECONDS = 3600


@dataclass
class Service:
    database: Database
    bell: Bell
    watcher: Watcher = field(init=False)

    def __post_init__(self) -> None:
        self.watcher = Watcher(self.database)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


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
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[str | None, Query(pattern="^[0-9a-f]{24}$", description="A page's `next`.")]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=255, description="A repeat with the same key gets the first one's answer."),
]


def request_of(key: str | None, *body: str | bytes) -> resources.Request:
    if key is None:
        return resources.Request()
    digest = hashlib.sha256()
    for part in body:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return resources.Request(key, digest.hexdigest())
