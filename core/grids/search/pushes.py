"""Sokoban by whole pushes or pulls: dead squares, frozen boxes, corrals, and a matching of boxes.

A state here puts the player on the first cell that it can walk to, so that walks make no states.
"""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.compiled import inlined, inner, kernel
from core.grids.search.rules import Children, Space, add_child, move_box

# The rows of `Space.marks`. Cell 0 is always wall, and holds its row's latest stamp.
BOX, REACH, SEEN, STACK, CORRAL, OWNER, BACK, MARKS = range(8)
_NEVER = 1e6


@kernel
def box_distances(
    floor: Bools, steps: Ints, goals: Ints, pulls: bool, far: Floats, queue: Ints
) -> None:
    """Count the pushes, or the `pulls`, that bring a lone box from each cell to each goal."""
    far[:] = np.inf
    for goal in range(len(goals)):
        far[goal, goals[goal]], queue[0], first, last = 0, goals[goal], 0, 1
        while first < last:
            cell, first = queue[first], first + 1
            for step in steps:
                ahead = cell + step
                player = cell - step if pulls else ahead + step
                if floor[ahead] and floor[player] and far[goal, ahead] == np.inf:
                    far[goal, ahead], queue[last], last = far[goal, cell] + 1, ahead, last + 1


@inlined
def _stamp(marks: Ints, row: int) -> int:
    marks[row, 0] += 1
    return marks[row, 0]  # type: ignore[no-any-return]


@inner
def _flood(space: Space, start: int, row: int) -> int:
    """Stamp the cells that the player can walk to, and return the first."""
    marks, stamp, size, first = space.marks, _stamp(space.marks, row), 1, start
    marks[row, start], marks[STACK, 0] = stamp, start
    while size:
        size -= 1
        cell = marks[STACK, size]
        first = min(first, cell)
        for way in range(4):
            ahead = cell + space.steps[way]
            if space.floor[ahead] and marks[row, ahead] != stamp and not marks[BOX, ahead]:
                marks[row, ahead], marks[STACK, size], size = stamp, ahead, size + 1
    return first


@inlined
def _is_loose(space: Space, cell: int) -> bool:
    for way in range(2):
        one, other = cell + space.steps[way], cell - space.steps[way]
        if (
            space.floor[one]
            and space.floor[other]
            and space.marks[BOX, one] != 1
            and space.marks[BOX, other] != 1
            and (space.live[one] or space.live[other])
        ):
            return True
    return False


@inner
def _is_frozen(space: Space, state: Ints) -> bool:
    """Take away, in turn, each box that could move. Those that stay will never move."""
    marks, freed, stuck = space.marks, True, False
    while freed:
        freed = False
        for cell in state[1:]:
            if marks[BOX, cell] == 1 and _is_loose(space, cell):
                marks[BOX, cell], freed = 2, True
    for cell in state[1:]:
        stuck |= marks[BOX, cell] == 1 and not space.is_goal[cell]
        marks[BOX, cell] = 1
    return stuck


@inner
def _corral(space: Space, start: int, stamp: int, spare_goals: bool) -> int:
    """Grow a closed area from a cell out of reach, and count the pushes into it, or return -1.

    If the area is unfinished, one of its boxes must move some day. If each push that could be the
    first goes inwards and can be made now, then making it now loses nothing.
    """
    marks, reach, size, count, unfinished = space.marks, space.marks[REACH, 0], 1, 0, False
    marks[CORRAL, start], marks[STACK, 0] = stamp, start
    while size:
        size -= 1
        cell = marks[STACK, size]
        if marks[BOX, cell]:
            unfinished |= not space.is_goal[cell]
        else:
            unfinished |= space.is_goal[cell] and not spare_goals
        for way in range(4):
            ahead, behind = cell + space.steps[way], cell - space.steps[way]
            if marks[BOX, cell]:
                if not (space.live[ahead] and space.floor[behind]):
                    continue
                if marks[REACH, behind] != reach:
                    ahead = behind
                elif marks[REACH, ahead] == reach:
                    return -1
                else:
                    count += not marks[BOX, ahead]
            if space.floor[ahead] and marks[CORRAL, ahead] != stamp:
                marks[CORRAL, ahead], marks[STACK, size], size = stamp, ahead, size + 1
    return count if unfinished else -1


@inner
def _tightest_corral(space: Space, state: Ints) -> int:
    """Stamp the corral with the fewest pushes and return its stamp, or 0 if there is none."""
    marks, spare = space.marks, len(state) - 1 < len(space.goals)
    before, fewest, best = marks[CORRAL, 0], 4 * len(state), 0
    for box in state[1:]:
        for way in range(4):
            cell = box + space.steps[way]
            hidden = marks[REACH, cell] != marks[REACH, 0] and not marks[BOX, cell]
            if hidden and space.floor[cell] and marks[CORRAL, cell] <= before:
                count = _corral(space, cell, _stamp(marks, CORRAL), spare)
                if 0 <= count < fewest:
                    fewest, best = count, cell
    if not best:
        return 0
    _corral(space, best, _stamp(marks, CORRAL), spare)
    return marks[CORRAL, 0]  # type: ignore[no-any-return]


@inner
def pushes(space: Space, state: Ints, children: Children) -> int:
    marks, count = space.marks, 0
    for cell in state[1:]:
        marks[BOX, cell] = 1
    _flood(space, state[0], REACH)
    corral = _tightest_corral(space, state)
    for box in range(1, len(state)):
        cell = state[box]
        if corral and marks[CORRAL, cell] != corral:
            continue
        for way in range(4):
            ahead, behind = cell + space.steps[way], cell - space.steps[way]
            if marks[REACH, behind] != marks[REACH, 0] or marks[BOX, ahead]:
                continue
            if space.live[ahead]:
                child = children.states[add_child(children, count, state, 1.0, way)]
                move_box(child, box, ahead)
                marks[BOX, cell], marks[BOX, ahead] = 0, 1
                if _is_loose(space, ahead) or not _is_frozen(space, child):
                    child[0], count = _flood(space, cell, SEEN), count + 1
                marks[BOX, cell], marks[BOX, ahead] = 1, 0
    for cell in state[1:]:
        marks[BOX, cell] = 0
    return count


@inner
def pulls(space: Space, state: Ints, children: Children) -> int:
    """In the first state, the solved one, the player is on cell 0, which stands for anywhere."""
    marks, count = space.marks, 0
    for cell in state[1:]:
        marks[BOX, cell] = 1
    if state[0]:
        _flood(space, state[0], REACH)
    for box in range(1, len(state)):
        cell = state[box]
        for way in range(4):
            ahead, player = cell + space.steps[way], cell + 2 * space.steps[way]
            if (
                not (space.live[ahead] and space.floor[player])
                or marks[BOX, ahead]
                or marks[BOX, player]
            ):
                continue
            if not state[0] or marks[REACH, ahead] == marks[REACH, 0]:
                child = children.states[add_child(children, count, state, 1.0, (way + 2) % 4)]
                move_box(child, box, ahead)
                marks[BOX, cell], marks[BOX, ahead] = 0, 1
                child[0], count = _flood(space, player, SEEN), count + 1
                marks[BOX, cell], marks[BOX, ahead] = 1, 0
    for cell in state[1:]:
        marks[BOX, cell] = 0
    return count


@inner
def matching(space: Space, state: Ints) -> float:
    """Give each box a goal of its own for the fewest pushes, by the Hungarian method.

    Goals count from 1 here. Goal 0 stands for the box that is being added.
    """
    goals, owner, back = len(space.goals) + 1, space.marks[OWNER], space.marks[BACK]
    of_box, of_goal, slack, used = space.sums[0], space.sums[1], space.sums[2], space.sums[3]
    for goal in range(goals):
        of_box[goal], of_goal[goal], owner[goal] = 0, 0, 0
    for box in range(1, len(state)):
        owner[0], at = box, 0
        for goal in range(goals):
            slack[goal], used[goal] = np.inf, 0
        while owner[at]:
            used[at], mover, least, nearest = 1, owner[at], np.inf, 0
            for goal in range(1, goals):
                if not used[goal]:
                    cost = min(space.far[goal - 1, state[mover]], _NEVER)
                    if cost - of_box[mover] - of_goal[goal] < slack[goal]:
                        slack[goal], back[goal] = cost - of_box[mover] - of_goal[goal], at
                    if slack[goal] < least:
                        least, nearest = slack[goal], goal
            for goal in range(goals):
                if used[goal]:
                    of_box[owner[goal]] += least
                    of_goal[goal] -= least
                else:
                    slack[goal] -= least
            at = nearest
        while at:
            owner[at], at = owner[back[at]], back[at]
    return -of_goal[0] if -of_goal[0] < _NEVER else np.inf
