"""A project as flat arrays, which is all that compiled code can read."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.scheduling.project import Ints, Project
from core.scheduling.search.lanes import LANES

Indices = NDArray[np.uint32]  # unsigned, so that numba does not test each index for a minus sign

FORWARD, BACKWARD = 0, 1
BYTE_GRID, WORD_GRID, STEPS = 0, 1, 2
GROUP = 4  # lists are padded to whole groups: loops of one length cost no wrong branch guesses
_MAX_GRID_CELLS = 1 << 22


class Packed(NamedTuple):
    """Times count `tick`s of the project. Arrays with two rows have one for each direction.

    Run backward, successors become predecessors and a release becomes a tail: time that must
    pass after the task.
    """

    tick: int
    profile: int
    durations: Ints
    heads: Ints
    tails: Ints
    link_range: Indices  # task i waits for link_task[link_range[i] : link_range[i + 1]]
    link_task: Indices  # padded with the number of tasks, a task that is always finished
    use_range: Indices  # likewise for what task i holds
    use_resource: Indices
    use_amount: Ints
    capacities: Ints
    row: Indices  # where each resource's part of the profile begins
    run_shifts: NDArray[np.uint8]


def pack(project: Project) -> Packed:
    """Flatten a project. Resources that never bind are dropped."""
    count, tick = len(project.tasks), project.tick
    durations, releases = project.durations // tick, project.releases // tick
    limits, uses = _binding_resources(project)
    profile, lengths = _profile_layout(durations, releases, limits, uses)
    if profile != STEPS:
        uses = [held + [(len(limits) + k, 0) for k in range(-len(held) % GROUP)] for held in uses]
        limits += [0] * (GROUP - 1)
    links = [
        waits + [count] * (-len(waits) % GROUP or GROUP * (not waits))
        for waits in (*project.predecessors, *project.successors)
    ]
    link_range = _ranges([len(waits) for waits in links])
    none = np.zeros(count, np.int64)
    return Packed(
        tick=tick,
        profile=profile,
        durations=durations,
        heads=np.stack([releases, none]),
        tails=np.stack([none, releases]),
        link_range=np.stack([link_range[: count + 1], link_range[count:]]),
        link_task=np.array([task for waits in links for task in waits], np.uint32),
        use_range=_ranges([len(held) for held in uses]),
        use_resource=np.array([resource for held in uses for resource, _ in held], np.uint32),
        use_amount=np.array([amount for held in uses for _, amount in held], np.int64),
        capacities=np.array(limits, np.int64),
        row=_ranges(lengths),
        run_shifts=_run_shifts(durations),
    )


def _ranges(lengths: list[int]) -> Indices:
    return np.cumsum([0, *lengths]).astype(np.uint32)


def _binding_resources(project: Project) -> tuple[list[int], list[list[tuple[int, int]]]]:
    """Return the capacities that can bind, in their largest unit, and each task's share of them."""
    limits: list[int] = []
    uses: list[list[tuple[int, int]]] = [[] for _ in project.tasks]
    for r in project.binding:
        tasks, amounts = (column.tolist() for column in project.users[r])
        unit = math.gcd(*amounts)
        for task, amount in zip(tasks, amounts, strict=True):
            uses[task].append((len(limits), amount // unit))
        limits.append(project.resources[r].capacity // unit)
    return limits, uses


def _profile_layout(
    durations: Ints, releases: Ints, limits: list[int], uses: list[list[tuple[int, int]]]
) -> tuple[int, list[int]]:
    """Choose a grid where every number fits in one, and return the cells that each row needs."""
    horizon = int(durations.sum() + releases.max())
    width = (horizon // LANES + 3 | 1) * LANES  # an odd multiple spreads rows over the cache
    rows, largest = len(limits) + GROUP - 1, max(limits, default=0)
    if durations.max() <= LANES and rows * width <= _MAX_GRID_CELLS and largest < 1 << 16:
        return (BYTE_GRID if largest < 1 << 8 else WORD_GRID), [width] * rows
    users = np.bincount([r for held in uses for r, _ in held], minlength=len(limits))
    return STEPS, (2 * users + 2).tolist()


def _run_shifts(durations: Ints) -> NDArray[np.uint8]:
    """Return six shifts a task: `word &= word >> shift` leaves the starts of long enough runs."""
    covered = np.minimum(durations[:, None], 1 << np.arange(7)).clip(min=1)
    return np.array(np.diff(covered), np.uint8)
