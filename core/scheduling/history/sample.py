"""A generated history for any project, to try learning on and to use as a template."""

from dataclasses import replace

import numpy as np

from core.scheduling.history.examples import MAX_TASKS, closure
from core.scheduling.history.regression import task_words
from core.scheduling.parts import Kind, Link
from core.scheduling.project import Project
from core.scheduling.record import builder_for
from core.scheduling.result import Goal, Schedule
from core.tables import write_csv

_PROJECTS, _ROWS, _PERIODS = 12, 40, 300


def sample_history(project: Project, seed: int = 0) -> dict[str, bytes]:
    rng = np.random.default_rng(seed)
    files = {"generated-durations.csv": _durations(project, rng)}
    if held := project.binding_of(Kind.RENEWABLE):
        files["generated-units.csv"] = _units(project, held[-1], rng)
    if len(project.tasks) <= MAX_TASKS // 4 and not project.tracked:
        files["generated-schedules.csv"] = example_schedules(
            _with_unstated_link(project), _PROJECTS, rng
        )
    return files


def _durations(project: Project, rng: np.random.Generator) -> bytes:
    """Each word has its own overrun, and each past project its own luck."""
    words, rows = task_words(project), []
    effects = {word: rng.normal(0, 0.1) for word in sorted(set().union(*words))}
    work = np.flatnonzero(project.durations)
    for number, luck in enumerate(rng.normal(0.05, 0.07, _PROJECTS), 1):
        for i in rng.permutation(work)[:_ROWS].tolist():
            task, log = project.tasks[i], luck + sum(map(effects.__getitem__, sorted(words[i])))
            planned = project.time.number(task.duration)
            held = " ".join(project.resources[d.resource].name for d in task.demands)
            rows.append(
                (number, task.name, held, planned, round(planned * rng.lognormal(log, 0.15), 2))
            )
    return write_csv(("project", "name", "resources", "planned", "actual"), rows)


def _units(project: Project, r: int, rng: np.random.Generator) -> bytes:
    resource, rows, down = project.resources[r], [], False
    planned = resource.scale.number(resource.capacity)
    step = max(1, round(project.time.number(project.durations.mean() / 4)))
    for period in range(_PERIODS):
        down = rng.random() < (0.6 if down else 0.03)
        rows.append((resource.name, period * step, planned, max(0, planned - down)))
    return write_csv(("resource", "time", "planned units", "actual units"), rows)


def _with_unstated_link(project: Project) -> Project:
    """Make a task that takes few resources wait for an unlinked one that ends much later."""
    (starts, finishes), linked, work = project.earliest, closure(project), project.durations > 0
    takes = np.array([sum(d.amount for d in task.demands) for task in project.tasks])
    waits = (
        (finishes[:, None] - starts)
        / (1 + takes) ** 2
        * ~(linked | linked.T)
        * np.outer(work, work)
    )
    np.fill_diagonal(waits, 0)
    link = Link(*divmod(int(waits.argmax()), len(work)))
    return replace(project, links=(*project.links, link)) if waits.max() > 0 else project


def example_schedules(project: Project, count: int, rng: np.random.Generator) -> bytes:
    """Plan with other durations each time, by a planner who always favours the same tasks."""
    rows, tick = [], project.tick
    taste = project.earliest[0] + rng.normal(0, 0.3, len(project.tasks)) * project.critical_path
    for number in range(1, count + 1):
        tasks = (
            task.with_modes(
                *(
                    replace(
                        m, duration=m.duration and tick * max(1, round(m.duration / tick * luck))
                    )
                    for m in task.modes
                )
            )
            for task, luck in zip(
                project.tasks, rng.uniform(0.7, 1.3, len(taste)).tolist(), strict=True
            )
        )
        varied = replace(project, tasks=tuple(tasks))
        wishes = (taste + rng.normal(0, 0.1, len(taste)) * project.critical_path).astype(int)
        if plan := builder_for(varied, Goal(varied, "end")).following(
            Schedule(tuple(wishes.tolist()))
        ):
            for i, finish in enumerate(varied.finishes(plan.starts, plan.modes).tolist()):
                times = map(project.time.number, (plan.starts[i], finish))
                rows.append(
                    (number, project.tasks[i].id, *times, plan.modes[i] + 1 if plan.modes else 1)
                )
    return write_csv(("schedule", "id", "start", "finish", "mode"), rows)
