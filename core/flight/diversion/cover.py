"""The best alternate along a whole route, and the stretches that have none."""

from itertools import groupby

import numpy as np

from core.arrays import Floats
from core.atmosphere import LEVEL_M
from core.earth import along
from core.flight.diversion.choose import candidates, notes
from core.flight.diversion.emergency import State
from core.flight.diversion.judge import Judge
from core.flight.diversion.verdict import Cover, Stretch, Verdict
from core.flight.result import Assessed

_SPACING_KM, _POINTS, _NEAREST = 25, (12, 200), 4


def planned_states(filed: Assessed, place: Floats, km: Floats) -> list[State]:
    """Give each place the level, mass, fuel and time that the plan has after its km."""
    trace, sheet = filed.trace, filed.fuel
    level, minutes, used_kg = (
        np.interp(km, trace.km, v) for v in (trace.level, trace.minutes, trace.fuel_kg)
    )
    masses_kg, fuels_kg = sheet.takeoff_mass - used_kg, sheet.at_takeoff - used_kg
    rows = np.column_stack([place, level * LEVEL_M, masses_kg, fuels_kg, 60 * minutes])
    return [State(*row) for row in rows.tolist()]


def cover(judge: Judge, filed: Assessed) -> Cover:
    """The aircraft has the level, mass and fuel that the plan gives it at each point."""
    trace = filed.trace
    count = int(np.clip(filed.km / _SPACING_KM, *_POINTS))
    shares = (np.arange(count) + 0.5) / count
    states = planned_states(filed, along(filed.plan.route, shares), shares * filed.km)
    best = [
        found[:1]
        for found in judge.verdicts(states, [judge.nearest(s, _NEAREST, s.mass_kg) for s in states])
    ]
    # Where none of the nearest will do, all candidates are tried before a gap is declared.
    gaps = [k for k, found in enumerate(best) if not (found and found[0].safe)]
    wider = judge.verdicts([states[k] for k in gaps], [candidates(judge, states[k]) for k in gaps])
    for k, found in zip(gaps, wider, strict=True):
        best[k] = found
    verdicts: list[Verdict] = [found[0] for found in best]
    stretches = []
    for _, group in groupby(range(count), lambda k: verdicts[k].safe and verdicts[k].airport):
        points = list(group)
        worst = verdicts[max(points, key=lambda k: verdicts[k].minutes)]
        ends = np.arange(points[0], points[-1] + 2) / count
        stretches.append(
            Stretch(
                worst.airport,
                worst.safe,
                next(iter(worst.faults), None),
                tuple(map(tuple, along(filed.plan.route, ends).round(3).tolist())),
                tuple((ends * filed.km).round(1).tolist()),
                tuple(np.interp(ends * filed.km, trace.km, trace.minutes).round(1).tolist()),
                tuple(verdicts[k].minutes for k in points),
            )
        )
    return Cover(judge.emergency, tuple(stretches), filed.km / count, notes(judge))
