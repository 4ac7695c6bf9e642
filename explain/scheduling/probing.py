"""Takes the network apart on one project: SHAP values, attention, and the deletion test."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.scheduling.learned.graph import AMOUNT, GROUPS, Edge, Graph, Work, graph_of, usual_times
from core.scheduling.learned.network import Network
from core.scheduling.learned.plans import TRIES, decoded
from core.scheduling.project import Project
from explain.scheduling.readings import Neighbour, Reading
from explain.shapley import Coalition, coalitions_in, joining_orders, shapley_values

_NEIGHBOURS = 40  # of a task, by their attention: each takes a pass


def averaged(graph: Graph, kept: Coalition) -> Graph:
    """Give all tasks the project's mean in each feature group that is not kept."""
    nodes, marks, count = graph.nodes.copy(), graph.marks, len(graph.usual)
    for group, (name, columns) in enumerate(GROUPS.items()):
        if group not in kept:
            nodes[:count, columns] = nodes[:count, columns].mean(axis=0)
        if group not in kept and name == "resource needs":
            marks = marks.copy()
            for rows in (marks[:, kind] > 0 for kind in Edge if marks[:, kind].any()):
                marks[rows, AMOUNT:] = marks[rows, AMOUNT:].mean(axis=0)
    return replace(graph, nodes=nodes, marks=marks, usual=usual_times(nodes[:count]))


class Probe:
    def __init__(self, project: Project, network: Network) -> None:
        self._project, self._network, self._work = project, network, Work.of(project)
        self.graph = graph_of(self._work)
        self.times = network.times([self.graph])[0]

    @cached_property
    def shap(self) -> tuple[Floats, Floats]:
        """The times with no feature known, and the exact values by group and task."""
        orders = joining_orders(len(GROUPS), 0, np.random.default_rng(0))
        coalitions = coalitions_in(orders)
        times = self._network.times([averaged(self.graph, kept) for kept in coalitions])
        worths = dict(zip(coalitions, times, strict=True))
        return worths[frozenset()], shapley_values(orders, worths.__getitem__)[0]

    @cached_property
    def _attention(self) -> Floats:
        return self._network.attention(self.graph)

    @cached_property
    def _makespan(self) -> int:
        return self._project.makespan(decoded(self._project, self.times, tries=TRIES).starts)

    def neighbours(self, task: int) -> tuple[Neighbour, ...]:
        graph, count, found = self.graph, len(self.times), []
        edges = np.flatnonzero(graph.edges[1] == task)
        edges = edges[np.argsort(-self._attention[:, edges].max(axis=(0, 2)))[:_NEIGHBOURS]]
        without = [
            replace(graph, edges=np.delete(graph.edges, k, 1), marks=np.delete(graph.marks, k, 0))
            for k in edges
        ]
        for k, times in zip(edges, self._network.times(without) if without else [], strict=True):
            sender, role = int(graph.edges[0, k]), next(e for e in Edge if graph.marks[k, e])
            other = sender if sender < count else None
            resource = None if sender < count else int(self._work.resources[sender - count])
            weights = tuple(map(tuple, self._attention[:, k].tolist()))
            found.append(
                Neighbour(
                    role.name.lower(),
                    other,
                    resource,
                    weights,
                    float(times[task] - self.times[task]),
                )
            )
        return tuple(found)

    def reading(self, task: int) -> Reading:
        bases, values = self.shap
        return Reading(
            task,
            tuple(self.times.tolist()),
            tuple(bases.tolist()),
            dict(zip(GROUPS, map(tuple, values.tolist()), strict=True)),
            self.neighbours(task),
            self._makespan,
        )
