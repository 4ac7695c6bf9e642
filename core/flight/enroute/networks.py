"""The three small networks: the learned policy, the proposer of routes, and the heuristic."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load
from torch import Tensor, nn

from core.arrays import Floats
from core.errors import InputError
from core.flight.enroute.features import LEG_FEATURES, NODE_FEATURES, Features, features
from core.flight.enroute.situation import CLOSED_KG, Situation

WEIGHTS = "pilot.safetensors"
_SHIPPED = Path(__file__).parents[3] / "assets" / WEIGHTS
_HIDDEN = 32


def _layers(inputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, _HIDDEN),
        nn.SiLU(),
        nn.Linear(_HIDDEN, _HIDDEN),
        nn.SiLU(),
        nn.Linear(_HIDDEN, 1),
        nn.Flatten(-2),
    )


class Networks(nn.Module):
    """`policy` and `proposer` score legs, and `heuristic` nodes."""

    def __init__(self) -> None:
        super().__init__()
        self.policy, self.proposer = _layers(LEG_FEATURES), _layers(LEG_FEATURES)
        self.heuristic = _layers(NODE_FEATURES)

    def excess(self, nodes: Tensor, at_most: Tensor) -> Tensor:
        """Predict the minutes that storms add, as a share of what the best manoeuvres add."""
        found: Tensor = at_most * self.heuristic(nodes).sigmoid()
        return found

    @torch.inference_mode()
    def excess_min(self, seen: Features) -> Floats:
        return self.excess(torch.from_numpy(seen.nodes), torch.from_numpy(seen.at_most)).numpy()


@torch.inference_mode()
def scores(network: nn.Module, legs: Floats) -> Floats:
    return np.asarray(network(torch.from_numpy(legs)).numpy(), float)


def preferences(network: nn.Module, now: Situation, seen: Features) -> Floats:
    """Value the legs by a network. Those that lead into closed airspace come last."""
    barred = now.solved(now.closed.astype(float))
    return np.asarray(CLOSED_KG * barred - scores(network, seen.legs))


class Learned:
    """The policy from reinforcement learning."""

    def __init__(self, networks: Networks) -> None:
        self.network = networks.policy

    def __call__(self, now: Situation) -> Floats:
        return preferences(self.network, now, features(now))


@cache
def shipped() -> Networks:
    return read_networks(_SHIPPED.read_bytes())


def read_networks(content: bytes) -> Networks:
    networks = Networks()
    try:
        networks.load_state_dict(load(content))
    except Exception:  # safetensors and torch each have errors of their own
        raise InputError(
            f"It holds no weights of this network. Give the {WEIGHTS} that `whyplan flight train` "
            "wrote."
        ) from None
    if not all(each.isfinite().all() for each in networks.parameters()):
        raise InputError("Its weights are damaged. Train again.")
    return networks
