"""Trained networks: their files, and how a search uses them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save
from torch import nn

from core.arrays import Floats, Ints
from core.errors import InputError
from core.grids.board import Board
from core.grids.learned.moves import LearnedMoves
from core.grids.learned.networks import Expansion, Heuristic
from core.grids.learned.planes import agent_codes, inside, scene_codes
from core.grids.level import Domain
from core.grids.records import ARCHITECTURES, MOVES, Method, weights_name
from core.grids.search.best_first import Mapper, Mover
from core.grids.solve import solve
from core.grids.warming import SOKOBAN, TEAM

SHIPPED = Path(__file__).parents[3] / "assets" / "grids"
_CELLS_AT_ONCE, _MOST_WIDTH = 2**15, 256


def untrained(domain: Domain, name: str, width: int) -> nn.Module:
    ways = 8 if domain in (Domain.MAZE, Domain.GOALS) else 4
    return Expansion(width, ways) if name == MOVES else Heuristic(name, width, ways)


def saved(network: nn.Module) -> bytes:
    return save({name: each.cpu().contiguous() for name, each in network.state_dict().items()})


def loaded(domain: Domain, name: str, content: bytes) -> nn.Module:
    try:
        weights = load(content)
        width = len(weights["first.bias" if name == MOVES else "stem.bias"])
        network = untrained(domain, name, min(width, _MOST_WIDTH))
        network.load_state_dict(weights)
        sound = all(each.isfinite().all() for each in weights.values())
    except Exception:  # safetensors and torch each have errors of their own
        sound = False
    if not sound:
        raise InputError(
            f"{weights_name(domain, name)}: These are not the weights of that network. Give a file "
            "that `whyplan grid train` wrote."
        )
    return network.eval()


def values_of(network: Heuristic, grids: Ints, neighbours: int) -> Floats:
    """Evaluate grids of codes, in batches."""
    device, codes = network.stem.weight.device, torch.from_numpy(np.ascontiguousarray(grids))
    with torch.inference_mode():
        batches = codes.split(max(1, _CELLS_AT_ONCE // codes[0].numel()))
        return torch.cat([network(each.to(device), neighbours) for each in batches]).cpu().numpy()


class Shelf:
    """The shipped networks, but for those that the user gives as files or in memory."""

    def __init__(self, own: Mapping[str, bytes | nn.Module] = {}) -> None:
        self._held = dict(own)

    def network(self, domain: Domain, name: str) -> nn.Module:
        file = weights_name(domain, name)
        held = self._held[file] if file in self._held else (SHIPPED / file).read_bytes()
        self._held[file] = held = loaded(domain, name, held) if isinstance(held, bytes) else held
        return held

    def load_for(self, domain: Domain, method: Method) -> None:
        """Read what the method needs, so that no search is timed with that."""
        for name in {method.heuristic} & set(ARCHITECTURES) | (
            {MOVES} if method.learned_moves else set()
        ):
            self.network(domain, name)

    def warm_up(self) -> None:
        for level in (SOKOBAN, TEAM):
            solve(level, Method("attention", learned_moves=True), networks=self)

    def heuristic(self, domain: Domain, architecture: str) -> Heuristic:
        network = self.network(domain, architecture)
        assert isinstance(network, Heuristic)
        return network

    def expansion(self, domain: Domain) -> Expansion:
        network = self.network(domain, MOVES)
        assert isinstance(network, Expansion)
        return network

    def maps(self, board: Board, architecture: str, codes: Ints) -> Floats:
        """Return a value for each numbered cell of each scene."""
        network, level = self.heuristic(board.level.domain, architecture), board.level
        maps = np.zeros(codes.shape)
        inside(board, maps)[:] = values_of(network, inside(board, codes), level.neighbours)
        return maps

    def mapper(self, board: Board, architecture: str) -> Mapper:
        return lambda scenes: self.maps(board, architecture, scene_codes(board, scenes))

    def agent_maps(self, board: Board, architecture: str) -> Floats:
        return self.maps(board, architecture, agent_codes(board))

    def mover(self, board: Board) -> Mover:
        return LearnedMoves(board, self.expansion(board.level.domain))
