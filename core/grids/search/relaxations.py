"""hFF (Hoffmann and Nebel 2001) and LM-cut (Helmert and Domshlak 2009) on a relaxed task."""

import numpy as np

from core.arrays import Ints
from core.compiled import inlined, inner
from core.grids.search.heap import pop, push
from core.grids.search.relaxed import Lists, Task
from core.grids.search.rules import SHOVES, TURNS, Space, box_index

_MISSING, _DEAREST, _CUT = range(3)  # the rows of `Task.per_action`
_TRUE, _ADDER, _ZONE, _STACK = range(4)  # and of `Task.per_fact`
_BEFORE, _BEHIND = 1, 2  # the zones on the state's side of a cut, and on the goal's


@inlined
def _of(lists: Lists, owner: int) -> slice:
    return slice(lists.first[owner], lists.first[owner + 1])


@inner
def list_facts(space: Space, state: Ints, task: Task) -> int:
    """Write down the facts that hold, and count them."""
    facts, size = task.per_fact[_TRUE], len(space.floor)
    if space.kind == TURNS:
        for agent in range(len(state) - 1):
            facts[agent] = agent * size + (state[agent + 1] >> 3)
        return len(state) - 1
    facts[0], count = state[0], 1
    if space.kind == SHOVES:
        for cell in range(size):
            if space.floor[cell]:
                facts[count], count = cell + size * (1 if box_index(state, cell) else 2), count + 1
    else:
        for goal in range(len(space.goals)):
            if not state[1] >> goal & 1:
                facts[count], count = size + space.goals[goal], count + 1
    return count


@inlined
def _apply(task: Task, action: int, value: float, size: int) -> int:
    for fact in task.adds.items[_of(task.adds, action)]:
        if value < task.values[fact]:
            task.values[fact], task.per_fact[_ADDER, fact] = value, action
            size = push(task.heap, size, value, 0.0, np.float64(fact))
    return size


@inner
def _explore(task: Task, count: int, additive: bool) -> float:
    """Price each fact by the sum of what its cheapest action needs, or by the dearest of it."""
    missing, dearest, size = task.per_action[_MISSING], task.per_action[_DEAREST], 0
    task.values[:] = np.inf
    for action in range(len(task.costs)):
        missing[action] = task.needs.first[action + 1] - task.needs.first[action]
        task.left[action], dearest[action] = task.costs[action], -1
    settled = 0
    for fact in task.per_fact[_TRUE, :count]:
        task.values[fact] = 0
    while settled < count or size:
        if settled < count:
            value, fact, settled = 0.0, task.per_fact[_TRUE, settled], settled + 1
            task.per_fact[_ADDER, fact] = -1
        else:
            value, fact, size = task.heap[0, 0], pop(task.heap, size), size - 1
            if value > task.values[fact]:
                continue
        for action in task.users.items[_of(task.users, fact)]:
            missing[action] -= 1
            if additive:
                task.left[action] += value
            if not missing[action]:
                dearest[action] = fact
                size = _apply(task, action, task.left[action] + (0 if additive else value), size)
        if additive and task.values[-1] < np.inf:
            break
    return task.values[-1]  # type: ignore[no-any-return]


@inner
def fast_forward(task: Task, count: int) -> float:
    """Return the cost of a relaxed plan, made of each needed fact's cheapest action."""
    if _explore(task, count, True) == np.inf:
        return np.inf
    stack, adder, chosen = task.per_fact[_STACK], task.per_fact[_ADDER], task.per_action[_MISSING]
    stack[0], size, total = len(task.costs) - 1, 1, 0.0
    while size:
        size -= 1
        action = stack[size]
        total += task.costs[action]
        for fact in task.needs.items[_of(task.needs, action)]:
            if adder[fact] >= 0 and chosen[adder[fact]] == 0:
                chosen[adder[fact]], stack[size], size = -1, adder[fact], size + 1
    return total


@inner
def _mark_goal_zone(task: Task) -> None:
    """Mark the facts from which the goal now follows for nothing."""
    zone, stack, dearest = task.per_fact[_ZONE], task.per_fact[_STACK], task.per_action[_DEAREST]
    zone[:] = 0
    zone[-1], stack[0], size = _BEHIND, len(zone) - 1, 1
    while size:
        size -= 1
        for action in task.adders.items[_of(task.adders, stack[size])]:
            fact = dearest[action]
            if task.left[action] == 0 and fact >= 0 and not zone[fact]:
                zone[fact], stack[size], size = _BEHIND, fact, size + 1


@inner
def _find_cut(task: Task, count: int) -> int:
    """List the actions that lead into the goal zone. Every plan has one of them."""
    zone, stack, size, cut = task.per_fact[_ZONE], task.per_fact[_STACK], 0, 0
    for fact in task.per_fact[_TRUE, :count]:
        zone[fact], stack[size], size = _BEFORE, fact, size + 1
    while size:
        size -= 1
        fact = stack[size]
        for action in task.users.items[_of(task.users, fact)]:
            if task.per_action[_DEAREST, action] != fact:
                continue
            enters = False
            for added in task.adds.items[_of(task.adds, action)]:
                enters |= zone[added] == _BEHIND
                if not zone[added]:
                    zone[added], stack[size], size = _BEFORE, added, size + 1
            if enters:
                task.per_action[_CUT, cut], cut = action, cut + 1
    return cut


@inlined
def _reprice(task: Task, action: int, size: int) -> int:
    dearest = task.per_action[_DEAREST]
    for fact in task.needs.items[_of(task.needs, action)]:
        if task.values[fact] > task.values[dearest[action]]:
            dearest[action] = fact
    return _apply(task, action, task.values[dearest[action]] + task.left[action], size)


@inner
def landmark_cut(task: Task, count: int) -> float:
    """Add up cuts, each paid from what is left of its actions' costs, so none is paid twice."""
    if _explore(task, count, False) == np.inf:
        return np.inf
    total = 0.0
    while task.values[-1] > 0:
        _mark_goal_zone(task)
        cut, cheapest, size = task.per_action[_CUT, : _find_cut(task, count)], np.inf, 0
        for action in cut:
            cheapest = min(cheapest, task.left[action])
        total += cheapest
        for action in cut:
            task.left[action] -= cheapest
            size = _reprice(task, action, size)
        while size:
            value, fact, size = task.heap[0, 0], pop(task.heap, size), size - 1
            if value == task.values[fact]:
                for action in task.users.items[_of(task.users, fact)]:
                    if task.per_action[_DEAREST, action] == fact:
                        size = _reprice(task, action, size)
    return total
