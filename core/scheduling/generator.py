"""Seeded random projects, of any size."""

import numpy as np

from core.scale import Scale
from core.scheduling.project import Demand, Link, Project, Resource, Task, check_size

GENERATED = "This project is generated: it describes no real work."


def random_project(tasks: int, resources: int, seed: int, tightness: float = 0.7) -> Project:
    """Make tasks of 1 to 10 days, each after up to three recent ones, on one to three resources.

    At tightness 1, a capacity just covers its largest demand. At 0, it is four times that.
    """
    check_size(tasks, resources)
    rng = np.random.default_rng(seed)
    made, links, largest = [], [], [1] * resources
    reach = max(4, round(3 * tasks**0.5))
    for i in range(tasks):
        used = rng.choice(resources, min(resources, int(rng.integers(1, 4))), replace=False)
        demands = tuple(Demand(r, int(rng.integers(1, 11))) for r in sorted(used.tolist()))
        for demand in demands:
            largest[demand.resource] = max(largest[demand.resource], demand.amount)
        made.append(Task(str(i + 1), int(rng.integers(1, 11)), demands))
        before = i - rng.integers(1, reach + 1, size=rng.integers(1, 4))
        links += [Link(k, i) for k in sorted(set(before.tolist())) if k >= 0]
    pool = tuple(
        Resource(f"R{r + 1}", round(amount * (4 - 3 * tightness)))
        for r, amount in enumerate(largest)
    )
    name = f"Generated project {seed}"
    return Project(name, tuple(made), tuple(links), pool, Scale(unit="day"), (GENERATED,))
