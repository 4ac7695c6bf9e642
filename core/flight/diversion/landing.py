"""Whether an airfield's runways suit an aircraft, in the weather reported for its arrival."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from core.airports import known_airport
from core.arrays import Bools, Floats
from core.atmosphere import GRAVITY, KNOT_MS, pressure_pa, temperature_k
from core.clock import written
from core.errors import InputError
from core.flight.aircraft import Aircraft
from core.flight.diversion.airfields import Airfields
from core.flight.diversion.emergency import Emergency, Event
from core.flight.diversion.verdict import Margin, Rule
from core.weather.bulletins import Bulletin, bulletins
from core.weather.reports import Report

_MOST_LIFT, _OVER_STALL, _BRAKING_MS2 = 2.4, 1.23, 4.6
_FLARE_M, _FLARE_SPANS = 250, 5
_USABLE = 0.6  # of the runway, in which the aircraft must stop
_ENGINE_OUT = 1.1  # less flap, and less reverse thrust
_WIDTHS_M = {24: 22, 36: 29, math.inf: 44}  # by the span that they serve, less a metre for rounding
_OBSERVATION_COUNTS_MIN = 60  # beside a forecast


def needed_m(
    aircraft: Aircraft, event: Event, mass_kg: Floats | float, elevation_m: Floats
) -> Floats:
    """Estimate the dry runway that a landing needs, from the approach speed and the size."""
    density = pressure_pa(elevation_m) / (287.05 * temperature_k(elevation_m))
    speed2 = _OVER_STALL**2 * 2 * mass_kg * GRAVITY / (density * aircraft.wing_m2 * _MOST_LIFT)
    metres = _FLARE_M + _FLARE_SPANS * aircraft.span_m + speed2 / (2 * _BRAKING_MS2)
    return np.asarray(metres / _USABLE * (_ENGINE_OUT if event is Event.ENGINE_OUT else 1))


def least_width_m(aircraft: Aircraft) -> float:
    return next(width for span, width in _WIDTHS_M.items() if aircraft.span_m < span)


def suits(fields: Airfields, aircraft: Aircraft, event: Event, mass_kg: float) -> Bools:
    """Say by airfield whether a runway is open, hard, wide and long enough, weather aside."""
    long = fields.landing_m >= needed_m(aircraft, event, mass_kg, fields.elevation_m)[fields.field]
    wide = (fields.width_m == 0) | (fields.width_m >= least_width_m(aircraft))
    return np.bincount(fields.field, long & wide & fields.hard & ~fields.shut) > 0


@dataclass(frozen=True)
class Reports:
    """METARs and TAFs by airport. `zero` is the moment from which states count their seconds."""

    by_airport: dict[str, list[Bulletin]]
    zero: int

    def at(self, code: str, now_s: float, landing_s: float) -> list[Report]:
        """Return the last TAF's word for a landing, with its temporary changes, and the last METAR.

        Beside a TAF, a METAR counts for a landing within an hour. What is issued later is not used.
        """
        now, landing = self.zero + now_s / 60, self.zero + landing_s / 60
        held = [b for b in self.by_airport.get(code, ()) if b.lasting[0].issued <= now]
        found: list[Report] = []
        for observed in (False, True):
            if last := next((b for b in held[::-1] if b.lasting[0].observed == observed), None):
                lasting = [
                    r
                    for r in last.lasting
                    if r.begins <= landing and r.ends >= (now if observed else landing)
                ]
                if not (observed and found and landing > now + _OBSERVATION_COUNTS_MIN):
                    found += lasting[-1:] + [
                        r for r in last.passing if r.begins <= landing <= r.ends
                    ]
        return found


NO_REPORTS = Reports({}, 0)


def read_reports(text: str, near: int, zero: int | None, span_min: float = 0.0) -> Reports:
    """Without a `zero`, it is the time of the latest report. Some must hold within the span."""
    by_airport = defaultdict(list)
    for each in sorted(filter(lambda b: b.lasting, bulletins(text, near)), key=_issued):
        airport = known_airport(each.station)
        by_airport[airport.name if airport else each.station].append(each)
    if not by_airport:
        raise InputError(
            "It has no METAR or TAF. Give each with its station and time, as in "
            "LSZH 151420Z 27012KT 9999 BKN030."
        )
    reports = [r for held in by_airport.values() for each in held for r in each.lasting]
    first, last = (pick(r.issued for r in reports) for pick in (min, max))
    if zero is not None and not any(
        r.issued <= zero + span_min and r.ends >= zero for r in reports
    ):
        span = " to ".join(dict.fromkeys(map(written, (first, last))))
        raise InputError(
            f"Its reports are of {span}, and none holds at {written(zero)}. Check the time, or "
            "give the reports of then."
        )
    return Reports(dict(by_airport), last if zero is None else zero)


def _issued(bulletin: Bulletin) -> int:
    return bulletin.lasting[0].issued


def best_runway(
    fields: Airfields,
    field: int,
    aircraft: Aircraft,
    emergency: Emergency,
    length_m: float,
    reports: list[Report],
) -> tuple[str, list[Margin]]:
    """Return the runway that suits best, or fails least, with its margins. It needs `length_m`."""
    rules, tried = emergency.rules, []
    for end in fields.ends_of(field):
        margins = [Margin(Rule.CLOSED)] * bool(fields.shut[end])
        margins += [Margin(Rule.SURFACE)] * (not fields.hard[end])
        crosswind_kt, tailwind_kt = _winds_kt(fields.heading[end], fields.doubt[end], reports)
        longer = 1 + 3 * min(tailwind_kt, rules.tailwind_kt) * KNOT_MS / 140  # 11% for 10 kt
        margins.append(Margin(Rule.LENGTH, float(fields.landing_m[end]), length_m * longer))
        if width_m := float(fields.width_m[end]):
            margins.append(Margin(Rule.WIDTH, width_m, least_width_m(aircraft)))
        if reports:
            margins.append(Margin(Rule.CROSSWIND, crosswind_kt, rules.crosswind_kt))
            margins.append(Margin(Rule.TAILWIND, tailwind_kt, rules.tailwind_kt))
        least = min(m.share for m in margins if m.rule is not Rule.WIDTH)
        tried.append((harm(margins), -least, str(fields.name[end]), margins))
    *_, name, margins = min(tried, key=lambda each: each[:3])
    if reports:
        margins.append(
            Margin(Rule.VISIBILITY, min(r.visibility_m for r in reports), rules.visibility_m)
        )
        margins.append(Margin(Rule.CEILING, min(r.ceiling_ft for r in reports), rules.ceiling_ft))
    return name, margins


def _winds_kt(heading: float, doubt: float, reports: list[Report]) -> tuple[float, float]:
    """Return the worst crosswind and tailwind, in gusts. A variable wind may come from anywhere."""
    across = behind = 0.0
    for report in reports:
        knots, turn = max(report.speed_kt, report.gust_kt), doubt
        if report.direction is None:
            off, turn = 0.0, 180.0
        else:
            off = abs((report.direction - heading + 180) % 360 - 180)
        across = max(across, knots * math.cos(math.radians(max(0, abs(off - 90) - turn))))
        if report.direction is not None and doubt < 180:  # else the crew takes the better end
            behind = max(behind, -knots * math.cos(math.radians(off)))
    return float(across), float(behind)


# What breaking a rule weighs: at once, and more for missing its limit by all of it.
_HARM = {
    Rule.RANGE: (1000, 1000),
    Rule.HEIGHT: (1000, 1000),
    Rule.SURFACE: (30, 0),
    Rule.CLOSED: (20, 0),
    Rule.AIRSPACE: (10, 0),
    Rule.LENGTH: (2, 100),
    Rule.WIDTH: (2, 30),
    Rule.RESERVE: (1, 40),
    Rule.TIME: (0.1, 0.1),
    Rule.APPROVAL: (0.3, 0),
    Rule.SERVICE: (0.2, 0),
}


def harm(margins: list[Margin] | tuple[Margin, ...]) -> float:
    """Weigh the broken rules, to find the least bad of unsafe landings."""
    weights = ((_HARM.get(m.rule, (3, 20)), m.share) for m in margins if m.spare < 0)
    return sum(fixed - more * share for (fixed, more), share in weights)
