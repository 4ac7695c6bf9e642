"""From a user's files to a problem, its history and its reference."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from core.errors import InputError, located
from core.reoptimise.cases import Case, read_case
from core.reoptimise.formats import POWER, opened
from core.reoptimise.history import case_files, unzipped, zipped
from core.reoptimise.power.anomalies import parse_anomaly
from core.reoptimise.power.files import read_system, write_system
from core.reoptimise.power.sample import sample_day
from core.reoptimise.power.system import System
from runs.reoptimise.settings import SolveSettings
from runs.store import Run

# The roles of a run's inputs, as prefixes of their names.
MODEL, HISTORY, REFERENCE = "model/", "history/", "reference/"
SAMPLE = "generated-day.json"
SAMPLE_ANOMALY = {"outage": "Coal 2@8-24", "demand": "+5@16-21"}
SAMPLE_HISTORY = Path(__file__).parents[2] / "assets" / "reoptimise"


@dataclass(frozen=True)
class Given:
    """`history` holds the files of solved cases. `reference` is such a file, or a table."""

    name: str
    content: bytes
    history: Mapping[str, bytes]
    reference: tuple[str, bytes] | None = None

    @classmethod
    def of(cls, run: Run) -> Given:
        [(name, content)] = run.inputs_under(MODEL).items()
        return cls(
            name, content, history_in(run), next(iter(run.inputs_under(REFERENCE).items()), None)
        )

    def files(self) -> dict[str, bytes]:
        found = {MODEL + self.name: self.content} | history_input(self.history)
        return found | (
            {REFERENCE + self.reference[0]: self.reference[1]} if self.reference else {}
        )


def history_input(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{HISTORY}cases.zip": zipped(files)} if files else {}


def history_in(run: Run) -> dict[str, bytes]:
    return next((unzipped(*each) for each in run.inputs_under(HISTORY).items()), {})


@cache
def sample() -> Given:
    """The sample's day is in its history, with its plan. None of its anomalies is."""
    return Given(SAMPLE, write_system(sample_day()), case_files(SAMPLE_HISTORY))


@lru_cache(maxsize=4)
def system_in(name: str, content: bytes, hours: int | None) -> System | None:
    """Read a power system. Any other model is left to the worker, and has no hours."""
    with located(name):
        suffix, content = opened(name, content)
        if suffix != POWER and hours:
            raise InputError("Only a power system has hours. Leave them out.")
        return read_system(content).first(hours) if suffix == POWER else None


def check_anomaly(system: System | None, settings: SolveSettings) -> None:
    if system:
        changed(system, settings)
    elif settings.anomalous():
        raise InputError("Outages, demand and wind are for a power system. Leave them out.")


def changed(system: System, settings: SolveSettings) -> System:
    return parse_anomaly(system, settings.outage, settings.demand, settings.wind).applied(system)


def stored_case(run: Run, name: str) -> Case | None:
    path = run.folder / name
    with located(f"Run {run.id}"):
        return read_case(path.read_bytes()) if path.exists() else None
