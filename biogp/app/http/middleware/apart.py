"""Hands every call that is not known to be light to a helper process."""

import asyncio
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from fastapi import Request
from pydantic_core import from_json
from starlette.datastructures import Headers, QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biogp.app.http import problems
from biogp.app.http.apart.helper import DiedError
from biogp.app.http.apart.messages import Call, Reply, encoded
from biogp.app.http.apart.pool import Pool
from biogp.app.http.problems import RETRY
from biogp.app.http.service import HeavyError
from biogp.engine.common.problems import InputError
from biogp.store.tables import UNFINISHED

# These read or change a few rows of the database, and never touch a table or a chart.
LIGHT = re.compile(
    r"DELETE .*|POST /v1/\w+/[^/]+/cancel"
    r"|(GET|HEAD) /v1/(\w+(/[^/]*)?|jobs/[^/]+/(events|history|models|plot))"
    r"|(?!(GET|HEAD) /static/vega\.js)\S+ (?!/v1/).*",
    re.S,
)
LIST = re.compile(r"(GET|HEAD) /v1/\w+")
SHORT_PAGE = re.compile(r"[0-9]{1,2}|100")  # a list's `limit`. One item may hold 2,000 columns
STALL_SECONDS = 300  # a client that has lost its network never says so, and would keep its place
PIECE_BYTES = 1 << 20
CLOSED = 499  # no one is left to hear it


@dataclass
class Apart:
    app: ASGIApp
    pool: Pool
    wake: Callable[[int], None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        has_started = False

        async def noted(message: Message) -> None:
            nonlocal has_started
            has_started = True
            await send(message)

        try:
            await self._serve(scope, receive, noted)
        except asyncio.CancelledError:  # only a shutdown cancels a request
            if not has_started:
                stopping = problems.problem(503, "The server is stopping. Try again.", RETRY)
                await stopping(scope, receive, send)
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        if _seems_light(scope):
            with suppress(HeavyError):
                return await self.app(scope, receive, send)
        try:
            reply, body = await self._answered(Request(scope, receive))
        except ClientDisconnect:
            return None
        except (InputError, HTTPException, OSError, DiedError) as error:
            return await problems.answer_to(error)(scope, receive, send)
        scope["route_name"] = reply.route
        with body:
            if reply.queued:
                self.wake(reply.queued)
            if reply.status == 500:
                return await problems.answer_to(DiedError())(scope, receive, send)
            if reply.status == 202 and await self._waited(scope, receive, send, reply):
                return None
            with suppress(TimeoutError):
                await _pass_on(reply, body, send)
        return None

    async def _answered(self, request: Request) -> tuple[Reply, IO[bytes]]:
        """A slow client holds a file, and no process."""
        owner = request.scope["owner"]
        with self.pool.admitted(owner), TemporaryFile() as sent, ExitStack() as on_error:
            sent.write(Call.of(request.scope).model_dump_json().encode() + b"\n")
            if request.method not in ("GET", "HEAD"):
                await _take_in(request, sent)
            sent.seek(0)
            body = on_error.enter_context(TemporaryFile())
            async with self.pool.helper(owner) as helper:
                is_wanted = not await request.is_disconnected()
                reply = await helper.answer(sent, body) if is_wanted else Reply(status=CLOSED)
            on_error.pop_all()
            return reply, body

    async def _waited(self, scope: Scope, receive: Receive, send: Send, reply: Reply) -> bool:
        """With `Prefer: wait`, what was submitted is fetched once it has ended. False if not."""
        if "prefer" not in Headers(scope=scope):
            return False
        location = dict(reply.headers)["location"]
        headers = [each for each in scope["headers"] if each[0] == b"prefer"]
        fetch = {
            **scope,
            "method": "GET",
            "path": location,
            "query_string": b"",
            "headers": headers,
        }
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self(fetch, receive, keep)
        start, *pieces = messages
        if start["status"] != 200:
            return False  # it is stored, and a 503 would have the client send it again
        has_ended = from_json(b"".join(each["body"] for each in pieces))["status"] not in UNFINISHED
        start["status"] = 200 if has_ended else 202
        start["headers"] = [*start["headers"], *encoded([("location", location)])]
        for message in messages:
            await send(message)
        return True


def _seems_light(scope: Scope) -> bool:
    limit = QueryParams(scope["query_string"]).get("limit", "0")
    call = f"{scope['method']} {scope['path']}"
    is_long_list = LIST.fullmatch(call) and not SHORT_PAGE.fullmatch(limit)
    return bool(LIGHT.fullmatch(call)) and not is_long_list


async def _take_in(request: Request, sent: IO[bytes]) -> None:
    pieces = request.stream()
    try:
        while piece := await asyncio.wait_for(anext(pieces, b""), STALL_SECONDS):
            sent.write(piece)
    except TimeoutError:
        stalled = f"No more of the body came for {STALL_SECONDS} s. Send it again."
        raise HTTPException(408, stalled, {"Connection": "close"}) from None


async def _pass_on(reply: Reply, body: IO[bytes], send: Send) -> None:
    await send(
        {"type": "http.response.start", "status": reply.status, "headers": encoded(reply.headers)}
    )
    body.seek(0)
    while len(piece := body.read(PIECE_BYTES)) == PIECE_BYTES:
        async with asyncio.timeout(STALL_SECONDS):
            await send({"type": "http.response.body", "body": piece, "more_body": True})
    async with asyncio.timeout(STALL_SECONDS):
        await send({"type": "http.response.body", "body": piece})
