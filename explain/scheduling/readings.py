"""What the network makes of one task, as records. Times are in the project's ticks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Neighbour:
    """A task or a resource that the task attends to: by layer and head, and what it is worth.

    `change` is how the task's time moves when this one edge is deleted.
    """

    role: str
    task: int | None
    resource: int | None
    attention: tuple[tuple[float, ...], ...]
    change: float


@dataclass(frozen=True)
class Reading:
    """`values` are SHAP values by feature group and task. Added to `bases`, they give `times`."""

    task: int
    times: tuple[float, ...]
    bases: tuple[float, ...]
    values: dict[str, tuple[float, ...]]
    neighbours: tuple[Neighbour, ...]
    makespan: int  # of the network's own plan
