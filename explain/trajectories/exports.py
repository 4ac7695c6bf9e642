"""Models, predictions and trials as JSON and as tables."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from core.atmosphere import FOOT_M
from core.tables import write_csv
from core.trajectories.records import Trial
from explain.trajectories import words
from explain.trajectories.records import Forecast, Forecasts, Study

_POINT = "timestamp", "t_s", "latitude", "longitude", "altitude_ft"


def _stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(round(seconds), UTC):%Y-%m-%dT%H:%M:%SZ}"


def _points(found: Forecast) -> list[tuple[object, ...]]:
    """Leave out the first point of a flight in the air, which is where it is now."""
    zero = found.start * found.dated
    return [
        (_stamp(seconds), round(seconds - zero), north, east, round(up / FOOT_M))
        for north, east, up, seconds in found.points[bool(found.flown) :]
    ]


def study_data(study: Study) -> dict[str, Any]:
    routes = [
        {"route": number, "flights": route.flights, "way": words.course(route)}
        | {"length_km": round(route.length_m / 1000), "time_min": round(route.seconds / 60, 1)}
        for number, route in enumerate(study.routes, 1)
    ]
    named = {
        name: getattr(study, name)
        for name in ("origin", "destination", "facts", "methods", "notes")
    }
    return {"summary": words.headline(study), "history": study.flights, "routes": routes} | named


def routes_csv(study: Study) -> bytes:
    rows = (
        (number, route.flights, round(seconds), north, east, round(up / FOOT_M))
        for number, route in enumerate(study.routes, 1)
        for north, east, up, seconds in route.middle
    )
    return write_csv(("route", "flights", *_POINT[1:]), rows)


def forecasts_data(study: Study, found: Forecasts) -> dict[str, Any]:
    flights = [_flight(study, each) for each in found.flights]
    return {"flights": flights, "notes": [*study.notes, *found.notes]}


def _flight(study: Study, found: Forecast) -> dict[str, Any]:
    data: dict[str, Any] = {
        "flight_id": found.flight,
        "phase": found.phase,
        "summary": words.outlook(study, found),
        "points": [dict(zip(_POINT, point, strict=True)) for point in _points(found)],
    }
    if not found.points:
        return data
    times = dict(zip(("timestamp", "earliest", "latest"), map(_stamp, found.arrival), strict=True))
    data |= {
        "method": found.method,
        "routes": [{"route": n, "probability": p} for n, p in enumerate(found.chances, 1)],
        "arrival": times
        | {"coverage": round(found.coverage, 3), "validation_flights": study.validated},
        "faults": found.faults,
    }
    if why := found.why:
        data["base"] = why.base
        data["shap"] = [asdict(reason) for reason in why.reasons]
        data["resembles"] = [
            {"flight_id": r.flight or None, "weight": r.weight} for r in why.resembled
        ]
        data["departures"] = [words.departure(each) for each in why.departures]
    return data | ({"errors": asdict(found.errors)} if found.errors else {})


def forecasts_csv(found: Forecasts) -> bytes:
    rows = ((each.flight, *point) for each in found.flights for point in _points(each))
    return write_csv(("flight_id", *_POINT), rows)


def trial_data(trial: Trial) -> dict[str, Any]:
    scores = [
        {"method": s.method, "flown": s.cut, "rollouts": s.rollouts, "arrived": s.arrived}
        | asdict(s.mean)
        for s in trial.scores
    ]
    return asdict(trial) | {"summary": words.verdict(trial)[0], "scores": scores}
