"""Read and write pglib-uc's JSON."""

import json
from collections import Counter
from itertools import pairwise
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.errors import InputError, located, quoted
from core.reoptimise.power.system import Renewable, System, Unit
from core.text import as_text

MAX_HOURS, MAX_UNIT_HOURS = 168, 200_000
_SLACK_MW = 1e-4

Power = Annotated[float, Field(ge=0, le=1e9)]
Money = Annotated[float, Field(ge=-1e12, le=1e12)]
Hours = Annotated[int, Field(ge=0, le=10**6)]


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Start(_Part):
    lag: Hours
    cost: Money


class _Point(_Part):
    mw: Power
    cost: Money


class _Thermal(_Part):
    must_run: bool
    power_output_minimum: Power
    power_output_maximum: Power
    ramp_up_limit: Power
    ramp_down_limit: Power
    ramp_startup_limit: Power
    ramp_shutdown_limit: Power
    time_up_minimum: Hours
    time_down_minimum: Hours
    power_output_t0: Power
    unit_on_t0: bool
    time_up_t0: Hours
    time_down_t0: Hours
    startup: list[_Start] = Field(min_length=1, max_length=20)
    piecewise_production: list[_Point] = Field(min_length=1, max_length=50)
    outage_hours: list[Annotated[int, Field(ge=1, le=MAX_HOURS)]] = []


class _Renewable(_Part):
    power_output_minimum: list[Power]
    power_output_maximum: list[Power]


class _Day(_Part):
    time_periods: int = Field(ge=1, le=MAX_HOURS)
    demand: list[Power]
    reserves: list[Power]
    thermal_generators: dict[str, _Thermal] = Field(min_length=1)
    renewable_generators: dict[str, _Renewable] = {}


# Fields of a unit that differ from the file's in name only.
_FIELDS = {
    "minimum_mw": "power_output_minimum",
    "maximum_mw": "power_output_maximum",
    "ramp_up_mw": "ramp_up_limit",
    "ramp_down_mw": "ramp_down_limit",
    "start_mw": "ramp_startup_limit",
    "stop_mw": "ramp_shutdown_limit",
    "up_hours": "time_up_minimum",
    "down_hours": "time_down_minimum",
    "on_before": "unit_on_t0",
    "mw_before": "power_output_t0",
    "must_run": "must_run",
}


def read_system(content: bytes) -> System:
    """Generators are sorted by name, since their order differs from file to file."""
    day = _parsed(as_text(content))
    if len(day.thermal_generators) * day.time_periods > MAX_UNIT_HOURS:
        raise InputError(f"It is over the limit of {MAX_UNIT_HOURS:,} units × hours. Shorten it.")

    def series(values: list[float], name: str) -> tuple[float, ...]:
        if len(values) < day.time_periods:
            raise InputError(
                f"{name} has {len(values)} values for {day.time_periods} time_periods. "
                "Give one for each hour."
            )
        return tuple(values[: day.time_periods])

    units, renewables = [], []
    for name, thermal in sorted(day.thermal_generators.items()):
        with located(f"Generator {quoted(name)}"):
            units.append(_unit(name, thermal))
    for name, source in sorted(day.renewable_generators.items()):
        with located(f"Generator {quoted(name)}"):
            least, most = (series(values, field) for field, values in source)
            if wrong := [k for k, low in enumerate(least) if low > most[k] + _SLACK_MW]:
                raise InputError(
                    f"Its minimum is above its maximum in hour {wrong[0] + 1}. Mend it."
                )
            renewables.append(Renewable(name, tuple(map(min, least, most)), most))
    demand, reserves = series(day.demand, "demand"), series(day.reserves, "reserves")
    return System(demand, reserves, tuple(units), tuple(renewables))


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"{quoted(name)} stands twice in one place. Rename or remove one.")
    return found


def _parsed(text: str) -> _Day:
    try:
        return _Day.model_validate(json.loads(text, object_pairs_hook=_once_each))
    except ValidationError as error:
        first = error.errors()[0]
        place = " / ".join(
            str(each + 1 if isinstance(each, int) else each) for each in first["loc"]
        )
        cause = f"{quoted(place, 120)}: {first['msg']}" if place else "It is not a JSON object"
        raise InputError(f"{cause}. Write it as pglib-uc does.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno}: {error.msg}. Mend the JSON there.") from None
    except (RecursionError, ValueError):
        raise InputError("The JSON is nested too deep or has too long a number. Mend it.") from None


def _unit(name: str, given: _Thermal) -> Unit:
    unit = Unit(
        name,
        curve=tuple(sorted((point.mw, point.cost) for point in given.piecewise_production)),
        start_costs=tuple(sorted((start.lag, start.cost) for start in given.startup)),
        hours_before=given.time_up_t0 if given.unit_on_t0 else given.time_down_t0,
        outage_hours=tuple(sorted(set(given.outage_hours))),
        **{ours: getattr(given, theirs) for ours, theirs in _FIELDS.items()},
    )
    least, most = unit.minimum_mw, unit.maximum_mw
    if least > most:
        raise InputError(f"Its minimum of {least:g} MW is above its maximum. Mend one of them.")
    if most and not (
        abs(unit.curve[0][0] - least) <= _SLACK_MW and unit.curve[-1][0] >= most - _SLACK_MW
    ):
        raise InputError(
            f"Its piecewise_production does not run from {least:g} to {most:g} MW. Make it do so."
        )
    if unit.on_before and not least - unit.ramp_up_mw <= unit.mw_before <= most + _SLACK_MW:
        raise InputError(
            f"It is on at {unit.mw_before:g} MW, outside its range of {least:g} to {most:g}. "
            "Mend power_output_t0 or unit_on_t0."
        )
    if any(hot[0] == cold[0] for hot, cold in pairwise(unit.start_costs)):
        raise InputError("Two of its startup entries have the same lag. Remove one.")
    return unit


def write_system(system: System) -> bytes:
    def thermal(unit: Unit) -> dict[str, Any]:
        plain = {theirs: getattr(unit, ours) + 0 for ours, theirs in _FIELDS.items()}
        return plain | {
            "name": unit.name,
            "time_up_t0": unit.hours_before * unit.on_before,
            "time_down_t0": unit.hours_before * (not unit.on_before),
            "startup": [{"lag": lag, "cost": cost} for lag, cost in unit.start_costs],
            "piecewise_production": [{"mw": mw, "cost": cost} for mw, cost in unit.curve],
            **({"outage_hours": unit.outage_hours} if unit.outage_hours else {}),
        }

    day = {
        "time_periods": system.hours,
        "demand": system.demand_mw,
        "reserves": system.reserve_mw,
        "thermal_generators": {unit.name: thermal(unit) for unit in system.units},
        "renewable_generators": {
            each.name: {
                "name": each.name,
                "power_output_minimum": each.minimum_mw,
                "power_output_maximum": each.maximum_mw,
            }
            for each in system.renewables
        },
    }
    return json.dumps(day).encode()
