"""How people spell missing values, numbers, dates and units. A new quirk usually belongs here."""

import re

MISSING = [
    *("", "-", "--", "---", "\u2013", "\u2014", "?", ".", "*", "\\n"),
    *("na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "nil", "<na>", "missing", "no data"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!"),
]
# What programs write in place of a number. In a column of text, each is a level like any other.
ABSENT = [
    *("not available", "not applicable", "not reported", "not recorded", "not measured"),
    *("insufficient access", "insufficient data", "unable to check (not enough data)"),
    *("unavailable", "unknown", "undefined", "invalid", "offline", "no value", "no reading"),
    *("nodata", "no_data", "bad input", "comm fail", "i/o timeout", "n.d.", "n/d", "n.v.", "s/d"),
    *("k.a.", "k. a.", "keine angabe", "keine daten", "nicht verfügbar", "non disponible"),
    *("no disponible", "sin datos", "non disponibile", "n.v.t.", "niet beschikbaar"),
]
IS_GAP = f"(?i)^(?:{'|'.join(map(re.escape, MISSING + ABSENT))})$"
MISSING_AMONG_NUMBERS = ["none", "m", "err", "error", "inf", "-inf", *ABSENT]
# Weather services write T for rain or snow that is too little to measure. They mark a value that
# is suspect with s, one that varied with V, and a month's extreme with a star.
PRECIPITATION, TRACE = r"(?i)precip|prcp|pcpn|(?<![dgt])rain|snow", ["T", "Ts", "Trace", "trace"]
FLAGGED = r"^(-?[0-9]+(?:\.[0-9]+)?)(?:Vs|s|V|\*)$"
SENTINELS = [-99999.0, -9999.9, -9999.0, -9900.0, -999.9, -999.0, 999.9, 9999.0, 9999.9, 99999.0]

CURRENCY = r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b"
GROUP_BLANKS = "[ '\u00a0\u202f\u2009\u2019]"
UNIT = r"\s*(?:%|°[CF]?)|\s+[a-zA-Zµ][a-zA-Z/²³23]{0,7}"
NUMBER = (
    rf"\(?[-+\u2212]?\s*(?:{CURRENCY})?\s*[-+]?(?:\d(?:[\d.,]|{GROUP_BLANKS}\d)*|[.,]\d+)(?:[eE][-+]?\d+)?"
    rf"\s*(?:{CURRENCY})?\)?-?"
)

# Headers.
HOUR_WORD = r"hours?|hr|hh|horas?|heure|stunde|ora|uur|timme|tunti|godzina|hodina|час|時|时"
INTERVAL_WORD = (
    r"(?:settlement|trading)?.?(?:period|interval)(?:.?(?:no\.?|number))?|half.?hour|per[ií]odo"
)
CALENDAR = [
    r"year|yr|yyyy|jahr|a[ñn]n?o|ann[ée]e|jaar",
    r"month|mo|mon|monat|m[eê]se?|mois|maand",
    r"day|dy|dd|tag|d[ií]a|giorno|jour|dag",
    HOUR_WORD,
    r"minut[eo]|min",
]
PART_OF_DATE = re.compile("|".join([*CALENDAR, INTERVAL_WORD]), re.I)
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
CLOCK = (
    r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap]\.?m\.?)?"
)
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
STAMP = (
    rf"(?:{WEEKDAY})?"
    rf"(?P<a>\d{{1,4}}|{_MONTH})(?:st|nd|rd|th)?(?P<mark>[-/. ]) ?"
    rf"(?P<b>\d{{1,4}}|{_MONTH})(?:st|nd|rd|th)?(?:[-/., ]+(?P<c>\d{{1,4}})\.?)?"
    rf"(?:(?:[t ,_-]+|,? at ){CLOCK})?"
    r"\s*(?P<zone>(?:utc|gmt)?[-+]\d\d?:?(?:\d\d)?|[a-z]{1,5})?"
)
PERIOD = r"^(.{6,}?\d)\s+(?:to|-|\u2013|until)\s+(\w.{5,})$"
VALUE = rf'(?i)^(?:="?)?(?:{NUMBER}(?:{UNIT})?|{STAMP}|\d\d?:\d\d.*|\d+[-/.]\d+[-/.]\d+.*)"?$'

# Hours from UTC, unless a given zone has its own use for the name. CST is read as North America's,
# and BST as Britain's; IST could be three zones.
ZONES = {
    **dict.fromkeys(["z", "utc", "gmt", "wet"], 0.0),
    "bst": 1,
    "west": 1,
    "cet": 1,
    "mez": 1,
    "cest": 2,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "ast": -4,
    "adt": -3,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "akst": -9,
    "akdt": -8,
    "hst": -10,
    "jst": 9,
    "kst": 9,
    "sgt": 8,
    "awst": 8,
    "acst": 9.5,
    "acdt": 10.5,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
}
# What the same names mean in Bangladesh, Arabia and Australia, where tzdata does not use them.
LOCAL_ZONES = {"bst": 6, "ast": 3, "est": 10, "edt": 11, "cst": 9.5, "cdt": 10.5}

UNIT_CELL = (
    r"(?i)[\[(].*[\])]|[-%1]|.*°.*|deg ?[cf].*|[ymdh]{2,4}[-/.:].*|utc|ts|rn"
    r"|\w{1,3}/\w{1,3}[²³^23]*"
    r"|[kmg]?(?:wh?|j|va|pa|btu)|therms?|ccf|[ck]?m[²³23]?|mm|kg|mph|ppm|psi|hpa|bar|days|[cfks]"
)
TOTAL = r"(?i)^(?:grand |sub-?)?(?:totals?|totaal|gesamt|summe)\b"
SUMMARY = r"(?i)^(?:sum|average|avg|mean|min|max|minimum|maximum)\b:?$"
IS_NUMBER = rf'(?i)^(?:="?)?{NUMBER}(?:{UNIT})?"?$|{IS_GAP.removeprefix("(?i)")}'
