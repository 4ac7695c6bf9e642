"""Replays, trials and branching plans as JSON and as tables."""

from dataclasses import asdict
from statistics import fmean
from typing import Any

from core.earth import near_longitude
from core.flight.enroute.records import Contingent, Flown, Replay, Trial
from explain.flight.briefing import Briefing
from explain.flight.diversion.exports import diversion_data
from explain.flight.enroute import comparison, words

_OPTION = (
    "to",
    "turn",
    "fuel_kg",
    "minutes",
    "storm_min",
    "risk",
    "cost_kg",
    "closed",
    "bar",
    "chosen",
)


def _figures(flown: Flown) -> dict[str, Any]:
    return {
        "policy": flown.policy,
        "ending": flown.ending,
        "airport": flown.airport.name,
        "time_min": round(flown.minutes, 2),
        "burn_kg": round(flown.burnt_kg, 1),
        "storm_min": flown.storm_min,
        "holding_min": round(flown.held_min, 2),
        "landing_fuel_kg": flown.track.fuel_kg[-1],
        "final_reserve_kg": round(flown.reserve_kg, 1),
    }


def replay_data(briefing: Briefing, replay: Replay) -> dict[str, Any]:
    flown, track = replay.flown, replay.flown.track
    rows = zip(track.minutes, track.place, track.level, track.fuel_kg, strict=True)
    return _figures(flown) | {
        "scenario": replay.scenario,
        "others": [_figures(each) for each in replay.others],
        "decisions": [
            {
                "time_min": round(each.minutes, 2),
                "at": each.at,
                "fuel_kg": round(each.fuel_kg, 1),
                "cause": each.change and each.change.cause,
                "why": words.why(briefing, each),
                "options": [
                    {key: getattr(option, key) for key in _OPTION} for option in each.options
                ],
                "shap": dict(each.shap),
                "seconds": round(each.seconds, 4),
            }
            for each in flown.decisions
        ],
        "track": [
            {
                "time_min": at,
                "latitude": north,
                "longitude": round(float(near_longitude(east, 0)), 4),
                "flight_level": level,
                "fuel_kg": kg,
            }
            for at, (north, east), level, kg in rows
        ],
        "diversion": flown.diversion and diversion_data(flown.diversion),
    }


def trial_data(briefing: Briefing, trial: Trial) -> dict[str, Any]:
    return {
        "scenarios": len(trial.records[0].minutes),
        "policies": {
            each.policy: {
                "mean_burn_kg": round(fmean(each.burnt_kg), 1),
                "mean_time_min": round(fmean(each.minutes), 2),
                "mean_storm_min": round(fmean(each.storm_min), 3),
                "mean_cost_kg": round(float(comparison.cost_kg(briefing, trial, each).mean()), 1),
                "diverted": each.diverted,
                "short_of_reserve": each.short_of_reserve,
                "slowest_decision_s": round(each.slowest_s, 4),
            }
            for each in trial.records
        },
    }


def contingent_data(briefing: Briefing, plan: Contingent) -> dict[str, Any]:
    def figures(pair: tuple[float, float]) -> dict[str, float]:
        return {"cost_kg": round(pair[0], 1), "risk": pair[1]}

    return figures(plan.figures) | {
        "rules": words.rules(briefing, plan.root),
        "meets_limits": plan.meets,
        "scenarios": plan.scenarios,
        "unbranched": figures(plan.unbranched),
        "mixture": figures(plan.mixture),
        "tree": asdict(plan.root),
    }
