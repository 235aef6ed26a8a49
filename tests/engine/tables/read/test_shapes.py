import io
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from biogp.engine.common.problems import InputError
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import read

START = datetime(2024, 5, 12)
DAYS = [date(2024, 5, 12) + timedelta(day) for day in range(3)]


def table_of(lines, **options):
    content = lines if isinstance(lines, bytes) else "\n".join(lines).encode()
    return read(content, ReadOptions(**options))


def stamps(count, minutes):
    return [START + timedelta(minutes=minutes * row) for row in range(count)]


def clock(minutes):
    return f"{minutes // 60:02}:{minutes % 60:02}"


HALF_HOURS = {
    "starts": [clock(30 * slot) for slot in range(48)],
    "ends": [clock(30 * slot) for slot in range(1, 49)],
    "ends at 00:00": [clock(30 * slot % 1440) for slot in range(1, 49)],
    "ranges": [f"{clock(30 * slot)}-{clock(30 * slot + 30)}" for slot in range(48)],
    "am and pm": [f"{each:%I:%M %p}" for each in stamps(48, 30)],
    "numbers": [str(slot) for slot in range(1, 49)],
    "prefixed numbers": [f"HH{slot:02}" for slot in range(1, 49)],
}


def day_rows(headers, *channels):
    lines = [",".join(["Meter", "Date", "Direction", *headers, "Total"])]
    for index, day in enumerate(DAYS):
        for shift, channel in enumerate(channels):
            values = [48 * index + slot + shift / 2 for slot in range(48)]
            lines.append(",".join(map(str, [7, day, channel, *values, sum(values)])))
    return lines


@pytest.mark.parametrize("way", HALF_HOURS)
def test_a_row_a_day_becomes_a_row_an_interval(way):
    table = table_of(["Usage report", "", *day_rows(HALF_HOURS[way], "in")])
    assert table["Date"].to_list() == stamps(144, 30)
    assert table["value"].to_list() == [*range(144)]
    assert "Total" not in table.frame.columns


def test_a_row_a_day_and_channel_gives_a_column_a_channel():
    table = table_of(day_rows(HALF_HOURS["ends"], "Import", "Export"))
    assert table.frame.to_dict(as_series=False) == {
        "Date": stamps(144, 30),
        "Import": [*range(144)],
        "Export": [row + 0.5 for row in range(144)],
    }


def test_many_meters_are_no_intervals_and_reshape_turns_it_off():
    meters = [f"meter {number}" for number in range(1, 49)]
    assert len(table_of(day_rows(meters, "in"))) == 3
    assert len(table_of(day_rows(HALF_HOURS["numbers"], "in"), reshape=False)) == 3


def blocks(heading, header, row):
    lines = []
    for index, day in enumerate(DAYS):
        lines += [line.format(day=day) for line in heading]
        lines += [header] * (bool(header))
        lines += [row.format(day=day, hour=hour, value=24 * index + hour) for hour in range(24)]
    return lines


@pytest.mark.parametrize(
    "lines",
    [
        blocks(["", "Data for {day}"], "time,kwh", "{day} {hour:02}:00,{value}"),
        blocks(["", "Data for {day:%d %B %Y}"], "time,kwh", "{hour:02}:00,{value}"),
        blocks(["Date:,{day}"], "time,kwh", "{hour:02}:00,{value}"),
        ["time,kwh", *blocks(["{day},"], "", "{hour:02}:00,{value}")],
        [
            "date,time,kwh",
            *(
                line if ",00:00" in line else line[10:]
                for line in blocks([], "", "{day},{hour:02}:00,{value}")
            ),
        ],
    ],
)
def test_a_block_a_day_is_one_series(lines):
    table = table_of(lines)
    assert table[table.time].to_list() == stamps(72, 60)
    assert table["kwh"].to_list() == [*range(72)]


def test_blocks_of_two_channels_stand_side_by_side():
    lines = []
    for day in DAYS:
        for name, value in (("Delivered", 2), ("Received", 1)):
            lines += ["", f"Data for {day}", f"{name} period,{name} kWh"]
            lines += [f"{day} {hour:02}:00 to {day} {hour:02}:59,{value}" for hour in range(24)]
    table = table_of(lines)
    assert table[table.time].to_list() == stamps(72, 60)
    assert (table["Delivered kWh"].sum(), table["Received kWh"].sum()) == (144, 72)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate([("date", "kwh"), *rows]):
                sheet.write_row(index, 0, row)
    return file.getvalue()


def test_sheets_that_continue_a_series_are_one_and_two_meters_are_asked_about():
    may = [(f"{day:02}/05/2024", day) for day in range(1, 32)]
    june = [(f"{day:02}/06/2024", 31 + day) for day in range(1, 7)]
    table = table_of(workbook(May=may, June=[may[-1], *june]))
    assert table["kwh"].to_list() == [*range(1, 38)]
    assert table["date"][-1] == datetime(2024, 6, 6)
    with pytest.raises(InputError) as refusal:
        table_of(workbook(North=may, South=[(day, kwh + 0.5) for day, kwh in may]))
    assert refusal.value.details == {"option": "sheet", "choices": ["North", "South"]}


def test_long_rows_become_a_column_a_point():
    lines = ["Timestamp,Point Name,Value,Status"]
    for row, stamp in enumerate(stamps(8, 15)):
        lines += [f"{stamp},OAT,{row}.5,{'fault' if row == 2 else 'ok'}"]
        lines += [f"{stamp},Fan,{'On' if row > 3 else 'Off'},ok", f"{stamp},Mode,heat,ok"]
    assert table_of(lines).frame.to_dict(as_series=False) == {
        "Timestamp": stamps(8, 15),
        "OAT": [0.5, 1.5, None, 3.5, 4.5, 5.5, 6.5, 7.5],
        "Fan": [0] * 4 + [1] * 4,
        "Mode": ["heat"] * 8,
    }


def test_other_long_rows_stay_long_unless_their_points_are_named():
    lines = ["time,Register,kwh"]
    lines += [f"{stamp},{name},{len(name)}" for stamp in stamps(6, 60) for name in ("in", "out")]
    assert len(table_of(lines)) == 12
    assert table_of(lines, point_column="Register").frame.drop("time").rows() == [(2, 3)] * 6


def test_points_with_their_own_times_are_brought_to_the_meters_step():
    rows = [(stamp + timedelta(seconds=3), "Main", 4, "kWh") for stamp in stamps(24, 60)]
    rows += [(stamp, "Sub", 1, "kWh") for stamp in stamps(96, 15)]
    rows += [(stamp, "Counter", 100 + row, "kWh") for row, stamp in enumerate(stamps(48, 30))]
    rows += [(stamp, "OAT", row % 12, "C") for row, stamp in enumerate(stamps(288, 5))]
    changes = [(0, 0), (390, 1), (1095, 0), (1300, 1), (1380, 0)]
    rows += [(START + timedelta(minutes=minute), "Fan", value, "") for minute, value in changes]
    table = table_of(["time,point,value,unit", *(",".join(map(str, row)) for row in sorted(rows))])
    assert table["time"].to_list() == stamps(24, 60)
    assert table["Main"].to_list() == table["Sub"].to_list() == [4] * 24
    assert table["Counter"].to_list() == [*range(100, 148, 2)]
    assert table["OAT"].to_list() == pytest.approx([5.5] * 24)
    on = [0] * 6 + [0.5] + [1] * 11 + [0.25, 0, 0, 1 / 3, 1, 0]
    assert table["Fan"].to_list() == pytest.approx(on)


@pytest.mark.parametrize("seed", range(5))
def test_a_log_of_changes_keeps_its_mean_over_time(seed):
    random = np.random.default_rng(seed)
    by_second, lines = {}, ["time,tag,value"]
    for tag in "ab":
        seconds = np.unique([0, *random.integers(0, 86_400, 60), 86_399])
        values = random.normal(20, 5, len(seconds)).round(4)
        by_second[tag] = np.repeat(values, np.diff([*seconds, 86_400]))
        for second, value in zip(seconds.tolist(), values, strict=True):
            lines.append(f"{START + timedelta(seconds=second)},{tag},{value}")
    table = table_of(lines)
    for tag, values in by_second.items():
        assert table[tag].to_list() == pytest.approx(values.reshape(96, -1).mean(axis=1))


@pytest.mark.parametrize("header", ["Hora", "Heure", "Stunde", "Hour Ending", "HE"])
@pytest.mark.parametrize("spelling", ["{}", "{:02}:00"])
def test_hours_from_1_end_their_hour(header, spelling):
    rows = [f"{day},{spelling.format(hour)},1" for day in DAYS for hour in range(1, 25)]
    for options in ({}, {"stamp": "end"}):
        table = table_of([f"date,{header},kwh", *rows], **options)
        assert table["date"].to_list() == stamps(72, 60)


@pytest.mark.parametrize(
    ("day", "hours", "zone"),
    [
        (date(2024, 10, 27), 25, "Europe/Madrid"),
        (date(2024, 3, 31), 23, "Europe/Madrid"),
        (date(2024, 11, 3), 25, "America/Chicago"),
        (date(2024, 3, 10), 23, "America/Chicago"),
    ],
)
def test_a_day_may_have_23_or_25_numbered_hours(day, hours, zone):
    lengths = {day - timedelta(1): 24, day: hours, day + timedelta(1): 24}
    lines = ["Fecha,Hora,kwh"]
    lines += [f"{each},{hour + 1},1" for each, count in lengths.items() for hour in range(count)]
    right = pl.datetime_range(
        day - timedelta(1), day + timedelta(2), "1h", closed="left", time_zone=zone, eager=True
    )
    assert table_of(lines)["Fecha"].to_list() == right.dt.replace_time_zone(None).to_list()
    assert table_of(lines, zone=zone).stamps().to_list() == [each.isoformat() for each in right]


@pytest.mark.parametrize("order", [1, -1])
def test_a_midnight_that_closes_its_day_is_its_end(order):
    rows = [f"{day} {hour % 24:02}:00,1" for day in DAYS for hour in range(1, 25)]
    assert table_of(["time,kwh", *rows[::order]])["time"].to_list()[::order] == stamps(73, 60)[1:]


@pytest.mark.parametrize(
    ("header", "options", "first"),
    [
        ("Read Date and End Time", {}, "2024-05-11T23:30:00"),
        ("IntervalEnd", {}, "2024-05-11T23:30:00"),
        ("Interval End", {"stamp": "start"}, "2024-05-12T00:00:00"),
        ("Weekend time", {}, "2024-05-12T00:00:00"),
        ("time (UTC)", {}, "2024-05-12T00:00:00+00:00"),
        ("datetime_utc", {"zone": "Europe/Paris"}, "2024-05-12T02:00:00+02:00"),
        ("Date Time GMT-04:00", {}, "2024-05-12T00:00:00-04:00"),
        ("Period ending (EST)", {}, "2024-05-11T23:30:00-05:00"),
        ("Time (CST)", {"zone": "Asia/Shanghai"}, "2024-05-12T00:00:00+08:00"),
        ("Time (America/Chicago)", {}, "2024-05-12T00:00:00-05:00"),
        ("Time (Etc/GMT+5)", {}, "2024-05-12T00:00:00-05:00"),
        ("Time (Etc/GMT-10)", {}, "2024-05-12T00:00:00+10:00"),
        ("Time (CET/CEST)", {"zone": "Europe/Paris"}, "2024-05-12T00:00:00+02:00"),
    ],
)
def test_a_header_that_says_what_its_stamps_are_is_believed(header, options, first):
    lines = [f"{header},kwh", *(f"{stamp},1" for stamp in stamps(20, 30))]
    assert table_of(lines, **options).stamps()[0] == first


def test_compact_dates_need_no_header_and_other_numbers_stay_numbers():
    assert table_of([f"202405{day},{day}" for day in range(12, 20)])["column_1"][0] == START
    assert table_of([f"{20_240_500 + 17 * row},{row}" for row in range(1, 9)]).time is None


def test_hours_beside_dates_need_no_header():
    table = table_of([f"{day},{hour},1.5" for day in DAYS for hour in range(24)])
    assert table["column_1"].to_list() == stamps(72, 60)
    one = read(b"2024-05-12,7,1.5", known=table.origin.spellings[0])
    assert one["column_1"].to_list() == [START + timedelta(hours=7)]


def test_a_point_that_is_named_for_its_use_is_added_up():
    rows = [f"{stamp},Gas usage,1" for stamp in stamps(96, 15)]
    rows += [f"{stamp},Main kWh,2" for stamp in stamps(24, 60)]
    assert table_of(["time,point,value", *rows])["Gas usage"].to_list() == [4] * 24


def test_a_narrow_table_beside_a_wide_one_keeps_its_header():
    narrow = ["date,kwh", *(f"2024-01-{day},{day}" for day in range(13, 20))]
    wide = ["a,b,c,d", *(f"{row},1,2,3" for row in range(30))]
    assert table_of([*narrow, "", *wide], table=1).frame.columns == ["date", "kwh"]
