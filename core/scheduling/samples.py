"""Generated projects that read like real work. A seed varies their durations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from core.scale import Scale
from core.scheduling.generator import GENERATED
from core.scheduling.hangar import hangar_check
from core.scheduling.parts import Demand, Estimate, Link, Outage, Resource, Task
from core.scheduling.project import Project
from core.scheduling.writer import project_files

_USUAL, _REWORK = Estimate(0.8, 1, 1.25), Estimate(0.8, 1, 1.8)
_FICKLE = ("Rivet", "Leak-test", "Test")


class _Draft:
    """A project under construction. `add` returns the task, for later ones to wait for."""

    def __init__(self, prefix: str, capacities: Mapping[str, int], seed: int) -> None:
        self._prefix, self._capacities = prefix, capacities
        self._rng = np.random.default_rng(seed)
        self._tasks: list[Task] = []
        self._links: list[Link] = []

    def add(self, name: str, usual: int, after: Sequence[int], needs: Mapping[str, int]) -> int:
        names, position = list(self._capacities), len(self._tasks)
        demands = tuple(Demand(names.index(n), needs[n]) for n in names if n in needs)
        duration = max(1, round(usual * self._rng.uniform(0.75, 1.25)))
        self._tasks.append(Task(f"{self._prefix}{position + 1}", duration, demands, name))
        self._links += [Link(before, position) for before in after]
        return position

    def project(self, name: str, unit: str) -> Project:
        resources = tuple(Resource(*pair) for pair in self._capacities.items())
        tasks, links = tuple(self._tasks), tuple(self._links)
        return Project(name, tasks, links, resources, Scale(unit=unit), (GENERATED,))


def wing_assembly(seed: int = 1) -> Project:
    crews = {"Fitters": 7, "Riveters": 4, "Electricians": 3, "Inspectors": 1, "Crane": 1}
    draft = _Draft("W", crews, seed)
    kit = draft.add("Receive and check the kit", 4, [], {"Inspectors": 1})
    wings = [_wing(draft, side, kit) for side in ("left", "right")]
    draft.add("Sign off the wing set", 3, wings, {"Inspectors": 1})
    project = draft.project("Wing assembly", "hour")
    tasks = (
        replace(t, estimate=_REWORK if t.name.startswith(_FICKLE) else _USUAL)
        for t in project.tasks
    )
    crane = replace(project.resources[-1], outage=Outage(40, 3))
    return replace(project, tasks=tuple(tasks), resources=(*project.resources[:-1], crane))


def _wing(draft: _Draft, side: str, kit: int) -> int:
    def add(name: str, usual: int, after: Sequence[int], **needs: int) -> int:
        return draft.add(name.format(side), usual, after, needs)

    spars = [
        add(f"Load {{}} {spar} spar", 3, [kit], Fitters=2, Crane=1) for spar in ("front", "rear")
    ]
    ribs = [add(f"Fit {{}} {bay} ribs", 7, spars, Fitters=3) for bay in ("inner", "outer")]
    skins = []
    for skin in ("upper", "lower"):
        placed = add(f"Lift {{}} {skin} skin", 4, ribs, Fitters=3, Crane=1)
        skins.append(add(f"Rivet {{}} {skin} skin", 10, [placed], Riveters=3))
    box = add("Inspect {} wing box", 4, skins, Inspectors=1)
    pipes = add("Run {} fuel pipes", 6, ribs, Fitters=2)
    harness = add("Route {} harness", 9, ribs, Electricians=2)
    sealed = add("Seal {} tank", 6, [box, pipes], Fitters=2)
    cured = add("Cure {} sealant", 8, [sealed])
    tight = add("Leak-test {} tank", 4, [cured], Fitters=1, Inspectors=1)
    leading = add("Rivet {} leading edge", 6, [box], Riveters=2, Fitters=1)
    tracks = add("Rivet {} flap tracks", 5, [box], Riveters=2)
    flaps = add("Hang {} flaps", 5, [tracks], Fitters=3, Crane=1)
    pylon = add("Mount {} pylon", 6, [box], Fitters=4, Riveters=1, Crane=1)
    wired = add("Wire {} lights and de-icing", 6, [harness, leading], Electricians=2)
    return add("Test {} controls", 4, [tight, flaps, pylon, wired], Electricians=2, Inspectors=1)


def plant_shutdown(seed: int = 1) -> Project:
    crews = {"Operators": 3, "Scaffolders": 4, "Mechanics": 9, "Welders": 3, "Inspectors": 2}
    draft = _Draft("S", crews | {"Crane": 1}, seed)
    stop = draft.add("Shut the unit down", 8, [], {"Operators": 3})
    kinds = {"exchanger E": 5, "column C": 8, "drum D": 4, "pump P": 3}
    items = [(f"{kind}-{101 + k}", size) for kind, size in kinds.items() for k in range(4)]
    done = [_overhaul(draft, item, size, stop) for item, size in items]
    draft.add("Start the unit up", 10, done, {"Operators": 3})
    return draft.project("Plant shutdown", "hour")


def _overhaul(draft: _Draft, item: str, size: int, stop: int) -> int:
    def add(name: str, usual: int, after: Sequence[int], **needs: int) -> int:
        return draft.add(f"{name} {item}", usual, after, needs)

    ready = [add("Isolate", 3, [stop], Operators=1)]
    lift = {"Crane": 1} if size > 4 else {}
    if size > 3:
        ready.append(add("Scaffold", size, [stop], Scaffolders=2 + size // 6))
    opened = add("Open", size // 2 + 1, ready, Mechanics=3, **lift)
    cleaned = add("Clean", size, [opened], Mechanics=2)
    inspected = add("Inspect", 3, [cleaned], Inspectors=1)
    repaired = add("Repair", size + 1, [inspected], Welders=1 + size // 5, Mechanics=1)
    closed = add("Close", size // 2 + 1, [repaired], Mechanics=4, **lift)
    return add("Pressure-test", 2, [closed], Operators=1, Inspectors=1)


@dataclass(frozen=True)
class Sample:
    about: str
    make: Callable[[], Project]


SAMPLES = {
    "wing": Sample(
        "Two wings share three crews, an inspector and one crane.", cache(wing_assembly)
    ),
    "shutdown": Sample(
        "Sixteen vessels and pumps are overhauled in one stop.", cache(plant_shutdown)
    ),
    "hangar": Sample("Seven skilled workers check an aircraft in two shifts.", cache(hangar_check)),
}


def sample_files(key: str) -> dict[str, bytes]:
    project = SAMPLES[key].make()
    return project_files(project, f"{project.name} (generated)")
