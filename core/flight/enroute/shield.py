"""Rejects the legs that leave no safe landing with final reserve, whoever proposes them."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.flight.diversion.cover import planned_states
from core.flight.diversion.emergency import Emergency
from core.flight.diversion.judge import Judge
from core.flight.diversion.verdict import WEATHER, Rule
from core.flight.enroute.situation import CLOSED_KG, Situation
from core.flight.enroute.theatre import Landings, Theatre
from core.flight.fuel import FINAL_RESERVE_S

_DOUBT = 1.03  # fuel over what the scenarios say
_SLACK_S = 90  # of holding, on top of that
_CUSHION_S = 15 * 60
_NEAREST = 4


@dataclass(frozen=True)
class Ruling:
    """By leg out of the node: the fuel left after it, over what a safe landing and what the
    destination then need. Until the delay is known, `cushion_kg` more is kept if it can be.

    `open_ahead` is false if closed airspace bars all ways to the destination.
    """

    legs: Ints
    landing_kg: Floats
    destination_kg: Floats
    cushion_kg: float
    open_ahead: bool

    @property
    def spare_kg(self) -> Floats:
        return np.asarray(np.minimum(self.landing_kg, self.destination_kg - self.cushion_kg))

    @property
    def allowed(self) -> Bools:
        """If no leg keeps the cushion, only the safe one that keeps most of it is allowed."""
        safe = (self.landing_kg >= 0) & (self.destination_kg >= 0) & self.open_ahead
        enough_kg = min(self.cushion_kg, float(self.destination_kg[safe].max(initial=0)))
        return np.asarray(safe & (self.destination_kg >= enough_kg))


class Shield:
    """The destination is a safe landing once its delay is known, or while the alternate's fuel is
    whole. Otherwise another airport must be one, by all the rules of a diversion."""

    def __init__(self, theatre: Theatre, landings: Landings) -> None:
        self._theatre, self._landings = theatre, landings
        self._needs: dict[tuple[object, ...], float] = {}
        self._worst_kg = theatre.legs.fuel_kg.max(1)

    def holding_kgs(self, mass_kg: float) -> float:
        return float(self._theatre.model.fuel.holding_kgs(mass_kg))

    def ruling(self, now: Situation) -> Ruling:
        airspace, sheet = self._theatre.airspace, self._theatre.filed.fuel
        legs = airspace.out_of(now.node)
        values, to_go = airspace.solved(now.fuel_kg + CLOSED_KG * now.closed, now.node)
        # Only an aircraft that is inside a closed area, or about to be, may cross it to get out.
        leaving = airspace.route(airspace.best(values), legs[values[legs].argmin()])
        open_ahead = (
            not (np.diff(now.closed[leaving].astype(int)) > 0).any() and not now.closed[leaving[-1]]
        )
        end, after_kg = airspace.end[legs], now.state.fuel_kg - _DOUBT * self._worst_kg[legs]
        trip_kg = to_go[end] % CLOSED_KG
        flow_kgs = self.holding_kgs(now.state.mass_kg - float((now.fuel_kg[legs] + trip_kg).min()))
        holding_s = FINAL_RESERVE_S + _SLACK_S + (now.delay_s or 0)
        destination_kg = after_kg - _DOUBT * trip_kg - holding_s * flow_kgs
        alternate_kg = (sheet.alternate - _SLACK_S * flow_kgs) * (now.delay_s is None)
        landing_kg = destination_kg - alternate_kg
        cushion_kg = min(alternate_kg, max(_CUSHION_S, self._theatre.likely_delay_s) * flow_kgs)
        if len(doubtful := np.flatnonzero(landing_kg < 0)):
            elsewhere_kg = after_kg[doubtful] - self._elsewhere_kg(now, end[doubtful].tolist())
            landing_kg[doubtful] = np.maximum(landing_kg[doubtful], elsewhere_kg)
        return Ruling(legs, landing_kg, destination_kg, cushion_kg, bool(open_ahead))

    def below_minima(self, now: Situation) -> bool:
        """Do the reports so far rule out a landing at the destination, at the time of arrival?"""
        code = self._theatre.model.flight.destination.name
        if code not in self._landings.reports.by_airport:
            return False
        judge, seconds = self._judge(now), now.seconds[now.route].sum() + (now.delay_s or 0)
        field = judge.around.fields.index.get(code)
        return field is not None and any(
            margin.spare < 0 and margin.rule in WEATHER
            for margin in judge.runway(now.state, field, float(seconds), 0)[1]
        )

    def _elsewhere_kg(self, now: Situation, nodes: list[int]) -> Floats:
        """Return the least fuel with which each node has a safe airport beside the destination."""
        theatre, airspace = self._theatre, self._theatre.airspace
        if new := [node for node in nodes if (node, now.areas) not in self._needs]:
            states = planned_states(theatre.filed, airspace.place[new], airspace.km[new])
            judge = self._judge(now)
            found = judge.verdicts(states, [judge.nearest(s, _NEAREST, s.mass_kg) for s in states])
            for node, verdicts in zip(new, found, strict=True):
                sound = [
                    v for v in verdicts if {m.rule for m in v.faults} <= {Rule.RANGE, Rule.RESERVE}
                ]
                needs_kg = [verdict.margin(Rule.RESERVE).limit for verdict in sound]
                self._needs[node, now.areas] = min(needs_kg, default=CLOSED_KG)
        return np.array([self._needs[node, now.areas] for node in nodes])

    def _judge(self, now: Situation) -> Judge:
        model, rules = self._theatre.model, self._landings.rules
        rules = replace(rules, closed=(*rules.closed, model.flight.destination.name))
        return self._landings.judge(model, Emergency(rules=rules, areas=now.areas))
