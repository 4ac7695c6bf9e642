"""Generated projects to learn from, each with the start times that our search finds for it.

Their links and capacities follow the recipe of Kolisch, Sprecher and Drexl (1995), over wider
ranges than PSPLIB's. No public instance is used.
"""

from dataclasses import dataclass

import numpy as np

from core.budget import Budget
from core.scheduling.calendars import Ints
from core.scheduling.learned.graph import Edge, Graph, Singles, Work, graph_of
from core.scheduling.parts import Demand, Link, Resource, Task
from core.scheduling.project import Project
from core.scheduling.search.packed import Packed, pack
from core.scheduling.solve import solve

SIZES = (12, 130)


@dataclass(frozen=True)
class Example:
    """`starts` count the graph's spans.

    `orders` has a row of tasks, and one of rivals that start only after those have finished.
    """

    graph: Graph
    packed: Packed
    starts: Singles
    orders: Ints
    makespan: int


def examples(seed: tuple[int, ...], count: int, schedules: int) -> list[Example]:
    """Solve new projects with so many schedules each. Those that any rule solves are left out."""
    rng, found = np.random.default_rng(seed), list[Example]()
    while len(found) < count:
        project = example_project(rng)
        result = solve(project, Budget(iterations=schedules), int(rng.integers(2**31)), "search")
        if result.rule_makespan != result.lower_bound or rng.random() < 0.1:
            graph = graph_of(Work.of(project))
            starts, rivals = np.array(result.starts), graph.edges[:, graph.marks[:, Edge.RIVAL] > 0]
            pairs = np.concatenate([rivals, rivals[::-1]], axis=1)
            orders = pairs[:, (starts + project.durations)[pairs[0]] <= starts[pairs[1]]]
            spans = (starts / graph.span).astype(np.float32)
            found.append(Example(graph, pack(project), spans, orders, result.makespan))
    return found


def example_project(rng: np.random.Generator) -> Project:
    count = int(np.exp(rng.uniform(*np.log(SIZES))) if rng.random() < 0.6 else rng.integers(*SIZES))
    odd = rng.random(6) < 0.15
    durations = rng.lognormal(1.5, 0.9, count).clip(1, 60) if odd[0] else rng.uniform(1, 11, count)
    kinds = int(rng.integers(1, 9)) if odd[1] else 4
    used = rng.random((count, kinds)) < rng.uniform(0, 1.15) * (4 * kinds - 4) / (4 * kinds - 3)
    used[np.arange(count), rng.integers(kinds, size=count)] |= rng.random(count) > 0.3 * odd[2]
    amounts = used * rng.integers(1, int(rng.integers(2, 12)) if odd[3] else 11, used.shape)
    links = _links(rng, count, *((int(rng.integers(1, count // 3)), 6) if odd[4] else (3, 3)))
    releases = rng.integers(40, size=count) * (rng.random(count) < 0.1) * (odd[5] & odd[4])
    lengths, strength = durations.astype(int), rng.uniform(0.05, 0.6 if count > 95 else 0.85)
    capacities = _capacities(lengths, amounts, links, strength)
    tasks = [
        Task(str(i), d, tuple(Demand(r, a) for r, a in enumerate(row) if a), release=release)
        for i, (d, row, release) in enumerate(
            zip(lengths.tolist(), amounts.tolist(), releases.tolist(), strict=True)
        )
    ]
    if rng.random() < 0.7:  # a milestone at each end
        tasks += [Task("start", 0), Task("end", 0)]
        befores, afters = (set(ends) for ends in zip(*links, strict=True))
        links += [(count, i) for i in range(count) if i not in afters]
        links += [(i, count + 1) for i in range(count) if i not in befores]
    resources = tuple(Resource(f"R{r}", capacity) for r, capacity in enumerate(capacities))
    return Project("Example", tuple(tasks), tuple(Link(*pair) for pair in links), resources)


def _links(rng: np.random.Generator, count: int, ends: int, most: int) -> list[tuple[int, int]]:
    """Link tasks to later ones, at most so many each way. No link follows from the others."""
    ahead, behind = [1 << i for i in range(count)], [1 << i for i in range(count)]
    into, out, links = [0] * count, [0] * count, list[tuple[int, int]]()

    def add(first: int, second: int) -> bool:
        if max(out[first].bit_count(), into[second].bit_count()) >= most or first >= second:
            return False
        earlier = _members(behind[first])
        if ahead[first] >> second & 1 or any(out[i] & ahead[second] for i in earlier):
            return False
        for i in earlier:
            ahead[i] |= ahead[second]
        for i in _members(ahead[second]):
            behind[i] |= behind[first]
        out[first], into[second] = out[first] | 1 << second, into[second] | 1 << first
        links.append((first, second))
        return True

    for task in range(ends, count):
        any(add(i, task) for i in rng.permutation(min(task, count - ends)).tolist())
    for task in (i for i in range(count - ends) if not out[i]):
        later = np.arange(max(task + 1, ends), count)
        any(add(task, i) for i in rng.permutation(later).tolist())
    wanted = rng.uniform(1.4, 2.2) * (count + 2) - 2 * ends
    for first, second in np.sort(rng.integers(count, size=(30 * count, 2))).tolist():
        if len(links) < wanted and first < count - ends and second >= ends:
            add(first, second)
    return links


def _members(mask: int) -> list[int]:
    found = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return found


def _capacities(
    durations: np.ndarray, amounts: np.ndarray, links: list[tuple[int, int]], strength: float
) -> list[int]:
    """Go so far from the largest demand toward the peak when all starts as soon as it may."""
    starts = np.zeros(len(durations), int)
    for before, after in sorted(links):
        starts[after] = max(starts[after], starts[before] + durations[before])
    running = (starts <= starts[:, None]) & (starts[:, None] < starts + durations)
    least, peak = amounts.max(axis=0).clip(1), (running @ amounts).max(axis=0)
    return list((least + strength * (peak - least).clip(0)).round().astype(int).tolist())
