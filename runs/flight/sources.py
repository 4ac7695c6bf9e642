"""From a user's settings and files to the flight and its surroundings."""

from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import InputError, located
from core.flight.airways import Airways, world_airways, world_file
from core.flight.areas import ClosedArea
from core.flight.flight import Flight, Surroundings
from core.flight.route_string import has_names, read_via
from core.flight.samples import SAMPLES, sample_weather
from core.flight.scenario_file import Scenario, read_scenario
from core.flight.timeline import moment
from core.flight.weather import Weather
from runs.flight.settings import PlanSettings


@dataclass(frozen=True)
class Sources:
    """Weather can be gigabytes, so the worker reads it from where it lies.

    What is not given is taken from the `scenario` file, if there is one, unless it is among the
    `dropped`: "weather", "closed" and "airways".
    """

    weather: tuple[Path, ...] = ()
    closed: tuple[ClosedArea, ...] = ()
    airways: Airways | None = None
    scenario: Path | None = None
    dropped: tuple[str, ...] = ()


def gathered(settings: PlanSettings, sources: Sources) -> tuple[Flight, Surroundings]:
    stored = Scenario({}, Surroundings())
    if sources.scenario:
        stored = read_scenario(sources.scenario.name, sources.scenario)
        nothing = {part: getattr(Surroundings(), part) for part in sources.dropped}
        stored = replace(stored, around=replace(stored.around, **nothing))
    before = PlanSettings.checked(stored.settings)
    airways = sources.airways or (None if before.world_airways else stored.around.airways)
    if settings.world_airways:
        if sources.airways:
            raise InputError("Your own airways and the world's are both chosen. Choose one.")
        same = (
            before.world_airways
            and _places(before) == _places(settings)
            and before.via == settings.via
        )
        airways = (same and stored.around.airways) or world_airways()
    named = airways or (world_airways() if has_names(settings.via) and world_file() else None)
    with located("Via"):
        via = read_via(settings.via, settings.flight().origin, named)
    flight = settings.flight(via)
    weather = _weather(settings, flight, sources, before, stored.around.weather)
    if settings.arrive_by and not weather.depart:
        raise InputError("A time to land by needs a time of take-off. Give one.")
    if settings.world_airways and airways:
        airways = airways.within(flight.region)
    around = Surroundings(weather, sources.closed or stored.around.closed, airways)
    return settings.flight(via, weather.depart), around


def _weather(
    settings: PlanSettings, flight: Flight, sources: Sources, before: PlanSettings, stored: Weather
) -> Weather:

    if sources.weather:
        from core.flight.weather_files import read_weather

        return read_weather(
            sources.weather,
            flight.region,
            settings.depart,
            flight.longest_s,
            settings.scenarios_from,
        )
    if stored.fields and settings.sample == before.sample:
        same_time = settings.depart == before.depart or (
            settings.depart and str(moment(settings.depart, moment(stored.depart))) == stored.depart
        )
        if same_time and _places(settings) == _places(before):
            if settings.scenarios_from != before.scenarios_from and not settings.sample:
                raise InputError(
                    "To change where the scenarios come from, give the weather files again."
                )
            if settings.via == before.via or not settings.sample:
                return stored
        elif not settings.sample:
            raise InputError(
                f"The scenario's weather is cut to {' to '.join(_places(before))} at "
                f"{stored.depart}Z. For other airports or another time, give the weather files "
                "again."
            )
    if settings.sample:
        return sample_weather(SAMPLES[settings.sample], flight, settings.depart)
    return Weather(str(moment(settings.depart)) if settings.depart else "")


def _places(settings: PlanSettings) -> tuple[str, str]:
    flight = settings.flight()
    return flight.origin.name, flight.destination.name
