"""One execution, move by move, with a policy that is told only what has happened."""

import time
from collections.abc import Callable

import numpy as np

from core.budget import Cancelled
from core.scheduling.calendars import Ints
from core.scheduling.execution.dispatch import BY_LIST, WAIT, play, unveil
from core.scheduling.execution.floor import TASK
from core.scheduling.execution.policies import ByList, Verdict
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.state import LEFT, State, blinded, new_state
from core.scheduling.execution.trials import Scenarios, new_bench

Watcher = Callable[[Situation, Ints, list[int], Verdict], None]


def carry_out(
    shop: Shop,
    policy: ByList,
    world: Scenarios,
    rng: np.random.Generator,
    watch: Watcher | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> tuple[State, list[float]]:
    """Return the last state, and the seconds that the policy took at each moment with a choice.

    `watch` sees each choice, with the policy's list and the possible moves.
    """
    floor, durations = shop.floor, world.durations[0]
    real, seen, bench = new_state(floor), new_state(floor), new_bench(floor, rng)
    seconds: dict[int, float] = {}
    unveil(floor, real, durations, int(world.seeds[0]))
    while real.clock[LEFT]:
        if cancelled():
            raise Cancelled
        situation = Situation(shop, blinded(real, seen), bench, rng)
        moves = situation.moves(situation.options(policy.listed))
        ways = [move for move in moves if move != WAIT]
        harmless = [way for way in ways if _harmless(shop, way)]
        verdict, began = (
            Verdict(harmless[0] if harmless else BY_LIST, contested=False),
            time.perf_counter(),
        )
        if ways and not harmless:
            if situation.now not in seconds:
                policy.review(situation)
            verdict = policy.choose(situation, moves)
            seconds[situation.now] = seconds.get(situation.now, 0) + time.perf_counter() - began
        if watch and ways:
            watch(situation, policy.listed, moves, verdict)
        play(floor, real, policy.listed, durations, verdict.move, True)
    return real, list(seconds.values())


def _harmless(shop: Shop, way: int) -> bool:
    """Say whether a way is its task's only one, and takes nothing that another could want."""
    floor, task = shop.floor, shop.floor.ways[way, TASK]
    alone = floor.first_way[task + 1] - floor.first_way[task] == 1
    return bool(alone and floor.queues.bounds[task] == floor.queues.bounds[task + 1])
