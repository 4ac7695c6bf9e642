"""The network: layers of attention over a project's graph, which end in a time for each task.

Tasks are then placed in the order of those times.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from core.arrays import Floats
from core.devices import cpu_threads
from core.errors import InputError
from core.scheduling.learned.geometric import TransformerConv
from core.scheduling.learned.graph import EDGE_FEATURES, NODE_FEATURES, Graph

SHIPPED = Path(__file__).parents[3] / "assets" / "scheduler.safetensors"
HEADS = 4
_EDGES_A_PASS = 8_000  # more would leave the processor's cache


class Batch(NamedTuple):
    """Several graphs as one. `tasks` are the nodes that are tasks."""

    nodes: Tensor
    edges: Tensor
    marks: Tensor
    tasks: Tensor
    usual: Tensor

    @classmethod
    def of(cls, graphs: Sequence[Graph], device: torch.device | None = None) -> "Batch":
        firsts = np.cumsum([0, *(len(graph.nodes) for graph in graphs[:-1])])
        pairs = list(zip(graphs, firsts.tolist(), strict=True))
        arrays = (
            np.concatenate([graph.nodes for graph in graphs]),
            np.concatenate([graph.edges + first for graph, first in pairs], axis=1),
            np.concatenate([graph.marks for graph in graphs]),
            np.concatenate([np.arange(first, first + len(graph.usual)) for graph, first in pairs]),
            np.concatenate([graph.usual for graph in graphs]),
        )
        return cls(*(torch.as_tensor(array, device=device) for array in arrays))


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attend = TransformerConv(width, width // HEADS, HEADS, edge_dim=EDGE_FEATURES)
        self.digest = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.SiLU(), nn.Linear(2 * width, width)
        )

    def forward(self, state: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        heard, (_, attention) = self.attend(
            self.norm(state), batch.edges, batch.marks, return_attention_weights=True
        )
        state = state + heard
        return state + self.digest(state), attention


class Network(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(NODE_FEATURES, 2 * width), nn.SiLU(), nn.Linear(2 * width, width)
        )
        self.layers = nn.ModuleList(_Layer(width) for _ in range(depth))
        self.norm, self.answer = nn.LayerNorm(width), nn.Linear(width, 1)
        nn.init.zeros_(self.answer.weight)

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """Return each task's time in spans, and each layer's attention by edge and head."""
        state, attentions = self.embed(4 * batch.nodes), []
        for layer in self.layers:
            state, attention = layer(state, batch)
            attentions.append(attention)
        return batch.usual + self.answer(self.norm(state[batch.tasks]))[:, 0] / 4, attentions

    @torch.inference_mode()
    def times(self, graphs: Sequence[Graph]) -> list[Floats]:
        """Return the times of each graph's tasks, in the project's ticks."""
        step = max(1, _EDGES_A_PASS // max(1, len(graphs[0].marks)))
        device = self.answer.weight.device
        found = [
            self(Batch.of(graphs[k : k + step], device))[0] for k in range(0, len(graphs), step)
        ]
        parts = torch.cat(found).double().cpu().split([len(graph.usual) for graph in graphs])
        return [part.numpy() * graph.span for part, graph in zip(parts, graphs, strict=True)]

    @torch.inference_mode()
    def attention(self, graph: Graph) -> Floats:
        """Return the weights by layer, edge and head. Those into a node add up to 1."""
        return np.asarray(torch.stack(self(Batch.of([graph]))[1]).double().numpy())

    def saved(self) -> bytes:
        return save({name: values.half().cpu() for name, values in self.state_dict().items()})


@cache
def load_network(path: Path | None) -> Network:
    """Without a path, load the one that comes with whyplan."""
    torch.set_num_threads(cpu_threads())
    try:
        weights = load_file(path or SHIPPED)
        depth = sum(name.endswith(".attend.lin_key.bias") for name in weights)
        network = Network(len(weights["norm.bias"]), depth)
        network.load_state_dict(weights)
    except (OSError, SafetensorError, KeyError, RuntimeError):
        raise InputError(
            f"{path}: There is no scheduling network here. Give a file that `whyplan schedule "
            "train` wrote."
        ) from None
    return network.eval()
