"""The simulator of a flight under a policy. It decides what the policy gets to know."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.atmosphere import LEVEL_M
from core.earth import along, near_longitude
from core.flight.diversion.choose import choose
from core.flight.diversion.emergency import Emergency, Event, State
from core.flight.diversion.escape import Winds
from core.flight.diversion.judge import Judge
from core.flight.diversion.verdict import Diversion, Rule
from core.flight.enroute.log import decision
from core.flight.enroute.nowcast import reweighted
from core.flight.enroute.records import Decision, Ending, Flown, Policy, Track
from core.flight.enroute.shield import Ruling, Shield
from core.flight.enroute.situation import Situation
from core.flight.enroute.theatre import Landings, Theatre
from core.flight.enroute.truth import Truth
from core.flight.fuel import FINAL_RESERVE_S, HOLDING_M
from core.flight.simulator import STEP_M

ANNOUNCED_KM = 300  # from the destination, where a delay becomes known at the latest
_CLOCK, _NORTH, _EAST, _ALTITUDE, _FUEL, _STORM = range(6)  # the columns of a track

# A policy gives each leg a value. The lowest out of a node is its choice there.
Pilot = Callable[[Situation], Floats]


@dataclass(frozen=True)
class Crew:
    """How a flight is conducted. Without `shielded`, the policy's choice is always flown."""

    theatre: Theatre
    landings: Landings
    shield: Shield
    storm_kg: float
    shielded: bool = True

    @classmethod
    def of(cls, theatre: Theatre, detour_min: float, landings: Landings = Landings()) -> "Crew":
        """`detour_min` is the flying that one minute less in storms is worth."""
        return cls(theatre, landings, Shield(theatre, landings), detour_min * theatre.minute_kg)


class Episode:
    def __init__(self, crew: Crew, truth: Truth, logged: bool = False) -> None:
        self._crew, self._truth, self._logged = crew, truth, logged
        self._theatre, self._airspace = crew.theatre, crew.theatre.airspace
        sheet, origin = crew.theatre.filed.fuel, crew.theatre.model.flight.origin
        self._dry_kg = sheet.takeoff_mass - sheet.at_takeoff
        self._rows = np.array(
            [[truth.takeoff_s, *origin.place, origin.elevation_m, sheet.at_takeoff, 0]]
        )
        self._node, self._route, self._announced = 0, self._airspace.filed, False
        self._misfit = np.zeros(crew.theatre.legs.seconds.shape[1])
        self._flown_legs, self._seconds, self._shielded = list[int](), list[float](), 0
        self._decisions: list[Decision] = []
        self._before: Situation | None = None
        news = truth.news
        self._event_s = (
            np.inf if news.event is Event.NONE else truth.takeoff_s + 60 * news.event_at_min
        )

    def fly(self, policy: Policy, pilot: Pilot) -> Flown:
        while self._node != self._airspace.last:
            began, now = time.perf_counter(), self.situation()
            values, ruling = pilot(now), self._crew.shield.ruling(now)
            if self._crew.shielded and (way_out := self._way_out(now, ruling)):
                return self._diverted(policy, *way_out)
            self._decide(now, values, ruling, began, pilot)
            self._fly_leg(int(self._route[0]))
            if self._rows[-1, _CLOCK] > self._event_s:
                return self._interrupted(policy)
        return self._arrived(policy)

    def situation(self) -> Situation:
        """Gather what is known at the end of the track."""
        clock_s, north, east, altitude_m, fuel_kg, _ = self._rows[-1].tolist()
        truth, news, theatre = self._truth, self._truth.news, self._theatre
        flown_min = (clock_s - truth.takeoff_s) / 60
        if news.delay_at_min is None:
            self._announced |= bool(self._airspace.left_km[self._node] <= ANNOUNCED_KM)
        else:
            self._announced |= flown_min >= news.delay_at_min
        shut = flown_min >= news.areas_at_min
        return Situation(
            theatre,
            self._node,
            State(
                north,
                float(near_longitude(east, 0)),
                altitude_m,
                self._dry_kg + fuel_kg,
                fuel_kg,
                clock_s,
            ),
            self._route,
            truth.outlook(clock_s),
            reweighted(self._misfit),
            theatre.model.around.closed + news.areas * shut,
            truth.closed if shut else theatre.closed,
            truth.delay_s if self._announced else None,
            self._crew.storm_kg,
        )

    def _decide(
        self, now: Situation, values: Floats, ruling: Ruling, began: float, pilot: Pilot
    ) -> None:
        """Take the policy's best leg that is allowed or, if none is, the one that spares most."""
        legs = ruling.legs
        leg = wish = int(legs[values[legs].argmin()])
        if self._crew.shielded and ruling.allowed.any():
            leg = int(legs[ruling.allowed][values[legs[ruling.allowed]].argmin()])
        elif self._crew.shielded:
            leg = int(legs[ruling.destination_kg.argmax()])
        self._shielded += leg != wish
        self._route = self._airspace.route(self._airspace.best(values), leg)
        self._seconds.append(time.perf_counter() - began)
        if self._logged:
            usual_s = self._theatre.legs.seconds[self._flown_legs].mean(1).sum()
            slower = (now.state.clock_s - self._truth.takeoff_s) / usual_s - 1 if usual_s else 0.0
            self._decisions.append(
                decision(
                    now,
                    self._before,
                    self._route,
                    ruling,
                    leg != wish,
                    float(slower),
                    self._seconds[-1],
                    pilot,
                )
            )
        self._before = now

    def _fly_leg(self, leg: int) -> None:
        airspace, legs, last = self._airspace, self._theatre.legs, self._rows[-1]
        seconds, fuel_kg, storm_s = legs.truly(
            leg, self._dry_kg + last[_FUEL], last[_CLOCK], self._truth.weather
        )
        self._node, self._route = int(airspace.end[leg]), self._route[1:]
        ends = airspace.place[[airspace.start[leg], self._node]]
        place = along(ends, np.arange(1, len(seconds) + 1) / len(seconds))
        self._extend(seconds, place, airspace.altitude_m[leg, 1:], fuel_kg, storm_s)
        self._misfit = 0.7 * self._misfit + (legs.seconds[leg] / seconds.sum() - 1) ** 2
        self._flown_legs.append(leg)

    def _extend(
        self, seconds: Floats, place: Floats, altitude_m: Floats, fuel_kg: Floats, storm_s: Floats
    ) -> None:
        last = self._rows[-1]
        sums = last[[_CLOCK, _FUEL, _STORM], None] + np.cumsum([seconds, -fuel_kg, storm_s], axis=1)
        east = np.unwrap([last[_EAST], *place[:, 1]], period=360)[1:]
        self._rows = np.vstack(
            [self._rows, np.c_[sums[0], place[:, 0], east, altitude_m, sums[1], sums[2]]]
        )

    def _arrived(self, policy: Policy) -> Flown:
        """Hold for the delay, unless it is news so late that another airport is now better."""
        destination, now = self._theatre.model.flight.destination, self.situation()
        flow_kgs, held_s = self._crew.shield.holding_kgs(now.state.mass_kg), now.delay_s or 0.0
        left_kg = now.state.fuel_kg - held_s * flow_kgs
        if self._crew.shielded and held_s and left_kg < FINAL_RESERVE_S * flow_kgs:
            judge, diversion = self._diversion(now, Event.DESTINATION_CLOSED)
            if diversion.verdicts[0].landing_fuel_kg > left_kg:
                return self._diverted(policy, Ending.DELAY, judge, diversion)
        if held_s:
            seconds, heights_m = (
                np.array([0, held_s, 0]),
                destination.elevation_m + HOLDING_M * np.array([1, 1, 0]),
            )
            self._extend(
                seconds,
                np.tile(destination.place, (3, 1)),
                heights_m,
                seconds * flow_kgs,
                0 * seconds,
            )
        if self._rows[-1, _CLOCK] > self._event_s:
            return self._interrupted(policy)
        return self._record(policy, Ending.LANDED, held_s)

    def _way_out(self, now: Situation, ruling: Ruling) -> tuple[Ending, Judge, Diversion] | None:
        """Divert if the shield bars the way on, unless no airport would be less bad."""
        if self._airspace.left_km[now.node] <= ANNOUNCED_KM and self._crew.shield.below_minima(now):
            judge, diversion = self._diversion(now, Event.DESTINATION_CLOSED)
            if diversion.ranked:
                return Ending.WEATHER, judge, diversion
        if ruling.allowed.any():
            return None
        flow_kgs = self._crew.shield.holding_kgs(now.state.mass_kg)
        best_kg, ending = float(ruling.destination_kg.max()), Ending.FUEL
        if not ruling.open_ahead:
            ending = Ending.AIRSPACE
        elif now.delay_s and best_kg < 0 <= best_kg + now.delay_s * flow_kgs:
            ending = Ending.DELAY
        judge, diversion = self._diversion(now, Event.DESTINATION_CLOSED)
        best = diversion.verdicts[0]
        short = best.margin(Rule.RESERVE).spare < 0
        if ruling.open_ahead and short and best_kg > best.landing_fuel_kg - best.reserve_kg:
            return None
        return ending, judge, diversion

    def _interrupted(self, policy: Policy) -> Flown:
        """Cut the track at the event."""
        clock_s = self._rows[:, _CLOCK]
        at = [np.interp(self._event_s, clock_s, column) for column in self._rows.T]
        self._rows = np.vstack([self._rows[clock_s < self._event_s], at])
        return self._diverted(
            policy, Ending.EVENT, *self._diversion(self.situation(), self._truth.news.event)
        )

    def _diversion(self, now: Situation, event: Event) -> tuple[Judge, Diversion]:
        model, landings = self._theatre.model, self._crew.landings
        leak_kg_min = self._truth.news.leak_kg_min
        emergency = Emergency(
            event, landings.rules, model.flight.destination, leak_kg_min, now.areas
        )
        judge = landings.judge(model, emergency, now.hazard if now.outlook else None)
        return judge, choose(judge, now.state, explained=self._logged)

    def _diverted(
        self, policy: Policy, ending: Ending, judge: Judge, diversion: Diversion
    ) -> Flown:
        """Fly the best airport's way in the true weather."""
        best, state, truth = diversion.verdicts[0], diversion.state, self._truth
        route, way = np.array(best.way.route), best.way
        trips = judge.trips([state], route[None], np.array([best.airport.elevation_m]))
        loaded, altitude_m = judge.escape.laid_out(
            trips, np.zeros(1, int), np.array([way.aim_m]), np.array([float(way.fast)])
        )
        steps = judge.escape.fly(loaded, Winds.of(truth.weather, truth.weather).each)
        shares = np.linspace(0, 1, max(len(way.level), round(1000 * way.km / STEP_M)))
        clock_s, used_kg, heights_m = (
            np.interp(shares, np.linspace(0, 1, len(way.level)), each)
            for each in (*(np.append(0, part.cumsum()) for part in steps), altitude_m[0])
        )
        place = along(route, shares[1:]) if way.km else np.tile(route[0], (len(shares) - 1, 1))
        stormy = truth.stormy(place, heights_m[1:], state.clock_s + clock_s[1:])
        self._extend(
            np.diff(clock_s), place, heights_m[1:], np.diff(used_kg), stormy * np.diff(clock_s)
        )
        return self._record(policy, ending, 0.0, diversion)

    def _record(
        self, policy: Policy, ending: Ending, held_s: float, diversion: Diversion | None = None
    ) -> Flown:
        rows, legs = self._rows, np.array(self._flown_legs, int)
        airport = (
            diversion.verdicts[0].airport if diversion else self._theatre.model.flight.destination
        )
        columns = (
            rows[:, _CLOCK] / 60,
            rows[:, _ALTITUDE] / LEVEL_M,
            rows[:, _FUEL],
            rows[:, _STORM] / 60,
        )
        minutes, level, fuel_kg, storm_min = (tuple(each.round(2).tolist()) for each in columns)
        place = tuple(map(tuple, rows[:, [_NORTH, _EAST]].round(4).tolist()))
        return Flown(
            policy,
            Track(minutes, place, level, fuel_kg, storm_min),
            ending,
            airport,
            FINAL_RESERVE_S * self._crew.shield.holding_kgs(self._dry_kg + fuel_kg[-1]),
            held_s / 60,
            self._closed_legs(legs),
            self._shielded,
            tuple(self._seconds),
            tuple(self._decisions),
            diversion,
        )

    def _closed_legs(self, legs: Ints) -> int:
        """Count the legs that were begun into airspace that was closed by then."""
        truth, steps = self._truth, self._airspace.altitude_m.shape[1] - 1
        begun_min = (self._rows[np.arange(len(legs)) * steps, _CLOCK] - truth.takeoff_s) / 60
        return int((truth.closed[legs] & (begun_min >= truth.news.areas_at_min)).sum())
