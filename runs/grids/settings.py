"""What can be asked of levels."""

from typing import Literal

from core.devices import Device
from core.grids.level import MAX_AGENTS, Domain
from core.grids.records import (
    ARCHITECTURES,
    HEURISTICS,
    MEMORY_MB,
    MOVES,
    Heuristic,
    Loss,
    Method,
    Order,
)
from runs.job import Settings, automatic, named, setting

DomainName = Literal["sokoban", "maze", "multi-goal", "multi-agent"]
SAMPLE = {"things": 4, "seed": 4}  # of the level that is generated first
_RIVALS = "auto,euclidean,hff,lm-cut,cnn,attention,mac"
_SEARCH = "Greedy goes by the heuristic alone. A* adds the moves made, and weighted A* hurries."
_NAMES = "Names with commas between them."


class SolveSettings(Settings):
    heuristic: Heuristic = setting(
        "auto",
        "Heuristic",
        "auto is the strongest method, which needs no learning. The others search single moves, "
        "and cnn, attention and mac are learned.",
    )
    levels: str = setting("", "Levels", "Their numbers, as in 0-99,150. By default all.")
    search: Order = setting("auto", "Search", _SEARCH)
    weight: float = setting(2.0, "Weight", "On the heuristic, in weighted A*.", ge=1, le=1000)
    seconds: float = setting(10.0, "Seconds", "The time limit for each level.", gt=0, le=86_400)
    expansions: int | None = automatic("Expansions", "The most for each level.", "none", ge=1)
    memory_mb: int = setting(
        MEMORY_MB, "Memory, MB", "The most that a search's tables may take.", ge=1, le=32_768
    )
    learned_moves: bool = setting(
        False, "Learned moves", "Search with the expansion network in place of the rules."
    )
    neighbours: int | None = automatic(
        "Neighbours", "4 or 8. By default 8 for one agent on a Moving AI map, and else 4."
    )
    agents: int | None = automatic(
        "Agents", "Make one level of this many rows of a .scen file.", "none", ge=1, le=MAX_AGENTS
    )
    start: str = setting(
        "", "Start", "ROW,COLUMN from 0, in place of the level's own. A map needs it."
    )
    goal: str = setting("", "Goal", "ROW,COLUMN, or several with semicolons between them.")
    plan: str = setting("", "Your own plan", "Moves to check and explain, in place of a search.")

    def method(self) -> Method:
        return Method(self.heuristic, self.search, self.weight, self.learned_moves, self.memory_mb)

    def learns(self) -> bool:
        return self.method().learns


class _AboutLevel(Settings):
    level: int | None = automatic("Level", "Its number. By default the run's first.", ge=0)


class ExplainSettings(_AboutLevel):
    move: int = setting(1, "Move", "The move to explain, from 1.", ge=1)
    agent: int = setting(0, "Agent", "Whose move it is, from 0.", ge=0)
    heuristic: Heuristic = setting(
        "auto", "Heuristic", "The one to look into. auto is the run's own, or else attention."
    )
    seconds: float = setting(
        4.0, "Seconds", "For solving what would follow all moves.", gt=0, le=3600
    )


class _Rivalry(Settings):
    heuristics: str = setting(_RIVALS, "Heuristics", _NAMES)
    search: Literal["greedy", "astar", "weighted"] = setting("greedy", "Search", _SEARCH)
    seconds: float = setting(2.0, "Seconds", "For each heuristic on each level.", gt=0, le=3600)

    def methods(self) -> list[Method]:
        names = named(self.heuristics, HEURISTICS)
        return [Method(name, "auto" if name == "auto" else self.search) for name in names]

    def learns(self) -> bool:
        return any(method.learns for method in self.methods())


class RaceSettings(_Rivalry, _AboutLevel):
    pass


class _Drawn(Settings):
    domain: DomainName = setting("sokoban", "Domain", "The kind of level.")
    seed: int = setting(0, "Seed", "The same seed gives the same levels.", ge=0)


class SizesSettings(_Rivalry, _Drawn):
    count: int = setting(5, "Levels of each size", "They are generated.", ge=1, le=1000)
    largest: int = setting(64, "Largest side", "Sides double from 8 up to this.", ge=8, le=128)


class GenerateSettings(_Drawn):
    rows: int = setting(10, "Rows", "With the outer wall.", ge=5, le=128)
    columns: int = setting(10, "Columns", "With the outer wall.", ge=5, le=128)
    things: int | None = automatic(
        "Boxes, goals or agents", "By default 3 boxes, 4 goals or 3 agents.", ge=1, le=30
    )
    opened: float = setting(0.1, "Share of inner walls removed", "From a maze.", ge=0, le=1)
    count: int = setting(1, "Levels", "A multi-agent file holds only one.", ge=1, le=1000)


class TrainSettings(Settings):
    domain: DomainName = setting("sokoban", "Domain", "The kind of level.")
    networks: str = setting(",".join([*ARCHITECTURES, MOVES]), "Networks", _NAMES)
    loss: Loss = setting("monotonicity", "Loss", "What the heuristics learn by.")
    steps: int | None = automatic(
        "Steps", "For each network. By default as for the shipped ones.", ge=1
    )
    generated: int | None = automatic(
        "Levels", "How many to generate. By default as for the shipped ones.", ge=0
    )
    width: int | None = automatic(
        "Channels", "By default as in the shipped ones.", ge=4, le=256, multiple_of=4
    )
    largest: int = setting(16, "Largest side", "Of generated levels.", ge=7, le=64)
    rounds: int = setting(2, "Rounds", "Of bootstrapping.", ge=0, le=100)
    seed: int = setting(0, "Seed", "For levels and weights.", ge=0)
    device: Device = setting("auto", "Device", "Where to train.")

    def sizes(self) -> tuple[int, int, int]:
        """Return the steps, the generated levels and the width."""
        steps, levels, width = _SHIPPED[Domain(self.domain)]
        return (
            self.steps or steps,
            levels if self.generated is None else self.generated,
            self.width or width,
        )


_SHIPPED = {
    Domain.SOKOBAN: (10_000, 4000, 32),
    Domain.MAZE: (1500, 3000, 16),
    Domain.GOALS: (3000, 20_000, 24),
    Domain.AGENTS: (1500, 3000, 16),
}
