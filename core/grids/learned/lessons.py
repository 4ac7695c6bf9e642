"""The levels that training generates, and its examples in batches of one shape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.grids.generators import generate, region
from core.grids.learned.examples import SCENES, Example, exact_examples
from core.grids.level import Domain, Level

_OPENED = 0.02, 0.1, 0.1, 0.3, 0.7, 0.95
_COUNTS = {Domain.MAZE: (1, 1), Domain.GOALS: (2, 7), Domain.AGENTS: (2, 6), Domain.SOKOBAN: (1, 4)}


def varied(domain: Domain, sides: tuple[int, int], rng: np.random.Generator) -> Iterator[Level]:
    """Generate levels without end: from corridors to open halls, some with sealed pockets."""
    while True:
        side, count = (int(rng.integers(low, high + 1)) for low, high in (sides, _COUNTS[domain]))
        with suppress(InputError):  # too small for so many
            level = generate(domain, (side, side), rng, count, float(rng.choice(_OPENED)))
            yield spare_goals(level, rng) if level.boxes else _littered(level, rng)


class Lot(NamedTuple):
    """So many levels to generate, and some of the user's own."""

    generated: int
    own: Sequence[Level]
    seed: tuple[int, ...]


def labelled(domain: Domain, sides: tuple[int, int], lot: Lot) -> list[tuple[Level, list[Example]]]:
    rng = np.random.default_rng(lot.seed)
    levels = [*islice(varied(domain, sides, rng), lot.generated)]
    levels += [spare_goals(each, rng) for each in lot.own]
    return [(level, exact_examples(level, rng)) for level in levels]


def spare_goals(level: Level, rng: np.random.Generator) -> Level:
    """Now and then take some boxes away, as an explanation does."""
    if len(level.boxes) < 2 or rng.random() > 0.12:
        return level
    kept = rng.permutation(len(level.boxes))[: rng.integers(1, len(level.boxes))]
    return Level.of(level, boxes=tuple(level.boxes[k] for k in kept))


def _littered(level: Level, rng: np.random.Generator) -> Level:
    walls = level.walls | (rng.random(level.walls.shape) < rng.choice([0, 0, 0.04, 0.15]))
    walls[*np.transpose(level.starts + level.goals)] = False
    if not region(walls, level.starts[0]).issuperset(level.starts + level.goals):
        walls = level.walls
    diagonals = level.domain is not Domain.AGENTS and rng.random() < 0.3
    return Level.of(level, walls=walls, neighbours=8 if diagonals else 4)


def turned[Grids: (Ints, Floats)](grids: Grids, turn: int) -> Grids:
    """Apply one of the eight symmetries to the last two axes."""
    flipped = grids[..., :: 1 - (turn & 2), :: 1 - 2 * (turn & 1)]
    return np.ascontiguousarray(flipped.swapaxes(-1, -2) if turn & 4 else flipped)


def batches(
    examples: list[Example], scenes: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Floats, int]]:
    """Yield codes, labels and neighbours without end. Large grids come in smaller batches."""
    alike = defaultdict(list)
    for each in examples:
        alike[each.codes.shape, each.neighbours].append(each)
    shelves = list(alike.values())
    shares = np.array([len(shelf) for shelf in shelves]) / len(examples)
    while True:
        shelf = shelves[rng.choice(len(shelves), p=shares)]
        count = max(1, min(scenes // SCENES, 128 * scenes // shelf[0].codes.size))
        drawn, turn = [shelf[k] for k in rng.integers(len(shelf), size=count)], int(rng.integers(8))
        codes, labels = (
            np.concatenate([e.codes for e in drawn]),
            np.stack([e.labels for e in drawn]),
        )
        yield turned(codes, turn), turned(labels.astype(np.float32), turn), drawn[0].neighbours
