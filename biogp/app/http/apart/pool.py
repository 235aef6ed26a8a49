"""The helper processes, and the queue for them. Keys take turns."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import psutil

from biogp.app.http.apart.helper import Helper
from biogp.engine.common import cores
from biogp.store.resources import BusyError
from biogp.store.settings import Settings

FEWEST, MOST = 2, 8  # processes, by default. With two, one slow call holds up no other
MEMORY_SHARE = 0.5  # of the machine's, for all of them together
USEFUL_BYTES = 1 << 30  # for each. A machine that has less gets fewer


class Pool:
    def __init__(self, settings: Settings) -> None:
        memory = int(MEMORY_SHARE * psutil.virtual_memory().total)
        affordable = min(cores.count(), memory // USEFUL_BYTES, MOST)
        self._size = settings.helpers or max(affordable, FEWEST)
        self._most_bytes = settings.max_call_bytes or memory // self._size
        self._most_calls = settings.max_heavy_calls
        # With several keys, none may have every process.
        has_rivals = len(set(settings.names_by_secret.values())) > 1
        self._share = max(self._size - has_rivals, 1)
        self._idle = [Helper(self._most_bytes)]  # the others start when they are needed
        self._lent: set[Helper] = set()
        self._open, self._running = Counter[str](), Counter[str]()
        self._waiting: list[tuple[str, asyncio.Future[None]]] = []

    def close(self) -> None:
        for helper in [*self._idle, *self._lent]:
            helper.end()

    @contextmanager
    def admitted(self, owner: str) -> Iterator[None]:
        """From before a call's body is read, so that a refusal is quick."""
        if self._open[owner] >= self._most_calls:
            raise BusyError(
                f"The limit is {self._most_calls} uploads, predictions, reports and other heavy "
                "calls at once. Try again shortly."
            )
        self._open[owner] += 1
        try:
            yield
        finally:
            self._open[owner] -= 1

    @asynccontextmanager
    async def helper(self, owner: str) -> AsyncIterator[Helper]:
        """One that leaves with an error is ended, whatever it was doing."""
        async with self._turn(owner):
            helper, is_sound = self._borrowed(), False
            try:
                yield helper
                is_sound = helper.is_fit
            finally:
                self._lent.remove(helper)
                if is_sound:
                    self._idle.append(helper)
                else:
                    helper.end()
                    self._idle.insert(0, Helper(self._most_bytes))

    def _borrowed(self) -> Helper:
        """The one that was used last, since it has loaded most."""
        while self._idle and not self._idle[-1].is_fit:
            self._idle.pop().end()
        helper = self._idle.pop() if self._idle else Helper(self._most_bytes)
        self._lent.add(helper)
        return helper

    @asynccontextmanager
    async def _turn(self, owner: str) -> AsyncIterator[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append((owner, turn))
        self._give_turns()
        try:
            await turn
            yield
        finally:
            if (owner, turn) in self._waiting:
                self._waiting.remove((owner, turn))
            else:
                self._running[owner] -= 1
            self._give_turns()

    def _give_turns(self) -> None:
        """To the key that has the fewest running, and within it to the oldest call."""
        while self._running.total() < self._size:
            ready = [
                (owner, turn)
                for owner, turn in self._waiting
                if self._running[owner] < self._share and not turn.done()
            ]
            if not ready:
                return
            owner, turn = min(ready, key=lambda each: self._running[each[0]])
            self._waiting.remove((owner, turn))
            self._running[owner] += 1
            turn.set_result(None)
