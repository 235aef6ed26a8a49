"""From paths and frames of many meters to their savings, and the total."""

from pathlib import Path
from typing import Any

import polars as pl
from tqdm import tqdm

from biogp.engine.common import cores
from biogp.engine.common.problems import InputError
from biogp.engine.library import shown
from biogp.engine.library.shared import AnyPath, Forwarding, Options, delivered, plain_errors
from biogp.engine.portfolios import answer, members, run, settings, summary
from biogp.engine.reports import portfolio as report
from biogp.engine.tables import given
from biogp.engine.tables.plain import Whole


class Portfolio(Forwarding):
    """It has the fields of the service's answer: `meters`, `total` and `notes`."""

    def __init__(
        self, found: answer.Portfolio, files: list[str], reading_notes: list[str], name: str | None
    ) -> None:
        self._found, self._files = found, files
        self._reading_notes, self._name = reading_notes, name

    def _inner(self) -> answer.Portfolio:
        return self._found

    def table(self) -> pl.DataFrame:
        """A row for each meter. Those worth a look come first."""
        return summary.as_frame(self._found)

    def report(self, path: AnyPath | None = None, name: str | None = None) -> str | Path:
        page = report.render(self._found, self._files, self._reading_notes, name or self._name)
        return delivered(page, path)

    def _view(self) -> shown.View:
        return shown.of_portfolio(self._found)


@plain_errors()
def portfolio(
    *data: Any,
    options: Options = None,
    join: Whole = None,
    processes: int | None = None,
    verbose: bool | None = None,
    **told: Any,
) -> Portfolio:
    """Fit a baseline for each meter of the first path or frame, and work out their savings.

    The keywords are `retrofit`, `targets`, `meter_column`, `comparison`, `params` and `savings`,
    and the fields of those two, of `options` and of `join`.
    """
    if processes is not None and processes < 1:
        raise InputError("`processes` must be 1 or more.")
    chosen, read, how = settings.from_plain(told, options, join)
    table = given.table_from(data, read, how, {})
    works, notes = members.plan(table, chosen)
    outcomes = run.outcomes(table, works, processes or cores.count())
    is_hidden = None if verbose is None else not verbose  # None leaves it to the terminal
    bar = tqdm(outcomes, total=len(works), unit="meter", disable=is_hidden, leave=bool(verbose))
    found = summary.summarised(list(bar), notes)
    return Portfolio(found, given.names_of(data), notes, chosen.savings.name)
