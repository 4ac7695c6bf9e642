"""A plan, with the views of it that reasons and figures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.scheduling.project import Ints, Project


@dataclass(frozen=True)
class Load:
    """From `times[k]` to `times[k + 1]`, `amounts[k]` is in use. The last amount is 0."""

    times: Ints
    amounts: Ints


class Plan:
    def __init__(self, project: Project, starts: Sequence[int]) -> None:
        self.project = project
        self.starts: Ints = np.array(starts, np.int64)
        self.finishes: Ints = self.starts + project.durations
        self.makespan = int(self.finishes.max())

    @cached_property
    def loads(self) -> list[Load]:
        loads = []
        for tasks, amounts in self.project.users:
            moments = np.concatenate([[0], self.starts[tasks], self.finishes[tasks]])
            times, places = np.unique(moments, return_inverse=True)
            changes = np.zeros(len(times), np.int64)
            np.add.at(changes, places, np.concatenate([[0], amounts, -amounts]))
            loads.append(Load(times, changes.cumsum()))
        return loads

    def busy_share(self, resource: int) -> float:
        """Return the share of the resource's capacity that is used, over the whole plan."""
        load, capacity = self.loads[resource], self.project.resources[resource].capacity
        work = float(np.diff(load.times).astype(float) @ load.amounts[:-1])
        return work / capacity / self.makespan if work else 0.0

    def holders(self, resource: int, moment: int) -> list[tuple[int, int]]:
        """Return the tasks that hold the resource just before this moment, with their amounts."""
        tasks, amounts = self.project.users[resource]
        running = (self.starts[tasks] < moment) & (self.finishes[tasks] >= moment)
        return list(zip(tasks[running].tolist(), amounts[running].tolist(), strict=True))

    def shortages(self, task: int, first: int, last: int) -> tuple[Ints, Ints, Ints]:
        """Find when, in [first, last), the other tasks leave this one too little of a resource.

        Return the beginnings, in order, the ends and the resources. The task's own time never
        counts: there it evidently fits.
        """
        found = [np.zeros((3, 0), np.int64)]
        start, finish = self.starts[task], self.finishes[task]
        for demand in self.project.tasks[task].demands if finish > start else ():
            load = self.loads[demand.resource]
            room = self.project.resources[demand.resource].capacity - demand.amount
            low, high = np.searchsorted(load.times, [first + 1, last])
            steps = np.flatnonzero(load.amounts[low - 1 : high] > room) + low - 1
            resources = np.full(len(steps), demand.resource)
            found.append(np.stack([load.times[steps], load.times[steps + 1], resources]))
        table = np.concatenate(found, axis=1)
        table = table[:, (table[0] < start) | (table[0] >= finish)]
        begins, ends, resources = table[:, np.argsort(table[0])]
        return begins, ends, resources
