"""The driving chain: what holds a task, what holds that, and so on to the first cause."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from explain.scheduling.plan import Plan


class Reason(StrEnum):
    PRECEDENCE = "precedence"
    RESOURCE = "resource"
    RELEASE = "release"
    START = "start"
    CHOICE = "choice"


@dataclass(frozen=True)
class Hold:
    """Why one task starts when it does.

    `cause` is the task whose finish lets it start, and `offset` the time since that one's start.
    Without a cause, the offset counts from 0. From `ready` on, no link or release is in the way,
    and `earliest` is the first time at which the task would fit among the others as they stand.
    """

    task: int
    reason: Reason
    offset: int
    ready: int
    earliest: int
    cause: int | None = None
    resource: int | None = None
    holders: tuple[tuple[int, int], ...] = ()  # tasks and amounts, just before the start
    also_short: tuple[int, ...] = ()  # other resources that lacked room during the wait


def driving_chain(plan: Plan, task: int) -> tuple[Hold, ...]:
    """Follow the causes back. The offsets add up to the task's start."""
    chain = [hold_on(plan, task)]
    while (cause := chain[-1].cause) is not None:
        chain.append(hold_on(plan, cause))
    return tuple(chain)


def hold_on(plan: Plan, task: int) -> Hold:
    project, start = plan.project, int(plan.starts[task])
    before, release = project.predecessors[task], project.tasks[task].release
    ready = max([release, *plan.finishes[before].tolist()])
    if start == release:
        return Hold(task, Reason.RELEASE if release else Reason.START, start, ready, start)
    if start == ready:
        cause = max(before, key=lambda k: (plan.finishes[k], project.durations[k]))
        return Hold(task, Reason.PRECEDENCE, int(project.durations[cause]), ready, start, cause)
    begins, ends, resources = plan.shortages(task, ready, start)
    free_from = np.maximum.accumulate(np.append(ready, ends))
    long_enough = np.append(begins - free_from[:-1] >= project.durations[task], True)
    earliest = int(free_from[long_enough.argmax()])
    if earliest < start:
        return Hold(task, Reason.CHOICE, start, ready, earliest)
    # The shortage ends at the start, where the task fits, so one of its holders finishes then.
    resource = int(resources[ends == start].min())
    holders = sorted(plan.holders(resource, start), key=lambda h: (plan.finishes[h[0]], -h[1]))
    cause, others = holders[0][0], np.setdiff1d(resources, resource).tolist()
    offset = int(project.durations[cause])
    return Hold(
        task, Reason.RESOURCE, offset, ready, start, cause, resource, tuple(holders), tuple(others)
    )
