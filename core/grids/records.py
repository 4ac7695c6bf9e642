"""How a level is to be solved, and what came of it."""

from dataclasses import dataclass
from typing import Literal, get_args

from core.budget import Status
from core.errors import InputError
from core.grids.level import Sketch

Architecture = Literal["cnn", "attention", "mac"]
Heuristic = Literal["auto", "blind", "euclidean", "distance", "hff", "lm-cut", Architecture]
Order = Literal["auto", "greedy", "astar", "weighted"]
Loss = Literal["monotonicity", "ranking", "regression"]
Stop = Literal["", "time", "expansions", "memory", "cancelled", "learned moves"]

ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)
HEURISTICS: tuple[Heuristic, ...] = get_args(Heuristic)
ADMISSIBLE = "blind", "euclidean", "distance", "lm-cut"
MEMORY_MB, MOVES = 1024, "moves"
# Beyond these, a single estimate takes seconds.
_MOST_CELLS = {"lm-cut": 128**2} | dict.fromkeys(("hff", *ARCHITECTURES), 600**2)


def check_fit(level: Sketch, heuristic: str) -> None:
    if refusal := misfit(level, heuristic):
        raise InputError(refusal)


def misfit(level: Sketch, heuristic: str) -> str:
    """Say why the level is too large for the heuristic, if it is."""
    most = _MOST_CELLS.get(heuristic)
    if most and (cells := level.walls.size * len(level.starts)) > most:
        return (
            f"The heuristic {heuristic} is limited to {most:,} cells, counted once for each agent, "
            f"and this level has {cells:,}. Choose another."
        )
    return ""


def weights_name(domain: str, network: str) -> str:
    """A network is an architecture, or the one that learns `MOVES`."""
    return f"{domain}-{network}.safetensors"


@dataclass(frozen=True)
class Method:
    """The heuristic `auto` stands for the domain's strongest method, which needs no learning."""

    heuristic: Heuristic = "auto"
    order: Order = "auto"
    weight: float = 2.0
    learned_moves: bool = False
    memory_mb: int = MEMORY_MB

    @property
    def learns(self) -> bool:
        return self.learned_moves or self.heuristic in ARCHITECTURES


@dataclass(frozen=True)
class Outcome:
    """`cost` and `bound` count pushes where `pushes` is set, and otherwise the plan's length.

    Agents' moves are joined by commas. A search that ends without a plan says why it `stopped`,
    and its `closest` moves lead to the state that looked best.
    """

    status: Status
    method: str
    expansions: int = 0
    moves: str = ""
    cost: float | None = None
    bound: float | None = None
    pushes: bool = False
    stopped: Stop = ""
    closest: str = ""
    seconds: float = 0.0

    @property
    def solved(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)
