"""Apprenticeship learning (Abbeel and Ng): a linear reward over places, and a DQN that earns it."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.optimize import nnls
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss

from core.arrays import Floats
from core.trajectories.imitation.world import STEPS, Expert, World, descend, layers

ROUNDS, _TARGETS, _UPDATES, _BATCH, _FLIGHTS = 24, 20, 8, 128, 64
_TURNS = 0, 6, -6, 14, -14, 25, -25, 40, -40, 60, -60, 90, -90, 130, -130, 180  # off the goal
_BASES = 24, 12
_RATE, _TOLL, _EXPLORE, _MEMORY = 3e-3, 0.2, 0.2, 40_000


class Apprentice(nn.Module):
    """`values` rates turns, and `profile` gives the length of a step and the altitude, by place."""

    turns: Tensor

    def __init__(self, world: World) -> None:
        super().__init__()
        self.world = world
        self.values, self.profile = layers(world.inputs, len(_TURNS)), layers(world.inputs, 2)
        self.register_buffer("turns", torch.tensor(_TURNS).deg2rad(), persistent=False)

    def seen(self, states: Tensor) -> Tensor:
        """The policy is in two dimensions, so every state is seen at one altitude."""
        level = self.world.middle[2].expand_as(states[..., :1])
        return self.world.seen(torch.cat([states[..., :2], level, states[..., 3:]], -1))

    def options(self, states: Tensor) -> Tensor:
        """Return the action of each turn."""
        away = self.world.goal[:2] - states[:, :2]
        course = torch.atan2(away[:, 1], away[:, 0])[:, None] + self.turns
        length = self.profile(self.seen(states))[:, :1].clamp(0.4, 2)
        level = torch.stack([length * course.cos(), length * course.sin()], -1)
        return torch.cat([level, torch.zeros_like(level[..., :1])], -1)

    def taking(self, states: Tensor, turns: Tensor) -> Tensor:
        world, actions = self.world, self.options(states)[torch.arange(len(states)), turns]
        after = world.step(states, actions)[0]
        altitude = world.middle[2] + self.profile(self.seen(after))[:, 1] * world.size[2]
        near = (after[:, :2] - world.goal[:2]).norm(dim=-1) < world.reach_m
        climb_m = torch.where(near, world.goal[2], altitude) - states[:, 2]
        actions[:, 2] = climb_m / world.step_m[2]
        return actions

    def usual(self, states: Tensor) -> Tensor:
        return self.taking(states, self.values(self.seen(states)).argmax(-1))

    def direct(self, states: Tensor) -> Tensor:
        return self.taking(states, torch.zeros_like(states[:, 0], dtype=torch.long))

    def exploring(self, states: Tensor) -> Tensor:
        best = self.values(self.seen(states)).argmax(-1)
        any_turn = torch.randint_like(best, len(_TURNS))
        return self.taking(
            states, torch.where(torch.rand_like(states[:, 0]) < _EXPLORE, any_turn, best)
        )


class Reward:
    """A weighted sum of bumps on a grid over the flights, less a toll so that arriving pays."""

    def __init__(self, expert: Expert) -> None:
        place = expert.states[:, :2]
        low, high = place.amin(0), place.amax(0)
        margin = 2 * expert.world.step_m[0]
        shares = [torch.linspace(0, 1, count).to(place) for count in _BASES]
        self.axes = [low[k] - margin + shares[k] * (high[k] - low[k] + 2 * margin) for k in (0, 1)]
        self.weights = torch.zeros(_BASES).to(place)

    def bumps(self, states: Tensor) -> list[Tensor]:
        spaced = ((states[..., k, None] - a) / (a[1] - a[0]) for k, a in enumerate(self.axes))
        return [(-each.square()).exp() for each in spaced]

    def __call__(self, states: Tensor) -> Tensor:
        along, across = self.bumps(states)
        return ((along @ self.weights) * across).sum(-1)

    def expectation(self, states: Tensor, flights: int) -> Floats:
        along, across = self.bumps(states)
        return (along.T @ across / flights).flatten().cpu().double().numpy()


def widest_margin(gaps: Floats) -> Floats:
    """Solve the quadratic program: the shortest w with gaps @ w >= 1, scaled to length 1.

    It points at the nearest point of the gaps' convex hull, which its dual finds.
    """
    scale = np.abs(gaps).max() or 1
    shares = nnls(np.vstack([gaps.T / scale, np.ones(len(gaps))]), np.eye(gaps.shape[1] + 1)[-1])[0]
    return np.asarray((nearest := shares @ gaps) / (np.linalg.norm(nearest) or 1))


def apprentice(learner: Apprentice, reward: Reward, expert: Expert, rounds: int) -> Iterator[None]:
    """Take turns at the reward that best tells the flights from all policies, and its policy."""
    world, flights = learner.world, len(expert.paths)
    _fit_profile(learner, expert)
    dwell = expert.paths[:, -1, -1].mean() / float(world.step_s) / expert.paths.shape[1]
    wanted, gaps = dwell * reward.expectation(expert.states, flights), list[Floats]()
    optimiser = torch.optim.Adam(learner.values.parameters(), _RATE, fused=True)
    memory = expert.sample(_MEMORY // 8)[0]
    memory[:, :2] += 1.5 * world.step_m[0] * torch.randn_like(memory[:, :2])
    kept = len(memory)
    for _ in range(rounds):
        flown = world.fly(learner.usual if gaps else learner.direct, expert.by_flight[:_FLIGHTS, 0])
        gaps.append(
            wanted - reward.expectation(flown.states[:-1][flown.flying], len(flown.arrived))
        )
        reward.weights = torch.tensor(widest_margin(np.array(gaps))).view(_BASES).to(world.goal)
        reward.weights /= reward(expert.states).abs().max().clamp(min=1e-6)
        for target in range(_TARGETS):
            if target % 10 == 0:
                flown = world.fly(learner.exploring, expert.starts(_FLIGHTS))
                more = torch.cat([memory[kept:], flown.states[:-1][flown.flying]])
                memory = torch.cat([memory[:kept], more[-_MEMORY:]])
            rows = torch.randint(len(memory), (_UPDATES, _BATCH), device=memory.device)
            optimiser.param_groups[0]["lr"] = _RATE * (1 - target / _TARGETS)
            targets = _targets(learner, reward, memory[rows.flatten()]).chunk(_UPDATES)
            for seen, values in zip(learner.seen(memory[rows]), targets, strict=True):
                descend(optimiser, smooth_l1_loss(learner.values(seen), values))
        yield


@torch.no_grad()
def _targets(learner: Apprentice, reward: Reward, states: Tensor) -> Tensor:
    """Bellman's targets for every turn, shaped by the distance to go, which changes no policy."""
    world, options = learner.world, learner.options(states)
    after = world.step(states[:, None].expand(-1, len(_TURNS), -1), options)[0]
    far, further = ((s[..., :2] - world.goal[:2]).norm(dim=-1) for s in (states[:, None], after))
    earned = (
        (reward(after).clamp(max=1) - 1) / 2
        - _TOLL
        + (0.5 + _TOLL) * (far - further) / world.step_m[0]
    )
    later = learner.values(learner.seen(after)).amax(-1) * (further > world.reach_m)
    found: Tensor = earned / 4 + (1 - 1 / STEPS) * later
    return found


def _fit_profile(learner: Apprentice, expert: Expert) -> None:
    world = learner.world
    optimiser = torch.optim.Adam(learner.profile.parameters(), _RATE, fused=True)
    for _ in range(800):
        states, actions = expert.sample(256)
        altitude = (states[:, 2] - world.middle[2]) / world.size[2]
        states[:, :2] += 0.3 * world.step_m[0] * torch.randn_like(states[:, :2])
        wanted = torch.stack([actions[:, :2].norm(dim=-1), altitude], -1)
        descend(optimiser, (learner.profile(learner.seen(states)) - wanted).square().mean())
