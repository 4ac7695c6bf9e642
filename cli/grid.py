"""`whyplan grid`: solve mazes and Sokoban, race heuristics, and look into the networks."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cli.batches import Cluster
from cli.reading import file_option, read_files
from cli.running import deliver, finished, with_options
from cli.saving import Overwrite, To, check_export, export_to, save
from cli.terminal import Json, RunId, say
from core.batches import workers
from core.budget import cores
from core.devices import device_for
from core.errors import InputError, located
from core.grids.files import base_name, maps_named_in, read_levels
from core.grids.level import Domain
from core.grids.records import ARCHITECTURES, MOVES, weights_name
from core.text import read_file
from explain.panels import Panel
from explain.wording import DEVICES
from runs.grids import questions, sizes, solving
from runs.grids.inputs import generated, levels_in
from runs.grids.settings import (
    ExplainSettings,
    GenerateSettings,
    RaceSettings,
    SizesSettings,
    SolveSettings,
    TrainSettings,
)
from runs.job import named
from runs.store import is_run_id, open_run

commands = typer.Typer()

_KINDS = "XSB, Boxoban, a Moving AI .scen or .map, or the small multi-agent format."
Map = Annotated[
    Path | None,
    typer.Option("--map", metavar="FILE", help="A scenario's map, if it is not beside it."),
]
Weights = Annotated[list[Path] | None, file_option("Your own network, or a folder of them.")]


def files_at(
    file: Path, map_file: Path | None = None, weights: list[Path] | None = None
) -> dict[str, bytes]:
    files = {file.name: read_file(file)}
    with located(file.name):
        wanted = [base_name(name) for name in maps_named_in(files[file.name])]
    if map_file and len(wanted) == 1:
        files[wanted[0]] = read_file(map_file)
    elif map_file:
        raise InputError(f"{file}: Only a .scen file of one map takes --map. Leave it out.")
    else:
        files |= {
            name: read_file(file.parent / name)
            for name in wanted
            if name and (file.parent / name).is_file()
        }
    for path in weights or ():
        if not (own := sorted(path.glob("*.safetensors")) if path.is_dir() else [path]):
            raise InputError(f"{path}: The folder has no weights. Give one that training wrote.")
        files |= read_files(*own)
    return files


def _printable(panels: list[Panel]) -> list[Panel]:
    return [panel for panel in panels if panel.lines or panel.table or panel.about]


@commands.command()
@with_options(SolveSettings)
def solve(
    settings: SolveSettings,
    file: Annotated[Path, typer.Argument(help=_KINDS)],
    map_file: Map = None,
    weights: Weights = None,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Solve levels, or say why they cannot be solved. Each plan is replayed under the rules."""
    check_export(to, solving.DOWNLOADS, overwrite)
    run = solving.start_solve(files_at(file, map_file, weights), settings)
    shown = solving.DOWNLOADS, solving.batch_json, solving.brief_panels
    deliver(run, *shown, to, overwrite, as_json, f"Ask why: whyplan grid explain {run.id} --move 1")


@commands.command()
@with_options(ExplainSettings)
def explain(
    settings: ExplainSettings,
    run_id: RunId,
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Say why a plan makes one move and not another, and test what a heuristic sees there."""
    check_export(to, questions.REASON_DOWNLOADS, overwrite)
    solving.batch_of(run := open_run(run_id))
    deliver(
        questions.EXPLAIN.question(run, settings, True),
        questions.REASON_DOWNLOADS,
        questions.reasons_json,
        lambda question: _printable(questions.reasons_panels(question)),
        to,
        overwrite,
        as_json,
    )


@commands.command()
@with_options(RaceSettings)
def race(
    settings: RaceSettings,
    source: Annotated[Path, typer.Argument(metavar="FILE", help="Levels, or a run's id.")],
    to: To = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Race learned against classical heuristics on one level."""
    check_export(to, questions.RACE_DOWNLOADS, overwrite)
    settings.methods()
    if is_run_id(str(source)) and not source.exists():
        solving.batch_of(run := open_run(str(source)))
    else:
        files = files_at(source)
        number = read_levels(files)[0].number if settings.level is None else settings.level
        run = solving.start_solve(
            files, SolveSettings.checked({"levels": str(number), "seconds": settings.seconds})
        )
        with finished(run):
            pass
    question = questions.RACE.question(run, settings, True)
    shown = questions.RACE_DOWNLOADS, questions.race_json
    deliver(question, *shown, lambda q: questions.race_panels(q)[:1], to, overwrite, as_json)


@commands.command()
@with_options(SizesSettings)
def compare(
    settings: SizesSettings, to: To = None, overwrite: Overwrite = False, as_json: Json = False
) -> None:
    """Compare coverage, expansions, plan length and time at 8, 16, 32 and 64 cells a side."""
    check_export(to, sizes.DOWNLOADS, overwrite)
    shown = sizes.DOWNLOADS, sizes.sizes_json, sizes.sizes_panels
    deliver(sizes.start_sizes(settings), *shown, to, overwrite, as_json)


@commands.command()
@with_options(GenerateSettings)
def generate(
    settings: GenerateSettings,
    to: Annotated[Path | None, file_option("By default, a name that says what it is.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write generated levels."""
    save({to or Path(name): content for name, content in generated(settings).items()}, overwrite)


@commands.command()
def export(
    run_id: RunId,
    to: Annotated[Path, typer.Option(help="A file ending in .csv, .json or .html.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a run's plans or figures as a table, as data, or as an offline report."""
    run = open_run(run_id)
    export_to(
        to, run, (sizes if run.request.job == sizes.SIZES.name else solving).DOWNLOADS, overwrite
    )


@commands.command()
@with_options(TrainSettings)
def train(
    settings: TrainSettings,
    folder: Annotated[Path, typer.Argument(help="For the weights.")],
    files: Annotated[
        list[Path] | None, typer.Argument(help="Your own levels, to learn from too.")
    ] = None,
    cluster: Cluster = "",
    overwrite: Overwrite = False,
) -> None:
    """Train a domain's heuristic networks and its expansion network."""
    from core.grids.learned import training

    domain, names = Domain(settings.domain), named(settings.networks, (*ARCHITECTURES, MOVES))
    for name in names:
        check_export(folder / weights_name(domain, name), [".safetensors"], overwrite)
    own = [
        pair
        for file in files or ()
        for pair in levels_in(files_at(file), SolveSettings.checked({}))
    ]
    for entry, level in own:
        if level.domain is not domain:
            raise InputError(
                f"{entry.source}: This is a {level.domain} level. Pass that as --domain."
            )
    steps, count, width = settings.sizes()
    how = training.Training(
        domain,
        steps,
        count,
        width=width,
        own=[level for _, level in own],
        device=device_for(settings.device, large=True),
        log=lambda line: say(line, stderr=True),
        **settings.model_dump(include={"loss", "largest", "rounds", "seed"}),
    )
    say(f"Training on the {DEVICES[how.device.type]}.", stderr=True)
    with workers(cluster, cores()) as makers:
        for name, content in training.train(replace(how, makers=makers.executor.map), names):
            save({folder / name: content}, overwrite)
    say(f"Use them with --weights {folder}")
