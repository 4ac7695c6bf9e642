"""Plans on the shop floor, for tests."""

from dataclasses import replace

import numpy as np

from core.budget import Budget
from core.scheduling.execution.floor import NONE
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.trials import Scenarios
from core.scheduling.parts import Outage
from core.scheduling.solve import solve
from tests.real_plans import drawn


def solved(project):
    return solve(project, Budget(iterations=600), method="search")


def shop_of(project, spread=None, **more):
    return Shop.of(project, solved(project).schedule, Uncertainty(spread, **more))


def executed(shop, listed, *durations):
    """Return the starts and finishes when the ways take so long, in the project's unit."""
    situation, unit = (
        Situation.at_outset(shop, np.random.default_rng(0)),
        shop.project.time.steps_per_unit,
    )
    ticks = np.rint(np.array([durations]) * unit).astype(np.int64)
    situation.ends(listed, Scenarios(ticks, np.array([NONE])))
    return (situation.bench.state.tasks[:2] / unit).tolist()


def troubled(seed):
    """Draw a project with every kind of rule. In one of two, a resource and a worker fail."""
    project = drawn(seed, 9)
    if seed % 2:
        tick = 60 if project.start else 1
        stop = Outage(4 * tick, tick, 2)
        resources = (replace(project.resources[0], outage=stop), *project.resources[1:])
        workers = (*(replace(w, outage=stop) for w in project.workers[:1]), *project.workers[1:])
        project = replace(project, resources=resources, workers=workers)
    return project
