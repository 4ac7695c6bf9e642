"""States as rows of integers, and the moves between them.

A maze's state is the player's cell and a bit for each goal still to visit. Sokoban's is the
player's cell and the boxes' cells, sorted. Agents move one at a time within a time step (Standley
2010), so their state is whose turn it is, and for each its cell times 8 plus a flag.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.compiled import inlined, inner
from core.grids.board import can_step, step_cost

WALKS, SHOVES, TURNS, PUSHES, PULLS, JUMPS = range(6)
WAIT, FINISH = 8, 9
STILL, DONE = 4, 5  # an agent's flags. Below these is the way that it took in this time step


class Space(NamedTuple):
    """`far` is each goal's distance from each cell: in pushes for a box, else in steps."""

    kind: int
    floor: Bools
    steps: Ints
    goals: Ints  # a search by pulls runs backwards, so these are where the boxes began
    home: int  # and this is where its player must end
    is_goal: Bools
    far: Floats
    live: Bools  # a box here can still reach a goal
    jumps: Ints
    marks: Ints  # scratch: some rows with a value for each cell
    sums: Floats  # scratch for matching boxes to goals


class Children(NamedTuple):
    states: Ints
    costs: Floats
    ways: Ints


@inlined
def add_child(children: Children, count: int, state: Ints, cost: float, way: int) -> int:
    """Copy the state into a row, for the caller to change, and return the row's number."""
    for column in range(len(state)):
        children.states[count, column] = state[column]
    children.costs[count], children.ways[count] = cost, way
    return count


@inlined
def box_index(state: Ints, cell: int) -> int:
    for box in range(1, len(state)):
        if state[box] == cell:
            return box
    return 0


@inlined
def move_box(state: Ints, box: int, cell: int) -> None:
    while box > 1 and state[box - 1] > cell:
        state[box], box = state[box - 1], box - 1
    while box + 1 < len(state) and state[box + 1] < cell:
        state[box], box = state[box + 1], box + 1
    state[box] = cell


@inlined
def is_solved(space: Space, state: Ints) -> bool:
    if space.kind == TURNS:
        for agent in range(1, len(state)):
            cell, flag = state[agent] >> 3, state[agent] & 7
            if cell != space.goals[agent - 1] or (agent < state[0] and flag < STILL):
                return False
        return True
    if space.kind == WALKS or space.kind == JUMPS:
        return bool(state[1] == 0)
    for box in range(1, len(state)):
        if not space.is_goal[state[box]]:
            return False
    return bool(space.kind != PULLS or state[0] == space.home)


@inlined
def arrive(space: Space, state: Ints, cell: int) -> None:
    state[0] = cell
    if space.is_goal[cell]:
        for goal in range(len(space.goals)):
            if space.goals[goal] == cell:
                state[1] &= ~(1 << goal)


@inner
def walks(space: Space, state: Ints, children: Children) -> int:
    count = 0
    for way in range(len(space.steps)):
        if can_step(space.floor, space.steps, state[0], way):
            child = children.states[add_child(children, count, state, step_cost(way), way)]
            arrive(space, child, state[0] + space.steps[way])
            count += 1
    return count


@inner
def shoves(space: Space, state: Ints, children: Children) -> int:
    """Make Sokoban's single moves, with no knowledge of dead ends."""
    count = 0
    for way in range(4):
        ahead = state[0] + space.steps[way]
        box, beyond = box_index(state, ahead), ahead + space.steps[way]
        if space.floor[ahead] and not (
            box and (box_index(state, beyond) or not space.floor[beyond])
        ):
            child = children.states[add_child(children, count, state, 1.0, way)]
            child[0], count = ahead, count + 1
            if box:
                move_box(child, box, beyond)
    return count


@inner
def is_taken(space: Space, state: Ints, cell: int) -> bool:
    """Is the cell barred to the agent on turn, by one that has moved or has finished?"""
    here = state[state[0]] >> 3
    for other in range(1, len(state)):
        there, flag = state[other] >> 3, state[other] & 7
        if (other < state[0] or flag == DONE) and there == cell:
            return True
        if (
            other < state[0]
            and flag < STILL
            and there == here
            and there - space.steps[flag] == cell
        ):
            return True
    return False


@inner
def take_turn(state: Ints, cell: int, way: int) -> None:
    """Put the agent on turn there, and pass the turn. A new time step forgets the ways taken."""
    state[state[0]] = cell << 3 | (DONE if way == FINISH else min(way, STILL))
    for _ in range(len(state)):
        state[0] += 1
        if state[0] == len(state):
            state[0] = 1
            for agent in range(1, len(state)):
                state[agent] = state[agent] & ~7 | max(state[agent] & 7, STILL)
        if state[state[0]] & 7 != DONE:
            return


@inner
def stays(space: Space, state: Ints, children: Children, count: int) -> int:
    """An agent pays for each time step until it finishes, which it may do on its goal."""
    here = state[state[0]] >> 3
    if not is_taken(space, state, here):
        for way in range(WAIT, WAIT + 1 + (here == space.goals[state[0] - 1])):
            take_turn(
                children.states[add_child(children, count, state, np.float64(way == WAIT), way)],
                here,
                way,
            )
            count += 1
    return count


@inner
def turns(space: Space, state: Ints, children: Children) -> int:
    count = 0
    for way in range(4):
        ahead = (state[state[0]] >> 3) + space.steps[way]
        if space.floor[ahead] and not is_taken(space, state, ahead):
            take_turn(children.states[add_child(children, count, state, 1.0, way)], ahead, way)
            count += 1
    return stays(space, state, children, count)


@inlined
def single_moves(space: Space, state: Ints, children: Children) -> int:
    if space.kind == TURNS:
        return turns(space, state, children)
    if space.kind == SHOVES:
        return shoves(space, state, children)
    return walks(space, state, children)
