"""The questions about a plan's execution: its risk, the policies compared, and a replay."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import fmean
from typing import TYPE_CHECKING

from core.budget import Cancelled
from core.devices import kernels_on_gpu
from core.errors import InputError
from core.scheduling.changes import with_outages
from core.scheduling.execution.records import MAX_DISPATCHED, PERFECT, Comparison, Replay, Risk
from core.scheduling.project import Project
from core.scheduling.readers.clock import exact_tick_of
from core.tables import Columns, write_columns
from explain.panels import Panel, as_report
from explain.scheduling import dispatch, risk
from explain.scheduling.decisions import Story
from runs.download import Download
from runs.job import Job, Quality, Settings, Sink
from runs.scheduling.jobs import ended_plan_of, problem_of
from runs.scheduling.settings import (
    ContestSettings,
    DispatchSettings,
    ReplaySettings,
    RiskSettings,
    SolveSettings,
    UncertaintySettings,
)
from runs.store import Run

if TYPE_CHECKING:
    from core.scheduling.execution.contest import Contest

# From these sizes on, the CPU takes longer than a GPU takes to start.
_GPU_SCENARIOS, _GPU_LOAD, _GPU_EFFORT = 5000, 2e7, 10


def inherited[S: Settings](run: Run, settings: S) -> S:
    """Fill what the user left open from the run: its uncertainty, and the policy of its promise."""
    before = SolveSettings.checked(run.request.settings)
    values = before.model_dump(include=set(UncertaintySettings.model_fields))
    if before.confidence and isinstance(settings, RiskSettings):
        values["policy"] = before.policy
    return settings.checked(values | settings.model_dump(include=settings.model_fields_set))


def project_of(run: Run, settings: UncertaintySettings) -> Project:
    """Return the project with any outages that were typed. The run must have a working plan."""
    project = ended_plan_of(run)[0]
    if isinstance(settings, ContestSettings) and len(project.tasks) > MAX_DISPATCHED:
        raise InputError(
            f"Policies are compared and replayed on up to {MAX_DISPATCHED:,} tasks, and this "
            "project "
            f"has {len(project.tasks):,}. Its risk can be simulated under each list."
        )
    return with_outages(project, settings.outages)


def date_of(run: Run, text: str = "") -> float | None:
    """Read a deadline, or take the run's."""
    text = text.strip() or SolveSettings.checked(run.request.settings).deadline.strip()
    return exact_tick_of(problem_of(run).project, text, "The deadline", True) if text else None


def downloads(
    title: str, columns: Callable[[], Columns], panels: Callable[[], list[Panel]]
) -> dict[str, Download]:
    return {
        ".csv": Download("Table (CSV)", "text/csv", lambda _: write_columns(columns())),
        ".html": Download("Report (HTML)", "text/html", lambda _: as_report(title, panels())),
    }


def _contest(run: Run, settings: RiskSettings | ContestSettings, sink: Sink) -> Contest:
    from core.scheduling.execution.contest import Contest, on_mean_durations
    from core.scheduling.execution.risk import usual_scenarios
    from core.scheduling.execution.shop import Shop

    result = ended_plan_of(run)[1]
    shop = Shop.of(project_of(run, settings), result.schedule, settings.uncertainty())
    if isinstance(settings, RiskSettings):
        count, effort = settings.scenarios or usual_scenarios(shop), 1.0
    else:
        count, effort = settings.scenarios, settings.effort
        shop = (
            shop if result.promise or result.own else on_mean_durations(shop, settings.seed, effort)
        )
    if isinstance(settings, RiskSettings):
        large = count >= _GPU_SCENARIOS and count * shop.load >= _GPU_LOAD
    else:
        large = effort >= _GPU_EFFORT
    shop.gpu = kernels_on_gpu(settings.device, large)
    weights = SolveSettings.checked(run.request.settings).own_weights()
    return Contest(shop, count, settings.seed, effort, result.promise, sink.cancelled, weights)


def _risk(question: Run, settings: RiskSettings, sink: Sink) -> Risk:
    from core.scheduling.execution.risk import assess_risk

    contest = _contest(question.parent, settings, sink)
    policy = contest.following_the_plan() if settings.policy == "auto" else settings.policy
    listed, rng = contest.list_of(policy), contest.rng(6)
    return assess_risk(contest.shop, policy, listed, contest.count, rng, sink.cancelled)


def _dispatch(question: Run, settings: DispatchSettings, sink: Sink) -> Comparison:
    found = None
    with suppress(Cancelled):
        for found in _contest(question.parent, settings, sink).compared(
            settings.policies.split(",")
        ):
            sink.report(found)
    if found is None:
        raise Cancelled
    return found


def _replay(question: Run, settings: ReplaySettings, sink: Sink) -> Replay:
    from core.scheduling.execution.replay import replay

    if settings.scenario > settings.scenarios:
        raise InputError(
            f"There are only {settings.scenarios} scenarios. Choose one of them, or ask for more."
        )
    contest = _contest(question.parent, settings, sink)
    focus = contest.shop.project.position(settings.task) if settings.task else None
    return replay(contest, settings.policy, settings.scenario - 1, focus)


def _told[R](words: Callable[[Project, R], str]) -> Callable[[Run, R], str]:
    return lambda question, found: words(problem_of(question.parent).project, found)


def _mean_finish(question: Run, ends: Sequence[float]) -> float:
    return problem_of(question.parent).project.time.number(fmean(ends))


def _best_finish(question: Run, found: Comparison) -> float:
    policies = (each for name, each in found.outcomes.items() if name != PERFECT)
    return min(_mean_finish(question, each.makespans) for each in policies)


def _warm() -> None:
    from core.scheduling.execution.contest import warm_up

    warm_up()


RISK = Job(
    "schedule.risk",
    RiskSettings,
    Risk,
    _risk,
    _told(risk.summary),
    _warm,
    quality=Quality("Mean finish", lambda run, found: _mean_finish(run, found.ends)),
)
DISPATCH = Job(
    "schedule.simulate",
    DispatchSettings,
    Comparison,
    _dispatch,
    _told(dispatch.summary),
    _warm,
    quality=Quality("Mean finish of the best policy", _best_finish),
)
REPLAY = Job(
    "schedule.replay",
    ReplaySettings,
    Replay,
    _replay,
    _told(lambda project, found: Story(project, found).summary()),
    _warm,
)
