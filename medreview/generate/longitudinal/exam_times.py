"""A table's column of days or dates, read as a whole so that day and month are never guessed."""

import re
from datetime import datetime, timedelta

from dateutil import parser

from medreview.formats.files.source import SourceFile

_DAY_NUMBER = re.compile(r"(?:day ?)?([-+]?\d{1,5}(?:[.,]\d{1,2})?)", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d{1,2})([./ -]) ?(\d{1,2})\2 ?(\d{4}|\d{2})\b")
_DICOM_CLOCK = re.compile(r"(\d{1,6})(?:\.\d*)?")
_REMEDY = "Write the dates as 2024-03-31"
_LONGEST = 60
# A spreadsheet that lost its formats gives dates as days since this one.
_SERIAL_ZERO, _FIRST_SERIAL = datetime(1899, 12, 30), 25_000


def exam_times(table: SourceFile, cells: dict[int, tuple[str, str]]) -> dict[int, float | datetime]:
    """From each line's day or date, and its time of day if that has a column."""
    days = {line: _DAY_NUMBER.fullmatch(day.replace("−", "-")) for line, (day, _) in cells.items()}
    if all(days.values()):
        numbers = {line: float(day[1].replace(",", ".")) for line, day in days.items() if day}
        are_dates = min(numbers.values()) > _FIRST_SERIAL
        return {line: _SERIAL_ZERO + timedelta(day) if are_dates else day for line, day in numbers.items()}
    is_day_first = _is_day_first(table, {line: day for line, (day, _) in cells.items()})
    times: dict[int, float | datetime] = {}
    for line, (day, clock) in cells.items():
        if not days[line]:
            times[line] = _date(table, line, day, clock, is_day_first)
    if line := next((line for line, day in days.items() if day), 0):
        raise table.fault(line, f"{cells[line][0]!r} is a number of days, and other rows have dates")
    return times


def _is_day_first(table: SourceFile, dates: dict[int, str]) -> bool:
    proofs: dict[bool, int] = {}
    doubtful = 0
    for line, text in dates.items():
        if match := _YEAR_LAST.match(text):
            first, second = int(match[1]), int(match[3])
            if match[2] == "-" and len(match[4]) == 2:
                raise table.fault(line, f"the year of {text!r} could be first or last. {_REMEDY}")
            if max(first, second) > 12:
                proofs.setdefault(first > 12, line)
            elif first != second:
                doubtful = doubtful or line
    if len(proofs) > 1:
        line, other = proofs[True], dates[proofs[False]]
        raise table.fault(line, f"{dates[line]!r} has the day first, and {other!r} the month. {_REMEDY}")
    if doubtful and not proofs:
        problem = f"{dates[doubtful]!r} could have the day or the month first, and no other date tells which"
        raise table.fault(doubtful, f"{problem}. {_REMEDY}")
    return True in proofs


def _date(table: SourceFile, line: int, day: str, clock: str, is_day_first: bool) -> datetime:
    if packed := _DICOM_CLOCK.fullmatch(clock):  # HHMMSS, less the zeros that a spreadsheet drops.
        digits = packed[1].zfill(6)
        clock = f"{digits[:2]}:{digits[2:4]}:{digits[4:]}"
    text = f"{day.removesuffix(' 00:00:00') if clock else day} {clock}".strip()
    is_day_first = is_day_first and _YEAR_LAST.match(day) is not None
    try:
        # Two defaults show whether the text left out a year, month or day.
        one, other = (
            parser.parse(text[:_LONGEST], default=default, ignoretz=True, dayfirst=is_day_first)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        one, other = datetime.min, datetime.max
    if one != other or (day.isdigit() and len(day) < 8):
        raise table.fault(
            line, f"{text[:_LONGEST]!r} is neither a whole date nor a number of days. {_REMEDY}"
        )
    return one
