"""Times that follow from links and releases alone, as if resources were unlimited."""

import numpy as np

from core.scheduling.project import Ints, Project


def earliest_starts(project: Project) -> Ints:
    durations, starts = project.durations.tolist(), project.releases.tolist()
    for i in project.order:
        for before in project.predecessors[i]:
            starts[i] = max(starts[i], starts[before] + durations[before])
    return np.array(starts, np.int64)


def tails(project: Project) -> Ints:
    """Return for each task the longest chain of work that must follow its finish."""
    durations, tail = project.durations.tolist(), [0] * len(project.tasks)
    for i in reversed(project.order):
        for after in project.successors[i]:
            tail[i] = max(tail[i], durations[after] + tail[after])
    return np.array(tail, np.int64)


def critical_path_length(project: Project) -> int:
    return int((earliest_starts(project) + project.durations).max())
