"""A project as the network sees it: task and resource nodes, and five kinds of edge.

Every feature is a ratio, so neither the unit of time nor the size of a crew matters.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.compiled import kernel
from core.scheduling.calendars import Ints
from core.scheduling.parts import Kind
from core.scheduling.project import Project
from core.scheduling.timing import own_window

Singles = NDArray[np.float32]

RIVALS = 8
# The columns of a task's features, by what a planner would call them.
GROUPS = {
    "duration": slice(0, 2),
    "earliest start": slice(2, 6),
    "slack": slice(6, 7),
    "chain after it": slice(7, 9),
    "work after it": slice(9, 13),
    "resource needs": slice(13, 19),
}
_TASK, _RESOURCE, _WHOLE = 19, 4, 3
NODE_FEATURES = _TASK + _RESOURCE + _WHOLE
AMOUNT, EDGE_FEATURES = 4, 7


class Edge(IntEnum):
    """What the sender is to the receiver. Each is also the column of its flag."""

    RESOURCE = 0
    PREDECESSOR = 1
    USER = 2
    SUCCESSOR = 3
    RIVAL = 5  # a task that no link orders against it, and that wants the same resource


@dataclass(frozen=True)
class Work:
    """Tasks as arrays. `links` has a row of predecessors and one of successors, in linked order.

    `shares` says how much of each of the `resources` a task takes.
    """

    durations: Floats
    releases: Floats
    links: Ints
    shares: Singles
    resources: Ints

    @classmethod
    def of(cls, project: Project) -> "Work":
        resources = project.binding_of(Kind.RENEWABLE)
        shares = np.zeros((len(project.tasks), len(resources)), np.float32)
        for column, r in enumerate(resources):
            tasks, amounts = project.users[r]
            shares[tasks, column] = amounts / project.resources[r].capacity
        pairs = [(i, after) for i in project.order for after in project.successors[i]]
        return cls(
            project.durations.astype(float),
            own_window(project, latest=False)[0].astype(float),
            np.array(pairs, np.int64).reshape(-1, 2).T.copy(),
            shares,
            np.array(resources, np.int64),
        )

    def left(self, tasks: NDArray[np.bool_], durations: Floats, now: float) -> "Work":
        """Keep these tasks, with these durations, as seen from a later time."""
        links = (tasks.cumsum() - 1)[self.links[:, tasks[self.links].all(axis=0)]]
        releases = (self.releases[tasks] - now).clip(0)
        return Work(durations[tasks], releases, links.copy(), self.shares[tasks], self.resources)


@dataclass(frozen=True)
class Graph:
    """Tasks are the first nodes. The network's output counts in `span`s, added to `usual`."""

    nodes: Singles
    edges: Ints  # a row of senders and one of receivers
    marks: Singles  # each edge's features
    usual: Singles  # for each task, the middle of the starts that its links allow
    span: float  # the critical path, or the time that the busiest resource needs


@kernel
def _paths(links: Ints, durations: Floats, heads: Floats, tails: Floats, follows: Any) -> None:
    for k in range(links.shape[1]):
        before, after = links[0, k], links[1, k]
        heads[after] = max(heads[after], heads[before] + durations[before])
    for k in range(links.shape[1] - 1, -1, -1):
        before, after = links[0, k], links[1, k]
        tails[before] = max(tails[before], tails[after] + durations[after])
        follows[before, after] = 1
        for task in range(len(durations)):
            follows[before, task] = max(follows[before, task], follows[after, task])


def graph_of(work: Work) -> Graph:
    (count, kinds), shares, durations = work.shares.shape, work.shares, work.durations
    heads, tails = work.releases.copy(), np.zeros(count)
    follows = np.zeros((count, count), np.float32)
    _paths(work.links, durations, heads, tails, follows)
    path, loads = max(float((heads + durations + tails).max()), 1e-9), durations[:, None] * shares
    span = max(path, loads.sum(axis=0).max(initial=0))
    typical = max(float(durations.sum()), 1e-9) / max(1, int(np.count_nonzero(durations)))
    loads, latest = (loads / span).astype(np.float32), path - tails - durations
    tight = loads.sum(axis=0)
    weights = tight**2 / max(float((tight**2).sum()), 1e-9)
    earlier, later = follows.T @ loads, follows @ loads
    clash, overlap = _contest(shares, follows, heads, (latest + durations) * span / path)
    nodes = np.zeros((count + kinds, NODE_FEATURES), np.float32)
    nodes[:count, :_TASK] = np.column_stack(
        [
            *(np.log1p(durations / typical), np.sqrt(durations / span)),
            *(heads / path, heads / span, earlier.max(axis=1, initial=0), follows.mean(axis=0)),
            (latest - heads) / path,
            *(tails / path, tails / span),
            *(later.max(axis=1, initial=0), later @ weights, follows.mean(axis=1)),
            np.log1p(np.bincount(work.links[0], minlength=count)),
            *(shares.max(axis=1, initial=0), shares @ weights, np.sqrt(loads @ weights)),
            (shares > 0) @ weights,
            np.log1p((overlap * (clash > 1)).sum(axis=1)),
            np.log1p((overlap * clash).sum(axis=1)) / 2,
        ]
    )
    users = (shares > 0).sum(axis=0).clip(1)
    nodes[count:, _TASK:-_WHOLE] = np.column_stack(
        [np.ones(kinds), tight, shares.sum(axis=0) / users, users / count]
    )
    nodes[:, -_WHOLE:] = path / span, tight.max(initial=0), np.sqrt(typical / span)
    return Graph(nodes, *_edges(work, clash, overlap), usual_times(nodes[:count]), float(span))


def usual_times(tasks: Singles) -> Singles:
    return tasks[:, GROUPS["earliest start"].start] + tasks[:, GROUPS["slack"].start] / np.float32(
        2
    )


def _contest(
    shares: Singles, follows: Singles, firsts: Floats, lasts: Floats
) -> tuple[Singles, Singles]:
    """For each two unlinked tasks: the most of a resource they take together, and how far their
    windows overlap.
    """
    clash = np.zeros_like(follows)
    for column in shares.T:
        users = np.flatnonzero(column)
        pairs = np.ix_(users, users)
        clash[pairs] = np.maximum(clash[pairs], column[users, None] + column[users])
    clash *= 1 - follows - follows.T
    np.fill_diagonal(clash, 0)
    shared = np.minimum.outer(lasts, lasts) - np.maximum.outer(firsts, firsts)
    whole = np.maximum.outer(lasts, lasts) - np.minimum.outer(firsts, firsts)
    return clash, (shared.clip(0) / whole.clip(1e-9)).astype(np.float32)


def _edges(work: Work, clash: Singles, overlap: Singles) -> tuple[Ints, Singles]:
    count, (tasks, resources) = len(clash), np.nonzero(work.shares)
    uses, amounts = np.stack([resources + count, tasks]), work.shares[tasks, resources]
    heat = (clash + (clash > 1)) * overlap
    hottest = np.argpartition(-heat, min(RIVALS, count) - 1, axis=1)[:, :RIVALS]
    rivals = np.stack([hottest.ravel(), np.arange(count).repeat(hottest.shape[1])])
    rivals = rivals[:, heat[*rivals] > 0]
    parts: dict[Edge, tuple[Ints, Singles | float]] = {
        Edge.RESOURCE: (uses, amounts),
        Edge.PREDECESSOR: (work.links, 0),
        Edge.USER: (uses[::-1], amounts),
        Edge.SUCCESSOR: (work.links[::-1], 0),
        Edge.RIVAL: (rivals, clash[*rivals]),
    }
    marks = [np.zeros((pairs.shape[1], EDGE_FEATURES), np.float32) for pairs, _ in parts.values()]
    for rows, (kind, (_, amount)) in zip(marks, parts.items(), strict=True):
        rows[:, kind], rows[:, AMOUNT] = 1, amount
    marks[-1][:, -1] = clash[*rivals] > 1  # they cannot run together
    return np.concatenate([pairs for pairs, _ in parts.values()], axis=1), np.concatenate(marks)
