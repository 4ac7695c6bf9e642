"""Training: on exactly labelled small levels, then by bootstrapping from larger ones it solves."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.budget import Budget
from core.errors import InputError
from core.grids.board import Board
from core.grids.learned.examples import Example, plan_examples
from core.grids.learned.lessons import Lot, batches, labelled, varied
from core.grids.learned.losses import LOSSES, pairs
from core.grids.learned.moves import CHANGING, Moves
from core.grids.learned.networks import Expansion, Heuristic
from core.grids.learned.planes import WALL
from core.grids.learned.shelf import Shelf, saved, untrained
from core.grids.level import Domain, Level
from core.grids.records import MOVES, Architecture, Loss, Method, weights_name
from core.grids.solve import solve

_SCENES, _RATE, _LOGS, _BOOTSTRAP_LEVELS, _BOOTSTRAP_EXPANSIONS = 64, 0.002, 10, 60, 3000
_LOT = 50
_MOVE_STEPS = _MOVE_LEVELS = 4000


@dataclass(frozen=True)
class Training:
    """`levels` are generated, and `own` levels are added. `log` is told how it goes."""

    domain: Domain
    steps: int
    levels: int
    loss: Loss = "monotonicity"
    width: int = 32
    largest: int = 16
    rounds: int = 2
    seed: int = 0
    own: Sequence[Level] = ()
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    log: Callable[[str], None] = lambda line: None
    makers: Callable[..., Iterator[Any]] = map  # which label the levels, a lot at a time


@dataclass(frozen=True)
class Lessons:
    """`held` examples are of other levels. Levels too `large` for exact labels are bootstrapped."""

    examples: list[Example]
    held: list[Example]
    large: list[Level]


def train(how: Training, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each network's file as soon as it is trained. The heuristics share their lessons."""
    lessons = None
    for name in names:
        if name == MOVES:
            network: nn.Module = train_moves(how)
        else:
            lessons = lessons or prepare(how)
            network = train_heuristic(how, cast(Architecture, name), lessons)
        yield weights_name(how.domain, name), saved(network)


def prepare(how: Training) -> Lessons:
    exact = min(how.largest, 11) if how.domain is Domain.SOKOBAN else how.largest
    lots = [
        Lot(min(_LOT, how.levels - k), (), (how.seed, 0, k)) for k in range(0, how.levels, _LOT)
    ]
    lots += [Lot(0, how.own[k : k + _LOT], (how.seed, 1, k)) for k in range(0, len(how.own), _LOT)]
    made = how.makers(partial(labelled, how.domain, (min(7, exact), exact)), lots)
    lessons, total = Lessons([], [], []), how.levels + len(how.own)
    for number, (level, found) in enumerate(chain.from_iterable(made), 1):
        (lessons.held if number % 50 == 2 else lessons.examples).extend(found)
        lessons.large.extend([] if found else [level])
        if number % max(1, total // 5) == 0:
            how.log(f"labelled {number:,} of {total:,} levels")
    if not lessons.examples:
        raise InputError("No level is small enough to label exactly. Let some be generated.")
    return lessons


def _descend(
    network: nn.Module,
    steps: int,
    loss_at: Callable[[int], Tensor],
    after: Callable[[int, float], None],
) -> None:
    """Take AdamW's steps, with a rate that warms up and then falls to nothing."""
    optimiser = torch.optim.AdamW(
        network.parameters(), _RATE, (0.9, 0.98), weight_decay=0.02, fused=True
    )
    torch.set_flush_denormal(True)  # sharp attention makes tiny numbers, which are slow
    losses = []
    for step in range(1, steps + 1):
        rate = _RATE * min(step / (1 + steps / 30), 1, 1.5 * (1 - (step - 1) / steps))
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        (loss := loss_at(step)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.detach())
        if step % math.ceil(steps / _LOGS) == 0 or step == steps:
            after(step, float(torch.stack(losses).mean()))
            losses.clear()
    torch.set_flush_denormal(False)


def _fresh(how: Training, name: str) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(how.seed)
        return untrained(how.domain, name, how.width).to(how.device)


def train_heuristic(how: Training, architecture: Architecture, lessons: Lessons) -> Heuristic:
    """Bootstrapping rounds are spread over the second half of the steps."""
    network = _fresh(how, architecture)
    assert isinstance(network, Heuristic)
    rng, draws = np.random.default_rng(how.seed), torch.Generator(how.device).manual_seed(how.seed)
    examples, far = list(lessons.examples), 300.0 if how.domain is Domain.SOKOBAN else 20_000.0
    stream = batches(examples, _SCENES, rng)
    rounds = {round(how.steps * (0.5 + k / how.rounds / 2)): k for k in range(how.rounds)}

    def tried(source: Iterator[tuple[np.ndarray, np.ndarray, int]]) -> tuple[Tensor, Tensor]:
        codes, labels, neighbours = next(source)
        truth = torch.from_numpy(labels).to(how.device).flatten(1)
        return network(torch.from_numpy(codes).to(how.device), neighbours).view_as(truth), truth

    def loss_at(step: int) -> Tensor:
        nonlocal stream
        if step in rounds:
            examples.extend(
                _bootstrap(how, architecture, network, lessons.large, rounds[step], rng)
            )
            stream = batches(examples, _SCENES, rng)
        return LOSSES[how.loss](*tried(stream), far, draws)

    def after(step: int, loss: float) -> None:
        held = batches(lessons.held or examples, _SCENES, np.random.default_rng(0))
        with torch.no_grad():
            found = [tried(held) for _ in range(min(20, 1 + how.steps // 50))]
        order = torch.cat(
            [seems[truly > 0] for seems, truly in (pairs(*each, draws) for each in found)]
        )
        errors = torch.cat([(values - truth)[truth.isfinite()] for values, truth in found])
        how.log(
            f"{architecture}: step {step:,}, loss {loss:.4f}, in order "
            f"{(order > 0).float().mean():.1%}, error {errors.abs().median():.2f} moves"
        )

    _descend(network, how.steps, loss_at, after)
    return network.cpu().eval()


def _bootstrap(
    how: Training,
    architecture: Architecture,
    network: Heuristic,
    large: list[Level],
    done: int,
    rng: np.random.Generator,
) -> list[Example]:
    """Search larger levels with the network as it is, and learn from the plans that it finds."""
    side = how.largest - (how.rounds - 1 - done) * 2
    count = min(_BOOTSTRAP_LEVELS, how.levels)
    levels = [*islice(varied(how.domain, (max(7, side - 1), max(7, side)), rng), count)]
    levels += [large[k] for k in rng.permutation(len(large))[:_BOOTSTRAP_LEVELS]]
    shelf = Shelf({weights_name(how.domain, architecture): network})
    found, solved = list[Example](), 0
    for level in (each for each in levels if each.domain is how.domain):
        budget = Budget(iterations=_BOOTSTRAP_EXPANSIONS)
        if (
            outcome := solve(level, Method(architecture, "weighted"), budget, shelf).outcome
        ).solved:
            found, solved = found + plan_examples(level, outcome.moves), solved + 1
    how.log(f"{architecture}: bootstrapping solved {solved} of {len(levels)} levels")
    return found * 4  # they are few, so each is drawn more often


def train_moves(how: Training) -> Expansion:
    """Learn from random walks. A move is shown as the player's surroundings, before and after."""
    network = _fresh(replace(how, width=32), MOVES)
    assert isinstance(network, Expansion)
    rng, shown, left = np.random.default_rng(how.seed), [], []
    for level in islice(varied(how.domain, (6, 10), rng), min(how.levels, _MOVE_LEVELS) or 1):
        moves = Moves(Board.of(crowded(level, rng)))
        for state in islice(moves.wander(rng, 24), 0, None, 2):
            players, after = moves.players(state[None]), moves.outcomes(state)
            shown.append(moves.windows(moves.codes(state[None]), players, WALL)[0])
            left.append(moves.windows(after, players.repeat(len(after)), 0))
    codes, bits = (
        torch.from_numpy(np.stack(shown)).to(how.device),
        torch.tensor(CHANGING).to(how.device),
    )
    targets = torch.from_numpy(np.stack(left)).to(how.device).permute(0, 2, 3, 1)
    steps = min(how.steps, _MOVE_STEPS)
    draws = torch.from_numpy(rng.integers(len(codes), size=(steps, _SCENES))).to(how.device)

    def loss_at(step: int) -> Tensor:
        rows = draws[step - 1]
        truth = (targets[rows, ..., None] & bits > 0).float()
        each = functional.binary_cross_entropy_with_logits(
            network(codes[rows]), truth, reduction="none"
        )
        return each.sum() / len(rows)

    _descend(
        network, steps, loss_at, lambda s, loss: how.log(f"moves: step {s:,}, loss {loss:.4f}")
    )
    return network.cpu().eval()


def crowded(level: Level, rng: np.random.Generator) -> Level:
    """Scatter walls, goals and boxes at random, so that every kind of surroundings comes up."""
    walls = (
        level.walls if rng.random() < 0.4 else rng.random(level.walls.shape) < rng.uniform(0, 0.5)
    )
    floor = [(row, column) for row, column in rng.permutation(np.argwhere(~walls)).tolist()]
    count = int(rng.integers(2, max(3, min(len(floor) // 2, 16))))
    if len(floor) < 2 * count:
        return level
    goals = tuple(floor[k] for k in rng.permutation(len(floor))[:count])
    if level.domain is Domain.AGENTS:
        return Level(walls, tuple(floor[:count]), goals)
    if level.boxes:
        return Level(walls, (floor[0],), goals, tuple(floor[1 : count + 1]))
    return Level(walls, (floor[0],), goals, (), 8)
