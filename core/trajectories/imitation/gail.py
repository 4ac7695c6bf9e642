"""Generative adversarial imitation (Ho and Ermon), with trust-region steps (Schulman et al.)."""

from collections.abc import Callable, Iterator
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.distributions import kl_divergence
from torch.nn.functional import softplus
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from core.trajectories.imitation.cloning import Actor
from core.trajectories.imitation.world import Expert, Rollouts, World, descend, layers

ROUNDS, _ITERATIONS, _FLIGHTS, _BATCH = 24, 10, 96, 512
_DISCOUNT, _TRACE = 0.99, 0.9
_MOST_KL, _DAMPING, _CONJUGATE_STEPS = 0.005, 0.1, 10
_ENTROPY = 1e-3
_JUDGE_STEPS, _JUDGE_RATE = 12, 1e-3
_BOLDER, _LATEST = 0.35, 0.03  # the logarithm of how much more it explores than cloning found


class Discriminator(nn.Module):
    """Its output is the log-odds that a step was really flown, which is also the reward."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self.odds = layers(world.inputs + 3, 1)

    def forward(self, seen: Tensor, actions: Tensor) -> Tensor:
        found: Tensor = self.odds(torch.cat([seen, actions], -1))[..., 0]
        return found


def imitate(kept: Actor, judge: Discriminator, expert: Expert, rounds: int) -> Iterator[None]:
    """Improve a cloned policy, and yield after each round.

    The two sides chase each other in circles, so what is `kept` is a running mean of the weights.
    """
    world, actor = kept.world, deepcopy(kept)
    actor.log_spread.data += _BOLDER
    critic = layers(world.inputs, 1).to(world.goal.device)
    judging = torch.optim.Adam(judge.parameters(), _JUDGE_RATE, fused=True)
    valuing = torch.optim.Adam(critic.parameters(), 3e-3, fused=True)
    for iteration in range(rounds * _ITERATIONS):
        flown = world.fly(actor.sampled, expert.starts(_FLIGHTS))
        seen, actions = world.seen(flown.states[:-1][flown.flying]), flown.actions[flown.flying]
        for _ in range(_JUDGE_STEPS):
            rows = torch.randint(len(seen), (_BATCH,), device=seen.device)
            states, real = expert.sample(_BATCH)
            # The same noise on both sides, or the policy's own would give it away.
            real = real + torch.randn_like(real) * actor.log_spread.detach().exp()
            loss = softplus(-judge(world.seen(states), real)) + softplus(
                judge(seen[rows], actions[rows])
            )
            descend(judging, loss.mean())
        with torch.no_grad():
            values = critic(seen)[:, 0]
            advantages = _advantages(flown, judge(seen, actions).clamp(-5, 5), values)
        for rows in torch.randperm(len(seen), device=seen.device).chunk(8):
            wanted = values[rows] + advantages[rows]
            descend(valuing, (critic(seen[rows])[:, 0] - wanted).square().mean())
        if iteration >= 3:  # the first rewards and values are noise
            shrinking = 1 - 0.9 * iteration / (rounds * _ITERATIONS)
            trust_region_step(actor, seen, actions, advantages, _MOST_KL * shrinking)
        for mean, weights in zip(kept.parameters(), actor.parameters(), strict=True):
            mean.data.lerp_(weights.data, _LATEST)
        if (iteration + 1) % _ITERATIONS == 0:
            yield


def _advantages(flown: Rollouts, rewards: Tensor, values: Tensor) -> Tensor:
    """Generalised advantage estimation. After arrival there is no reward and no value."""
    reward, value = (
        torch.zeros_like(flown.flying, dtype=each.dtype).masked_scatter(flown.flying, each)
        for each in (rewards, values)
    )
    later = torch.cat([value[1:], value[-1:] * ~flown.arrived])
    found = reward + _DISCOUNT * later - value
    for step in reversed(range(len(found) - 1)):
        found[step] += _DISCOUNT * _TRACE * found[step + 1]
    return found[flown.flying]


def trust_region_step(
    actor: Actor, seen: Tensor, actions: Tensor, advantages: Tensor, most_kl: float
) -> None:
    """Take the largest natural-gradient step that gains and keeps within the divergence."""
    weights = list(actor.parameters())
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    with torch.no_grad():
        old, old_few = actor(seen), actor(seen[::5])
        before = old.log_prob(actions).sum(-1)

    def gain() -> Tensor:
        new = actor(seen)
        ratio = (new.log_prob(actions).sum(-1) - before).exp()
        found: Tensor = (ratio * advantages).mean() + _ENTROPY * new.entropy().mean()
        return found

    def slope(of: Tensor, again: bool = False) -> Tensor:
        return parameters_to_vector(
            each.contiguous()
            for each in torch.autograd.grad(of, weights, create_graph=again, retain_graph=True)
        )

    drift = slope(kl_divergence(old_few, actor(seen[::5])).sum(-1).mean(), again=True)

    def curvature(vector: Tensor) -> Tensor:
        return slope(drift @ vector) + _DAMPING * vector

    direction = _solved(curvature, slope(now := gain()))
    step = direction * (2 * most_kl / (direction @ curvature(direction) + 1e-12)).sqrt()
    with torch.no_grad():
        start = parameters_to_vector(weights)
        for halving in range(8):
            vector_to_parameters(start + step / 2**halving, weights)
            if gain() > now and kl_divergence(old, actor(seen)).sum(-1).mean() <= most_kl:
                return
        vector_to_parameters(start, weights)


def _solved(times: Callable[[Tensor], Tensor], wanted: Tensor) -> Tensor:
    """Solve times(x) = wanted, by conjugate gradients."""
    found, residual, direction = torch.zeros_like(wanted), wanted, wanted
    for _ in range(_CONJUGATE_STEPS):
        product, size = times(direction), residual @ residual
        length = size / (direction @ product + 1e-20)
        found, residual = found + length * direction, residual - length * product
        direction = residual + (residual @ residual) / (size + 1e-20) * direction
    return found
