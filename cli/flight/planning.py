"""Commands that plan a flight under uncertain weather, and say why it goes that way."""

from pathlib import Path
from typing import Annotated

import typer

from cli.running import finished, with_options
from cli.saving import Overwrite, export_to
from cli.terminal import Json, RunId, say, show_json, show_table
from core.flight.aircraft import aircraft as tabulated
from core.flight.aircraft import type_codes
from core.flight.airways import read_airways
from core.flight.areas import read_areas
from core.flight.result import Assessed
from core.flight.route_string import route_string
from core.flight.samples import SAMPLES
from core.flight.scenario_file import SUFFIX, contents
from core.text import read_file
from explain.flight import exports, reasons, tables, views, words
from explain.flight.briefing import Briefing
from explain.wording import CAUTION, DEVICES
from runs.flight.downloads import DOWNLOADS
from runs.flight.jobs import OWN, briefing_of, plan_json, start_plan
from runs.flight.settings import OwnSettings, PlanSettings
from runs.flight.sources import Sources
from runs.store import open_run

Airport = Annotated[str | None, typer.Argument(help="An ICAO or IATA code.")]


def _files(about: str) -> object:
    return typer.Option(metavar="FILE", help=f"{about} Repeat it for more files.")


@with_options(PlanSettings)
def plan(
    settings: PlanSettings,
    origin: Airport = None,
    destination: Airport = None,
    weather: Annotated[
        list[Path] | None, _files("NetCDF, GRIB or storm cells. Without it, still air.")
    ] = None,
    closed: Annotated[list[Path] | None, _files("Closed areas as GeoJSON.")] = None,
    airways: Annotated[list[Path] | None, _files("Your tables of waypoints and airways.")] = None,
    scenario: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A saved scenario. Other options override it."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the cheapest flyable plan within your limits, and test it on fresh scenarios."""
    usual: dict[str, object] = {}
    if scenario:
        usual = contents(scenario.name, scenario).settings
        usual |= {"sample": None} if weather else {}
        if {"payload_kg", "takeoff_mass_kg"} & settings.model_fields_set:
            usual |= {"payload_kg": None, "takeoff_mass_kg": None}
    elif settings.sample and not origin:
        usual = SAMPLES[settings.sample].flight
    sources = Sources(
        tuple(path.absolute() for path in weather or ()),
        tuple(area for path in closed or () for area in read_areas(path.name, read_file(path))),
        read_airways({str(path): read_file(path) for path in airways}) if airways else None,
        scenario and scenario.absolute(),
    )
    run = start_plan(PlanSettings.checked(usual | settings.model_dump(exclude_unset=True)), sources)
    with finished(run):
        if as_json:
            show_json(plan_json(run))
        else:
            _show_plan(briefing_of(run))
            say("", f"Planned on the {DEVICES[briefing_of(run).result.device]}.")
            say(f"Ask why: whyplan flight explain {run.id}")


def _show_plan(briefing: Briefing) -> None:
    say(
        words.headline(briefing),
        *words.assurance(briefing),
        "",
        route_string(briefing.filed.plan),
        "",
    )
    show_table(tables.fuel(briefing))
    if len(briefing.result.rivals) > 1:
        say("")
        show_table(tables.planners(briefing))
    say("", *words.assumptions(briefing), CAUTION)


def explain(run_id: RunId, as_json: Json = False) -> None:
    """Say why not direct, which storm forces which turn, and where the fuel goes."""
    briefing = briefing_of(open_run(run_id))
    if as_json:
        show_json({"run": run_id} | exports.reasons_data(briefing))
        return
    for question in views.questions(briefing).values():
        say(f"{question.title} {question.answer}", "")
    say(reasons.split(briefing), *reasons.price_of_safety(briefing), "")
    show_table(tables.what_ifs(briefing))


@with_options(OwnSettings)
def why_not(run_id: RunId, settings: OwnSettings, as_json: Json = False) -> None:
    """Fly your own route, level, Mach or payload in the run's scenarios, beside its plan."""
    briefing = briefing_of(run := open_run(run_id))
    with finished(question := OWN.question(run, settings, again=True)):
        mine = views.own_question(briefing, question.read("result", Assessed))
        if as_json:
            show_json({"run": run_id} | exports.comparison_data(briefing, mine.flown, mine.answer))
        else:
            say(mine.answer, "", route_string(mine.flown.plan), "")
            show_table(
                tables.side_by_side(briefing, {"The plan": briefing.filed, mine.name: mine.flown})
            )


def export(
    run_id: RunId,
    to: Annotated[
        Path, typer.Option(help=f"A file ending in .csv, .geojson, .txt, .json, .html or {SUFFIX}.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Write the navigation log, the route, the data, an offline report or the whole scenario."""
    briefing_of(run := open_run(run_id))
    export_to(to, run, DOWNLOADS, overwrite)


def aircraft(as_json: Json = False) -> None:
    """List the aircraft types and their limits."""
    keys = "code", "name", "seats", "empty_kg", "max_takeoff_kg", "max_landing_kg", "max_fuel_kg"
    types = [tabulated(code) for code in type_codes()]
    rows = [
        {key: getattr(each, key) for key in keys} | {"max_fuel_kg": round(each.max_fuel_kg)}
        for each in types
    ]
    if as_json:
        show_json({"aircraft": rows})
    else:
        show_table({key.replace("_", " ").capitalize(): [row[key] for row in rows] for key in keys})
