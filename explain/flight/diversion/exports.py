"""Diversions and alternates as JSON and as tables."""

from typing import Any

from core.flight.diversion.verdict import Cover, Diversion, Verdict
from core.flight.units import Unit
from core.tables import write_columns
from explain.flight.diversion import words


def diversion_data(diversion: Diversion) -> dict[str, Any]:
    def entry(verdict: Verdict) -> dict[str, Any]:
        faults = [
            {
                "rule": m.rule,
                "short_by": round(-m.spare, 1) if m.rule in words.UNITS else None,
                "unit": words.UNITS.get(m.rule),
            }
            for m in verdict.faults
        ]
        return {
            "airport": verdict.airport.name,
            "name": verdict.airport.title,
            "runway": verdict.runway,
            "distance_km": round(verdict.way.km, 1),
            "time_min": verdict.minutes,
            "landing_fuel_kg": round(verdict.landing_fuel_kg),
            "final_reserve_kg": round(verdict.reserve_kg),
            "overweight_kg": round(verdict.overweight_kg),
            "reserve_chance": {
                "probability": verdict.chance,
                "lower_bound": round(verdict.chance_floor, 4),
                "draws": diversion.draws,
            },
            "reason": words.reason(diversion, verdict, Unit.KG),
            "faults": faults,
            "remarks": words.remarks(diversion, verdict, Unit.KG),
            "route": [
                {"latitude": round(n, 4), "longitude": round(e, 4)} for n, e in verdict.way.points
            ],
        }

    return {
        "status": "feasible" if diversion.ranked else "infeasible",
        "event": diversion.emergency.event,
        "summary": words.headline(diversion, Unit.KG),
        "ranked": [entry(verdict) for verdict in diversion.ranked],
        "rejected": [entry(verdict) for verdict in diversion.rejected],
        "least_bad": [] if diversion.ranked else [v.airport.name for v in diversion.rejected[:5]],
        "flips": [
            {
                "lever": each.lever,
                "change": round(each.change, 1),
                "winner": each.winner or None,
                "text": words.flip(each, Unit.KG),
            }
            for each in diversion.flips
        ],
        "notes": [*words.assurance(diversion, Unit.KG), *words.assumptions(diversion, Unit.KG)],
    }


def diversion_csv(diversion: Diversion, unit: Unit) -> bytes:
    verdicts = diversion.verdicts
    return write_columns(
        {
            "airport": [v.airport.name for v in verdicts],
            "name": [v.airport.title for v in verdicts],
            "safe": ["yes" if v.safe else "no" for v in verdicts],
            "runway": [v.runway for v in verdicts],
            "distance_km": [round(v.way.km) for v in verdicts],
            "time_min": [v.minutes for v in verdicts],
            f"landing_fuel_{unit}": [round(v.landing_fuel_kg / unit.kg) for v in verdicts],
            "reason": [words.reason(diversion, v, unit) for v in verdicts],
            "remarks": [words.remarks(diversion, v, unit) for v in verdicts],
        }
    )


def stretches(cover: Cover) -> list[dict[str, Any]]:
    return [
        {
            "from_km": each.km[0],
            "to_km": each.km[-1],
            "airport": each.airport.name if each.safe else None,
            "longest_min": max(each.diversion_min),
            "reason": each.fault and f"{each.airport.name}: {words.fault(each.fault, Unit.KG)}",
        }
        for each in cover.stretches
    ]
