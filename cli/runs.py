"""`whyplan runs`: the stored runs."""

from datetime import datetime
from typing import Annotated

import typer

from cli.terminal import Json, RunId, say, show_json, show_table
from explain.flight import compare as flight_compare
from explain.scheduling.compare import difference, moves, same_work
from explain.scheduling.plan import Plan
from runs.cards import card_of
from runs.compare import compared
from runs.flight.jobs import briefing_of
from runs.scheduling.jobs import plan_of
from runs.store import listings, open_run, shared_domain

commands = typer.Typer()


@commands.command("list")
def list_runs(as_json: Json = False) -> None:
    """List the runs, newest first."""
    rows = [
        {
            "run": each.run.id,
            "created": datetime.fromtimestamp(each.created).isoformat(" ", "seconds"),
            "title": each.title,
            "state": each.progress.state,
            "place": each.place or None,
            "summary": each.progress.message,
        }
        for each in listings()
    ]
    if as_json:
        show_json({"runs": rows})
    elif rows:
        show_table({key.capitalize(): [row[key] or "" for row in rows] for key in rows[0]})
    else:
        say("There are no runs yet.")


@commands.command()
def show(run_id: RunId, as_json: Json = False) -> None:
    """Sum up a run: how good it is, why, how robust, and what was checked."""
    run = open_run(run_id)
    progress, card = run.progress(), card_of(run)
    if as_json:
        found = {"run": run.id, "state": progress.state, "summary": progress.message}
        show_json(found | {"card": card and card.lines()})
    else:
        say(
            f"{run.request.title}: {progress.state}.",
            progress.message,
            *(card.panel().lines if card else ()),
        )


@commands.command()
def compare(first: str, second: str) -> None:
    """Say how the plan of the second run differs from that of the first."""
    runs = [open_run(run_id) for run_id in (first, second)]
    if shared_domain(*runs) == "flight":
        flights = briefing_of(runs[0]), briefing_of(runs[1])
        say(flight_compare.difference(*flights))
        show_table(flight_compare.figures(*flights))
        return
    if shared_domain(*runs) != "schedule":
        said, figures = compared(runs[0], runs[1])
        say(said)
        show_table(figures)
        return
    found = [plan_of(run) for run in runs]
    before, after = (Plan.of(project, result) for project, result in found)
    say(difference(before, after))
    if same_work(before, after):
        show_table(moves(before, after))


@commands.command()
def cancel(run_id: RunId) -> None:
    """Stop a run, and keep its best plan so far."""
    run = open_run(run_id)
    if run.progress().active:
        run.cancel()


@commands.command()
def delete(run_ids: Annotated[list[str], typer.Argument(metavar="RUN...")]) -> None:
    """Delete runs, with their copies of the inputs."""
    for run in [open_run(run_id) for run_id in run_ids]:
        run.delete()
