"""What a scheduling run is asked."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field, field_validator

from core.devices import Device
from core.scheduling.execution.records import PERFECT, ListName, PolicyName, Uncertainty
from core.scheduling.project import Project
from core.scheduling.readers.choices import Choices
from core.scheduling.result import Objective
from runs.job import Settings, automatic, setting

DEFAULT_SECONDS = 10.0
POLICIES: tuple[PolicyName, ...] = get_args(PolicyName)
USUAL_POLICIES = tuple(name for name in POLICIES if "network" not in name and name != "plan_order")
_LISTS = (
    "fixed_order: each resource serves them in the plan's order. plan_order: whatever fits starts, "
    "by planned start. rule: the same, by latest start. tuned: by a list that is tuned to the "
    "uncertainty."
)
_DEVICE = "cuda needs the extra `gpu`. auto takes a GPU, if there is one, for long work."


@dataclass(frozen=True)
class Problem:
    """A project, and how its files were read.

    A what-if has the `change` in words, and the id of the run that it was tried `on`.
    """

    project: Project
    starts: tuple[int, ...] | None = None  # an own plan, in runs whose project does not hold it
    choices: Choices = field(default_factory=Choices)
    change: str = ""
    on: str = ""


class UncertaintySettings(Settings):
    spread: float | None = Field(
        None,
        ge=0,
        le=1,
        examples=["the file's estimates"],
        description="Let every duration vary evenly within this share, such as 0.3, in place of "
        "the file's estimates. A file without any gets 0.3.",
    )
    correlation: float | None = Field(
        None, ge=0, le=1, description="How far durations move together, from 0 to 1."
    )
    by_group: bool = setting(False, "Within groups", "Correlate only the tasks of one group.")
    outages: str = setting(
        "",
        "Outages",
        "Beside the file's: a name, the mean time between outages and their mean length, as in "
        "Crane=40/4; Fitters=60/8/2, where 2 units fail.",
    )

    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.spread, self.correlation or 0, self.by_group)


class _Search(Settings):
    seconds: float | None = Field(
        None,
        gt=0,
        le=86_400,
        examples=[DEFAULT_SECONDS],
        description="How long to search: 10 unless iterations are given. A proof ends it early.",
    )
    deadline: str = Field(
        "", description="By when all must end: a date, or a time in the file's unit."
    )
    objective: Objective = Field(
        "auto",
        description="balanced: length plus weighted lateness. end: length alone. due: lateness "
        "first. steady: move planned tasks as little as possible. auto: steady once work has "
        "begun, or else balanced.",
    )
    method: Literal["auto", "search", "lns", "cpsat", "rule", "gnn", "gnn-search", "gnn-cpsat"] = (
        Field(
            "auto",
            description="auto: population search with CP-SAT. search or cpsat: that one alone. "
            "lns: CP-SAT on parts of the plan. rule: one pass of the latest-finish rule. "
            "gnn: the network's plan. gnn-search, gnn-cpsat: auto or CP-SAT from that plan.",
        )
    )
    seed: int = Field(0, ge=0, le=2**31, description="Where the random numbers start.")
    iterations: int | None = Field(
        None,
        gt=0,
        le=10**12,
        description="How many schedules to build. With the same seed, the run repeats exactly.",
    )

    weights: str = Field("", description="A network of your own, from `whyplan schedule train`.")
    confidence: float | None = Field(
        None,
        ge=0.5,
        le=0.999,
        description="Meet the deadline with this chance, such as 0.9, under uncertain durations. "
        "Without a deadline, find the earliest date that can be promised.",
    )
    policy: ListName = Field("tuned", description=f"For a confidence, how tasks start. {_LISTS}")
    device: Device = Field("auto", description=_DEVICE)

    @field_validator("weights")
    @classmethod
    def _absolute(cls, path: str) -> str:
        return path and str(Path(path).absolute())

    @field_validator("deadline", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        return f"{Decimal(str(value)):f}" if isinstance(value, int | float) else value or ""

    def time_limit(self) -> float | None:
        return self.seconds or (None if self.iterations else DEFAULT_SECONDS)


class SolveSettings(UncertaintySettings, _Search):
    """The search's fields come first."""

    def own_weights(self) -> Path | None:
        return Path(self.weights) if self.weights else None


class _Seeded(UncertaintySettings):
    seed: int = Field(0, ge=0, le=2**31, description="Where the random numbers start.")
    device: Device = Field("auto", description=_DEVICE)


class RiskSettings(_Seeded):
    policy: Literal["auto", ListName] = Field(
        "auto", description=f"How tasks start. auto: the better of the first two. {_LISTS}"
    )
    scenarios: int | None = automatic(
        "Executions",
        "How many to simulate: 10,000, or fewer for a large project.",
        ge=20,
        le=200_000,
    )


class ContestSettings(_Seeded):
    scenarios: int = Field(20, ge=1, le=10_000, description="How many all policies face.")
    effort: float = Field(
        1.0, ge=0.001, le=100, description="How much the policies and the reference may search."
    )


class DispatchSettings(ContestSettings):
    policies: str = Field(
        ",".join(USUAL_POLICIES), description=f"Any of {', '.join(POLICIES)}; or all."
    )

    @field_validator("policies")
    @classmethod
    def _known(cls, text: str) -> str:
        names = set(POLICIES if text.strip() == "all" else re.findall(r"[^\s,;]+", text)) - {
            PERFECT
        }
        if names - set(POLICIES) or not names:
            raise ValueError(f"use any of {', '.join(POLICIES)}; or all")
        return ",".join(name for name in POLICIES if name in names)


class ReplaySettings(ContestSettings):
    policy: PolicyName = Field("hindsight", description="The policy that starts the tasks.")
    scenario: int = Field(1, ge=1, le=10_000, description="Which of the scenarios, from 1.")
    task: str = Field("", description="A task's id: say why it was started when it was.")


class NetworkSettings(Settings):
    task: str = Field("", description="A task's id. Without it, the task that ends the plan.")


class TrainSettings(Settings):
    rounds: int = Field(24, ge=1, description="Each makes new projects and ends with a checkpoint.")
    projects: int = Field(2000, ge=1, le=100_000, description="How many a round makes and solves.")
    passes: int = Field(8, ge=1, description="How often a round goes through them.")
    batch: int = Field(16, ge=1, le=4096, description="The projects in one step.")
    schedules: int = Field(1500, ge=1, description="What the search may build for each project.")
    probes: int = Field(192, ge=2, description="The noisy decodings of a project in one step.")
    width: int = Field(64, ge=4, le=512, multiple_of=4, description="The numbers in a node.")
    depth: int = Field(8, ge=1, le=32, description="The layers of attention.")
    rate: float = Field(0.002, gt=0, le=1, description="The highest learning rate.")
    seed: int = Field(0, ge=0, le=2**31, description="Where the random numbers start.")
    device: Device = Field("auto", description="auto takes a GPU if there is one.")


class ConflictSettings(Settings):
    seconds: float = Field(default=20, gt=0, le=86_400, description="How long to search.")

    def time_limit(self) -> float:
        return self.seconds
