"""Behavioural cloning: a regression from the states of past flights to their actions."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.distributions import Normal

from core.trajectories.imitation.world import Expert, World, descend, layers

ROUNDS, _UPDATES, _BATCH = 10, 200, 256


class Actor(nn.Module):
    """A Gaussian policy over the steps along, across and up."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self.world, self.mean = world, layers(world.inputs, 3)
        self.log_spread = nn.Parameter(torch.full((3,), -1.0))

    def forward(self, seen: Tensor) -> Normal:
        return Normal(self.mean(seen), self.log_spread.exp(), validate_args=False)

    def usual(self, states: Tensor) -> Tensor:
        actions: Tensor = self.mean(self.world.seen(states))
        return actions

    def sampled(self, states: Tensor, noisy: Tensor | bool = True) -> Tensor:
        actions = self.usual(states)
        return actions + noisy * torch.randn_like(actions) * self.log_spread.exp()


def clone(actor: Actor, expert: Expert, rounds: int = ROUNDS) -> Iterator[None]:
    """Maximise the likelihood of the flown actions. Yield after each round."""
    optimiser = torch.optim.Adam(actor.parameters(), 3e-3, fused=True)
    rate = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, rounds * _UPDATES)
    for _ in range(rounds):
        for _ in range(_UPDATES):
            states, actions = expert.sample(_BATCH)
            descend(optimiser, -actor(actor.world.seen(states)).log_prob(actions).mean())
            rate.step()
        yield
