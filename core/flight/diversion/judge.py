"""Flies an aircraft to airports and gives each its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.arrays import Floats, Ints
from core.atmosphere import LEVEL_M
from core.confidence import chance_floor
from core.earth import distance_m, unit_vectors
from core.flight.aircraft import Aircraft
from core.flight.diversion.airfields import Airfields
from core.flight.diversion.emergency import Emergency, Event, State
from core.flight.diversion.escape import Escape, Escapes, Trips, Winds
from core.flight.diversion.landing import NO_REPORTS, Reports, best_runway, harm, needed_m, suits
from core.flight.diversion.routes import Hazard, routes
from core.flight.diversion.verdict import Margin, Rule, Verdict, Way
from core.flight.fuel import FINAL_RESERVE_S, holding_kgs

DRAWS = 1000
# What the chance of landing with reserve allows for, beside the scenarios' winds. One standard
# deviation of fuel flow, of the wind along the way over the speed, and of the leak; and the mean
# of an exponential wait before landing.
FLOW_ERROR, WIND_ERROR, LEAK_ERROR, WAIT_S = 0.03, 0.03, 0.2, 90
_STORM_PERCENT = 30
_USUAL_MS = 200.0  # for a first guess at when reports will count
_floor = cache(chance_floor)


@dataclass(frozen=True)
class Surroundings:
    """What the aircraft knows of the world."""

    fields: Airfields
    winds: Winds
    reports: Reports = NO_REPORTS
    storms: Hazard | None = None


class Judge:
    def __init__(
        self, aircraft: Aircraft, emergency: Emergency, around: Surroundings, bias: float = 1.0
    ) -> None:
        self.aircraft, self.emergency, self.around = aircraft, emergency, around
        self.escape, fields, rules = (
            Escape(aircraft, emergency, bias),
            around.fields,
            emergency.rules,
        )
        self._closed = np.isin(fields.code, emergency.closed)
        self._unapproved = ~np.isin(fields.code, rules.approved) & bool(rules.approved)
        self._unserved = ~fields.served & (emergency.event.needs_service and not rules.approved)
        rng = np.random.default_rng(0)
        flow, wind, leak = rng.standard_normal((3, DRAWS))
        self._slower = 1 + WIND_ERROR * wind
        self._thirstier, self._leakier = 1 + FLOW_ERROR * flow, np.exp(LEAK_ERROR * leak)
        self._wait_s = rng.exponential(WAIT_S, DRAWS)
        self._least_hits = 1 + int(
            np.searchsorted([_floor(k, DRAWS) for k in range(1, DRAWS)], rules.least_chance)
        )

    def nearest(
        self, state: State, count: int, mass_kg: float, to: Floats | None = None
    ) -> list[int]:
        """Return the airfields nearest to the aircraft, or to a place, that may do at this mass."""
        fields, found = self.around.fields, list[int]()
        suited = suits(fields, self.aircraft, self.emergency.event, mass_kg)
        usable = np.flatnonzero(suited & ~(self._closed | self._unapproved | self._unserved))
        closeness = fields.vectors[usable] @ unit_vectors(
            np.array(state.place) if to is None else to
        )
        for field in usable[np.argsort(-closeness)].tolist():
            if len(found) == count:
                break
            if fields.code[field] in self.around.reports.by_airport:
                seconds = float(distance_m(state.place, fields.place[field])) / _USUAL_MS
                count += harm(self.runway(state, field, seconds, 0)[1]) > 0
            found.append(field)
        return found

    def verdicts(
        self, states: Sequence[State], fields: Sequence[Sequence[int]]
    ) -> list[list[Verdict]]:
        """Judge each state's airfields. They come back safe ones first, each kind best first."""
        owner = np.repeat(np.arange(len(states)), list(map(len, fields))).tolist()
        if not len(field := np.array([k for some in fields for k in some], int)):
            return [[] for _ in states]
        found: list[list[Verdict]] = [[] for _ in states]
        for k, verdict in zip(owner, self._judged([states[k] for k in owner], field), strict=True):
            found[k].append(verdict)
        return [sorted(some, key=self.rank) for some in found]

    def rank(self, verdict: Verdict) -> tuple[float, float]:
        merit = verdict.minutes
        if self.emergency.event is Event.FUEL_LEAK:
            merit = -verdict.landing_fuel_kg
        elif self.emergency.event is Event.DESTINATION_CLOSED and self.emergency.destination:
            merit = verdict.onward_km
        return harm(verdict.margins), merit

    def trips(self, states: Sequence[State], route: Floats, ground_m: Floats) -> Trips:
        parts = np.array([(s.altitude_m, s.mass_kg, s.clock_s) for s in states]).T
        return Trips(route, parts[0], parts[1], parts[2], ground_m)

    def holding_kgs(self, mass_kg: Floats, ground_m: Floats) -> Floats:
        return holding_kgs(
            self.escape.sound, mass_kg.clip(min=self.aircraft.empty_kg / 2), ground_m
        )

    def _judged(self, states: list[State], field: Ints) -> list[Verdict]:
        fields, emergency, escape = self.around.fields, self.emergency, self.escape
        start, ground_m = np.array([s.place for s in states]), fields.elevation_m[field]
        route, blocked = routes(
            start, fields.place[field], ground_m, emergency.areas, self.around.storms
        )
        trips, fuel_kg = self.trips(states, route, ground_m), np.array([s.fuel_kg for s in states])
        options = escape.options(trips, self.around.winds.mean)
        lightest_kg = trips.mass_kg - np.minimum(options.used_kg.min(1), fuel_kg)
        flow_kgs = self.holding_kgs(lightest_kg, ground_m)
        reserve_kg = FINAL_RESERVE_S * flow_kgs
        option = self._chosen(options, fuel_kg - reserve_kg, flow_kgs)
        taken = np.arange(len(field)), option
        rows, aim_m, fast = options.rows[taken], options.level_m[taken], options.fast[taken]
        seconds, used_kg = escape.fly(options.loaded, self.around.winds.each, rows)
        drawn_kg = np.sort(self._drawn_kg(seconds.sum(1), used_kg.sum(1), flow_kgs))
        hits = (drawn_kg <= (fuel_kg - reserve_kg)[:, None]).sum(1).tolist()
        minutes, used_kg = (
            np.pad(each.mean(2).cumsum(1), ((0, 0), (1, 0))) for each in (seconds / 60, used_kg)
        )
        landing_kg = trips.mass_kg - np.minimum(used_kg[:, -1], fuel_kg)
        length_m = needed_m(self.aircraft, emergency.event, landing_kg, ground_m)
        altitude_m, km = (
            options.altitude_m[rows],
            distance_m(route[:, :2], route[:, 1:]).sum(1) / 1000,
        )
        onward_km = (
            distance_m(
                route[:, 2], emergency.destination.place if emergency.destination else route[:, 2]
            )
            / 1000
        )
        storms, found = self.around.storms, []
        overhead = 100 * storms(route[:, 2]) if storms else np.zeros(len(field))
        for k, state in enumerate(states):
            runway, margins, report = self.runway(state, field[k], 60 * minutes[k, -1], length_m[k])
            margins += [
                Margin(Rule.RANGE, state.fuel_kg, float(used_kg[k, -1])),
                Margin(
                    Rule.RESERVE,
                    state.fuel_kg,
                    float(drawn_kg[k, self._least_hits - 1] + reserve_kg[k]),
                ),
                *[Margin(Rule.HEIGHT, float(altitude_m[k, -1]), float(ground_m[k]))]
                * bool(altitude_m[k, -1] < ground_m[k] - 100),
                *[Margin(Rule.AIRSPACE)] * bool(blocked[k]),
                *[Margin(Rule.STORM, float(overhead[k]), _STORM_PERCENT)] * bool(storms),
                *self._by_rules(field[k], float(minutes[k, -1])),
            ]
            traces = altitude_m[k] / LEVEL_M, minutes[k], used_kg[k]
            level, clock, used = (tuple(each.round(2).tolist()) for each in traces)
            found.append(
                Verdict(
                    fields.airport(field[k]),
                    runway,
                    Way(
                        tuple(map(tuple, route[k].tolist())),
                        float(km[k]),
                        level,
                        clock,
                        used,
                        float(aim_m[k]),
                        bool(fast[k]),
                    ),
                    state.fuel_kg - used[-1],
                    float(reserve_kg[k]),
                    max(0.0, float(landing_kg[k]) - self.aircraft.max_landing_kg),
                    hits[k] / DRAWS,
                    _floor(hits[k], DRAWS),
                    tuple(sorted(set(margins), key=lambda margin: list(Rule).index(margin.rule))),
                    report,
                    float(onward_km[k]),
                    bool(fields.served[field[k]]),
                )
            )
        return found

    def _chosen(self, options: Escapes, usable_kg: Floats, flow_kgs: Floats) -> Ints:
        """In a hurry, take the quickest with fuel to spare, and else the one that uses least."""
        event, longest_min = self.emergency.event, self.emergency.rules.longest_min or np.inf
        leak_kg = self.escape.leak_kgs * options.seconds
        doubtful_kg = (
            1.15 * options.used_kg
            + 0.7 * leak_kg
            + 7 * WAIT_S * (flow_kgs[:, None] + self.escape.leak_kgs)
        )
        ample = doubtful_kg <= usable_kg[:, None]
        late = options.seconds > 60 * longest_min
        hurry = event.is_urgent and event is not Event.FUEL_LEAK
        merit = options.seconds if hurry else options.used_kg + 1e3 * late * options.seconds
        return np.asarray(np.where(ample, merit, 1e12 + options.used_kg).argmin(1))

    def _drawn_kg(self, seconds: Floats, used_kg: Floats, flow_kgs: Floats) -> Floats:
        """Return the fuel used by trip and draw. The draws take the scenarios in turn."""
        scenario, leak_kgs = np.arange(DRAWS) % seconds.shape[1], self.escape.leak_kgs
        burnt_kg = (used_kg - leak_kgs * seconds)[:, scenario] * self._slower
        drawn_kg = (burnt_kg + flow_kgs[:, None] * self._wait_s) * self._thirstier
        if leak_kgs:
            drawn_kg += (
                (seconds[:, scenario] * self._slower + self._wait_s) * leak_kgs * self._leakier
            )
        return np.asarray(drawn_kg)

    def runway(
        self, state: State, field: int, seconds: float, length_m: float
    ) -> tuple[str, list[Margin], str]:
        """Return the best runway so much later, its margins, and the reports used."""
        fields = self.around.fields
        reports = self.around.reports.at(
            str(fields.code[field]), state.clock_s, state.clock_s + seconds
        )
        kinds = sorted({"METAR" if report.observed else "TAF" for report in reports})
        runway = best_runway(fields, field, self.aircraft, self.emergency, float(length_m), reports)
        return *runway, " and ".join(kinds)

    def _by_rules(self, field: int, minutes: float) -> list[Margin]:
        broken = {
            Rule.CLOSED: self._closed,
            Rule.APPROVAL: self._unapproved,
            Rule.SERVICE: self._unserved,
        }
        margins = [Margin(rule) for rule, fields in broken.items() if fields[field]]
        longest_min = self.emergency.rules.longest_min
        return margins + ([Margin(Rule.TIME, minutes, longest_min)] if longest_min else [])
