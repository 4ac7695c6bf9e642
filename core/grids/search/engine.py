"""The one best-first loop, for all domains, orders and heuristics.

It allocates nothing, so it returns whenever it needs room or a network, and goes on from there.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.compiled import inlined, inner, kernel, signed
from core.grids.search import rules
from core.grids.search.estimates import MAPS, estimate
from core.grids.search.heap import pop, push
from core.grids.search.jumps import jumps
from core.grids.search.pushes import pulls, pushes
from core.grids.search.relaxed import Task
from core.grids.search.rules import Children, Space

PAUSED, FOUND, EXHAUSTED, FULL, NEEDS_MAPS, NEEDS_MOVES = range(6)
# What `counts` holds. NODE is the node in hand, and OFFERED its children if they came from outside.
NODES, OPEN, EXPANDED, NODE, OFFERED, CLOSEST, SCENES, MAPPED, WAITING, DUE, COUNTS = range(11)
BATCH = 64


class Rows(NamedTuple):
    """A set of rows. `slots` is an open hash table of their numbers plus 1."""

    rows: Ints
    slots: Ints


class Store(NamedTuple):
    """A scene is a state without its player. A network maps a scene's value for every cell."""

    states: Rows
    costs: Floats
    guesses: Floats
    parents: Ints
    ways: Ints
    closed: Bools
    heap: Floats
    scenes: Rows
    maps: Floats
    waiting: Ints  # nodes whose scenes have no map yet, with those scenes
    counts: Ints


class Steering(NamedTuple):
    """Nodes are taken by `past` times their cost plus `future` times their estimate."""

    guide: int
    past: float
    future: float
    reopen: bool
    own_moves: bool


@inlined
def _slot(known: Rows, row: Ints) -> int:
    """Find the row's slot, or the empty one where it belongs."""
    code = 0
    for value in row:
        code = (code + value) * 0x2545F4914F6CDD1D
        code ^= code >> 29
    slot = code & len(known.slots) - 1
    while known.slots[slot]:
        same, number = True, known.slots[slot] - 1
        for column in range(len(row)):
            if known.rows[number, column] != row[column]:
                same = False
                break
        if same:
            break
        slot = slot + 1 & len(known.slots) - 1
    return slot


@inner
def _number(known: Rows, count: int, row: Ints) -> int:
    """Return the row's number. A new row is added, and gets the number `count`."""
    slot = _slot(known, row)
    if not known.slots[slot]:
        known.slots[slot] = count + 1
        for column in range(len(row)):
            known.rows[count, column] = row[column]
    return signed(known.slots[slot] - 1)


@kernel
def rehash(known: Rows, count: int) -> None:
    known.slots[:] = 0
    for number in range(count):
        known.slots[_slot(known, known.rows[number])] = number + 1


@inlined
def _enqueue(store: Store, how: Steering, node: int) -> None:
    guess, counts = store.guesses[node], store.counts
    if guess < np.inf:
        key = how.past * store.costs[node] + how.future * guess
        counts[OPEN] = push(store.heap, counts[OPEN], key, guess, np.float64(node))
        if guess < store.guesses[counts[CLOSEST]]:
            counts[CLOSEST] = node


@inner
def _look_up(store: Store, node: int) -> float:
    """Read the node's value from its scene's map, or let it wait for one and return NaN.

    A young search waits for nothing. A long one goes on for a while, to fill a batch.
    """
    state, counts = store.states.rows[node], store.counts
    scene = _number(store.scenes, counts[SCENES], state[1:])
    if scene < counts[MAPPED]:
        return store.maps[scene, state[0]]  # type: ignore[no-any-return]
    if not counts[WAITING]:
        counts[DUE] = counts[EXPANDED] + counts[EXPANDED] // BATCH
    counts[SCENES] = max(counts[SCENES], scene + 1)
    store.waiting[counts[WAITING]] = node
    counts[WAITING] += 1
    return np.nan


@inner
def _admit(
    space: Space, task: Task, how: Steering, store: Store, new: Children, count: int
) -> None:
    counts, parent = store.counts, store.counts[NODE]
    for child in range(count):
        state = new.states[child]
        cost = new.costs[child] + (store.costs[parent] if parent >= 0 else 0.0)
        node = _number(store.states, counts[NODES], state)
        fresh = node == counts[NODES]
        if not fresh and (cost >= store.costs[node] or (store.closed[node] and not how.reopen)):
            continue
        store.costs[node], store.parents[node], store.ways[node] = cost, parent, new.ways[child]
        store.closed[node] = False
        if fresh:
            counts[NODES] += 1
            if rules.is_solved(space, state):
                store.guesses[node] = 0.0
            elif how.guide == MAPS:
                store.guesses[node] = _look_up(store, node)
            else:
                store.guesses[node] = estimate(space, how.guide, task, state)
        _enqueue(store, how, node)


@inlined
def _children(space: Space, state: Ints, came: int, new: Children) -> int:
    if space.kind == rules.PUSHES:
        return pushes(space, state, new)
    if space.kind == rules.PULLS:
        return pulls(space, state, new)
    if space.kind == rules.JUMPS:
        return jumps(space, state, came, new)
    return rules.single_moves(space, state, new)


@kernel
def advance(space: Space, task: Task, how: Steering, store: Store, new: Children, most: int) -> int:
    """Search until `most` nodes are expanded in all, or until something else stops it."""
    counts, brood = store.counts, len(new.costs)
    if counts[WAITING] and counts[MAPPED] == counts[SCENES]:
        for node in store.waiting[: counts[WAITING]]:
            store.guesses[node] = _look_up(store, node)
            _enqueue(store, how, node)
        counts[WAITING] = 0
    while True:
        if counts[OFFERED] >= 0:
            _admit(space, task, how, store, new, counts[OFFERED])
            counts[OFFERED] = -1
        ripe = counts[EXPANDED] >= counts[DUE] or counts[WAITING] >= BATCH or not counts[OPEN]
        if counts[WAITING] and ripe:
            return NEEDS_MAPS
        if not counts[OPEN]:
            return EXHAUSTED
        if max(counts[NODES], counts[OPEN] + counts[WAITING]) + brood > len(store.costs):
            return FULL
        if how.guide == MAPS and counts[SCENES] + brood > len(store.maps):
            return FULL
        counts[NODE] = node = signed(store.heap[0, 2])
        state = store.states.rows[node]
        if not store.closed[node]:
            if rules.is_solved(space, state):
                return FOUND
            if counts[EXPANDED] >= most:
                return PAUSED
        pop(store.heap, counts[OPEN])
        counts[OPEN] -= 1
        if not store.closed[node]:
            store.closed[node] = True
            counts[EXPANDED] += 1
            if not how.own_moves:
                return NEEDS_MOVES
            counts[OFFERED] = _children(space, state, store.ways[node], new)


@kernel
def children_of(space: Space, state: Ints, new: Children) -> int:
    return rules.single_moves(space, state, new)


@kernel
def estimate_all(space: Space, guide: int, task: Task, states: Ints, values: Floats) -> None:
    for number in range(len(states)):
        values[number] = estimate(space, guide, task, states[number])


@kernel
def ancestry(parents: Ints, node: int, line: Ints) -> int:
    """List the node and its ancestors, and count them."""
    count = 0
    while node >= 0:
        line[count], node, count = node, parents[node], count + 1
    return count
