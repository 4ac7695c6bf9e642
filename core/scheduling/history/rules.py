"""The links, lags and capacities that example schedules keep and the project does not state.

An order that always holds may be chance. So a link is offered only if, again and again, the later
task starts the moment that the link allows, and no known link or shortage explains that.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core.scheduling.calendars import FAR, Ints
from core.scheduling.history.examples import Example, closure
from core.scheduling.history.lessons import Capacity, Findings, Precedence
from core.scheduling.parts import Kind, Link, LinkType
from core.scheduling.project import Project

FEWEST = 5
_TIGHT = (2, 0.15)  # how often a plain link must bind: at least, and as a share of the examples
_TIGHT_LAG = (4, 0.4)  # one with a lag has more ways to fit by chance
_MOST = 500


def learn_rules(project: Project, examples: Sequence[Example]) -> Findings:
    if len(examples) < FEWEST:
        return Findings(
            remarks=(
                f"With {len(examples)} of the {FEWEST} example schedules that it takes, a rule "
                "cannot be told from chance. Add links and capacities in a what-if.",
            )
        )
    loads, late = (
        [_Loads(project, e) for e in examples],
        [_unexplained(project, e) for e in examples],
    )
    capacities = list(_capacities(project, loads, late))
    limits = np.array([max(resource.capacities) for resource in project.resources])
    limits[[each.resource for each in capacities]] = [each.peak for each in capacities]
    unexplained = [
        waits & (each.earlier <= limits).all(axis=1) & ~each.crew_busy
        for each, waits in zip(loads, late, strict=True)
    ]
    links = sorted(
        _links(project, examples, unexplained),
        key=lambda k: (bool(k.shared), -k.tight / k.examples),
    )
    cut = (f"Only the {_MOST} best of {len(links):,} links are listed.",) * (len(links) > _MOST)
    return Findings((*capacities, *links[:_MOST]), cut)


def _links(
    project: Project, examples: Sequence[Example], unexplained: list[Ints]
) -> Iterator[Precedence]:
    known, work = closure(project), project.durations > 0
    possible = ~(known | known.T | np.eye(len(work), dtype=bool)) & np.outer(work, work)
    seen: Any = sum(np.outer(e.present, e.present).astype(np.int16) for e in examples)
    found: list[tuple[int, Link]] = []
    for kind in (LinkType.FS, LinkType.SS):
        least = np.full(possible.shape, FAR)
        for example in examples:
            np.minimum(least, _gaps(example, kind), out=least)
        tight: Any = sum(
            ((_gaps(e, kind) == least) & free).astype(np.int16)
            for e, free in zip(examples, unexplained, strict=True)
        )
        plain = (least == 0) & (kind is LinkType.FS)
        needed = np.where(
            plain, *(np.maximum(n, share * seen) for n, share in (_TIGHT, _TIGHT_LAG))
        )
        fits = (
            possible & (seen >= FEWEST) & (plain | (least > 0)) & (least < FAR) & (tight >= needed)
        )
        found += [
            (int(tight[a, b]), Link(a, b, kind, int(least[a, b])))
            for a, b in np.argwhere(fits).tolist()
        ]
    for link, count in _explaining(found, examples, unexplained):
        uses = [{d.resource for d in project.tasks[i].demands} for i in (link.before, link.after)]
        shared = [project.resources[r].name for r in sorted(uses[0] & uses[1] & {*project.binding})]
        yield Precedence(link, int(seen[link.before, link.after]), count, "".join(shared[:1]))


def _gaps(example: Example, kind: LinkType) -> Ints:
    ends = example.finishes if kind is LinkType.FS else example.starts
    return np.where(np.outer(example.present, example.present), example.starts - ends[:, None], FAR)


def _unexplained(project: Project, example: Example) -> Ints:
    """Mark the tasks that start later than the beginning, and than their known links demand."""
    times, ready = (example.starts, example.finishes), np.zeros(len(example.starts), np.int64)
    for arc in project.arcs:
        if example.present[arc.other] and not arc.maximum:
            own = (example.finishes - example.starts)[arc.task] * arc.finish
            ready[arc.task] = max(
                ready[arc.task], times[arc.other_finish][arc.other] + arc.lag - own
            )
    return np.asarray(example.starts > np.maximum(ready, example.starts[example.present].min()))


def _explaining(
    found: list[tuple[int, Link]], examples: Sequence[Example], unexplained: list[Ints]
) -> Iterator[tuple[Link, int]]:
    """Take the links that bind most often first. Each must explain starts that those leave open."""
    starts, finishes = (
        np.array([e.starts for e in examples]),
        np.array([e.finishes for e in examples]),
    )
    still_open = np.array(unexplained) & (starts >= 0)
    for count, link in sorted(found, key=lambda pair: (-pair[0], pair[1].lag or 0)):
        ends = (finishes if link.type is LinkType.FS else starts)[:, link.before]
        binds = (ends >= 0) & (starts[:, link.after] - ends == link.lag)
        if (binds & still_open[:, link.after]).sum() >= (_TIGHT if link.plain else _TIGHT_LAG)[0]:
            still_open[binds, link.after] = False
            yield link, count


class _Loads:
    """By resource: the most that an example uses, and for each task that takes some, what would
    be in use had it started a moment earlier.
    """

    def __init__(self, project: Project, example: Example) -> None:
        amounts = np.zeros((len(project.tasks), len(project.resources)))
        for i in np.flatnonzero(example.finishes > example.starts).tolist():
            for demand in project.tasks[i].modes[example.modes.get(i, 0)].demands:
                amounts[i, demand.resource] = demand.amount
        amounts *= [resource.kind is Kind.RENEWABLE for resource in project.resources]
        starts, finishes, moments = example.starts, example.finishes, example.starts[:, None]
        before = (starts < moments) & (moments <= finishes)
        self.peaks = (((starts <= moments) & (moments < finishes)) @ amounts).max(axis=0)
        self.earlier = np.where(amounts > 0, before @ amounts + amounts, 0)
        self.crew_busy = np.zeros(len(starts), bool)
        for i, crew in example.crews.items():
            others = (example.crews.get(k, ()) for k in np.flatnonzero(before[i]).tolist())
            self.crew_busy[i] = any(set(crew) & set(other) for other in others)


def _capacities(project: Project, loads: list[_Loads], late: list[Ints]) -> Iterator[Capacity]:
    """Offer the most that was ever in use, if that is too much, or if tasks waited for less."""
    peaks = np.array([each.peaks for each in loads], np.int64)
    stated = np.array([max(resource.capacities) for resource in project.resources])
    fitting = [
        waits & (each.earlier <= stated).all(axis=1)
        for each, waits in zip(loads, late, strict=True)
    ]
    for r, resource in enumerate(project.resources):
        peak, largest = int(peaks[:, r].max()), project.users[r][1].max(initial=1)
        waited = sum(
            (each.earlier[fits, r] > peak).any() for each, fits in zip(loads, fitting, strict=True)
        )
        reached = int((peaks[:, r] == peak).sum())
        telling = peak > resource.capacity or waited >= max(
            _TIGHT_LAG[0], _TIGHT_LAG[1] * len(loads)
        )
        if telling and peak >= largest and reached >= _TIGHT[0] and not resource.changes:
            yield Capacity(r, peak, len(loads), reached, int(waited))
