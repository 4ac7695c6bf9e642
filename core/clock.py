"""Dates and times as files write them. A moment is whole minutes since 1970, in UTC."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from core.errors import InputError, quoted

DAY_MIN = 1440
_SHORT_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?:[ T,]+(.*))?")
_CLOCK = re.compile(
    r"(?:(\d\d?)[:.h](\d\d)(?::\d\d(?:\.\d+)?)?|(\d{1,4})(?:\.0+)?)\s*([AP]M)?", re.IGNORECASE
)
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()  # noqa: SIM905
_NAMED_MONTH = re.compile(rf"^(\d\d?)[ -]({'|'.join(_MONTHS)})[A-Z]*[ -]")
_YEARS = 1950, 2200


def minutes_of(stamp: datetime) -> int:
    return int(stamp.timestamp() // 60)


def stamp_of(moment: int, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(60 * int(moment), zone)


def written(moment: int, zone: tzinfo = UTC) -> str:
    """Write ISO 8601, with the offset."""
    return stamp_of(moment, zone).isoformat(timespec="minutes").replace("+00:00", "Z")


def on_day(day: date, minutes: int, zone: tzinfo) -> int:
    """Return the moment at which the zone's clocks show so many minutes into the day."""
    return minutes_of(
        datetime(day.year, day.month, day.day, tzinfo=zone) + timedelta(minutes=minutes)
    )


def is_clock(text: str) -> bool:
    return bool(_CLOCK.fullmatch(text.strip()))


def clock_min(text: str) -> int:
    """Read 14:05, 1405, 5 (for 00:05) or 2:05 PM, as minutes after midnight. 2400 is its end."""
    if found := _CLOCK.fullmatch(text.strip()):
        hour, minute = divmod(int(found[3]), 100) if found[3] else (int(found[1]), int(found[2]))
        if found[4]:
            hour, minute = (minute, 0) if found[3] and not hour else (hour, minute)
            hour = hour % 12 + 12 * (found[4].upper() == "PM")
        if minute < 60 and hour * 60 + minute <= DAY_MIN:
            return hour * 60 + minute
    raise InputError(f"{quoted(text)} is not a time of day. Write it as 14:05.")


def moment_reader(
    texts: Iterable[str], zone: tzinfo = UTC, month_first: bool | None = None
) -> Callable[[str], int]:
    """Return a reader for a column. `month_first` counts only if its own dates do not show that."""
    short = [found for text in texts if (found := _SHORT_DATE.fullmatch(text))]
    if any(int(found[1]) > 12 or found[2] == "." for found in short):
        month_first = False
    elif any(int(found[3]) > 12 for found in short):
        month_first = True
    return lambda text: moment(text, zone, month_first)


def moment(text: str, zone: tzinfo = UTC, month_first: bool | None = None) -> int:
    """Read a date with or without a time, or seconds or milliseconds since 1970."""
    plain = re.sub(r"\s*UTC$", "Z", text.strip().upper())
    plain = _NAMED_MONTH.sub(lambda at: f"{at[1]}.{_MONTHS.index(at[2]) + 1}.", plain)
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{10}|\d{13}", plain):
            return int(plain[:10]) // 60
        if found := _SHORT_DATE.fullmatch(plain):
            day, month, year = int(found[1]), int(found[3]), int(found[4])
            if month_first is None and day != month and max(day, month) <= 12 and found[2] != ".":
                raise InputError(
                    f"The date {quoted(text)} could have the day or the month first. Write it as "
                    "2026-07-15."
                )
            if month_first or month > 12:
                day, month = month, day
            year += (year < 100) * (2000 if year < 70 else 1900)
            clock = found[5] or "0"
            zone = UTC if clock.endswith("Z") else zone
            return on_day(date(year, month, day), clock_min(clock.removesuffix("Z")), zone)
        stamp = datetime.fromisoformat(re.sub(r"(?<=[ T])(\d:)", r"0\1", plain.replace("/", "-")))
        if _YEARS[0] <= stamp.year <= _YEARS[1]:
            return minutes_of(stamp if stamp.tzinfo else stamp.replace(tzinfo=zone))
    raise InputError(f"{quoted(text)} is not a date and time. Write it as 2026-07-15 14:05.")


def odd_seconds(text: str) -> float:
    """Return the seconds of a time, which `moment` and `clock_min` drop."""
    found = re.search(r"(?<![+\d:-])\d\d?:\d\d:(\d\d(?:\.\d+)?)", text)
    return float(found[1]) if found else 0.0


def next_moment(text: str, not_before: int, zone: tzinfo) -> int:
    """Read a moment, or a time of day as the next such. It is local unless it ends in Z."""
    bare = text.strip().upper().removesuffix("Z")
    if not is_clock(bare):
        return moment(text, zone)
    zone = UTC if text.strip().upper().endswith("Z") else zone
    day, minutes = stamp_of(not_before, zone).date(), clock_min(bare)
    today = on_day(day, minutes, zone)
    return today if today >= not_before else on_day(day, minutes + DAY_MIN, zone)
