"""Generated flights in generated storms, as arrays that the networks train on."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.devices import device_for
from core.earth import RADIUS_M
from core.flight.choice import aims_of
from core.flight.direct import direct_flight
from core.flight.diversion.airfields import world
from core.flight.enroute.episode import Crew, Episode
from core.flight.enroute.features import features
from core.flight.enroute.theatre import Theatre
from core.flight.enroute.truth import Truth
from core.flight.flight import Flight, Surroundings
from core.flight.model import Model
from core.flight.samples import Patch, Sample, sample_weather

_RANGE_KM, _NARROW_KM = (600, 6000), 3200
_TYPES = ("A320", "B738", "A319"), ("B789", "A333")
_DETOUR_MIN = 1.5, 15


@dataclass(frozen=True)
class Example:
    """One flight in one weather. Each leg and node is seen with the last picture before it.

    Costs are excess minutes. `true` ones are in the storms that came, and `expected` ones as the
    nowcast had them: by leg with the best that follows, and by node.
    """

    first: Ints
    end: Ints
    legs: Floats
    nodes: Floats
    at_most: Floats
    expected: Floats
    expected_to_go: Floats
    true: Floats
    true_to_go: Floats


def random_theatre(rng: np.random.Generator) -> Theatre:
    """Fly direct between two served airports, through patches of storms of any size."""
    fields = world()
    served = np.flatnonzero(
        fields.served & (np.abs(fields.place[:, 0]) < 62) & (fields.elevation_m < 1500)
    )
    origin, wanted_km = rng.choice(served), np.exp(rng.uniform(*np.log(_RANGE_KM)))
    km = np.arccos((fields.vectors[served] @ fields.vectors[origin]).clip(-1, 1)) * RADIUS_M / 1000
    nearest = np.abs(np.where(km > _RANGE_KM[0], km, np.inf) - wanted_km).argmin()
    code = str(rng.choice(_TYPES[int(km[nearest] > _NARROW_KM)]))
    flight = Flight(fields.airport(int(origin)), fields.airport(served[nearest]), code)
    patches = []
    for _ in range(rng.integers(2, 8)):
        length_km = np.exp(rng.uniform(np.log(50), np.log(600)))
        shape = (
            length_km,
            length_km * rng.uniform(0.2, 0.9),
            rng.uniform(8, 80) * (80 / length_km) ** 0.4,
        )
        patches.append(
            Patch(rng.uniform(0.02, 0.98), rng.normal(0, 150), *shape, rng.uniform(-90, 90))
        )
    weather = sample_weather(
        Sample("", "", "", "", code, rng.uniform(5, 70), tuple(patches)), flight
    )
    model = Model(
        flight, Surroundings(weather), int(rng.integers(2**31)), device_for("cpu", large=False)
    )
    return Theatre(model, model.assess(direct_flight(model, aims_of(model))[1].plans)[0][0])


def examples(seed: tuple[int, int], count: int) -> list[Example]:
    """Make one flight, and return it in several weathers, each with its own price of storms."""
    rng = np.random.default_rng(seed)
    theatre = random_theatre(rng)
    fresh, prices = (
        theatre.model.ensemble.fresh,
        np.exp(rng.uniform(np.log(_DETOUR_MIN[0]), np.log(_DETOUR_MIN[1]), count)),
    )
    return [
        _example(Crew.of(theatre, price), Truth(theatre, fresh[k : k + 1]))
        for k, price in enumerate(prices)
    ]


def _example(crew: Crew, truth: Truth) -> Example:
    theatre, airspace, first = crew.theatre, crew.theatre.airspace, Episode(crew, truth).situation()
    at_s = airspace.earliest_s(first.seconds, 0, truth.takeoff_s)
    frame = np.array([theatre.radar.issued(each) for each in at_s])
    frame[~np.isfinite(at_s)] = frame[0]
    by_frame = []
    for each in range(frame[0], frame.max() + 1):
        now = replace(first, outlook=truth.outlook(theatre.radar.times[each]))
        seen = features(now)
        by_frame.append((seen.legs, seen.nodes, seen.at_most, *airspace.solved(seen.excess)))
    storm_min = theatre.legs.storm_min(first.begins_s, first.seconds, truth.weather)[:, 0]
    true = seen.excess + (storm_min - now.storm_min) * crew.storm_kg / theatre.minute_kg
    by_node, by_leg = frame - frame[0], frame[airspace.start] - frame[0]
    parts = [
        np.array(part, np.float32)[taken, np.arange(len(taken))]
        for part, taken in zip(
            zip(*by_frame, strict=True), (by_leg, by_node, by_node, by_leg, by_node), strict=True
        )
    ]
    parts += [each.astype(np.float32) for each in (true, airspace.solved(true)[1])]
    return Example(airspace.graph.first, airspace.end, *parts)
