"""A chart as SVG, for a page that runs no script."""

import re
from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from biogp.engine.reports.charts.spec import Plot

WIDE, NARROW = 700, 340  # pixels; two narrow charts share a printed page's width
NARROW_CHARTS = "fit", "residuals", "response", "schedule"
PRINTED_HEIGHT = 0.75  # of a chart's height on the screen
KEPT_CHARTS = 32  # two reports' worth. Each saving's report has its baseline's charts again
# vl-convert measures text by parsing it as XML, and aborts the process on what XML forbids.
NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def is_narrow(plot: Plot) -> bool:
    return plot.name in NARROW_CHARTS


def svg(plot: Plot, wide: bool = False) -> str:
    size = {"width": WIDE if wide else NARROW, "height": int(PRINTED_HEIGHT * plot.spec["height"])}
    return _drawn(to_json(_printable(plot.spec | size), inf_nan_mode="null").decode())


@lru_cache(KEPT_CHARTS)
def _drawn(spec: str) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec)


def _printable(value: Any) -> Any:
    match value:
        case str():
            return NOT_XML.sub(" ", value)
        case dict():
            return {key: _printable(each) for key, each in value.items()}
        case list():
            return [_printable(each) for each in value]
    return value
