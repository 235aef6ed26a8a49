"""A portfolio's report: the total, the meters worth a look, and then every meter."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from biogp.engine.portfolios.answer import Meter, Portfolio
from biogp.engine.reports import pages, words
from biogp.engine.reports.charts.meters import of_meters


def render(
    portfolio: Portfolio, files: Sequence[str], reading_notes: Sequence[str], name: str | None
) -> str:
    """`reading_notes` go to the end. The portfolio's other notes qualify its total."""
    meters = [each for each in portfolio.meters if not each.comparison]
    return pages.render(
        "portfolio.html",
        name=name or words.building(files),
        files=files,
        total=portfolio.total,
        caveats=[note for note in portfolio.notes if note not in reading_notes],
        reading_notes=[words.with_file_name(note, files) for note in reading_notes],
        meters=meters,
        checks=_checks(meters),
        group=[each for each in portfolio.meters if each.comparison],
        plot=of_meters(meters) if any(each.savings for each in meters) else None,
    )


def _checks(meters: Sequence[Meter]) -> dict[str, Counter[str]]:
    """For each check's title, how many meters have each status."""
    counts = defaultdict[str, Counter[str]](Counter)
    for meter in meters:
        for check in meter.checks:
            counts[check.title][check.status] += 1
    return counts
