"""Jump point search for eight neighbours, with straight jumps looked up (Harabor and Grastien)."""

from core.arrays import Bools, Ints
from core.compiled import inlined, inner, kernel, signed
from core.grids.board import can_step, step_cost
from core.grids.search.rules import Children, Space, add_child, arrive


@inlined
def _opens(floor: Bools, cell: int, step: int, side: int) -> bool:
    """Has a wall on this side just ended? Only then can a shortest path need to turn."""
    return bool(floor[cell + side] and not floor[cell + side - step])


@kernel
def tabulate(floor: Bools, steps: Ints, jumps: Ints) -> None:
    """Count the steps to the next turning point or, negated, to the last cell before a wall."""
    for way in range(4):
        step, side = steps[way], steps[(way + 1) % 4]
        for order in range(len(floor)):
            cell = order if step < 0 else len(floor) - 1 - order
            ahead = cell + step
            if not (floor[cell] and floor[ahead]):
                jumps[way, cell] = 0
            elif _opens(floor, ahead, step, side) or _opens(floor, ahead, step, -side):
                jumps[way, cell] = 1
            else:
                jumps[way, cell] = jumps[way, ahead] + (1 if jumps[way, ahead] > 0 else -1)


@inlined
def _straight(space: Space, cell: int, way: int) -> int:
    jump, gap, step = space.jumps[way, cell], space.goals[0] - cell, space.steps[way]
    if gap * step > 0 and abs(gap) <= abs(jump * step) and gap % step == 0:
        return signed(gap // step)
    return max(jump, 0)


@inlined
def _diagonal(space: Space, cell: int, way: int) -> int:
    length = 0
    while can_step(space.floor, space.steps, cell, way):
        cell, length = cell + space.steps[way], length + 1
        if space.is_goal[cell] or _straight(space, cell, way - 4):
            return length
        if _straight(space, cell, (way - 3) % 4):
            return length
    return 0


@inlined
def _ways_on(space: Space, cell: int, came: int) -> int:
    """Return a bit for each way in which a shortest path that came so may go on."""
    if came < 0:
        return 255
    if came >= 4:
        return 1 << came | 1 << came - 4 | 1 << (came - 3) % 4
    ways, right, left = 1 << came, (came + 1) % 4, (came + 3) % 4
    if _opens(space.floor, cell, space.steps[came], space.steps[right]):
        ways |= 1 << right | 1 << came + 4
    if _opens(space.floor, cell, space.steps[came], space.steps[left]):
        ways |= 1 << left | 1 << left + 4
    return ways


@inner
def jumps(space: Space, state: Ints, came: int, children: Children) -> int:
    cell, count = state[0], 0
    ways = _ways_on(space, cell, came)
    for way in range(8):
        if ways >> way & 1:
            length = _straight(space, cell, way) if way < 4 else _diagonal(space, cell, way)
            if length:
                child = children.states[
                    add_child(children, count, state, length * step_cost(way), way)
                ]
                arrive(space, child, cell + length * space.steps[way])
                count += 1
    return count
