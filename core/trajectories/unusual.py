"""Where a flight departs from what the others on its route do."""

from itertools import pairwise

import numpy as np

from core.arrays import Floats, Ints
from core.trajectories.history import POINTS, History
from core.trajectories.joining import ABOVE, ACROSS, ALONG, WHEN, matches
from core.trajectories.records import USUAL, Departure, Kind
from core.trajectories.track import TIME, at_times

_PROBES, _COMPARED, _WINDOW, _MOST = 100, 120, 0.06, 4


# A smaller step out of the band is no news: metres aside and up, and seconds.
_LEAST = {Kind.ASIDE: 3000, Kind.ALTITUDE: 450, Kind.TIME: 60}


def departures(history: History, flown: Floats, rows: Ints) -> list[Departure]:
    """Compare a path with these flights abeam of it. The largest departures come first."""
    if len(flown) < 2 or len(rows) < 5:
        return []
    usual_s, others = history.mean[-1, TIME], history.paths[rows[-_COMPARED:]]
    count = int(np.clip(_PROBES * flown[-1, TIME] / usual_s, 3, POINTS))
    path = at_times(flown, np.linspace(0, flown[-1, TIME], count))
    ahead = np.gradient(path[:, :2], axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True).clip(min=1e-9)
    found = matches(others, np.c_[path[:, :3], np.zeros((count, 2))])
    side = np.sign(found[..., ALONG] * ahead[:, 1:] - found[..., ACROSS] * ahead[:, :1])
    late = path[:, TIME, None] - found[..., WHEN]
    before = (np.arange(count) - round(_WINDOW * _PROBES)).clip(min=0)
    measures = {
        Kind.ASIDE: side * np.hypot(found[..., ALONG], found[..., ACROSS]),
        Kind.ALTITUDE: found[..., ABOVE],
        Kind.TIME: late - late[before],
    }
    ranked = []
    for kind, values in measures.items():
        amount = np.median(values, axis=1)
        usual = np.quantile(np.abs(values - amount[:, None]), USUAL, axis=1)
        excess = np.abs(amount) / (1.25 * usual + _LEAST[kind])
        edges = np.flatnonzero(np.diff(np.r_[0, np.sign(amount) * (excess > 1), 0]))
        for first, end in pairwise(edges):
            if excess[first] > 1 and end - first >= 3:
                worst = first + int(excess[first:end].argmax())
                stretch = path[before[first] if kind is Kind.TIME else first : end]
                line = history.placed(stretch).round(4).tolist()
                since, until = stretch[[0, -1], TIME].tolist()
                sizes = float(amount[worst]), float(usual[worst])
                ranked.append(
                    (-excess[worst], Departure(kind, since, until, *sizes, line, len(others)))
                )
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])[:_MOST]]
