"""What is said about a plan as a whole, in the project's own names and units."""

import numpy as np

from core.budget import Status
from core.scheduling.bounds import tightest_bound
from core.scheduling.checker import violations
from core.scheduling.project import Project
from core.scheduling.result import Goal, Result, as_planned
from explain.scheduling.plan import Plan
from explain.scheduling.promise_words import promised
from explain.wording import counted, listed

_AIMS = {
    "balanced": "length and lateness together",
    "due": "lateness, and then length",
    "steady": "moving tasks, and then length and lateness",
}


def length(project: Project, makespan: int) -> str:
    """Write "takes 12 days", with the last date if there is one."""
    span = project.time.text(makespan)
    return (
        f"ends on {project.when(makespan, True)}, after {span} of working time"
        if project.start
        else f"takes {span}"
    )


def headline(project: Project, result: Result) -> str:
    takes, bound = length(project, result.makespan), project.time.text(result.lower_bound)
    if result.broken:
        return f"Your plan {takes}, but it breaks {counted(len(result.broken), 'rule')}."
    if result.promise:
        return (
            f"{promised(project, result.promise, result.deadline)} On the planned durations, it "
            f"{takes}."
        )
    if not result.answered:
        return _no_answer(project, result)
    opening = f"Your plan works and {takes}" if result.own else f"The plan {takes}"
    if result.objective != "end":
        proof = "No plan does better" if result.status is Status.OPTIMAL else "It is the best found"
        return f"{opening}. {proof} on {_AIMS[result.objective]}."
    if result.status is Status.OPTIMAL:
        return f"{opening}, and no shorter one exists."
    return f"{opening}. No plan can be shorter than {bound}."


def _no_answer(project: Project, result: Result) -> str:
    by = "" if result.deadline is None else project.when(result.deadline, True)
    if result.status is Status.UNKNOWN and result.starts:
        return (
            f"No plan was found that ends by {by}, but one may exist. The shortest found "
            f"{length(project, result.makespan)}."
        )
    if result.status is Status.UNKNOWN:
        return (
            "A plan that keeps all rules was not found in time, but one may exist. Allow more "
            "seconds."
        )
    if result.deadline is not None and result.deadline < result.lower_bound <= project.horizon:
        return (
            f"No plan can end by {by}: the work needs at least "
            f"{project.time.text(result.lower_bound)}."
        )
    return f"The plan is impossible: no plan keeps all rules{f' and ends by {by}' * bool(by)}."


def baseline(project: Project, result: Result) -> str:
    span, rule = project.time.text, "Levelling by a simple rule (longest chain of followers first)"
    if result.rule_makespan is None:
        return f"{rule} finds no plan."
    if (saved := result.rule_makespan - result.makespan) == 0:
        return f"{rule} takes as long."
    difference = f"{span(abs(saved))} {'longer' if saved > 0 else 'shorter'}"
    return f"{rule} takes {span(result.rule_makespan)}, which is {difference}."


def effort(result: Result) -> str:
    where = f", {result.on_gpu:,} of them on the GPU" if result.on_gpu else " on the CPU"
    return f"{result.schedules:,} schedules built in {result.seconds:.1f} s{where}."


def bottleneck(plan: Plan) -> list[str]:
    """Name the resource or the workers whose work sets the bound, if links do not."""
    project, bound = plan.project, tightest_bound(plan.project)
    span = project.time.text(bound.ticks)
    if bound.resource is not None:
        return [
            f"The work on {project.resources[bound.resource].name}, with what must come before and "
            f"after it, needs {span}."
        ]
    names = listed([project.workers[w].name for w in bound.workers], 3, "or")
    if len(bound.workers) == len(project.workers):
        names = counted(len(bound.workers), "worker")
        return [f"Shared without a gap among the {names}, the work needs {span}."] * bool(
            bound.workers
        )
    return [f"The work that only {names} can do needs {span}."] * bool(bound.workers)


def lateness(plan: Plan) -> list[str]:
    """Say which due dates are missed, if there are any."""
    project = plan.project
    tasks = [i for i in Goal(project, "due").dues[0].tolist() if project.tasks[i].due is not None]
    late = sorted(((plan.finishes[i] - project.tasks[i].due, i) for i in tasks), reverse=True)
    missed = [
        f"{project.tasks[i].label} by {project.time.text(ticks)}" for ticks, i in late if ticks > 0
    ]
    if not missed:
        return ["All due dates are met."] * bool(tasks)
    return [f"It misses {len(missed)} of {counted(len(tasks), 'due date')}: {listed(missed, 3)}."]


def file_dates(plan: Plan) -> tuple[str, list[str]] | None:
    """Check the dates that came in the file and compare them. Return that, and the broken rules."""
    project, theirs = plan.project, as_planned(plan.project)
    if theirs is None:
        return None
    dated = np.array(
        [task.planned is not None or task.finished is not None for task in project.tasks]
    )
    named = any(theirs.crews)
    broken = [
        each.message
        for each in violations(project, theirs.starts, theirs.modes, theirs.crews)
        if dated[list(each.tasks)].all() and (named or each.rule != "skilled_crew")
    ]
    end = int(project.finishes(theirs.starts, theirs.modes)[dated].max())
    gap, moved = end - plan.makespan, int((plan.starts != theirs.starts)[dated].sum())
    which = "The file's own dates" + f", for {dated.sum():,} of {len(dated):,} tasks," * (
        not dated.all()
    )
    ends = (
        f"end {project.time.text(abs(gap))} {'later' if gap > 0 else 'sooner'}"
        if gap
        else "end at the same time"
    )
    keeps = f"break {counted(len(broken), 'rule')}" if broken else "keep all rules"
    return (
        f"{which} {ends} and {keeps}. This plan starts {counted(moved, 'task')} at other times.",
        broken,
    )


def remarks(plan: Plan, result: Result) -> list[str]:
    """Set the plan beside its due dates, its bound, the simple rule and the file's dates."""
    compared = file_dates(plan) if not result.own else None
    return [
        *[result.note] * bool(result.note),
        *lateness(plan),
        *bottleneck(plan),
        baseline(plan.project, result),
        *(compared[:1] if compared else ()),
    ]
