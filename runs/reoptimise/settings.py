"""What can be asked of a recurring model."""

from core.budget import Budget
from core.reoptimise.power.files import MAX_HOURS
from core.reoptimise.records import METHODS, Method
from runs.job import CLUSTER, Settings, Sink, automatic, setting

_DAY = 86_400


class Timed(Settings):
    seconds: float = setting(
        3.0, "Seconds", "The budget for features, prediction and solving.", gt=0, le=_DAY
    )
    steps: int | None = automatic(
        "Steps",
        "The most sub-problems. With it, a search has one thread and can be repeated.",
        "none",
        ge=1,
    )
    seed: int = setting(0, "Seed", "For the choice of what to unblock.", ge=0)

    def budget(self, sink: Sink) -> Budget:
        return Budget(self.seconds, self.steps, sink.cancelled)


class _OfFiles(Timed):
    hours: int | None = automatic(
        "Hours", "Plan only a power system's first hours.", "all", ge=1, le=MAX_HOURS
    )


class SolveSettings(_OfFiles):
    method: Method = setting(
        "auto",
        "Method",
        "auto combines the relaxation, NaiBX and ROTE. naibrec, suspen and rote are the learned "
        "methods on their own. The others are baselines, of which guided is the best.",
    )
    outage: str = setting(
        "", "Outages", "Units that trip, as in NAME or NAME@5-12, with commas between them."
    )
    demand: str = setting("", "Change of demand", "In percent, as in +8 or +8@17-21.")
    wind: str = setting("", "Wind forecast error", "In percent, as in -30 or -30@17-21.")

    def anomalous(self) -> bool:
        return bool((self.outage + self.demand + self.wind).strip())

    def time_limit(self) -> float:
        return self.seconds + 60  # reading a large file, and naming a shortfall


class HistorySettings(_OfFiles):
    seconds: float = setting(10.0, "Seconds", "For each case.", gt=0, le=_DAY)
    anomalies: int = setting(
        0, "Anomalies for each day", "They are drawn at random, for a power system.", ge=0, le=1000
    )
    folder: str = setting("", "Folder", "Where the history is kept. By default in the run.")
    cluster: str = setting("", "Cluster", CLUSTER)


class RaceSettings(Timed):
    methods: str = setting(
        ",".join([*METHODS, "perfect"]), "Methods", "Names with commas between them."
    )


class SplitSettings(Timed):
    seconds: float = setting(1.5, "Seconds", "For each combination of causes.", gt=0, le=_DAY)


class WhatIfSettings(Timed):
    unit: str = setting("", "Unit", "A unit, or an integer variable.")
    keep: str = setting("off", "Keep it", "off, on, or a whole number for a variable.")
    during: str = setting("", "Hours", "As in 17-21. By default all day.")
