"""Trains one method's policies: one for each route, or one for all."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from core.arrays import Floats, Ints
from core.trajectories.clues import Comparer
from core.trajectories.imitation import apprentice, cloning, gail
from core.trajectories.imitation.flying import untrained
from core.trajectories.imitation.policies import Imitator, Policy
from core.trajectories.imitation.world import Expert
from core.trajectories.records import CLONING, GAIL, SINGLE
from core.trajectories.track import HOUR

_MOST_FACTS, _MOST_FLIGHTS = 6, 1000
_GRID = 64, 40


@dataclass(frozen=True)
class Training:
    """`effort` multiplies the rounds. `report` hears of each round, and may raise to stop."""

    device: torch.device
    seed: int = 0
    effort: float = 1.0
    report: Callable[[str], None] = lambda doing: None

    def rounds(self, usual: int) -> int:
        return max(1, round(self.effort * usual))


def train(name: str, comparer: Comparer, how: Training) -> Imitator:
    """Facts choose between the routes' policies. A single policy is told the numbers among them."""
    method, labels = name.removesuffix(SINGLE), comparer.routes.labels
    facts = [n for n in comparer.numbers if n != HOUR][: _MOST_FACTS * (method != name)]
    groups = [np.flatnonzero(labels == r) for r in np.unique(labels)]
    groups = groups if method == name else [np.arange(len(labels))]
    policies = []
    for number, rows in enumerate(groups, 1):
        doing = f"Training {name}" + f", policy {number} of {len(groups)}" * (len(groups) > 1)
        with torch.random.fork_rng([how.device] * (how.device.type == "cuda")):
            torch.manual_seed(how.seed)
            policies.append(_policy(method, comparer, rows[-_MOST_FLIGHTS:], facts, how, doing))
    return Imitator(method, len(labels), policies)


def _policy(
    method: str, comparer: Comparer, rows: Ints, facts: list[str], how: Training, doing: str
) -> Policy:
    """Keep the round that flies the training flights best. GAIL's first half is still cloning's."""
    began, paths = time.monotonic(), comparer.history.paths[rows]
    told = np.array([comparer.numbers[name][rows] for name in facts]).reshape(-1, len(rows)).T
    network = untrained(method, len(facts))
    network.world.shape_to(paths, told, np.random.default_rng(how.seed))
    expert = Expert(network.to(how.device).world, paths, told)
    rounds, total, reward = _course(method, network, expert, how)
    curve, early = list[float](), total // 2 * (method == GAIL)
    for number, _ in enumerate(rounds, 1):
        curve.append(expert.error_m(network.usual))
        if number > early and curve[-1] <= min(curve[early:]):
            kept = number
            tensors = {k: v.cpu().numpy().copy() for k, v in network.state_dict().items()}
            mapped = _mapped(reward, expert) if reward else np.zeros((0, 0, 3))
        how.report(f"{doing}: round {number} of {total}, {curve[-1] / 1000:.1f} km off its flights")
    ids = [comparer.history.ids[row] for row in rows]
    return Policy(ids, facts, tensors, curve, kept, mapped, time.monotonic() - began)


def _course(
    method: str, network: cloning.Actor | apprentice.Apprentice, expert: Expert, how: Training
) -> tuple[Iterator[None], int, Callable[[Tensor], Tensor] | None]:
    """Return the rounds of a method, their number, and the reward that they learn."""
    if isinstance(network, apprentice.Apprentice):
        reward, total = apprentice.Reward(expert), how.rounds(apprentice.ROUNDS)
        return apprentice.apprentice(network, reward, expert, total), total, reward
    cloned = cloning.clone(network, expert, total := how.rounds(cloning.ROUNDS))
    if method == CLONING:
        return cloned, total, None
    for _ in cloned:
        how.report("Cloning a policy for GAIL to begin with")
    judge, total = gail.Discriminator(expert.world).to(how.device), how.rounds(gail.ROUNDS)

    def judged(states: Tensor) -> Tensor:
        found: Tensor = judge(expert.world.seen(states), network.usual(states))
        return found

    return gail.imitate(network, judge, expert, total), total, judged


@torch.no_grad()
def _mapped(reward: Callable[[Tensor], Tensor], expert: Expert) -> Floats:
    """Rate a grid of places, each in the state of the nearest flown point.

    Over a step away from all flights a reward is a guess, so those places get the lowest.
    """
    some = expert.states[:: max(1, len(expert.states) // 4000)]
    low, high = some[:, :2].amin(0), some[:, :2].amax(0)
    axes = [torch.linspace(-0.05, 1.05, count).to(some) for count in _GRID]
    place = low + torch.cartesian_prod(*axes) * (high - low)
    apart_m, nearest = torch.cdist(place, some[:, :2]).min(1)
    states = some[nearest]
    states[:, :2] = place
    rated = reward(states)
    rated[apart_m > expert.world.step_m[0]] = rated.min()
    return torch.cat([place, rated[:, None]], 1).view(*_GRID, 3).cpu().double().numpy()
