"""The chance of a date, and what it hangs on."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

from core.confidence import chance_bound, chance_floor
from core.scheduling.execution.records import USUAL_SPREAD, Miss, Risk, Swing, Uncertainty
from core.scheduling.project import Project
from core.scheduling.writer import Columns, moment
from explain.panels import Panel
from explain.scheduling import risk_charts
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import FOLLOWING, share, span, when
from explain.wording import DEVICES, capitalised, counted, listed

_ROWS = 12
_SLIM = 0.05
_RULES = {
    "due": "finishes after its due date",
    "deadline": "finishes after its deadline",
    "pinned": "starts after its pinned time",
    "start_by": "starts too late",
    "link": "comes too long after a task that has begun",
}


def percentile(ends: Sequence[float], chance: float) -> float:
    """Return the first of these sorted finishes that so many keep."""
    return ends[math.ceil(round(chance * len(ends), 9)) - 1]


def chance_of(risk: Risk, date: float) -> dict[str, float]:
    """Each bound holds with 95% confidence."""
    hits, count = bisect_right(risk.ends, date), len(risk.ends)
    bounds = {"lower_bound": chance_floor(hits, count), "upper_bound": chance_bound(hits, count)}
    return {"probability": hits / count, "scenarios": count} | bounds


def summary(project: Project, risk: Risk) -> str:
    half, most = (when(project, percentile(risk.ends, chance)) for chance in (0.5, 0.8))
    return f"Half of all executions end by {half} (P50), and 80% by {most} (P80)."


def chance_words(plan: Plan, risk: Risk, deadline: float | None) -> str:
    date = plan.makespan if deadline is None else deadline
    found, by = chance_of(risk, date), when(plan.project, date)
    bound = f"at least {share(found['lower_bound'], up=False)}"
    if found["probability"] < _SLIM:
        bound = f"at most {share(found['upper_bound'], up=True)}"
    return (
        f"The chance to end by {by}{', as planned,' * (deadline is None)} is "
        f"{share(found['probability'])}: {bound} with 95% confidence, from {len(risk.ends):,} "
        "executions."
    )


def basis(project: Project, uncertainty: Uncertainty) -> list[str]:
    """Say what was taken as uncertain."""
    work = [task for task in project.tasks if task.finished is None and task.duration]
    given = [task.estimate for task in work if any(mode.estimate for mode in task.modes)]
    if uncertainty.spread is not None:
        lines = [f"Every duration varies evenly within {share(uncertainty.spread)}."]
    elif not project.estimated:
        lines = [
            f"The file has no estimates, so every duration is assumed to vary evenly within "
            f"{share(USUAL_SPREAD)}."
        ]
    else:
        rest = f"; the other {len(work) - len(given):,} are taken as certain" * (
            len(given) < len(work)
        )
        lines = [f"{len(given):,} of {len(work):,} tasks vary as their estimates say{rest}."]
        if odd := sum(not each.low <= 1 <= each.high for each in given if each):
            lines.append(
                f"The planned duration is outside the estimate for {counted(odd, 'task')}."
            )
    among = " within each group" * uncertainty.by_group
    lines.append(
        f"Durations are correlated by {uncertainty.correlation:g}{among}."
        if uncertainty.correlation
        else "Durations are independent: if they tend to overrun together, the real range is wider."
    )
    stops = [each.name for each in project.resources if each.outage]
    stops += [one.name for one in project.workers if one.outage]
    return lines + [f"There are outages of {listed(stops)}."] * bool(stops)


def miss_words(project: Project, miss: Miss) -> str:
    label = capitalised(project.tasks[miss.task].label)
    if miss.other is None:
        return f"{label} {_RULES[miss.rule]}"
    return f"{label} comes too long after {project.tasks[miss.other].label}"


def swing_label(project: Project, swing: Swing) -> str:
    if swing.task is not None:
        return project.tasks[swing.task].label
    who = "workers" if swing.resource is None else project.resources[swing.resource].name
    return f"Outages of {who}"


def panels(plan: Plan, risk: Risk, deadline: float | None) -> list[Panel]:
    project, count = plan.project, len(risk.ends)
    marks = {f"P{k}": percentile(risk.ends, k / 100) for k in (50, 80)} | {"Plan": plan.makespan}
    marks |= {} if deadline is None else {"Deadline": deadline}
    found = [
        Panel(
            "When it ends",
            [chance_words(plan, risk, deadline), summary(project, risk)],
            partial(risk_charts.distribution, project, risk.ends, marks),
            about=" ".join(
                [
                    f"In each execution, {FOLLOWING[risk.policy]}.",
                    *basis(project, risk.uncertainty),
                    f"Simulated on the {DEVICES[risk.device]}.",
                ]
            ),
        ),
        _tornado(project, risk),
        _criticality(plan, risk),
    ]
    rules = [(miss_words(project, miss), miss.count) for miss in risk.misses]
    rules += [("A capacity or a balance cannot be kept", risk.forced)] * bool(risk.forced)
    table = {
        "What may go wrong": [words for words, _ in rules],
        "Chance": [share(hits / count) for _, hits in rules],
        "At most, with 95% confidence": [share(chance_bound(k, count), True) for _, k in rules],
    }
    return found + [Panel("Dates and lags at risk", table=table)] * bool(rules)


def _tornado(project: Project, risk: Risk) -> Panel:
    title, mean = "What moves the finish", fmean(risk.ends)
    if not risk.swings:
        return Panel(title, ["No single duration or outage moves it."])
    labels, top = [swing_label(project, swing) for swing in risk.swings], risk.swings[0]
    return Panel(
        title,
        [f"{capitalised(labels[0])} moves it most: by {span(project, abs(top.high - top.low))}."],
        partial(risk_charts.tornado, project, labels, risk.swings, mean),
        about="Each bar is simulated: the mean finish with that task at its P10 and at its P90, "
        "or with and without those outages.",
    )


def _criticality(plan: Plan, risk: Risk) -> Panel:
    project, count = plan.project, len(risk.ends)
    work = (i for i, mode in enumerate(plan.modes) if mode.duration and risk.critical[i])
    top = sorted(work, key=lambda i: -risk.critical[i])[:_ROWS]
    return Panel(
        "How often each task is critical",
        figure=partial(risk_charts.criticality, plan, [k / count for k in risk.critical]),
        table={
            "Task": [project.tasks[i].label for i in top],
            "Critical in": [share(risk.critical[i] / count) for i in top],
            "P80 finish": [when(project, risk.finishes[i][1]) for i in top],
        },
        about="A task is critical in an execution if it is on the chain of links and handed-over "
        "resources that drives the end.",
    )


def task_columns(project: Project, risk: Risk) -> Columns:
    def finishes(k: int) -> list[object]:
        return [_moment(project, pair[k]) for pair in risk.finishes]

    return {
        "id": [task.id for task in project.tasks],
        "name": [task.name for task in project.tasks],
        "critical_share": [hits / len(risk.ends) for hits in risk.critical],
        "p50_finish": finishes(0),
        "p80_finish": finishes(1),
    }


def _moment(project: Project, tick: float) -> object:
    return moment(project, round(tick), True) if project.start else project.time.number(tick)


def risk_data(plan: Plan, risk: Risk, deadline: float | None) -> dict[str, Any]:
    project, number, count = plan.project, plan.project.time.number, len(risk.ends)
    data: dict[str, Any] = {"policy": risk.policy, "scenarios": count, "device": risk.device}
    data |= {"basis": basis(project, risk.uncertainty), "mean_makespan": number(fmean(risk.ends))}
    for k in (10, 50, 80, 90):
        data[f"p{k}_makespan"] = number(end := percentile(risk.ends, k / 100))
        data |= {f"p{k}_date": _moment(project, end)} if project.start else {}
    date, columns = plan.makespan if deadline is None else deadline, task_columns(project, risk)
    return data | {
        "summary": f"{chance_words(plan, risk, deadline)} {summary(project, risk)}",
        "chance": {"by": number(date)} | chance_of(risk, date),
        "tasks": [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ],
        "tornado": [
            {"what": swing_label(project, each), "low": number(each.low), "high": number(each.high)}
            for each in risk.swings
        ],
        "at_risk": [
            {"what": miss_words(project, miss), "probability": miss.count / count}
            for miss in risk.misses
        ],
        "forced_share": risk.forced / count,
    }
