"""Plans and reasons as data for other programs. Times are numbers in the file's unit."""

from dataclasses import asdict
from typing import Any

from core.scheduling.project import Project
from core.scheduling.result import Result
from core.scheduling.writer import Columns, task_columns, with_plan, written
from explain.scheduling import cost_words, staffing, task_words, words
from explain.scheduling.chain import Hold, hold_on
from explain.scheduling.costs import Costs
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import promise_data
from explain.scheduling.reasons import Reasons, slacks_of

_THOROUGH_TASKS = 2_000


def plan_data(project: Project, result: Result) -> dict[str, Any]:
    """Where there is no answer, there is no makespan and there are no tasks."""
    number, plan = project.time.number, Plan.of(project, result) if result.answered else None
    return {
        "status": result.status,
        "makespan": number(result.makespan) if result.answered else None,
        "lower_bound": number(min(result.lower_bound, project.horizon)),
        "rule_makespan": None if result.rule_makespan is None else number(result.rule_makespan),
        "objective": result.objective,
        "unit": project.time.unit,
        "seconds": result.seconds,
        "schedules": result.schedules,
        "device": "cuda" if result.on_gpu else "cpu",
        "summary": words.headline(project, result),
        "notes": (*project.notes, *[result.note] * bool(result.note)),
        **({"promise": promise_data(project, result.promise)} if result.promise else {}),
        "broken_rules": result.broken,
        "tasks": _tasks_data(plan) if plan else [],
    } | (_dated_data(plan) if plan and project.start else {})


def _tasks_data(plan: Plan) -> list[dict[str, Any]]:
    project, number = plan.project, plan.project.time.number
    tasks: list[dict[str, Any]] = [
        {
            "id": task.id,
            "name": task.name,
            "start": number(start),
            "finish": number(finish),
            "mode": mode + 1,
            "workers": [project.workers[w].name for w in crew],
        }
        for task, start, finish, mode, crew in zip(
            project.tasks,
            plan.starts.tolist(),
            plan.finishes.tolist(),
            plan.choices,
            plan.crews,
            strict=True,
        )
    ]
    for key, dates in _date_columns(plan).items():
        for data, date in zip(tasks, dates, strict=True):
            data[key] = date
    return tasks


def _dated_data(plan: Plan) -> dict[str, Any]:
    line, time = plan.project.timeline, plan.project.time
    assert line
    return {
        "start_date": written(line.date(0)),
        "finish_date": written(line.date(plan.makespan, True)),
        "working_days": round(plan.makespan / time.day, 6),
    }


def _date_columns(plan: Plan) -> Columns:
    ends = {"start_date": False, "finish_date": True} if plan.project.start else {}
    return {name: list(map(written, plan.dates(finish))) for name, finish in ends.items()}


def plan_columns(plan: Plan, result: Result) -> Columns:
    """Return the times of each task and, if the plan works, its slack and what holds it."""
    number = plan.project.time.number
    columns: Columns = {
        "start": [number(start) for start in plan.starts.tolist()],
        "finish": [number(finish) for finish in plan.finishes.tolist()],
    }
    columns |= _date_columns(plan)
    if not result.broken:
        quickly = len(plan.starts) > _THOROUGH_TASKS and not result.own
        holds = (hold_on(plan, i, quickly) for i in range(len(plan.starts)))
        columns["slack"] = [number(slack.ticks) for slack in slacks_of(plan)]
        columns["waits_for"] = [task_words.held_by(plan, hold) for hold in holds]
    return columns


def plan_table(project: Project, result: Result) -> Columns:
    """Return the task table with the plan in it."""
    return task_columns(
        with_plan(project, result.schedule), plan_columns(Plan.of(project, result), result)
    )


def reasons_data(plan: Plan, reasons: Reasons) -> dict[str, Any]:
    number = plan.project.time.number
    return {
        "task": plan.project.tasks[reasons.task].id,
        "summary": f"{task_words.why(plan, reasons.chain[0])} {task_words.slack(plan, reasons)}",
        "slack": number(reasons.slack.ticks),
        "ordinary_float": number(reasons.ordinary_float),
        "chain": [_hold_data(plan, hold) for hold in reasons.chain],
        "modes": [asdict(each) for each in staffing.mode_options(plan, reasons.task)],
        "workers": [asdict(each) for each in staffing.worker_options(plan, reasons.task)],
    }


def _hold_data(plan: Plan, hold: Hold) -> dict[str, Any]:
    project, number = plan.project, plan.project.time.number
    worker = None if hold.worker is None else project.workers[hold.worker].name
    return {
        "task": project.tasks[hold.task].id,
        "start": number(plan.starts[hold.task]),
        "finish": number(plan.finishes[hold.task]),
        "reason": hold.reason,
        "resource": worker if hold.resource is None else project.resources[hold.resource].name,
        "skills": [need.label for need in hold.needs],
        "holders": [project.tasks[task].id for task, _ in hold.holders],
        "offset": number(hold.offset),
        "could_start_earlier": number(plan.starts[hold.task] - hold.earliest),
        "waits_for": task_words.held_by(plan, hold),
    }


def costs_data(project: Project, result: Result, costs: Costs) -> dict[str, Any]:
    number = project.time.number
    names = [each.name for each in project.resources] + [one.name for one in project.workers]
    shares = [
        {
            "resources": [cost_words.name_of(project, r) for r in share.resources],
            "delay": number(share.ticks),
            "standard_error": number(share.standard_error),
        }
        for share in costs.shares
    ]
    gains = [
        {
            "resource": names[gain.resource],
            "makespan": number(gain.makespan),
            "saves": number(gain.ticks),
            "verdict": gain.verdict,
        }
        for gain in costs.gains
    ]
    return {
        "summary": cost_words.split(project, result, costs),
        "makespan": number(result.makespan),
        "critical_path": number(costs.critical_path),
        "avoidable": number(costs.avoidable),
        "shares": shares,
        "sampled": costs.sampled,
        "one_more_unit": gains,
        "noise": number(costs.noise),
    }
