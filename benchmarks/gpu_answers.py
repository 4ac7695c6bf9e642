"""What the GPU's threads answer, beside what the CPU's kernels answer with the same dice."""

import copy
from typing import Any

import numpy as np

from core.budget import Budget
from core.scheduling.execution import crowd
from core.scheduling.execution.dispatch import WAIT, play, unveil
from core.scheduling.execution.shop import Shop, begun_first
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.trials import Search
from core.scheduling.project import Project
from core.scheduling.record import Record
from core.scheduling.search import island as plain
from core.scheduling.search.builders import PlainBuilder
from core.scheduling.search.general import island as general
from core.scheduling.search.population import VACANT
from core.scheduling.search.swarm import Orders, Swarm

type Pair = tuple[list[Any], list[Any]]
_MEMBERS = 16


def swarm_for(project: Project, threads: int) -> tuple[Swarm, Orders, Any]:
    """Return a swarm, its orders for a population of random plans, and the CPU's way to breed."""
    builder, rng = Record(project, Budget()).builder, np.random.default_rng(0)
    span = max(1, builder.trial())
    island, swarm = builder.island(_MEMBERS, span, rng), Swarm(builder, span, Budget(), rng)
    builder.adopt(island, None, 0)
    builder.breed(island, 4 * _MEMBERS, 0, 0, True)
    swarm.threads = threads
    breed = plain.breed if isinstance(builder, PlainBuilder) else general.breed
    return swarm, swarm.orders(island.population, 0), breed


def bred(project: Project, threads: int) -> Pair:
    """Return each thread's count of schedules, and its best makespans and orders."""
    swarm, orders, breed = swarm_for(project, threads)
    ours, island = [], swarm.blank
    broods = swarm.program.run(len(orders.members), orders, island, swarm.brood)
    for k, dice in enumerate(orders.dice):
        island.dice[0], island.best[0] = dice, VACANT
        island.population.makespans[:] = VACANT
        plain.welcome(island.population, orders.fathers, orders.members[k : k + 1], 0, island.near)
        built = breed(orders.tables, island, orders.mates, orders.schedules, 0, 0, False)
        ours.append((built, *(part[0].tolist() for part in island.population[:2])))
    theirs = [
        (built, *(part[k, 0].tolist() for part in broods.population[:2]))
        for k, built in enumerate(broods.built[:, 0].tolist())
    ]
    return ours, theirs


def on_gpu(shop: Shop) -> Shop:
    other = copy.copy(shop)
    other.gpu = True
    return other


def executed(shop: Shop, count: int) -> Pair:
    rng = np.random.default_rng(0)
    scenarios = shop.durations.drawn(count, rng)
    ours, theirs = (
        [part.tolist() for part in each.tally(shop.rule, scenarios, rng, kept=count // 2)]
        for each in (shop, on_gpu(shop))
    )
    return ours, theirs


def midway(shop: Shop, count: int, depth: int) -> tuple[Situation, crowd.Question]:
    """Return a moment soon after the outset, and the question of each move's worth then."""
    situation = Situation.at_outset(shop, rng := np.random.default_rng(0))
    world = shop.durations.drawn(1, rng).durations[0]
    unveil(shop.floor, situation.state, world, 0)
    play(shop.floor, situation.state, shop.rule, world, -1, True)
    moves = situation.moves(situation.options(shop.rule))[:5] or [WAIT]
    listed, futures = begun_first(shop.rule, situation.state), situation.futures(count)
    outset = crowd.Outset(shop.floor, situation.state.cells, listed, futures)
    return situation, crowd.question(outset, moves, depth, rng)


def searched(shop: Shop, count: int, depth: int) -> Pair:
    """Return each move's least cost in each future."""
    situation, asked = midway(shop, count, depth)
    theirs, outset = crowd.in_hindsight(asked, situation.bench)[:, 0].tolist(), asked.outset

    def cost(move: int, k: int, dice: np.uint64) -> int:
        situation.bench.dice[0], search = dice, Search(asked.depth, move, apart=True)
        future = outset.scenarios.part(slice(k, k + 1))
        return int(situation.improved(outset.listed, future, search)[1][0, 0])

    ours = [
        [min(cost(move, k, dice) for dice in asked.dice[:, k]) for k in range(count)]
        for move in asked.moves.tolist()
    ]
    return ours, theirs
