"""Flights in the air: the policies, the shield, learning in the search, and diversions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks.flight import CPU, OTHER_PAIRS, sampled
from benchmarks.flight_archive import FILE, Archive
from benchmarks.table import Rows, Setup, timed
from core.arrays import Floats
from core.atmosphere import LEVEL_M
from core.budget import Budget, cores
from core.confidence import mean_margin
from core.earth import along
from core.flight.aircraft import aircraft
from core.flight.areas import circle
from core.flight.diversion.airfields import world
from core.flight.diversion.choose import choose
from core.flight.diversion.emergency import Emergency, Event, State
from core.flight.diversion.escape import Winds
from core.flight.diversion.judge import Judge
from core.flight.diversion.judge import Surroundings as Known
from core.flight.diversion.verdict import Rule
from core.flight.enroute.episode import Crew, Episode
from core.flight.enroute.features import features
from core.flight.enroute.networks import preferences, shipped
from core.flight.enroute.pilots import Pilots
from core.flight.enroute.records import Ending, Flown, Learning, News, Policy
from core.flight.enroute.situation import Situation
from core.flight.enroute.theatre import Theatre
from core.flight.enroute.truth import Truth
from core.flight.flight import Surroundings
from core.flight.model import Model, array
from core.flight.samples import SAMPLES
from core.flight.solve import solve

_DETOUR_MIN = 4
_BUILT, _TESTED = list(range(1, 16)), list(range(16, 31))
_WEATHERS, _EPISODES = 10, 1000
_STRESSED = (*OTHER_PAIRS, ("EINN", "CYYT", "A321"))


def _planned(pair: tuple[str, str, str], sample: str, seed: int) -> Pilots:
    flight, weather = sampled(*pair, sample)
    model = Model(flight, Surroundings(weather), seed, CPU)
    return Pilots(Theatre(model, solve(model, Budget(), seed).filed, seed), shipped())


def _generated(seed: int) -> Iterator[Pilots]:
    return (_planned(pair, sample, seed) for pair in OTHER_PAIRS for sample in SAMPLES)


def _real(setup: Setup) -> tuple[Archive, Pilots]:
    found = Archive(setup.data / "flight" / FILE)
    return found, Pilots(found.theatre(_BUILT, _TESTED), shipped())


def _decisions(flights: list[Flown]) -> dict[str, str]:
    seconds = [each for flown in flights for each in flown.seconds]
    return {
        "decision, ms": f"{1000 * np.mean(seconds):.0f}",
        "slowest, ms": f"{1000 * max(seconds):.0f}",
    }


def _alone(pilots: Pilots, count: int) -> list[list[Flown]]:
    """Fly each policy by itself, so that each pays for its own nowcasts."""
    crew = Crew.of(pilots.theatre, _DETOUR_MIN)
    return [[flown for (flown,) in pilots.trial(crew, [policy], count)] for policy in Policy]


def archive(setup: Setup) -> Rows:
    found, pilots = _real(setup)
    by_policy = _alone(pilots, len(_TESTED))
    minutes = np.array(
        [list(map(found.exposure_min, _TESTED, [f.track for f in some])) for some in by_policy]
    )
    burnt_kg = np.array([[flown.burnt_kg for flown in some] for some in by_policy])
    for k, flights in enumerate(by_policy):
        yield {
            "policy": flights[0].policy,
            "exposure, min": f"{minutes[k].mean():.2f} ± {mean_margin(minutes[k]):.2f}",
            "% of the great circle's": f"{100 * minutes[k].sum() / minutes[0].sum():.1f}",
            "% more fuel": f"{100 * (burnt_kg[k].sum() / burnt_kg[0].sum() - 1):.2f}",
            "diverted": str(sum(flown.diversion is not None for flown in flights)),
        } | _decisions(flights)


def policies(setup: Setup) -> Rows:
    cases = [
        (pilots.theatre.minute_kg, _alone(pilots, _WEATHERS)) for pilots in _generated(setup.seed)
    ]

    def figures(k: int) -> Floats:
        return np.array(
            [
                (f.burnt_kg, f.burnt_kg + _DETOUR_MIN * kg * f.storm_min, f.storm_min)
                for kg, by in cases
                for f in by[k]
            ]
        ).T

    for k, policy in enumerate(Policy):
        fuel, cost = 100 * (figures(k)[:2] / figures(0)[:2] - 1)
        yield {
            "policy": policy,
            "% fuel": f"{fuel.mean():+.2f}",
            "storms, min": f"{figures(k)[2].mean():.2f}",
            "% cost": f"{cost.mean():+.2f} ± {mean_margin(cost):.2f}",
        } | _decisions([flown for _, by in cases for flown in by[k]])


def _misfortunes(theatre: Theatre, rng: np.random.Generator) -> News:
    minutes, filed = theatre.filed.minutes, theatre.filed.plan.route
    north, east = along(filed, rng.uniform(0.3, 0.9, 1))[0]
    events = [event for event in Event if event is not Event.NONE]
    return News(
        (circle("Closed", (north, east), rng.uniform(40e3, 200e3)),) * (rng.random() < 0.3),
        rng.uniform(0, 0.6) * minutes,
        rng.uniform(0, 75) if rng.random() < 0.6 else None,
        rng.uniform(0.5, 1) * minutes if rng.random() < 0.5 else None,
        events[rng.integers(len(events))] if rng.random() < 0.25 else Event.NONE,
        rng.uniform(0.05, 1) * minutes,
    )


def _stressed(
    case: tuple[tuple[str, str, str], str], count: int, seed: int
) -> Counter[tuple[str, str]]:
    pilots, counts = _planned(*case, seed), Counter[tuple[str, str]]()
    theatre, rng = (
        pilots.theatre,
        np.random.default_rng([seed, *"".join([*case[0], case[1]]).encode()]),
    )
    usual, fresh = Crew.of(theatre, _DETOUR_MIN), theatre.model.ensemble.fresh

    def reckless(now: Situation) -> Floats:
        return rng.random(len(now.closed)) + now.solved(now.closed.astype(float))

    for k in range(count):
        truth = Truth(theatre, fresh[k : k + 1], _misfortunes(theatre, rng))
        crew = replace(usual, storm_kg=usual.storm_kg * 50 ** rng.random())
        bare = replace(crew, shielded=False)
        flights = {str(policy): pilots.fly(policy, crew, truth) for policy in Policy}
        flights["random legs"] = Episode(crew, truth).fly(Policy.FIXED, reckless)
        flights["random legs, unshielded"] = Episode(bare, truth).fly(Policy.FIXED, reckless)
        flights["hindsight, unshielded"] = pilots.fly(Policy.HINDSIGHT, bare, truth)
        for name, flown in flights.items():
            found = {
                "episodes": True,
                "a leg rejected": flown.shielded > 0,
                "diverted": flown.diversion is not None,
                "under reserve": flown.short_of_reserve,
                "avoidably": flown.short_of_reserve and not _doomed(flown),
            }
            counts.update({(name, key): int(value) for key, value in found.items()})
    return counts


def _doomed(flown: Flown) -> bool:
    """Did an event strike where no usable airport was in reach with reserve, even without doubt?"""
    return (
        flown.ending is Ending.EVENT
        and flown.diversion is not None
        and not any(
            verdict.landing_fuel_kg >= verdict.reserve_kg
            and {fault.rule for fault in verdict.faults} <= {Rule.RESERVE, Rule.SERVICE}
            for verdict in flown.diversion.verdicts
        )
    )


def shield(setup: Setup) -> Rows:
    cases = list(product(_STRESSED, ("squall-line", "scattered-storms")))
    stressed = partial(_stressed, count=_EPISODES // len(cases), seed=setup.seed)
    parts = setup.spread(stressed, cases, cores())
    for name in dict.fromkeys(name for name, _ in parts[0]):
        keys = [key for of, key in parts[0] if of == name]
        yield {"policy": name} | {key: str(sum(part[name, key] for part in parts)) for key in keys}


def _situations(pilots: Pilots, count: int) -> list[Situation]:
    theatre, fresh = pilots.theatre, pilots.theatre.model.ensemble.fresh
    crew = Crew.of(theatre, _DETOUR_MIN)
    return [Episode(crew, Truth(theatre, fresh[k : k + 1])).situation() for k in range(count)]


def _searches(pilots: Pilots, now: Situation) -> dict[str, tuple[int, float, float]]:
    """Return expansions, cost and seconds. All heuristics but the first run on learned legs."""
    search, airspace, legs = pilots.search, pilots.theatre.airspace, Learning(True, False, False)
    search.find(now, legs)  # fits the surrogate, and reads the nowcast

    def unlearned() -> Floats:
        return search.guided_kg(now, seen := features(now), seen.at_most)

    ways = {
        "no learning": lambda: search.find(now, Learning(False, False, False)),
        "legs": lambda: search.find(now, legs),
        "legs, with the exact cost without storms": lambda: search.find(
            now, legs, airspace.solved(now.clear_kg)[1]
        ),
        "legs, with the manoeuvres but no network": lambda: search.find(now, legs, unlearned()),
        "legs and heuristic": lambda: search.find(now, Learning(True, False, True)),
        "legs and route": lambda: search.find(now, Learning(True, True, False)),
        "all three": lambda: search.find(now, Learning()),
    }
    found = {name: timed(way, 1) for name, way in ways.items()}
    figures = {
        name: (each.expansions, each.cost_kg, seconds) for name, (each, seconds) in found.items()
    }
    for name, values in {
        "the proposed route alone": lambda: preferences(
            pilots.networks.proposer, now, features(now)
        ),
        "dynamic programming on the table of legs": lambda: now.solved(now.cost_kg(now.storm_min)),
    }.items():
        best, seconds = timed(lambda values=values: airspace.best(values()), 1)  # type: ignore[misc]
        figures[name] = 0, search.flown_kg(now, airspace.route(best, best[0])), seconds
    return figures


def learning(setup: Setup) -> Rows:
    """Each search is for the whole flight, at take-off."""
    real = _real(setup)[1]
    sets = {
        "generated": [
            _searches(p, now) for p in _generated(setup.seed) for now in _situations(p, 3)
        ],
        "archive": [_searches(real, now) for now in _situations(real, len(_TESTED))],
    }
    for storms, cases in sets.items():
        plain_kg = np.array([case["no learning"][1] for case in cases])
        for name in cases[0]:
            expansions, cost_kg, seconds = np.array([case[name] for case in cases]).T
            more = 100 * (cost_kg / plain_kg - 1)
            yield {
                "storms": storms,
                "learning": name,
                "expansions": f"{expansions.mean():.0f}",
                "% more cost": f"{more.mean():.2f}",
                "at worst": f"{more.max():.2f}",
                "ms": f"{1000 * seconds.mean():.1f}",
            }


def _errors(pilots: Pilots, count: int) -> dict[str, float]:
    theatre, rng = pilots.theatre, np.random.default_rng(1)
    legs, radar, ensemble = theatre.legs, theatre.radar, theatre.model.ensemble
    taken = rng.integers(len(legs.mass_kg), size=2000)
    asked = (
        taken,
        legs.mass_kg[taken] * rng.normal(1, 0.01, 2000),
        legs.clock_s[taken] + rng.uniform(0, 1200, 2000),
    )
    ours, theirs = (
        np.array(pilots.search.surrogate(*asked)),
        np.array(pilots.search.simulated(*asked)),
    )
    fuel, seconds = 100 * np.abs(ours - theirs).sum(1) / theirs.sum(1)
    lead, scores = round(3600 / radar.every_s), []
    climate = (radar.pictures(theatre.known, lead) >= radar.kft).mean(0).ravel()
    for k in range(count):
        truth = Truth(theatre, ensemble.fresh[k : k + 1])
        now, then = truth.outlook(radar.times[0]), truth.outlook(radar.times[lead])
        assert now and then
        scores.append(
            [((guess - then.seen) ** 2).mean() for guess in (now.chance[lead], now.seen, climate)]
        )
    nowcast, persistence, usual = np.sum(scores, axis=0)
    delays_min = array(ensemble.fresh.holding_s - ensemble.mean.holding_s) / 60
    return {
        "a leg's fuel, %": fuel,
        "its time, %": seconds,
        "Brier score in an hour, over the last picture's": nowcast / persistence,
        "over the scenarios' mean's": nowcast / usual,
        "delay, min": float(np.abs(delays_min).mean()),
    }


def surrogates(setup: Setup) -> Rows:
    sets = {
        "generated": [_errors(pilots, _WEATHERS) for pilots in _generated(setup.seed)],
        "archive": [_errors(_real(setup)[1], len(_TESTED))],
    }
    for storms, cases in sets.items():
        yield {"storms": storms} | {
            key: f"{np.mean([c[key] for c in cases]):.2f}" for key in cases[0]
        }


def diversions(setup: Setup) -> Rows:
    """States are anywhere on earth between the polar circles, with any fuel."""
    rng, known = np.random.default_rng(setup.seed), Known(world(), Winds.steady())
    for event in Event:
        seconds = []
        for code in ("A320", "B77W", "E190", "A388") * 10:
            kind = aircraft(code)
            fuel_kg = rng.uniform(0.1, 0.6) * kind.max_fuel_kg
            state = State(
                rng.uniform(-66, 66),
                rng.uniform(-180, 180),
                350 * LEVEL_M,
                1.15 * kind.empty_kg + fuel_kg,
                fuel_kg,
            )
            seconds.append(
                timed(partial(choose, Judge(kind, Emergency(event), known), state), 1)[1]
            )
        yield {"event": event, "s": f"{np.median(seconds):.2f}", "slowest": f"{max(seconds):.2f}"}


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "flight-archive": archive,
    "flight-policies": policies,
    "flight-shield": shield,
    "flight-learning": learning,
    "flight-surrogates": surrogates,
    "flight-diversions": diversions,
}
