"""Each story: the run that it starts from a sample, the questions that it asks, and its steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from core.airport.sample import sample_files
from core.flight.samples import SAMPLES as FLIGHTS
from core.scheduling.execution.records import Risk
from core.scheduling.samples import sample_files as project_files
from explain.grids.records import Reasons
from explain.scheduling.costs import Costs
from explain.scheduling.plan import Plan
from explain.scheduling.readings import Reading
from explain.tour import steps
from explain.tour.step import Step
from explain.trajectories.records import Forecasts
from runs.airport import jobs as airport
from runs.airport.settings import DaySettings
from runs.airport.starting import start_day
from runs.flight import jobs as flight
from runs.flight.enroute import REPLAY
from runs.flight.enroute_settings import ReplaySettings
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.grids import settings as grid_settings
from runs.grids import solving as grids
from runs.grids.inputs import generated
from runs.grids.questions import EXPLAIN
from runs.job import Settings
from runs.reoptimise import inputs as model_inputs
from runs.reoptimise import settings as model_settings
from runs.reoptimise import solving as models
from runs.scheduling.futures import RISK
from runs.scheduling.jobs import COSTS, plan_of
from runs.scheduling.network import network_question
from runs.scheduling.settings import RiskSettings, SolveSettings
from runs.scheduling.starting import start_solve
from runs.store import Run
from runs.trajectories.inputs import sample_inputs
from runs.trajectories.learning import start_learning, study_of
from runs.trajectories.questions import PREDICT
from runs.trajectories.settings import LearnSettings, PredictSettings

_ENGINE_FAILS = 0.4  # of the way


@dataclass(frozen=True)
class Story:
    """Its budgets count work and not time, so a busy machine tells the same story."""

    title: str
    about: str
    start: Callable[[], Run]
    questions: Callable[[Run], list[Run]]
    steps: Callable[..., Iterable[Step]]  # from the run, and then its questions


def _plan_flight() -> Run:
    settings = PlanSettings.checked(FLIGHTS["squall-line"].flight | {"sample": "squall-line"})
    return flight.start_plan(settings, Sources())


def _fail_an_engine(run: Run) -> list[Run]:
    minutes = round(_ENGINE_FAILS * flight.briefing_of(run).filed.minutes)
    asked = {"event": "engine-out", "event_at_min": minutes}
    return [REPLAY.job.question(run, ReplaySettings.checked(asked))]


def _ask_of_wings(run: Run) -> list[Run]:
    plan = Plan.of(*plan_of(run))
    return [
        RISK.question(run, RiskSettings.checked({})),
        network_question(run, plan.project.tasks[steps.telling_task(plan)].id),
        COSTS.question(run, Settings()),
    ]


def _wings(run: Run, risk: Run, reading: Run, costs: Run) -> Iterable[Step]:
    project, result = plan_of(run)
    return steps.assembly(
        Plan.of(project, result),
        result,
        risk.read("result", Risk),
        reading.read("result", Reading),
        costs.read("result", Costs),
    )


def _solve_room() -> Run:
    files = generated(grid_settings.GenerateSettings.checked(grid_settings.SAMPLE))
    return grids.start_solve(files, grid_settings.SolveSettings.checked({"seconds": 300}))


def _trip_a_unit() -> Run:
    asked = model_inputs.SAMPLE_ANOMALY | {"steps": 8, "seconds": 300}
    return models.start_solve(model_inputs.sample(), model_settings.SolveSettings.checked(asked))


STORIES = {
    "flight": Story(
        "A storm flight",
        "An A320 flies from Amsterdam to Athens through generated storms, and loses an engine.",
        _plan_flight,
        _fail_an_engine,
        lambda run, flown: steps.flight(*REPLAY.answer(flown)),
    ),
    "assembly": Story(
        "A late assembly",
        "In a generated project, two wings share three crews, an inspector and one crane.",
        lambda: start_solve(project_files("wing"), SolveSettings.checked({"iterations": 200_000})),
        _ask_of_wings,
        _wings,
    ),
    "airport": Story(
        "A delayed airport day",
        "On a generated day at Newark, bad weather cuts the landings.",
        lambda: start_day(DaySettings.checked({}), sample_files()),
        lambda run: [],
        lambda run: steps.airport(airport.briefing_of(run)),
    ),
    "tracks": Story(
        "Predicting a flight",
        "Generated flights from Vienna to Barcelona teach where the next one goes.",
        lambda: start_learning(LearnSettings.checked({}), sample_inputs()),
        lambda run: [
            PREDICT.question(run, PredictSettings.checked({"flight": study_of(run).waiting[-1]}))
        ],
        lambda run, asked: steps.tracks(study_of(run), asked.read("result", Forecasts).flights[0]),
    ),
    "room": Story(
        "A Sokoban room",
        "In a generated room, four boxes must be pushed onto four goals.",
        _solve_room,
        lambda run: [EXPLAIN.question(run, grid_settings.ExplainSettings.checked({}))],
        lambda run, asked: steps.level(*grids.attempt_of(run, None), asked.read("result", Reasons)),
    ),
    "power": Story(
        "A tripped generator",
        "In a generated power system, a coal unit trips and the evening's demand rises.",
        _trip_a_unit,
        lambda run: [],
        lambda run: steps.power(models.solution_of(run)),
    ),
}
