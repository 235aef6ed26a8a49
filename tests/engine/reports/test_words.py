"""What a report says in place of the program's own words."""

import pytest

from biogp.engine.buildings.savings.answer import Totals
from biogp.engine.buildings.savings.verdict import in_words
from biogp.engine.reports import words


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (8000, ["The saving is 2,000 kWh (20.0%)", "between 1,500 and 2,500 kWh"]),
        (12_000, ["Use rose by 2,000 kWh (20.0%)", "between 1,500 and 2,500 kWh"]),
        (10_015, ["no change", "15 kWh (0.1%) above", "rise of 515 kWh to a saving of 485 kWh"]),
    ],
)
def test_a_verdict_says_which_way_use_went(actual, expected):
    verdict = Totals.of(10_000, actual, 500).in_words(0.9, "kWh")
    assert [each for each in expected if each not in verdict] == []


@pytest.mark.parametrize(
    ("avoided", "expected"),
    [(-2000, "use would rise by 2,000 kWh"), (-15, "use would be 15 kWh above")],
)
def test_a_typical_years_verdict_claims_no_measurement(avoided, expected):
    verdict = in_words(avoided, None, (avoided - 500, avoided + 500), 0.9, "kWh", is_typical=True)
    assert f"In a typical year, {expected}" in verdict


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Left out 1.5%. If real, name them in `trust_periods`.", "Left out 1.5%."),
        ("Read table 1; `table` picks another.", "Read table 1."),
        ("Left out 3 rows in `exclude_periods`.", "Left out 3 rows in the excluded periods."),
    ],
)
def test_a_note_keeps_its_facts_and_loses_its_advice_on_settings(note, expected):
    assert words.plain(note) == expected


def test_a_period_ends_on_its_last_day():
    assert words.period("2023-01-01T00:00:00", "2024-01-01T00:00:00") == "1 Jan 2023 to 31 Dec 2023"
    assert words.period("2023-01-01", "2023-01-02T06:00") == "1 Jan 2023 to 2 Jan 2023 06:00"


def test_a_building_is_named_for_its_file():
    assert words.building(["bldg._12_meter.csv.gz", "weather.csv"]) == "Bldg. 12 meter"


def test_a_note_names_the_file_that_it_counts():
    files = ["meter.csv", "weather.csv"]
    assert words.with_file_name("File 2: it has gaps.", files) == "weather.csv: it has gaps."
    assert words.with_file_name("File 3: it has gaps.", files) == "File 3: it has gaps."
