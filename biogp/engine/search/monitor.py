"""Keeps a fit within its budget, writes its history, and tells its observer how it goes."""

import math
import time
from collections.abc import Callable
from typing import Any

from biogp.engine.params.fit import FitParams
from biogp.engine.params.presets import MAX_SIZE
from biogp.engine.search.progress import FrontPoint, Generation, Observer, Progress

REPORT_SECONDS = 0.1  # between reports: smooth to the eye, and cheap beside the search
# This much of `max_seconds` is kept for refitting and scoring, but never more than half.
FINISH_SECONDS = 0.2  # at the usual bound on size; a front has more and longer models beyond it
FINISH_SECONDS_A_ROW = 2e-6
# The baselines may take this share of `max_seconds`, and so may the guesses.
SIDE_SHARE, LEAST_SIDE_SECONDS = 0.2, 0.3
UNLIMITED = 2**62  # evaluations; the kernels take the count as an int64
MAX_HISTORY = 1000  # generations kept, which is enough for a chart
# Rejected candidates are not evaluations, so they have a cap of their own, and every search ends.
ATTEMPTS_PER_EVALUATION = 10


class Monitor:
    def __init__(
        self, params: FitParams, observer: Observer | None, rows: int, spent: float = 0
    ) -> None:
        """`spent` are the seconds that went into preparing the fit."""
        self._limit = seconds = params.max_seconds or math.inf
        longer = max((params.max_size or 0) / MAX_SIZE, 1)
        finish_seconds = FINISH_SECONDS * longer**1.5 + FINISH_SECONDS_A_ROW * rows
        self._search_seconds = max(seconds - spent - finish_seconds, seconds / 2)
        self._params = params
        self._observer = observer
        self._start = time.perf_counter()
        self._next_report = 0.0
        self._shown: list[tuple[int, float]] = []
        self._budget = params.max_evaluations or UNLIMITED
        self._attempts = 0
        self._stride = 1  # generations between two entries of the history
        self._history: list[Generation] = []
        self._describe_last: Callable[[], Generation] | None = None
        self.generation = self.evaluations = 0
        self.stopped = False

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def evaluations_left(self) -> int:
        return self._budget - self.evaluations

    @property
    def fraction(self) -> float:
        """How much of the budget is spent. The first population is generation 0."""
        return max(
            self.evaluations / self._budget,
            self._attempts / (ATTEMPTS_PER_EVALUATION * self._budget),
            self.seconds / self._search_seconds,
            self.generation / ((self._params.search.generations or math.inf) + 1),
        )

    def goes_on(self, front: Callable[[], list[tuple[int, float]]]) -> bool:
        """Whether to run another generation."""
        self._report(front)
        return self.fraction < 1 and not self.stopped

    def is_wanted(self) -> bool:
        """For work between generations, which has nothing new to show."""
        self._report(lambda: self._shown)
        return not self.stopped

    def has_time(self) -> bool:
        return self.is_wanted() and self.seconds < self._search_seconds

    def side_work(self) -> Callable[[], bool]:
        """Whether work beside the search, which starts now, is still within its share."""
        end = self.seconds + max(SIDE_SHARE * self._limit, LEAST_SIDE_SECONDS)
        return lambda: self.is_wanted() and self.seconds < end

    def begin_search(self) -> None:
        """However long the steps before it took, the search gets half of `max_seconds`."""
        self._search_seconds = max(self._search_seconds, self.seconds + self._limit / 2)

    def _report(self, front: Callable[[], list[tuple[int, float]]]) -> None:
        if self._observer and self.seconds >= self._next_report and not self.stopped:
            self._next_report = self.seconds + REPORT_SECONDS
            self._shown = front()
            self.stopped = not self._observer(self._progress(self._shown))

    def finish(self, front: list[tuple[int, float]]) -> Progress:
        return self._progress(front).model_copy(update={} if self.stopped else {"fraction": 1.0})

    def _progress(self, points: list[tuple[int, float]]) -> Progress:
        front: list[FrontPoint] = []
        for size, error in sorted(points):
            if not front or error < front[-1].error:
                front.append(FrontPoint(size=size, error=error))
        return Progress(
            fraction=min(self.fraction, 1),
            generation=self.generation,
            evaluations=self.evaluations,
            seconds=self.seconds,
            front=front,
        )

    def record(
        self, evaluations: int, attempts: int, describe: Callable[[], dict[str, Any]]
    ) -> None:
        """Count a generation. A long history keeps every second one, then every fourth, and on."""
        generation = self.generation
        self.generation += 1
        self.evaluations += evaluations
        self._attempts += attempts

        def entry() -> Generation:
            return Generation(generation=generation, evaluations=self.evaluations, **describe())

        if generation % self._stride == 0:
            self._history.append(entry())
            self._describe_last = None
        else:
            self._describe_last = entry  # called only if this generation turns out the last
        if len(self._history) > MAX_HISTORY:
            self._history = self._history[::2]
            self._stride *= 2

    def spend(self, evaluations: int) -> None:
        """On work that is no generation."""
        self.evaluations += min(evaluations, self.evaluations_left)

    def advance(self, evaluations: int, size: int, error: float) -> bool:
        """`record` and `goes_on`, for an algorithm that has one model to show."""
        front = [(size, error)] if math.isfinite(error) else []
        line = {"best_error": error if front else None, "front_size": len(front)}
        self.record(evaluations, evaluations, lambda: line)
        return self.goes_on(lambda: front)

    def history(self) -> list[Generation]:
        return self._history + ([self._describe_last()] if self._describe_last else [])
