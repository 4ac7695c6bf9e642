"""Trains the three networks on generated flights.

The policy learns by REINFORCE, from the true cost of the flights that it tries. The proposer and
the heuristic learn from flights that were solved.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from core.errors import InputError
from core.flight.enroute.examples import Example, examples
from core.flight.enroute.networks import WEIGHTS, Networks

_WEATHERS = 6  # of each flight
_STARTS, _TRIES, _NODES = 48, 6, 1024  # in a step: starts, flights from each, and solved nodes
_CHOICES = 16  # legs out of a node, at most
_QUANTILE = 0.45  # under a half, since a heuristic that overestimates loses the best route
_RATE, _CURIOSITY, _REPORTS = 5e-3, 0.02, 10


@dataclass(frozen=True)
class Training:
    flights: int
    steps: int
    seed: int


@dataclass(frozen=True)
class Progress:
    """Excess minutes of whole flights that are never trained on, and the heuristic's mean error."""

    step: int
    policy: float
    proposer: float
    nowcast: float
    perfect: float
    heuristic: float


class _Flights:
    """Examples joined into one graph, whose nodes each have a row of legs."""

    def __init__(self, some: Sequence[Example], device: torch.device) -> None:
        nodes, legs = (
            np.cumsum([0, *(len(getattr(e, part)) for e in some)]) for part in ("nodes", "end")
        )

        def joined(parts: Sequence[np.typing.NDArray[np.generic]]) -> Tensor:
            return torch.from_numpy(np.concatenate(parts)).to(device)

        self.data = {
            f.name: joined([getattr(e, f.name) for e in some]) for f in fields(Example)[2:]
        }
        self.first = joined([e.first[:-1] + k for e, k in zip(some, legs, strict=False)])
        self.count = joined([np.diff(e.first) for e in some])
        self.end = joined([e.end + k for e, k in zip(some, nodes, strict=False)])
        self.origins, self.inner = joined([nodes[:-1]]), self.count.nonzero()[:, 0]
        self._places = torch.arange(_CHOICES, device=device)

    def choices(self, node: Tensor) -> tuple[Tensor, Tensor]:
        """Return each node's legs, thinned evenly if there are too many, and which are padding."""
        count = self.count[node, None].clamp(min=1)
        taken = (self._places * count.clamp(min=_CHOICES) // _CHOICES).minimum(count - 1)
        return (self.first[node, None] + taken).clamp(max=len(self.end) - 1), self._places >= count

    def flown(
        self, network: nn.Module | None, node: Tensor, rng: torch.Generator | None
    ) -> list[Tensor]:
        """Fly to the end, by chance if there is a generator, and by the nowcast without a network.

        Return by step: what each leg lost against perfect information, its log chance, and the
        entropy of the choice.
        """
        steps, data = [], self.data
        while (flying := self.count[node] > 0).any():
            legs, padding = self.choices(node)
            score = network(data["legs"][legs]) if network else -data["expected"][legs]
            logs = score.masked_fill(padding, -1e9).log_softmax(1)
            taken = (
                torch.multinomial(logs.exp(), 1, generator=rng)
                if rng
                else logs.argmax(1, keepdim=True)
            )
            leg = legs.gather(1, taken)[:, 0]
            lost = data["true"][leg] + data["true_to_go"][self.end[leg]] - data["true_to_go"][node]
            parts = lost, logs.gather(1, taken)[:, 0], -(logs.exp() * logs).sum(1)
            steps.append(torch.stack(parts).where(flying, 0))
            node = self.end[leg].where(flying, node)
        return list(torch.stack(steps, 1))

    def drawn(self, among: Tensor, count: int, rng: torch.Generator) -> Tensor:
        return among[torch.randint(len(among), (count,), generator=rng, device=among.device)]


def train(
    training: Training, folder: Path, device: torch.device, makers: Executor
) -> Iterator[Progress]:
    """Write the weights after each tenth of the steps. A fifth more flights are for the test."""
    held = max(1, training.flights // 5)
    seeds = [(training.seed, k) for k in range(held + training.flights)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose another folder.") from None
    made = [each for some in makers.map(partial(examples, count=_WEATHERS), seeds) for each in some]
    yield from fit(made[held * _WEATHERS :], made[: held * _WEATHERS], training, folder, device)


def fit(
    seen: Sequence[Example],
    unseen: Sequence[Example],
    training: Training,
    folder: Path,
    device: torch.device,
) -> Iterator[Progress]:
    flights, tests = _Flights(seen, device), _Flights(unseen, device)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(training.seed)
        networks = Networks().to(device)
    rng = torch.Generator(device).manual_seed(training.seed)
    optimiser = torch.optim.Adam(networks.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, training.steps)
    for step in range(1, training.steps + 1):
        curiosity = _CURIOSITY * (1 - step / training.steps)
        loss = _policy_loss(networks, flights, curiosity, rng) + _solved_loss(
            networks, flights, rng
        )
        optimiser.zero_grad()
        loss.backward()
        for network in networks.children():
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if step % max(1, training.steps // _REPORTS) == 0 or step == training.steps:
            save_file(
                {name: t.cpu() for name, t in networks.state_dict().items()}, folder / WEIGHTS
            )
            yield _measured(networks, tests, step)


def _policy_loss(
    networks: Networks, flights: _Flights, curiosity: float, rng: torch.Generator
) -> Tensor:
    """Each flight is judged against the others from the same start."""
    starts = torch.cat(
        [flights.drawn(among, _STARTS // 2, rng) for among in (flights.origins, flights.inner)]
    )
    lost, logs, entropy = flights.flown(networks.policy, starts.repeat_interleave(_TRIES), rng)
    later = lost.detach().flip(0).cumsum(0).flip(0).view(len(lost), -1, _TRIES)
    worse = later - later.mean(2, keepdim=True)
    worse = (worse / worse.square().mean().sqrt().clamp(min=1e-3)).flatten(1)
    return (worse * logs - curiosity * entropy).sum(0).mean()


def _solved_loss(networks: Networks, flights: _Flights, rng: torch.Generator) -> Tensor:
    """The proposer pays for the regret of its choice, and the heuristic for its error."""
    node, data = flights.drawn(flights.inner, _NODES, rng), flights.data
    legs, padding = flights.choices(node)
    regret = (data["expected"][legs] - data["expected_to_go"][node, None]).clamp(max=20)
    logs = networks.proposer(data["legs"][legs]).masked_fill(padding, -1e9).log_softmax(1)
    likeness = (-10 * regret).masked_fill(padding, -1e9).softmax(1)
    imitation = (logs.exp() * regret - 0.2 * likeness * logs).sum(1).mean()
    under = data["expected_to_go"][node] - networks.excess(
        data["nodes"][node], data["at_most"][node]
    )
    loss: Tensor = imitation + torch.maximum(_QUANTILE * under, (_QUANTILE - 1) * under).mean()
    return loss


@torch.no_grad()
def _measured(networks: Networks, flights: _Flights, step: int) -> Progress:
    data, node = flights.data, flights.inner
    perfect = float(data["true_to_go"][flights.origins].mean())
    policy, proposer, nowcast = (
        perfect + float(flights.flown(network, flights.origins, None)[0].sum(0).mean())
        for network in (networks.policy, networks.proposer, None)
    )
    error = (
        networks.excess(data["nodes"][node], data["at_most"][node]) - data["expected_to_go"][node]
    )
    return Progress(step, policy, proposer, nowcast, perfect, float(error.abs().mean()))
