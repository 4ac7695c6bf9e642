"""An airport day as data: the list of departure times, and JSON."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from core.airport.choice.problem import Study
from core.airport.holding.day import Day
from core.airport.holding.result import Result
from core.airport.runways.records import STEP_MIN
from core.airports import zone_of
from core.clock import written
from core.tables import write_csv
from explain.airport import runway_words, words
from explain.airport.briefing import Forecast
from explain.airport.delays import Delay, chances_full


def departures(day: Day, result: Result, scenario: int) -> list[dict[str, Any]]:
    """Local times are the destination's. The last column is empty for a cancelled flight."""
    zone, full, rows = zone_of(day.airport), chances_full(day, result.delays, scenario), []
    traded = (result.trades.delays if result.trades else result.issued)[scenario]
    for k, (flight, delay) in enumerate(zip(day.flights, result.issued[scenario], strict=True)):
        rows.append(
            {
                "scenario": day.scenarios[scenario].name,
                "flight": flight.id,
                "carrier": flight.carrier,
                "origin": flight.origin,
                "scheduled_arrival_utc": written(flight.arrives),
                "delay_min": delay,
                "departure_utc": written(flight.departs + delay),
                "departure_local": written(flight.departs + delay, zone),
                "slot_utc": written(flight.arrives + delay),
                "slot_local": written(flight.arrives + delay, zone),
                "reason": words.short_reason(day, k, delay, full[k]),
                "traded_departure_utc": None
                if flight.cancelled
                else written(flight.departs + traded[k]),
            }
        )
    return rows


def departures_csv(day: Day, result: Result, scenarios: Iterable[int]) -> bytes:
    rows = [row for scenario in scenarios for row in departures(day, result, scenario)]
    return write_csv(list(rows[0]), (list(row.values()) for row in rows))


def programme_data(day: Day, result: Result) -> dict[str, Any]:
    traded = result.trades.delays if result.trades else result.issued
    return {
        "summary": words.headline(day, result),
        "model": result.model,
        "expected_cost": {model: each.costs.total for model, each in result.rivals.items()},
        "models": {model: asdict(each) for model, each in result.rivals.items()},
        "broken_rules": result.broken,
        "start": written(day.start),
        "period_min": day.period_min,
        "scenarios": [
            {
                "name": each.name,
                "probability": each.probability,
                "landings_per_period": each.landings,
            }
            for each in day.scenarios
        ],
        "flights": [
            {
                "id": flight.id,
                "carrier": flight.carrier,
                "origin": flight.origin,
                "scheduled_departure": written(flight.departs),
                "scheduled_arrival": written(flight.arrives),
                "exempt": day.exemptions[k],
                "delay_min": [row[k] for row in result.issued],
                "traded_delay_min": None if flight.cancelled else [row[k] for row in traded],
            }
            for k, flight in enumerate(day.flights)
        ],
        "airlines": [asdict(each) for each in result.trades.accounts] if result.trades else [],
    }


def delay_data(day: Day, found: Delay) -> dict[str, Any]:
    return {
        "flight": day.flights[found.flight].id,
        "scenario": day.scenarios[found.scenario].name,
        "delay_min": found.delay_min,
        "exempt": day.exemptions[found.flight],
        "chance_full": found.full,
        "behind": [day.flights[k].id for k in found.ahead],
        "updates": [
            asdict(each)
            | {
                "known": written(each.known),
                "scenarios": [day.scenarios[q].name for q in each.scenarios],
            }
            for each in found.updates
        ],
        "release_cost_alone": round(found.release_cost, 6),
    }


def forecast_rows(forecast: Forecast) -> list[dict[str, Any]]:
    names = [each.name for each in forecast.configurations]
    return [
        {"time_utc": written(forecast.moment + STEP_MIN * k)}
        | dict(zip(names, (round(p, 4) for p in row), strict=True))
        for k, row in enumerate(forecast.chances, 1)
    ]


def forecast_data(forecast: Forecast) -> dict[str, Any]:
    score = next((each for each in forecast.scores if each.minutes == 180), None)
    return {
        "summary": runway_words.headline(forecast),
        "accuracy_3h": score and score.known,
        "no_change_accuracy_3h": score and score.no_change,
        "issued_accuracy_3h": score and score.issued,
        "scores": [asdict(each) for each in forecast.scores],
        "in_use": forecast.in_use.name,
        "forecast": forecast_rows(forecast),
        "reasons": [
            asdict(each) | {"likeliest": forecast.configurations[each.likeliest].name}
            for each in forecast.leads
        ],
        "rates": [asdict(each) for each in forecast.rates],
        "choice_model": study_data(forecast.study),
    }


def study_data(study: Study) -> dict[str, Any]:
    return {
        "summary": " ".join([runway_words.fitted(study), *runway_words.warnings(study)]),
        "chosen": study.chosen.structure,
        "fits": [{"structure": each.structure} | asdict(each) for each in study.fits],
        "tests": [asdict(each) | {"verdict": runway_words.verdict(each)} for each in study.tests],
        "steps": [asdict(each) for each in study.steps],
    }


def study_csv(study: Study) -> bytes:
    rows = [
        {"model": fit.structure} | asdict(each) for fit in study.fits for each in fit.parameters
    ]
    return write_csv(list(rows[0]), (list(row.values()) for row in rows))
