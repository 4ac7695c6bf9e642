"""Plans from a time for each task, such as the network gives."""

from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.scheduling.generator import random_project
from core.scheduling.learned.graph import Work, graph_of
from core.scheduling.learned.ranking import construct, empty_desk
from core.scheduling.project import Project
from core.scheduling.result import Schedule
from core.scheduling.search.decode import justify
from core.scheduling.search.packed import FORWARD, pack

TRIES = 64
_NOISE = 0.07  # of the range of the times
_PASSES = 20


def network_times(project: Project, weights: Path | None = None) -> Floats:
    from core.scheduling.learned.network import load_network  # torch takes seconds to load

    return load_network(weights).times([graph_of(Work.of(project))])[0]


def decoded(
    project: Project,
    times: Floats,
    justified: bool = True,
    tries: int = 1,
    rng: np.random.Generator | None = None,
) -> Schedule:
    """Decode the times. Each further try adds noise to them, and the shortest plan is kept."""
    packed, rng = pack(project), rng or np.random.default_rng(0)
    desk, rows = empty_desk(packed), np.tile(times / packed.tick, (tries, 1))
    rows[1:] += rng.normal(0, _NOISE * np.ptp(rows[0]), rows[1:].shape)
    plans = []
    for row in rows:
        construct(packed, desk, row)
        if justified:
            justify(packed, desk.bench, FORWARD, _PASSES)
        plans.append(desk.bench.finishes[:-1].copy())
    return Schedule(tuple(((min(plans, key=np.max) - packed.durations) * packed.tick).tolist()))


def warm_up(weights: Path | None = None) -> None:
    """Load the network, and compile what it needs."""
    project = random_project(tasks=6, resources=1, seed=0)
    decoded(project, network_times(project, weights))
