"""The commands that ask about a stored plan."""

from typing import Annotated, Any

import typer

from cli.running import finished, with_options
from cli.terminal import Json, RunId, say, show_json, show_table
from core.scheduling.rules import Conflict
from explain.scheduling import conflict_words, cost_words, exports, staffing, task_words
from explain.scheduling.costs import Costs
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import last_task, reasons_for
from runs.job import Settings
from runs.scheduling.jobs import COSTS, conflict_question, ended_plan_of, plan_of, result_of
from runs.scheduling.settings import ConflictSettings
from runs.store import Run, open_run

_CHAIN_ROWS = 200
_RULES = 40


def explain(
    run_id: RunId,
    task: Annotated[
        str | None, typer.Option(help="A task's id. Without it, the task that ends the plan.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say why a task starts when it does, with its mode and workers, and how far it can slip."""
    plan = Plan.of(*plan_of(open_run(run_id), working=True))
    reasons = reasons_for(plan, last_task(plan) if task is None else plan.project.position(task))
    if as_json:
        show_json({"run": run_id} | exports.reasons_data(plan, reasons))
        return
    say(task_words.why(plan, reasons.chain[0]), task_words.slack(plan, reasons), "")
    show_table(task_words.chain_table(plan, reasons.chain[:_CHAIN_ROWS]))
    if hidden := len(reasons.chain[_CHAIN_ROWS:]):
        say(f"and {hidden:,} more, which --json lists.")
    for title, table in staffing.tables(plan, reasons.task).items():
        say("", title)
        show_table(table)


def resources(run_id: RunId, as_json: Json = False) -> None:
    """Share the delay among the resources, and solve what one more unit of each buys."""
    run = open_run(run_id)
    with finished(question := costs_question(run)):
        (project, result), costs = plan_of(run), question.read("result", Costs)
        if as_json:
            show_json({"run": run_id} | exports.costs_data(project, result, costs))
            return
        say(cost_words.split(project, result, costs))
        for table in cost_words.tables(Plan.of(project, result), costs):
            say("")
            show_table(table)


@with_options(ConflictSettings)
def conflict(run_id: RunId, settings: ConflictSettings, as_json: Json = False) -> None:
    """Find a minimal set of rules that makes a project impossible, and the smallest repairs."""
    data = conflict_of(open_run(run_id), settings)
    if as_json:
        show_json({"run": run_id} | data)
    else:
        show_conflict(data)


def conflict_of(run: Run, settings: ConflictSettings) -> dict[str, Any]:
    with finished(question := conflict_question(run, settings, again=True)):
        project, result = result_of(run)
        return conflict_words.conflict_data(
            project, result.deadline, question.read("result", Conflict)
        )


def show_conflict(data: dict[str, Any]) -> None:
    say(data["summary"], *(f"  - {rule}" for rule in data["rules"][:_RULES]))
    if hidden := len(data["rules"][_RULES:]):
        say(f"  and {hidden:,} more, which --json lists.")
    say("")
    say(data["repairs_summary"], *(f"  - {repair}" for repair in data["repairs"]))


def costs_question(run: Run) -> Run:
    ended_plan_of(run)
    return COSTS.question(run, Settings(), again=True)
