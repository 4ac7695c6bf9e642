"""Plans and reasons as data for other programs. Times are numbers in the file's unit."""

from typing import Any

from core.scheduling.project import Project
from core.scheduling.result import Result
from core.scheduling.writer import task_table
from explain.scheduling import words
from explain.scheduling.chain import Hold, hold_on
from explain.scheduling.costs import Costs
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import Reasons
from explain.scheduling.slack import slacks


def plan_data(project: Project, result: Result) -> dict[str, Any]:
    """Where there is no answer, there is no makespan and there are no tasks."""
    number = project.time.number
    tasks = [
        {
            "id": task.id,
            "name": task.name,
            "start": number(start),
            "finish": number(start + task.duration),
            "mode": 1,
            "workers": [],
        }
        for task, start in zip(project.tasks, result.starts, strict=True)
    ]
    return {
        "status": result.status,
        "makespan": number(result.makespan) if result.answered else None,
        "lower_bound": number(result.lower_bound),
        "rule_makespan": number(result.rule_makespan),
        "unit": project.time.unit,
        "seconds": result.seconds,
        "schedules": result.schedules,
        "summary": words.headline(project, result),
        "notes": project.notes,
        "broken_rules": result.broken,
        "tasks": tasks if result.answered else [],
    }


def plan_columns(plan: Plan, result: Result) -> dict[str, list[Any]]:
    """Return the times of each task and, if the plan works, its slack and what holds it."""
    number = plan.project.time.number
    columns: dict[str, list[Any]] = {
        "start": [number(start) for start in plan.starts],
        "finish": [number(finish) for finish in plan.finishes],
    }
    if not result.broken:
        holds = (hold_on(plan, i) for i in range(len(plan.starts)))
        columns["slack"] = [number(slack.ticks) for slack in slacks(plan)]
        columns["waits_for"] = [words.held_by(plan, hold) for hold in holds]
    return columns


def plan_csv(project: Project, result: Result) -> bytes:
    return task_table(project, plan_columns(Plan(project, result.starts), result))


def reasons_data(plan: Plan, reasons: Reasons) -> dict[str, Any]:
    number = plan.project.time.number
    return {
        "task": plan.project.tasks[reasons.task].id,
        "summary": f"{words.why(plan, reasons.chain[0])} {words.slack(plan, reasons)}",
        "slack": number(reasons.slack.ticks),
        "ordinary_float": number(reasons.ordinary_float),
        "chain": [_hold_data(plan, hold) for hold in reasons.chain],
    }


def _hold_data(plan: Plan, hold: Hold) -> dict[str, Any]:
    project, number = plan.project, plan.project.time.number
    return {
        "task": project.tasks[hold.task].id,
        "start": number(plan.starts[hold.task]),
        "finish": number(plan.finishes[hold.task]),
        "reason": hold.reason,
        "resource": None if hold.resource is None else project.resources[hold.resource].name,
        "holders": [project.tasks[task].id for task, _ in hold.holders],
        "offset": number(hold.offset),
        "could_start_earlier": number(plan.starts[hold.task] - hold.earliest),
    }


def costs_data(project: Project, result: Result, costs: Costs) -> dict[str, Any]:
    number, resources = project.time.number, project.resources
    shares = [
        {
            "resources": [resources[r].name for r in share.resources],
            "delay": number(share.ticks),
            "standard_error": number(share.standard_error),
        }
        for share in costs.shares
    ]
    gains = [
        {
            "resource": resources[gain.resource].name,
            "makespan": number(gain.makespan),
            "saves": number(gain.ticks),
            "verdict": gain.verdict,
        }
        for gain in costs.gains
    ]
    return {
        "summary": words.split(project, result, costs),
        "makespan": number(result.makespan),
        "critical_path": number(costs.critical_path),
        "avoidable": number(costs.avoidable),
        "shares": shares,
        "sampled": costs.sampled,
        "one_more_unit": gains,
        "noise": number(costs.noise),
    }
