"""From a user's files to levels and networks."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from core.devices import device_for
from core.errors import InputError, located, quoted
from core.grids.files import Entry, base_name, chosen, read_levels, written
from core.grids.generators import generate
from core.grids.level import Cell, Domain, Level, Sketch
from core.grids.records import ARCHITECTURES, MOVES, check_fit, weights_name
from core.text import MAX_FILE_MB
from runs.grids.settings import GenerateSettings, SolveSettings
from runs.store import Run

if TYPE_CHECKING:
    from core.grids.learned.shelf import Shelf

WEIGHTS = {weights_name(domain, name) for domain in Domain for name in (*ARCHITECTURES, MOVES)}


def generated(settings: GenerateSettings) -> dict[str, bytes]:
    domain, rng = Domain(settings.domain), np.random.default_rng(settings.seed)
    if settings.things == 1 and domain in (Domain.GOALS, Domain.AGENTS):
        raise InputError(f"A {domain} level needs at least two. Choose a maze for one.")
    make = partial(
        generate, domain, (settings.rows, settings.columns), rng, settings.things, settings.opened
    )
    if domain is not Domain.AGENTS:
        text = "\n".join(f"; {number}\n{written(make())}" for number in range(settings.count))
        return {f"generated-{domain}.xsb": text.encode()}
    if settings.count > 1:
        raise InputError("A multi-agent file holds one level. Leave out the count.")
    return {f"generated-{domain}.txt": written(make()).encode()}


def level_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Leave out the weights, which are known by their names."""
    for name, content in files.items():
        with located(name):
            if name.endswith(".safetensors") and base_name(name) not in WEIGHTS:
                raise InputError(
                    "Weights are known by name, as in sokoban-cnn.safetensors. Rename it."
                )
            if len(content) > MAX_FILE_MB * 2**20:
                raise InputError(f"The file is over the limit of {MAX_FILE_MB} MB. Split it up.")
    return {name: content for name, content in files.items() if base_name(name) not in WEIGHTS}


def _cells(text: str, what: str) -> tuple[Cell, ...]:
    found = [re.fullmatch(r"\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*", part) for part in text.split(";")]
    if not all(found):
        raise InputError(f"The {what} {quoted(text)} is no cell. Write ROW,COLUMN, as in 3,12.")
    return tuple((int(each[1]), int(each[2])) for each in found if each)


def levels_in(files: Mapping[str, bytes], settings: SolveSettings) -> list[tuple[Entry, Level]]:
    """Read and check all chosen levels, so that none is refused after others are solved."""
    if settings.neighbours not in (None, 4, 8):
        raise InputError("The setting neighbours: Choose 4 or 8.")
    ends = {
        f"{name}s": _cells(text, name)
        for name in ("start", "goal")
        if (text := getattr(settings, name))
    }
    if len(ends.get("starts", ())) > 1:
        raise InputError("Give one start. Several agents come from a file.")

    def placed(entry: Entry) -> Sketch:
        drawn = replace(entry.draw(), **ends)  # type: ignore[arg-type]
        if drawn.neighbours == 8 and not (drawn.starts and drawn.goals):
            raise InputError("A map has no start or goal. Give both, or a .scen file with it.")
        return drawn

    found = []
    for entry in chosen(read_levels(level_files(files), settings.agents), settings.levels):
        found.append(
            (entry, replace(entry, draw=partial(placed, entry)).level(settings.neighbours))
        )
        with located(entry.source):
            check_fit(found[-1][1], settings.heuristic)
    if settings.plan and len(found) > 1:
        raise InputError(
            f"A plan is for one level, and there are {len(found):,}. Choose one by number."
        )
    return found


@lru_cache(maxsize=4)
def level_of(run: Run, number: int) -> Level:
    settings = SolveSettings.checked(run.request.settings | {"levels": str(number)})
    return levels_in(run.inputs(), settings)[0][1]


@lru_cache(maxsize=1)
def shelf_of(run: Run | None) -> Shelf:
    """The networks are small and are asked a few states at a time, so they stay on the CPU."""
    from core.grids.learned.shelf import Shelf

    device_for("cpu", large=False)
    files = run.inputs() if run else {}
    return Shelf(
        {base_name(name): content for name, content in files.items() if base_name(name) in WEIGHTS}
    )
