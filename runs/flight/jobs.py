"""Planning a flight, and flying the user's own. torch is imported only where they run."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from core.budget import Budget
from core.devices import cpu_threads, device_for
from core.errors import InputError
from core.flight.flight import Flight, Surroundings
from core.flight.result import Assessed, Method
from core.flight.scenario_file import SUFFIX, Scenario, read_scenario, write_scenario
from explain.flight import exports, views, words
from explain.flight.briefing import Briefing, Outcome
from runs.flight.settings import OwnSettings, PlanSettings
from runs.flight.sources import Sources, gathered
from runs.job import Job, Quality, Sink
from runs.store import Run, whole_or_gone

if TYPE_CHECKING:
    from core.flight.model import Model

_GPU_FROM_M = 1e9  # of flight, over the scenarios of one step


def start_plan(
    settings: PlanSettings, sources: Sources, uploads: Mapping[str, bytes] | None = None
) -> Run:
    """`uploads` are weather files or a scenario. The run keeps only what it needs of them."""
    flight = settings.flight()
    if settings.sample and (
        sources.weather or any(not name.endswith(SUFFIX) for name in uploads or ())
    ):
        raise InputError("A sample and a weather file are both given. Choose one.")
    run = PLAN.create(flight.title, sources, settings, {})
    with whole_or_gone(run):
        for number, (name, content) in enumerate((uploads or {}).items()):
            path = (
                run.folder
                / "uploads"
                / str(number)
                / (PurePath(name).name.strip(".")[-100:] or "file")
            )
            path.parent.mkdir(parents=True)
            path.write_bytes(content)
            if name.endswith(SUFFIX):
                sources = replace(sources, scenario=path)
            else:
                sources = replace(sources, weather=(*sources.weather, path))
            run.write("problem", sources)
    return run


def scenario_path(run: Run) -> Path:
    return run.folder / f"scenario{SUFFIX}"


@lru_cache(maxsize=4)
def briefing_of(run: Run) -> Briefing:
    outcome = PLAN.result_of(run) if run.request.job == PLAN.name else None
    if outcome is None or outcome.briefing is None:
        raise InputError(f"Run {run.id} has no flight plan. Choose a flight that has been planned.")
    return outcome.briefing


def plan_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | exports.plan_data(briefing_of(run))


def _plan(run: Run, settings: PlanSettings, sink: Sink) -> Outcome:
    from core.flight.solve import solve
    from explain.flight.questions import briefing

    sink.report(Outcome("Reading the weather"))
    try:
        flight, around = gathered(settings, run.read("problem", Sources))
    finally:
        shutil.rmtree(run.folder / "uploads", ignore_errors=True)
    write_scenario(Scenario(settings.model_dump(mode="json"), around), scenario_path(run))
    budget, model = Budget(cancelled=sink.cancelled), _model(flight, around, settings)
    method = None if settings.method == "auto" else Method(settings.method)
    result = solve(model, budget, settings.seed, method, lambda *now: sink.report(Outcome(*now)))
    return Outcome(briefing=briefing(model, result))


def _own(question: Run, settings: OwnSettings, sink: Sink) -> Assessed:
    from explain.flight.questions import own_flight

    model, filed = model_of(question.parent), briefing_of(question.parent).filed.plan
    return own_flight(
        model, filed, settings.route, settings.level, settings.mach, settings.payload_kg
    )


@lru_cache(maxsize=1)
def model_of(run: Run) -> Model:
    """The same seed gives the same scenarios as the run had."""
    around = read_scenario(f"Run {run.id}", scenario_path(run)).around
    settings = PlanSettings.checked(run.request.settings | {"device": "cpu"})
    return _model(briefing_of(run).flight, around, settings)


def _model(flight: Flight, around: Surroundings, settings: PlanSettings) -> Model:
    from core.flight.model import Model

    large = bool(around.weather.fields) and flight.distance_m * settings.scenarios >= _GPU_FROM_M
    return Model(flight, around, settings.seed, device_for(settings.device, large))


def _headline(run: Run, outcome: Outcome) -> str:
    return words.headline(outcome.briefing) if outcome.briefing else outcome.stage


def _cost_kg(run: Run, outcome: Outcome) -> float | None:
    found = outcome.briefing
    return found.filed.cost_kg(found.flight.cost_index) if found and found.filed.meets else None


def _verdict(question: Run, flown: Assessed) -> str:
    return views.own_question(briefing_of(question.parent), flown).answer


def _warm() -> None:
    from core.flight.columns import warm_up

    import_module("explain.flight.questions")
    warm_up()


PLAN = Job(
    "flight.plan",
    PlanSettings,
    Outcome,
    _plan,
    _headline,
    _warm,
    cpu_threads,
    quality=Quality("Trip fuel and cost of time, kg", _cost_kg),
    detach=lambda run: run.write("problem", Sources(scenario=scenario_path(run))),
)
OWN = Job("flight.own", OwnSettings, Assessed, _own, _verdict, _warm)
