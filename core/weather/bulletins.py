"""METAR and TAF, as far as they bear on runways: wind, visibility and ceiling."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from core.clock import DAY_MIN, moment, stamp_of
from core.errors import InputError
from core.weather.reports import CLEAR_FT, CLEAR_M, INSTRUMENT_FT, INSTRUMENT_M, MILE_M, Report

OBSERVATION_HOLDS_MIN = 180
_TEMPO_CHANCE = 0.3  # it lasts for under half of its period
_KNOTS = {"KT": 1.0, "MPS": 1.944, "KMH": 0.54}
_WIND = re.compile(r"(?<!\S)(\d{3}|VRB|///)P?(\d{2,3})(?:GP?(\d{2,3}))?(KT|MPS|KMH)\b")
_MILES = re.compile(r"(?<!\S)(?:(\d) )?[PM]?(\d\d?(?:/[1-9]\d?)?)SM\b")
_METRES = re.compile(r"(?<!\S)(\d{4})(?:NDV)?(?!\S)")
_CEILING = re.compile(r"(?:BKN|OVC|VV)(\d{3})")
_SKY = re.compile(r"(?:FEW|SCT|BKN|OVC|VV)\d{3}|\b(?:SKC|CLR|NSC|NCD|CAVOK)\b")
_TREND = re.compile(r"\b(?:RMK|TEMPO|BECMG|NOSIG)\b")
_HEAD = re.compile(
    r"(?:(?P<stamp>\d{4}[-/]?\d\d[-/]?\d\d[ T]?\d\d:?\d\d)(?::\d\d)?Z?[\s,]+)?"
    r"(?P<kind>(?:(?:METAR|SPECI|TAF|AMD|COR)\s+)*)(?<!\w)(?P<station>[A-Z][A-Z0-9]{3})\s+"
    r"(?:(?:AMD|COR)\s+)?(?P<issued>\d{6})Z?\s+(?:(?P<period>\d{4}/\d{4}|\d{6})\s+)?"
)
_HEADER = re.compile(r"(?m)^[A-Z]{4}\d\d [A-Z]{4} \d{6}.*$")  # of a bulletin
_CHANGE = re.compile(
    r"\b(?:FM(\d{6}|\d{4})|(BECMG|TEMPO|INTER|PROB\d\d)(?:\s+TEMPO)?\s+(\d{4}/\d{4}|\d{4}))\b"
)


@dataclass(frozen=True)
class Bulletin:
    """One METAR or TAF. `passing` are a TAF's temporary changes, each with its chance."""

    station: str
    lasting: tuple[Report, ...]
    passing: tuple[Report, ...] = ()
    has_wind: bool = True


def observation(text: str, near: int) -> Report | None:
    """Read a METAR whose time lies near a moment. It gives None without a wind."""
    found = _observed("", text, near)
    return found.lasting[0] if found.has_wind else None


def bulletins(text: str, near: int | None, only: Sequence[str] = ()) -> Iterator[Bulletin]:
    """Reports give only their day of the month. One without a stamp is put near the last."""
    text = _HEADER.sub("", text.upper())
    heads = list(_HEAD.finditer(text))
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(text)], strict=False):
        if only and head["station"] not in only:
            continue
        if head["stamp"]:
            digits = re.sub(r"\D", "", head["stamp"])
            near = moment(f"{digits[:8]}T{digits[8:]}")
        if near is None:
            raise InputError(
                "Its reports give only the day of the month. Set the month of the first, or put a "
                "stamp such as 202607151200 before each."
            )
        body, near = text[head.end() : end].split("=")[0], _day_and_time(head["issued"], near)
        if head["period"] or "TAF" in head["kind"] or re.search(r"\bFM\d{4}|QNH\d{4}INS", body):
            yield _forecast(head["station"], body, near, head["period"])
        else:
            yield _observed(head["station"], body, near)


def read_bulletins(text: str, stations: Sequence[str], near: int | None) -> list[Report]:
    """Return one airport's reports. Of temporary changes, only instrument conditions are kept."""
    found = []
    for bulletin in bulletins(text, near, stations):
        for report in bulletin.lasting * bulletin.has_wind:
            found.append(report)
            found += [
                replace(report, begins=max(c.begins, report.begins), ends=c.ends, passing=c.passing)
                for c in bulletin.passing
                if c.visibility_m < INSTRUMENT_M or c.ceiling_ft < INSTRUMENT_FT
            ]
    if not found:
        heads = _HEAD.finditer(_HEADER.sub("", text.upper()))
        others = ", ".join(sorted({head["station"] for head in heads})[:6])
        raise InputError(
            f"It has no report with a wind for {stations[0]}, only for {others}. Check the airport."
            if others
            else "It is no runway log, METAR, TAF, Mesonet or LAMP file. Check its header."
        )
    return found


def _observed(station: str, text: str, near: int) -> Bulletin:
    head = re.search(r"\b(\d{6})Z\b", text)
    issued = _day_and_time(head[1], near) if head else near
    stated = _stated(_TREND.split(text[head.end() if head else 0 :])[0])
    report = Report(issued, issued, issued + OBSERVATION_HOLDS_MIN, True, **stated)
    return Bulletin(station, (report,) * bool(stated), has_wind="speed_kt" in stated)


def _forecast(station: str, body: str, issued: int, period: str | None) -> Bulletin:
    """Each change replaces what follows it. A slow change counts from its middle."""
    begins, ends = _period(period, issued) if period else (issued, issued + DAY_MIN)
    first, *changes = _CHANGE.split(body.split("RMK")[0])
    now = Report(issued, min(begins, issued), ends, False, **_stated(first))
    if not _WIND.search(first):  # cancelled, or nil
        return Bulletin(station, ())
    lasting, passing = [now], []
    for k in range(0, len(changes), 4):
        start, kind, span, text = changes[k : k + 4]
        if start:
            at = _day_and_time(start, issued) if len(start) == 6 else _next(start, now.begins)
            lasting.append(now := Report(issued, at, ends, False, **_stated(text)))
        elif kind == "BECMG":
            middle = sum(_period(span, max(begins, now.begins))) // 2
            lasting.append(now := replace(now, begins=middle, **_stated(text)))
        else:
            chance = int(kind[4:]) / 100 if kind.startswith("PROB") else _TEMPO_CHANCE
            since, until = _period(span, max(begins, now.begins))
            passing.append(replace(now, begins=since, ends=until, passing=chance, **_stated(text)))
    return Bulletin(station, tuple(lasting), tuple(passing))


def _stated(text: str) -> dict[str, Any]:
    stated: dict[str, Any] = {}
    if wind := _WIND.search(text):
        stated["direction"] = float(wind[1]) if wind[1].isdigit() else None
        stated["speed_kt"], stated["gust_kt"] = (
            _KNOTS[wind[4]] * int(wind[k] or 0) for k in (2, 3)
        )
    if miles := _MILES.search(text):
        stated["visibility_m"] = min(CLEAR_M, (int(miles[1] or 0) + Fraction(miles[2])) * MILE_M)
    elif metres := _METRES.search(text):
        stated["visibility_m"] = float(metres[1])
    elif "CAVOK" in text:
        stated["visibility_m"] = CLEAR_M
    if _SKY.search(text):
        stated["ceiling_ft"] = min([CLEAR_FT, *(100.0 * int(h) for h in _CEILING.findall(text))])
    return stated


def _day_and_time(digits: str, near: int) -> int:
    """Return the moment with this day of the month, hour and minute that is nearest to another."""
    midnight, minutes = near - near % DAY_MIN, int(digits[2:4]) * 60 + int(digits[4:6] or 0)
    for days in sorted(range(-31, 32), key=abs):
        with suppress(OverflowError):
            if stamp_of(day := midnight + days * DAY_MIN).day == int(digits[:2]):
                return day + minutes
    raise InputError(f"{digits} is no day and time. Mend that report.")


def _next(digits: str, after: int) -> int:
    """Return the first moment with this hour and minute, from the hour of another."""
    hour = after - after % 60
    return hour + (int(digits[:2]) * 60 + int(digits[2:] or 0) - hour) % DAY_MIN


def _period(text: str, near: int) -> tuple[int, int]:
    """Read 2514/2618 or, as TAFs were written until 2008, 251418 and 1418."""
    if "/" in text:
        return _day_and_time(text[:4], near), _day_and_time(text[5:], near)
    begins = _day_and_time(text[:4], near) if len(text) == 6 else _next(text[:2], near)
    return begins, _next(text[-2:], begins + 60)
