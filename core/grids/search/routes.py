"""One agent's earliest way through space and time, and where agents' ways collide.

A team's paths are the rows of one array, each filled up with its last cell. A ban is a row of
cell, the cell that it may not be entered from (0 for any), and its first and last time.
"""

from typing import NamedTuple

from core.arrays import Bools, Floats, Ints
from core.compiled import inlined, inner, kernel, signed

FOREVER, _PATIENCE = 2**30, 100
NO_WAY, NO_ROOM = -1, -2
_CELL, _PARENT, _CLASHES = range(3)
_LATEST, _WHO, _WHEN, _USEFUL = range(4)


class Scratch(NamedTuple):
    entries: Ints  # the cells that can be reached, time after time
    layers: Ints  # where each time's entries begin
    per_cell: Ints


@inlined
def _banned(bans: Ints, cell: int, origin: int, time: int) -> bool:
    for ban in range(len(bans)):
        in_force = bans[ban, 0] == cell and bans[ban, 2] <= time <= bans[ban, 3]
        if in_force and (bans[ban, 1] == 0 or bans[ban, 1] == origin):
            return True
    return False


@inner
def _extend(
    steps: Ints,
    far: Floats,
    bans: Ints,
    others: Ints,
    yields: bool,
    work: Scratch,
    time: int,
    by: int,
) -> bool:
    """Add the cells that can be reached at this time, and still lead to the goal `by` then."""
    entries, marks, begin = work.entries, work.per_cell, work.layers[time]
    size, now, before = begin, min(time, others.shape[1] - 1), min(time - 1, others.shape[1] - 1)
    for other in range(len(others)):
        marks[_WHO, others[other, now]], marks[_WHEN, others[other, now]] = other, time
    for entry in range(work.layers[time - 1], begin):
        origin = entries[entry, _CELL]
        if size + 5 > len(entries):
            return False
        comes = marks[_WHEN, origin] == time
        for way in range(5):
            cell = origin + steps[way] if way < 4 else origin
            if time + far[cell] > by or _banned(bans, cell, origin, time):
                continue
            clash = marks[_WHEN, cell] == time
            clash |= comes and others[marks[_WHO, origin], before] == cell
            if clash and yields:
                continue
            clashes, known = entries[entry, _CLASHES] + clash, marks[_LATEST, cell]
            if known < begin:
                marks[_LATEST, cell] = known = size
                entries[known, _CELL], entries[known, _CLASHES], size = cell, FOREVER, size + 1
            if clashes < entries[known, _CLASHES]:
                entries[known, _PARENT], entries[known, _CLASHES] = entry, clashes
    work.layers[time + 1] = size
    return True


@inner
def _trace(steps: Ints, bans: Ints, work: Scratch, entry: int, end: int, found: Ints) -> None:
    """Write the path, and under it a 1 where all equally early paths must be on that cell."""
    entries, marks = work.entries, work.per_cell
    found[0, end], found[1, end], marks[_USEFUL, entries[entry, _CELL]] = (
        entries[entry, _CELL],
        1,
        end,
    )
    for time in range(end - 1, -1, -1):
        entry, useful = entries[entry, _PARENT], 0
        layer = entries[work.layers[time] : work.layers[time + 1]]
        for each in range(len(layer)):
            origin, leads = layer[each, _CELL], False
            for way in range(5):
                cell = origin + steps[way] if way < 4 else origin
                leads |= marks[_USEFUL, cell] == time + 1 and not _banned(
                    bans, cell, origin, time + 1
                )
            layer[each, _CLASHES] = leads
        for each in range(len(layer)):
            if layer[each, _CLASHES]:
                marks[_USEFUL, layer[each, _CELL]], useful = time, useful + 1
        found[0, time], found[1, time] = entries[entry, _CELL], useful == 1


@kernel
def route(
    steps: Ints,
    far: Floats,
    ends: tuple[int, int, int],
    bans: Ints,
    others: Ints,
    yields: bool,
    work: Scratch,
    found: Ints,
) -> int:
    """Return the earliest arrival. `ends` holds the start, the goal and the earliest time to end.

    Of the earliest paths, take one that meets the fewest `others`, or none if the agent `yields`.
    One that yields gives up on a very long delay.
    """
    start, goal, earliest = ends
    settled, slack = others.shape[1] if yields else 0, 0
    for ban in range(len(bans)):
        settled = max(settled, bans[ban, 2] + 1)
    while True:
        by = max(signed(far[start]), earliest) + slack
        if by + 2 > len(work.layers):
            return NO_ROOM
        work.per_cell[:] = -1
        work.entries[0, _CELL], work.entries[0, _CLASHES], work.per_cell[_LATEST, start] = (
            start,
            0,
            0,
        )
        work.layers[0], work.layers[1], tight = 0, 1, False
        for time in range(by + 1):
            if time and not _extend(steps, far, bans, others, yields, work, time, by):
                return NO_ROOM
            begin, end = work.layers[time], work.layers[time + 1]
            if time >= earliest and work.per_cell[_LATEST, goal] >= begin:
                _trace(steps, bans, work, work.per_cell[_LATEST, goal], time, found)
                return time
            for entry in range(begin, end):
                tight |= time + 2 + far[work.entries[entry, _CELL]] > by
            # Nothing was cut off by the horizon, nothing changes any more, and no cell is new.
            still = time > max(settled, earliest) and end - begin == begin - work.layers[time - 1]
            if not tight and (still or end == begin):
                return NO_WAY
        if yields and slack > max(_PATIENCE, far[start] / 2):
            return NO_WAY
        slack = 2 * slack + 1


@kernel
def collisions(paths: Ints, forced: Bools, marks: Ints, found: Ints) -> int:
    """List collisions as: how many of the two must arrive later, the agents, time, whether swap."""
    count = 0
    marks[_WHEN] = -1
    for time in range(1, paths.shape[1]):
        for agent in range(len(paths)):
            cell, origin = paths[agent, time], paths[agent, time - 1]
            for swap in range(2):
                at = origin if swap else cell
                other = marks[_WHO, at]
                if marks[_WHEN, at] != time or count == len(found):
                    continue
                if swap and (cell == origin or paths[other, time - 1] != cell):
                    continue
                found[count, 0] = 0
                for each in (agent, signed(other)):
                    found[count, 0] += forced[each, time] and forced[each, time - swap]
                found[count, 1], found[count, 2] = agent, other
                found[count, 3], found[count, 4], count = time, swap, count + 1
            marks[_WHO, cell], marks[_WHEN, cell] = agent, time
    return count
