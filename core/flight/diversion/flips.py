"""The smallest changes that make another airport win. Each changed state is flown and judged."""

from dataclasses import replace

import numpy as np

from core.earth import ahead, course_and_distance
from core.flight.diversion.emergency import State, impossible
from core.flight.diversion.judge import Judge
from core.flight.diversion.verdict import WEATHER, Flip, Lever, Rule, Verdict

_RIVALS, _FIRST_SIZES, _FINER_SIZES = 5, np.geomspace(0.004, 0.98, 7), 6

Probe = tuple[Lever, float, float]  # the lever, its signed size at a share of 1, and its course


def flips(judge: Judge, state: State, verdicts: list[Verdict]) -> tuple[Flip, ...]:
    """Return the smallest change of each kind, smallest first."""
    if not (winner := verdicts[0]).safe:
        return ()
    better = [v for v in verdicts if not v.safe and judge.rank(v)[1] < judge.rank(winner)[1]]
    found = [*_of_state(judge, state, verdicts, better), *_of_weather(verdicts, better)]
    smallest = {flip.lever: flip for flip in sorted(found, key=lambda flip: -flip.share)}
    return tuple(sorted(smallest.values(), key=lambda flip: flip.share))


def _of_weather(verdicts: list[Verdict], better: list[Verdict]) -> list[Flip]:
    """The winner's weather falls below a limit, or a better airport's one fault goes."""
    winner, second = verdicts[0], next((v.airport.name for v in verdicts[1:] if v.safe), "")
    found = [
        Flip(m.rule, m.spare, m.spare / max(m.found, m.limit, 1), second, winner.airport.name)
        for m in winner.margins
        if m.rule in (Rule.VISIBILITY, Rule.CEILING)
    ]
    for verdict in better:
        fault, *more = verdict.faults
        if not more and fault.rule in (*WEATHER, Rule.LENGTH, Rule.TIME):
            name = verdict.airport.name
            found.append(Flip(fault.rule, fault.spare, -fault.share, name, name))
    return found


def _of_state(
    judge: Judge, state: State, verdicts: list[Verdict], better: list[Verdict]
) -> list[Flip]:
    winner, index = verdicts[0], judge.around.fields.index
    safe = [verdict for verdict in verdicts[1:] if verdict.safe]
    curable = [
        v
        for v in better
        if {m.rule for m in v.faults} <= {Rule.RANGE, Rule.RESERVE, Rule.LENGTH, Rule.TIME}
    ]
    nearest = sorted(safe, key=lambda verdict: verdict.minutes)[:2]
    fields = list(
        {index[v.airport.name] for v in (winner, *safe[:_RIVALS], *nearest, *curable[:_RIVALS])}
    )
    probes: list[Probe] = [(Lever.FUEL, sign * state.fuel_kg, 0.0) for sign in (1, -1)]
    probes += [(Lever.MASS, sign * state.mass_kg / 3, 0.0) for sign in (1, -1)]
    for rival in safe[:2]:
        course, metres = course_and_distance(state.place, rival.airport.place)
        probes.append((Lever.PLACE, float(metres) / 1000, float(course)))
    # Each round keeps, for each probe, the first size that flips and the last that does not.
    sizes, found = dict.fromkeys(probes, (0.0, _FIRST_SIZES)), {}
    for _ in range(2):
        tried = [
            (p, float(size), _changed(state, p, size))
            for p, (_, some) in sizes.items()
            for size in some
        ]
        tried = [each for each in tried if not impossible(each[2], judge.aircraft)]
        judged = judge.verdicts([changed for *_, changed in tried], [fields] * len(tried))
        held, sizes = {probe: low for probe, (low, _) in sizes.items()}, {}
        for (probe, size, _), (best, *_) in zip(tried, judged, strict=True):
            if probe in sizes:
                continue
            if best.safe and best.airport == winner.airport:
                held[probe] = size
            else:
                found[probe] = _flip(state, winner, probe, size, best.airport.name * best.safe)
                sizes[probe] = held[probe], np.linspace(held[probe], size, _FINER_SIZES + 2)[1:-1]
    return list(found.values())


def _changed(state: State, probe: Probe, share: float) -> State:
    lever, whole, course = probe
    if lever is Lever.PLACE:
        latitude, longitude = ahead(state.place, course, share * whole * 1000)[0].tolist()
        return replace(state, latitude=latitude, longitude=longitude)
    fuel_kg = state.fuel_kg + share * whole * (lever is Lever.FUEL)
    return replace(state, mass_kg=state.mass_kg + share * whole, fuel_kg=fuel_kg)


def _flip(state: State, winner: Verdict, probe: Probe, share: float, name: str) -> Flip:
    lever, change = probe[0], share * probe[1]
    whole = {
        Lever.PLACE: max(winner.way.km, 100),
        Lever.FUEL: state.fuel_kg,
        Lever.MASS: state.mass_kg,
    }
    return Flip(lever, change, abs(change) / whole[lever], name, course=probe[2])
