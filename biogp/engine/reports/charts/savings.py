"""A saving: use against its baseline over time, and what was avoided in each month."""

import math

import numpy as np
import polars as pl

from biogp.engine.buildings.savings.answer import Savings
from biogp.engine.buildings.savings.energy import energy_of_one
from biogp.engine.inputs.split import UNUSED
from biogp.engine.reports import words
from biogp.engine.reports.charts import spec
from biogp.engine.reports.charts.spec import BLUE, GREEN, GREY, INK, ORANGE, Json, Plot, axis, layer
from biogp.engine.reports.record import Case
from biogp.engine.tables.time.clocks import ONE_MONTH
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY, WEEK

MOST_DAYS = 200  # that are drawn one by one; over more, the weekly cycle would hide the gap
MOST_WEEKS = 300
FIRST_MONDAY = 4 * DAY  # of 1970
GAP = 2  # lengths of a point; a line breaks where two points lie further apart
ENERGY = "start", "end", "predicted", "actual"


def series(case: Case) -> Plot:
    """Energy a day, so that bills, and weeks that lack some rows, compare with the rest."""
    found = case.savings
    periods = [_reporting_rows(case)]
    if not found.after:  # a typical year has dates of its own
        periods.insert(0, _baseline_rows(case))
    rows = pl.concat(periods)
    span = int(np.ptp(rows.select("start", "end").to_numpy()))
    length = DAY if span <= MOST_DAYS * DAY else WEEK * math.ceil(span / WEEK / MOST_WEEKS)
    points = pl.concat(
        _a_day(own, length).with_columns(period=pl.lit(index)) for index, own in enumerate(periods)
    )
    actual = "after the retrofit" if found.after else "actual"
    points = points.rename({"predicted": "baseline", "actual": actual})
    long = points.unpivot(["baseline", actual], index=["time", "period", "run"])

    x = spec.time_axis(span)
    y = axis("value", f"{found.unit or 'energy'} a day", zero=True)
    colour = spec.legend("variable", {actual: ORANGE, "baseline": BLUE})
    line = {"type": "line", "strokeWidth": 1.6, "point": {"size": 8, "aria": False}}
    detail = [{"field": "period"}, {"field": "run"}]
    layers = [layer(long, line, x=x, y=y, color=colour, detail=detail)]
    if found.after:
        return spec.plot("series", "Use in a typical year, before and after the retrofit", layers)
    return spec.plot("series", "Actual use against the baseline", _retrofit(found, x) + layers)


def _baseline_rows(case: Case) -> pl.DataFrame:
    fit = case.applied.fit
    source = fit.source
    scale = energy_of_one(source, case.params.target_kind, [])
    predicted = source.apply(fit.predictor.formula)[0]
    columns = source.times.local, source.times.local_end, predicted * scale, source.target * scale
    return pl.DataFrame(dict(zip(ENERGY, columns, strict=True))).filter(fit.parts != UNUSED)


def _reporting_rows(case: Case) -> pl.DataFrame:
    """Where they were too many to keep, each month stands for its rows."""
    if case.rows is not None:
        return case.rows.filter(pl.col("fault") == int(Fault.NONE)).select(ENERGY)
    step, rows = case.applied.fit.source.times.step, []
    for month in case.savings.months:
        start = int(np.datetime64(month.month, "s").astype(np.int64))
        rows.append((start, start + month.rows * step, month.predicted, month.actual))
    return pl.DataFrame(rows, schema=ENERGY, orient="row")


def _a_day(rows: pl.DataFrame, length: int) -> pl.DataFrame:
    """A point for the rows that start in each span of this length. A gap starts a new `run`."""
    start, end = pl.col("start"), pl.col("end")
    days = (end - start).sum() / DAY
    points = rows.group_by(((start - FIRST_MONDAY) // length).alias("span")).agg(
        pl.col("predicted", "actual").sum() / days, start=start.min(), end=end.max()
    )
    return points.sort("start").select(
        "predicted",
        "actual",
        time=1000 * (start + end) // 2,
        run=(start - end.shift() > GAP * length).fill_null(False).cum_sum(),
    )


def _retrofit(found: Savings, x: Json) -> list[Json]:
    """The reporting period is shaded, and the retrofit lies between it and the baseline."""
    baseline_end, start, end = (
        int(np.datetime64(each, "ms").astype(np.int64))
        for each in (found.baseline.end, found.start, found.end)
    )
    is_later = start >= baseline_end
    shade = {"type": "rect", "color": GREY, "opacity": 0.13}
    label = {"type": "text", "color": INK, "fontSize": 12, "baseline": "bottom", "y": -3}
    marked = [{"time": start, "end": end, "label": "retrofit" if is_later else "reporting period"}]
    return [
        layer(marked, shade, x=x, x2={"field": "end"}),
        layer(marked, {"type": "rule", "color": INK, "strokeDash": [4, 3]}, x=x),
        layer(marked, label, x=x, text={"field": "label"}),
    ]


def by_month(savings: Savings) -> Plot:
    drawn = {"month", "avoided", "low", "high"}
    months = pl.DataFrame([month.model_dump(include=drawn) for month in savings.months])
    first, last = np.datetime64(months["month"][0]), np.datetime64(months["month"][-1])
    calendar = np.arange(first, last + ONE_MONTH).astype(str).tolist()
    # A month with no row that counts shows as a gap, unless the gaps would crowd out the rest.
    shown = calendar if len(calendar) <= 2 * len(months) else months["month"].to_list()
    labels = {each: words.month(each) for each in shown}
    level = f"{100 * savings.confidence:g}% range"
    months = months.with_columns(
        pl.col("month").replace_strict(labels),
        total=pl.col("avoided").cum_sum(),
        bar=pl.lit("saved"),
        whisker=pl.lit(level),
    )
    domain = list(labels.values())
    x = {
        "field": "month",
        "type": "ordinal",
        "title": None,
        "scale": {"domain": domain},
        "axis": {"labelAngle": 0},
    }
    figures = [{"field": name, "format": ",.4~r"} for name in ("avoided", "low", "high", "total")]
    tooltip = [{"field": "month"}, *figures]
    title = f"saved ({savings.unit})" if savings.unit else "saved"
    avoided, low = (axis(name, title, zero=True) for name in ("avoided", "low"))
    bars, whiskers = (
        spec.legend(field, {"saved": GREEN, level: INK}) for field in ("bar", "whisker")
    )
    whisker = {"type": "rule", "strokeWidth": 2}
    layers = [
        layer(months, {"type": "bar", "opacity": 0.7}, x=x, y=avoided, color=bars, tooltip=tooltip),
        layer(months, whisker, x=x, y=low, y2={"field": "high"}, color=whiskers, tooltip=tooltip),
    ]
    return spec.plot("savings", "Energy saved in each month", layers)
