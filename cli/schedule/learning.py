"""The commands about what is learned: from history, and by the network."""

from pathlib import Path
from typing import Annotated

import typer

from cli.batches import Cluster
from cli.running import finished, with_options
from cli.saving import Overwrite, save
from cli.schedule.solving import run_and_show
from cli.terminal import Json, RunId, say, show_json, show_panels
from core.batches import workers
from core.budget import cores
from core.devices import device_for
from core.errors import InputError, quoted
from core.scheduling.history.lessons import Lesson
from core.text import read_file
from explain.scheduling import attention, lessons
from explain.scheduling.plan import Plan
from explain.scheduling.readings import Reading
from runs.scheduling.jobs import ended_plan_of, plan_of
from runs.scheduling.learning import findings_of, start_accepting
from runs.scheduling.network import network_question
from runs.scheduling.settings import SolveSettings, TrainSettings
from runs.store import open_run


@with_options(SolveSettings)
def learn(
    run_id: RunId,
    tables: Annotated[list[Path], typer.Argument(help="Planned against actual, or schedules.")],
    settings: SolveSettings,
    accept: Annotated[str, typer.Option(help="Solve with these offers: 1,3 or all.")] = "",
    sheet: Annotated[str, typer.Option(help="The one sheet to learn from.")] = "",
    as_json: Json = False,
) -> None:
    """Learn durations, outages, links, capacities and habits from your history."""
    run = open_run(run_id)
    findings = findings_of(run, {str(path): read_file(path) for path in tables}, sheet)
    project = plan_of(run)[0]
    if accept:
        say(*findings.remarks, stderr=True)
        run_and_show(start_accepting(run, _chosen(findings.lessons, accept), settings), as_json)
    elif as_json:
        show_json({"run": run_id} | lessons.findings_data(project, findings))
    else:
        for number, offer, evidence in zip(
            *lessons.lessons_table(project, findings.lessons).values(), strict=True
        ):
            say(f"{number}. {offer}.", f"   {evidence}")
        say(
            *findings.remarks,
            *["", "To solve with some, add --accept 1,2 or --accept all."] * bool(findings.lessons),
        )


def _chosen(offers: tuple[Lesson, ...], text: str) -> list[Lesson]:
    numbered = {str(number): lesson for number, lesson in enumerate(offers, 1)}
    wanted = numbered if text == "all" else dict.fromkeys(text.replace(",", " ").split())
    if unknown := wanted.keys() - numbered.keys():
        raise InputError(
            f"There is no offer {quoted(min(unknown))}. Leave --accept out to list them."
        )
    return [numbered[number] for number in wanted]


def history(
    run_id: RunId,
    to: Annotated[Path, typer.Option(help="The folder for the tables.")] = Path(),
    overwrite: Overwrite = False,
) -> None:
    """Write a generated history for a run's project, to try `learn` on or to use as templates."""
    from core.scheduling.history.sample import sample_history

    files = sample_history(ended_plan_of(open_run(run_id))[0])
    save({to / name: content for name, content in files.items()}, overwrite)


def network(
    run_id: RunId,
    task: Annotated[str, typer.Option(help="A task's id. Without it, the last.")] = "",
    layer: Annotated[int, typer.Option(min=0, help="From 1. 0 takes the mean of all.")] = 0,
    head: Annotated[int, typer.Option(min=0, help="From 1. 0 takes the mean of all.")] = 0,
    as_json: Json = False,
) -> None:
    """Show the network's SHAP values for a task, and its attention with the deletion test."""
    run = open_run(run_id)
    with finished(question := network_question(run, task, again=True)):
        plan, reading = Plan.of(*plan_of(run)), question.read("result", Reading)
        seen = attention.Attention(plan.project, reading, layer, head)
        if as_json:
            show_json({"run": run_id} | attention.reading_data(plan.project, reading, seen))
        else:
            show_panels([attention.shap_panel(plan, reading), seen.panel()])


@with_options(TrainSettings)
def train(
    folder: Annotated[Path, typer.Argument(help="For the checkpoint and the weights.")],
    settings: TrainSettings,
    cluster: Cluster = "",
) -> None:
    """Generate and solve projects, and train the network on them. It goes on from a checkpoint."""
    from core.scheduling.learned import training

    device = device_for(settings.device, large=True)
    plan = training.Training(**settings.model_dump(exclude={"device"}))
    with workers(cluster, cores() // 2) as makers:
        for done in training.train(plan, folder, device, makers.executor):
            say(
                f"Round {done.number} of {settings.rounds}, on {device.type}: one decoding is "
                f"{done.above_search:.2f}% above the search, on projects that it never saw."
            )
    say(f"Use it with --method gnn --weights {folder / training.WEIGHTS}")
