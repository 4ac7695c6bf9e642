"""Perfect information: a scenario solved with all its durations and outages known."""

from dataclasses import replace

import numpy as np

from core.budget import Budget
from core.scheduling.execution.events import spell
from core.scheduling.execution.floor import contested
from core.scheduling.execution.records import Stop
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.trials import Scenarios
from core.scheduling.parts import ALWAYS, Resource
from core.scheduling.project import Project
from core.scheduling.solve import solve
from core.scheduling.writer import with_plan


def stops_in(shop: Shop, world: Scenarios, until: int) -> list[Stop]:
    """List a scenario's outages that begin before a time, in the shop's ticks."""
    floor, seed, resources, found = shop.floor, int(world.seeds[0]), contested(shop.project), []
    for supply in np.flatnonzero(floor.outages[:, 0]).tolist():
        (every, lasts, _), time, count = floor.outages[supply].tolist(), floor.status, 0
        who = (
            (resources[supply], None)
            if supply < len(resources)
            else (None, supply - len(resources))
        )
        while (begins := time + spell(seed, supply, count, every)) < until:
            time, count = begins + spell(seed, supply, count + 1, lasts), count + 2
            found.append(Stop(begins, time, *who))
    return found


def perfect(
    shop: Shop, world: Scenarios, reached: int, budget: Budget, seed: int
) -> tuple[int, bool]:
    """Return the least makespan found, and whether no policy can beat it.

    What a policy has `reached` is possible with foresight too.
    """
    floor = shop.floor
    known = _with_stops(shop.lasting(world.durations[0]), stops_in(shop, world, 2 * reached))
    result = solve(with_plan(known, shop.plan), budget, seed, "search", objective="end")
    # Only then can an execution do nothing that a plan could not.
    rigid = not (len(floor.leads.cells) or len(floor.changing) or len(floor.rules))
    rigid &= not any(one.absences or one.calendar != ALWAYS for one in shop.project.workers)
    best = min(reached, result.makespan) if result.answered else reached
    return best, rigid and best == result.lower_bound


def _with_stops(project: Project, stops: list[Stop]) -> Project:
    """Turn outages into planned capacities and absences."""
    if not stops:
        return project
    resources, workers = list(project.resources), list(project.workers)
    for w in {stop.worker for stop in stops if stop.worker is not None}:
        spans = [(int(stop.begins), int(stop.ends)) for stop in stops if stop.worker == w]
        workers[w] = replace(workers[w], absences=(*workers[w].absences, *spans))
    for r in {stop.resource for stop in stops if stop.resource is not None}:
        edges = [int(t) for stop in stops if stop.resource == r for t in (stop.begins, stop.ends)]
        resources[r] = _interrupted(resources[r], edges)
    return replace(project, resources=tuple(resources), workers=tuple(workers))


def _interrupted(resource: Resource, edges: list[int]) -> Resource:
    steps = [0, *(time for time, _ in resource.changes)]
    times = np.union1d(steps[1:], edges).astype(np.int64)
    usual = np.array(resource.capacities)[np.searchsorted(steps, times, "right") - 1]
    lost = (resource.outage and resource.outage.amount) or usual
    left = (usual - lost * (np.searchsorted(edges, times, "right") % 2)).clip(0)
    return replace(resource, changes=tuple(zip(times.tolist(), left.tolist(), strict=True)))
