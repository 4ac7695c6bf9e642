"""The batched environment that all policies fly in, and the flights that they imitate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import Floats
from core.trajectories.track import ALTITUDE, TIME, at_times, evenly, metres_flown
from core.trajectories.warping import distances_m

STEPS = 64  # of a usual flight
_LOW_M = 900  # above the end of the flights: a higher aircraft passes over it
_WAVES = 48

# From states, which are metres and then the flight's facts, to actions in usual steps.
Act = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Rollouts:
    """By step and flight. `states` has one step more. A flight that has arrived stays there."""

    states: Tensor
    actions: Tensor
    flying: Tensor
    arrived: Tensor


class World(nn.Module):
    """A state moves by its action each `step_s`, until it is low and near the `goal`."""

    origin: Tensor
    goal: Tensor
    reach_m: Tensor
    step_s: Tensor
    step_m: Tensor
    horizon: Tensor
    middle: Tensor
    size: Tensor
    waves: Tensor

    def __init__(self, facts: int) -> None:
        super().__init__()
        shapes: dict[str, tuple[int, ...]] = {
            "origin": (3,),
            "goal": (3,),
            "reach_m": (),
            "step_s": (),
            "step_m": (3,),
            "horizon": (),
        }
        shapes |= {"middle": (3 + facts,), "size": (3 + facts,)}
        for name, shape in (shapes | {"waves": (3, _WAVES)}).items():
            self.register_buffer(name, torch.zeros(shape))
        self.inputs = 3 + facts + 2 * _WAVES

    def shape_to(self, paths: Floats, facts: Floats, rng: np.random.Generator) -> None:
        step_s, goal = np.median(paths[:, -1, TIME]) / STEPS, np.median(paths[:, -1, :3], axis=0)
        step_m = np.median([metres_flown(path)[-1] for path in paths]) / STEPS
        ends_m = np.quantile(np.linalg.norm(paths[:, -1, :2] - goal[:2], axis=1), 0.9)
        half_m, high_m = step_m * STEPS / 2, max(3000, float(np.ptp(paths[..., ALTITUDE])))
        values = {
            "origin": np.median(paths[:, 0, :3], axis=0),
            "goal": goal,
            "reach_m": ends_m + step_m / 2,
            "step_s": step_s,
            "step_m": [step_m, step_m, 4 * high_m / STEPS],
            "horizon": 1.3 * paths[:, -1, TIME].max() / step_s + 10,
            "middle": [*paths[..., :3].mean(axis=(0, 1)), *np.nanmean(facts, axis=0)],
            "size": [half_m, half_m, high_m / 2, *(3 * np.nanstd(facts, axis=0) + 1e-9)],
            "waves": rng.normal(size=(3, _WAVES))
            * np.geomspace(2, 24, _WAVES)
            * [[1], [1], [0.15]],
        }
        for name, value in values.items():
            self.get_buffer(name).copy_(torch.tensor(np.asarray(value)))

    def seen(self, states: Tensor) -> Tensor:
        """Describe states by waves of many lengths, so that a small network tells places apart."""
        scaled = ((states - self.middle) / self.size).nan_to_num()
        phases = scaled[..., :3] @ self.waves
        return torch.cat([scaled, phases.sin(), phases.cos()], -1)

    def step(self, states: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Return the next states, and which of them have arrived."""
        place = states[..., :3] + actions.clamp(-3, 3) * self.step_m
        away = place - self.goal
        arrived = (away[..., :2].norm(dim=-1) < self.reach_m) & (away[..., 2] < _LOW_M)
        return torch.cat([place, states[..., 3:]], -1), arrived

    @torch.no_grad()
    def fly(self, act: Act, states: Tensor) -> Rollouts:
        trail, taken, flying = [states], [], [torch.ones_like(states[:, 0], dtype=torch.bool)]
        for step in range(min(int(self.horizon), 3 * STEPS)):
            taken.append(act(trail[-1]))
            after, arrived = self.step(trail[-1], taken[-1])
            trail.append(torch.where(flying[-1][:, None], after, trail[-1]))
            flying.append(flying[-1] & ~arrived)
            if step % 8 == 7 and not flying[-1].any():  # asking makes a GPU wait
                break
        return Rollouts(
            torch.stack(trail), torch.stack(taken), torch.stack(flying[:-1]), ~flying[-1]
        )

    def paths(self, flown: Rollouts, count: int) -> Floats:
        """Return paths on the chart. One that never arrives is kept as it was flown."""
        states, goal = flown.states[..., :3].cpu().double().numpy(), self.goal.cpu().numpy()
        found, step_s = [], float(self.step_s)
        ends = zip(flown.flying.sum(0).tolist(), flown.arrived.tolist(), strict=True)
        for k, (steps, arrived) in enumerate(ends):
            path = np.c_[states[: steps + 1, k], step_s * np.arange(steps + 1)]
            if arrived:
                last, left = np.diff(metres_flown(np.vstack([path[-2:, :3], goal])))
                end_s = path[-1, TIME] + step_s * min(1, left / (last + 1)) + 1
                path = np.vstack([path, [*goal, end_s]])
            found.append(evenly(path, count))
        return np.array(found)


class Expert:
    """The flights to imitate, as states and actions."""

    def __init__(self, world: World, paths: Floats, facts: Floats) -> None:
        later = np.array([at_times(path, path[:, TIME] + float(world.step_s)) for path in paths])
        states = np.concatenate([paths[..., :3], facts[:, None].repeat(paths.shape[1], 1)], -1)
        self.world, self.paths = world, paths
        self.by_flight = torch.tensor(states).to(world.goal)
        self.states = self.by_flight.flatten(0, 1)
        self.actions = (
            torch.tensor(later - paths)[..., :3].flatten(0, 1).to(world.goal) / world.step_m
        )

    def sample(self, count: int) -> tuple[Tensor, Tensor]:
        rows = torch.randint(len(self.states), (count,), device=self.states.device)
        return self.states[rows], self.actions[rows]

    def starts(self, count: int) -> Tensor:
        """Draw half at take-off, and half on the way."""
        flights, points, _ = self.by_flight.shape
        at = torch.randint(int(0.9 * points), (count,)) * (torch.arange(count) % 2)
        return self.by_flight[torch.randint(flights, (count,)), at]

    def error_m(self, act: Act) -> float:
        """Return the mean DTW error on some of these flights, from take-off and part-way."""
        rows = np.unique(np.linspace(0, len(self.paths) - 1, 24).astype(int))
        cuts = [round(share * (self.paths.shape[1] - 1)) for share in (0, 0.2, 0.5, 0.7)]
        flown = self.world.fly(act, self.by_flight[rows][:, cuts].flatten(0, 1))
        truths = (evenly(self.paths[row, cut:], 2 * STEPS) for row in rows for cut in cuts)
        both = zip(self.world.paths(flown, 2 * STEPS), truths, strict=True)
        return float(np.mean([distances_m(path[None], truth[None]) for path, truth in both]))


def layers(inputs: int, outputs: int, hidden: int = 64) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, hidden),
        nn.Tanh(),
        nn.Linear(hidden, hidden),
        nn.Tanh(),
        nn.Linear(hidden, outputs),
    )


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
