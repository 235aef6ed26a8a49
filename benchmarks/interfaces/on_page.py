"""Each feature in a browser, from the click that asks for it until its answer shows."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page, sync_playwright

from benchmarks.interfaces import inputs
from benchmarks.interfaces.inputs import Inputs
from benchmarks.services import Stopwatch

PATIENCE_MILLISECONDS = 120_000
# Playwright's own waits look less and less often, in the end twice a second.
SHOWS = "selector => document.querySelector(selector)?.checkVisibility()"


@contextmanager
def opened(url: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=url)
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        yield page


def run(page: Page, files: Inputs, timed: Stopwatch) -> None:
    _building(page, files, timed)
    _portfolio(page, files, timed)
    _table(page, files, timed)
    for title, name in inputs.NAMED_FORMATS.items():
        page.goto("/#/")
        with timed(f"read {title}"):
            _drop(page, [files[name]])


def _until(page: Page, selector: str) -> None:
    page.wait_for_function(SHOWS, arg=selector)


def _click(page: Page, name: str, until: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()
    _until(page, until)


def _download(page: Page, name: str) -> None:
    with page.expect_download():
        page.get_by_role("button", name=name, exact=True).click()


def _unfold(page: Page, title: str) -> None:
    page.locator("summary", has_text=title).click()


def _drop(page: Page, files: list[Path]) -> str:
    """The address of the form for these files."""
    page.locator(".drop input").set_input_files(files)
    _until(page, "main table")
    return page.url.partition("?")[0]


def _fill_in(page: Page, form: str, **settings: dict) -> None:
    """The form keeps its settings in its address."""
    query = "&".join(f"{name}={quote(json.dumps(value))}" for name, value in settings.items())
    page.goto("/#/")
    page.goto(f"{form}?{query}")
    _until(page, "main table")


def _building(page: Page, files: Inputs, timed: Stopwatch) -> None:
    page.goto("/#/")
    with timed("read and join"):
        form = _drop(page, files.building)
    _fill_in(page, form, params=inputs.LATER)
    with timed("time-of-week model"):
        _click(page, "Find formulas", ".formula math")
    _fill_in(page, form, params=inputs.BASELINE)
    with timed("baseline"):
        _click(page, "Find formulas", ".response svg")
    with timed("plots"):
        page.reload()
        _until(page, ".response svg")
    with timed("diagnostics"):
        _unfold(page, "Diagnostics")
        _until(page, ".findings")
    _unfold(page, "for a row that you type")
    with timed("predict a file"):
        page.get_by_label("Files with the same columns").set_input_files(files["weather.csv"])
        _until(page, ".flag")
    _unfold(page, "to a workbook, or as code")
    with timed("Python export"):
        _download(page, "Python")
    with timed("workbook export"):
        _download(page, "Workbook")
    _savings(page, files, timed)


def _savings(page: Page, files: Inputs, timed: Stopwatch) -> None:
    with timed("savings"):
        _click(page, "Work out savings", ".savings .series svg")
    with timed("savings report"):
        _download(page, "Savings report")
    with timed("savings workbook"):
        _download(page, "Savings workbook")
    _unfold(page, "Change the settings")
    _unfold(page, "Savings in a typical year")
    page.get_by_label("A typical year's weather").set_input_files(files["typical.csv"])
    page.get_by_text("typical.csv").wait_for()
    page.locator(".savings .series").evaluate("chart => chart.remove()")  # to wait for the next
    with timed("typical year"):
        _click(page, "Work out a typical year", ".savings .series svg")


def _portfolio(page: Page, files: Inputs, timed: Stopwatch) -> None:
    page.goto("/#/")
    _fill_in(page, _drop(page, files.portfolio), portfolio={"retrofit": inputs.RETROFIT})
    with timed("portfolio"):
        _click(page, "Work out the portfolio", ".figures")
    with timed("portfolio report"):
        _download(page, "Portfolio report")


def _table(page: Page, files: Inputs, timed: Stopwatch) -> None:
    page.goto("/#/")
    form = _drop(page, [files["table.csv"]])
    _fill_in(page, form, params=inputs.OWN_FORMULA)
    with timed("your own formula"):
        _click(page, "Find formulas", ".formula math")
    _fill_in(page, form, params=inputs.SEARCH)
    with timed("search"):
        _click(page, "Find formulas", ".formula math")
    with timed("report"):
        _download(page, "Report")
    _unfold(page, "for a row that you type")
    _until(page, ".panel form")
    for cell in page.locator(".panel form input").all():
        cell.fill("3")
    with timed("predict a row"):
        _click(page, "Predict", ".panel .figures")
