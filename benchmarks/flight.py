"""Flight planning: fuel beside a recorded flight and opentop, the planners, and the simulator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
import torch

from benchmarks.flight_references import PlainFlights, recorded_flight
from benchmarks.table import Rows, Setup, timed
from core.airports import Airport, airport
from core.arrays import Floats
from core.atmosphere import FOOT_M
from core.budget import Budget
from core.devices import device_for
from core.earth import ahead, along, course_and_distance
from core.flight.flight import Flight, Loading, Surroundings
from core.flight.model import Model, array
from core.flight.plan import Leg, Plan, coordinate_point
from core.flight.result import Method, Result
from core.flight.samples import SAMPLES, sample_weather
from core.flight.solve import solve
from core.flight.track import Batch
from core.flight.weather import Weather

CPU = device_for("cpu", large=False)
_PAIRS = (
    ("LFPG", "LIRF", "A320"),
    ("EHAM", "LGAV", "A320"),
    ("KORD", "KMIA", "B738"),
    ("EGLL", "KJFK", "B789"),
)
# No setting was tuned on these.
OTHER_PAIRS = (
    ("LEMD", "EPWA", "A320"),
    ("KDEN", "KATL", "B738"),
    ("YPAD", "YBBN", "A321"),
    ("VIDP", "VOMM", "A319"),
)


def sampled(
    origin: str, destination: str, code: str, sample: str = "squall-line"
) -> tuple[Flight, Weather]:
    flight = Flight(airport(origin), airport(destination), code)
    return flight, sample_weather(SAMPLES[sample], flight)


def planned(flight: Flight, weather: Weather, seed: int, device: torch.device = CPU) -> Result:
    return solve(Model(flight, Surroundings(weather), seed, device), Budget(), seed)


def recorded(setup: Setup) -> Rows:
    found = recorded_flight(setup.data / "flight" / "a320_recorded_flight.csv")
    for name, kg in vars(found).items():
        yield {"fuel": name, "kg": f"{kg:,.0f}", "%": f"{100 * (kg / found.recorded_kg - 1):+.1f}"}


def optimum_flight(origin: str, destination: str) -> Flight:
    """Return opentop's problem: its places of the airports, at 100 ft, and 85% of the most mass."""
    from openap import nav

    start, end = (
        Airport(code, nav.airport(code)["lat"], nav.airport(code)["lon"], code, 100 * FOOT_M)
        for code in (origin, destination)
    )
    return Flight(start, end, "A320", Loading(takeoff_kg=66_300, taxi_min=0))


def optimum(setup: Setup) -> Rows:
    """Both build their model inside the clock. Neither is charged for imports."""
    planned(optimum_flight("EGLL", "LEMD"), Weather(), setup.seed)
    for pair in (("LFPG", "LIRF"), ("EHAM", "LGAV"), ("LEMD", "EPWA"), ("EGLL", "EDDF")):
        result, seconds = timed(partial(planned, optimum_flight(*pair), Weather(), setup.seed))
        ours_kg = result.filed.fuel.trip
        row = {"flight": "-".join(pair), "kg": f"{ours_kg:,.0f}", "s": f"{seconds:.2f}"}
        if setup.peer:
            theirs_kg, their_s = _opentop(*pair)
            row |= {"opentop kg": f"{theirs_kg:,.0f}", "opentop s": f"{their_s:.1f}"}
            row |= {"%": f"{100 * (ours_kg / theirs_kg - 1):+.2f}", "×": f"{their_s / seconds:.0f}"}
        yield row


def _opentop(origin: str, destination: str) -> tuple[float, float]:
    import opentop

    flown, seconds = timed(
        lambda: opentop.CompleteFlight("A320", origin, destination, m0=0.85).trajectory(
            objective="fuel"
        ),
        repeats=1,
    )
    return float(flown.mass.iloc[0] - flown.mass.iloc[-1]), seconds


def planners(setup: Setup) -> Rows:
    """Every planner, over four flights in each sample's weather, at a limit of 5%."""
    cases = [sampled(*pair, sample) for pair in OTHER_PAIRS for sample in SAMPLES]
    results = [planned(*case, setup.seed) for case in cases]
    for method in (*Method, None):
        flown = [result.rivals[method or result.method] for result in results]
        more = [
            100 * (each.fuel.trip / result.rivals[Method.SHORTEST].fuel.trip - 1)
            for each, result in zip(flown, results, strict=True)
        ]
        yield {
            "planner": method or "filed",
            "% more fuel than the shortest": f"{fmean(more):.2f}",
            "mean risk, %": f"{fmean(100 * each.risks[0].measured for each in flown):.1f}",
            "certified": f"{sum(each.risks[0].certified for each in flown)} of {len(flown)}",
        }


def with_members(weather: Weather, count: int, rng: np.random.Generator) -> Weather:
    """Return the winds alone, as members that differ in strength and warmth."""
    assert weather.winds
    factors = rng.uniform(0.5, 1.5, (count, 1, 1, 1, 1, 3)).astype(np.float32)
    winds = replace(weather.winds, values=weather.winds.values * factors, scenarios="members")
    return Weather(weather.depart, winds)


def bent_plans(flight: Flight, count: int, rng: np.random.Generator) -> list[Plan]:
    """Return routes that bend up to 150 km aside, each with a step climb."""
    between = along(flight.route, np.array([1 / 3, 2 / 3]))
    across = course_and_distance(between, flight.destination.place)[0] + 90
    plans = []
    for _ in range(count):
        turns = map(coordinate_point, ahead(between, across, rng.uniform(-15e4, 15e4, 2))[0])
        level, mach = 10 * int(rng.integers(29, 35)), int(rng.integers(72, 80)) / 100
        legs = Leg(level, mach), Leg(level, mach), Leg(level + 20, mach)
        plans.append(Plan((flight.origin, *turns, flight.destination), legs))
    return plans


def simulator(setup: Setup) -> Rows:
    """Ours lays out each climb and descent inside the clock. The plain way is given them."""
    rng = np.random.default_rng(setup.seed)
    for pair, count in ((_PAIRS[1], 10), (_PAIRS[1], 200), (_PAIRS[3], 200)):
        flight, weather = sampled(*pair, "jet-stream")
        weather = with_members(weather, 100, rng)
        model = Model(flight, Surroundings(weather), setup.seed, CPU)
        batch, known = (
            Batch.of(bent_plans(flight, count, rng), model.usual_kg, CPU),
            model.ensemble.known,
        )
        ours_kg, seconds = timed(partial(_flown_kg, model, batch), 7)
        assert weather.winds
        plain = PlainFlights(
            pair[2], replace(weather.winds, values=weather.winds.values[: len(known)])
        )
        loaded = model.simulator.lay_out(batch, model.ensemble.mean).loaded
        (plain_kg, _), plain_s = timed(partial(plain.fly, loaded, array(known.departure_s)), 7)
        yield {
            "flights": f"{flight.title}: {count} × {len(known)}",
            "ms": f"{1000 * seconds:.1f}",
            "OpenAP and SciPy, ms": f"{1000 * plain_s:.1f}",
            "×": f"{plain_s / seconds:.1f}",
            "worst difference, %": f"{100 * np.abs(ours_kg / plain_kg - 1).max():.3f}",
        }


def _flown_kg(model: Model, batch: Batch) -> Floats:
    path = model.simulator.lay_out(batch, model.ensemble.mean)
    return array(model.simulator.fly(path.loaded, model.ensemble.known).fuel_kg)


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "flight-recorded": recorded,
    "flight-optimum": optimum,
    "flight-planners": planners,
    "flight-simulator": simulator,
}
