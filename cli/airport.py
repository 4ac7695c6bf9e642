"""`whyplan airport`: forecast the runways, hold flights on the ground, and say why."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import typer

from cli.reading import file_option, read_files
from cli.running import finished, with_options
from cli.saving import Overwrite, export_to, save
from cli.terminal import Json, RunId, say, show_json, show_table
from core.airport.choice import sample as survey
from core.airport.sample import sample_files
from core.clock import written
from explain.airport import exports, runway_words, tables, words
from explain.airport.briefing import Release, Worth
from explain.airport.delays import delay_of
from explain.wording import CAUTION
from runs.airport import downloads, jobs
from runs.airport.choice import start_choice, study_of
from runs.airport.settings import DaySettings, ReleaseSettings, ReviseSettings, RunwaySettings
from runs.airport.starting import start_day, start_revision
from runs.job import Settings
from runs.store import Run, open_run

commands = typer.Typer()

Paths = list[Path] | None
Weather = Annotated[
    Paths,
    typer.Option(metavar="FILE", help="METAR, TAF, Iowa Mesonet or LAMP. Repeat it for more."),
]
Strips = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A newer runways.csv of OurAirports.")
]
Demand = Annotated[
    Path | None, typer.Option(metavar="FILE", help="NASA's table of take-offs and landings.")
]
Reports = Annotated[
    Paths, typer.Option(metavar="FILE", help="Flights' costs, cancellations and ready times.")
]
Branch = Annotated[str, typer.Option(help="A scenario's name or number.")]


@commands.command()
@with_options(DaySettings)
def hold(
    settings: DaySettings,
    schedule: Annotated[
        Path, typer.Argument(help="The arrivals: a BTS download or a plain table.")
    ],
    case: Annotated[
        Path | None, file_option("A JSON case, or a table of capacity scenarios.")
    ] = None,
    log: Annotated[Paths, file_option("A runway log, to forecast the capacity from.")] = None,
    weather: Weather = None,
    runway_rates: Annotated[Path | None, file_option("Landings an hour by configuration.")] = None,
    runways: Strips = None,
    demand: Demand = None,
    reports: Reports = None,
    own: Annotated[
        Path | None, file_option("Your own programme, to be checked and costed.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Give each flight a departure time. Capacity is from --rates, --case or --log."""
    files = {
        "schedule": read_files(schedule),
        "case": read_files(case),
        "history": read_files(*log or (), *weather or (), runways, demand),
        "runway-rates": read_files(runway_rates),
        "reports": read_files(*reports or ()),
        "own": read_files(own),
    }
    _run(start_day(settings, files), as_json)


@commands.command("runways")
@with_options(RunwaySettings)
def forecast_runways(
    settings: RunwaySettings,
    log: Annotated[list[Path], typer.Argument(help="Which runways were in use, and when.")],
    weather: Weather = None,
    runways: Strips = None,
    demand: Demand = None,
    as_json: Json = False,
) -> None:
    """Learn how the airport chooses its runways, test that, and forecast the next six hours."""
    files = {"history": read_files(*log, *weather or (), runways, demand)}
    _run(start_day(DaySettings.checked(settings.model_dump()), files), as_json)


@commands.command()
@with_options(ReviseSettings)
def revise(
    run_id: RunId, settings: ReviseSettings, reports: Reports = None, as_json: Json = False
) -> None:
    """Plan a programme again at a later time, with the flights that have left frozen."""
    _run(start_revision(open_run(run_id), settings, read_files(*reports or ())), as_json)


def _run(run: Run, as_json: bool) -> None:
    with finished(run):
        briefing = jobs.briefing_of(run)
        if as_json:
            show_json(jobs.day_json(run))
            return
        if forecast := briefing.forecast:
            say(runway_words.headline(forecast), *runway_words.why(forecast, forecast.lead()))
            say(*runway_words.assurance(forecast), *forecast.notes, "")
            _tables(tables.scores(forecast))
        if (day := briefing.day) and (result := briefing.result):
            say(
                words.headline(day, result), *result.broken[1:20], *words.assurance(day, result), ""
            )
            _tables(
                tables.formulations(result),
                tables.scenarios(day, result),
                tables.carriers(day, result),
            )
            say(*words.trading(day, result), *words.assumptions(day))
        say(*briefing.notes, *[words.GENERATED] * briefing.generated, CAUTION)
        say(
            f"Ask why: whyplan airport explain {run.id} --flight NAME"
            if briefing.result
            else f"The run is {run.id}."
        )


def _tables(*shown: Mapping[str, list[str]]) -> None:
    for columns in filter(None, shown):
        show_table(columns)
        say("")


@commands.command()
def explain(
    run_id: RunId,
    flight: Annotated[str, typer.Option(help="By default, the one that is held longest.")] = "",
    branch: Branch = "",
    as_json: Json = False,
) -> None:
    """Say why a flight is held, behind whom, what could release it, and what that would cost."""
    day, result = jobs.programme_of(run := open_run(run_id))
    scenario = day.branch(branch) if branch else day.likeliest
    position = day.position(flight) if flight else int(result.delays[scenario].argmax())
    found = delay_of(day, result.delays, position, scenario)
    question = jobs.RELEASE.question(
        run, ReleaseSettings(flight=day.flights[position].id), again=True
    )
    with finished(question):
        answer = question.read("result", Release)
        said = words.why(day, result, found, answer)
        if as_json:
            show_json(
                {"run": run_id, "summary": " ".join(said), "release_cost": answer.cost}
                | exports.delay_data(day, found)
            )
        else:
            say(f"In the scenario “{day.scenarios[scenario].name}”:", *said)


@commands.command()
def worth(run_id: RunId, as_json: Json = False) -> None:
    """Solve what one more landing an hour is worth, all day and hour by hour."""
    day, _ = jobs.programme_of(run := open_run(run_id))
    with finished(question := jobs.WORTH.question(run, Settings(), again=True)):
        answer = question.read("result", Worth)
        if as_json:
            hours = [{"from": written(at), "saves": saved} for at, saved in answer.by_hour]
            show_json(
                {
                    "run": run_id,
                    "summary": words.worth(day, answer),
                    "all_day": answer.all_day,
                    "hours": hours,
                }
            )
        else:
            say(words.worth(day, answer), "")
            clocks = [words.clock(day.airport, at) for at, _ in answer.by_hour]
            show_table(
                {"From": clocks, "Saves": [words.number(saved) for _, saved in answer.by_hour]}
            )


@commands.command()
def choice(
    table: Annotated[Path, typer.Argument(help="Observed choices, wide or long.")],
    spec: Annotated[Path, file_option("The model, in TOML.")],
    as_json: Json = False,
) -> None:
    """Fit multinomial, nested and cross-nested logit models to your own table."""
    with finished(run := start_choice(read_files(table).popitem(), read_files(spec).popitem())):
        study = study_of(run)
        if as_json:
            show_json(downloads.study_json(run))
        else:
            say(runway_words.fitted(study), *runway_words.warnings(study), "")
            _tables(tables.parameters(study.chosen), tables.fits(study), tables.tests(study))
            say(f"The run is {run.id}.")


@commands.command()
def export(
    run_id: RunId,
    to: Annotated[Path, typer.Option(help="A file ending in .csv, .json or .html.")],
    branch: Branch = "",
    overwrite: Overwrite = False,
) -> None:
    """Write the departure times of every scenario or of one, the data, or an offline report."""
    run = open_run(run_id)
    if branch and to.suffix.lower() == ".csv":
        save({to: downloads.table(run, jobs.programme_of(run)[0].branch(branch))}, overwrite)
    else:
        export_to(
            to,
            run,
            downloads.CHOICE_DOWNLOADS if run.request.domain == "choice" else downloads.DOWNLOADS,
            overwrite,
        )


@commands.command()
def sample(
    kind: Annotated[Literal["day", "choice"], typer.Argument()] = "day",
    overwrite: Overwrite = False,
) -> None:
    """Write generated files: a day with its runway log and weather, or a survey and its model."""
    groups = sample_files().values() if kind == "day" else [survey.sample_files()]
    save({Path(name): content for held in groups for name, content in held.items()}, overwrite)
