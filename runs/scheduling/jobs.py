"""Solving and checking a project, and the questions about a plan that need a solver."""

from functools import lru_cache, partial
from importlib import import_module

from core.budget import Budget, Status
from core.devices import kernels_on_gpu
from core.errors import InputError
from core.scheduling.changes import with_outages
from core.scheduling.project import Project
from core.scheduling.readers.clock import tick_of
from core.scheduling.result import Goal, Result, Schedule, as_planned
from core.scheduling.rules import Conflict
from explain.scheduling import conflict_words, cost_words, words
from explain.scheduling.costs import Costs
from explain.scheduling.plan import Plan
from runs.job import Job, Quality, Settings, Sink
from runs.scheduling.settings import ConflictSettings, Problem, SolveSettings
from runs.store import Run, open_run

_CPSAT = "core.scheduling.exact.constraints"
_BREEDING = ("auto", "search", "gnn-search")
_GPU_SECONDS, _GPU_TASKS = 10, 60  # with less, starting a GPU would take longer than it saves


@lru_cache(maxsize=4)
def problem_of(run: Run) -> Problem:
    return run.read("problem", Problem)


def result_of(run: Run) -> tuple[Project, Result]:
    """Return the run's project and its best result so far, which may be that there is no plan."""
    if run.request.domain != "schedule":
        raise InputError(f"Run {run.id} is no project. Choose one from the list of runs.")
    if (result := SOLVE.result_of(run)) is None:
        raise InputError(f"Run {run.id} is {run.progress().state} and has no plan. Solve again.")
    return problem_of(run).project, result


def plan_of(run: Run, working: bool = False) -> tuple[Project, Result]:
    """The result must hold a plan, and may have to hold one that works."""
    project, result = result_of(run)
    if not result.starts:
        raise InputError(f"Run {run.id} has no plan. {words.headline(project, result)}")
    if working and result.broken:
        raise InputError(f"The plan of run {run.id} breaks a rule. Mend it. {result.broken[0]}")
    return project, result


def shown_plan(run: Run) -> Plan:
    """A page asks at every click, and gets the same object with all that is known of it."""
    return _shown_plan(run, run.version())


@lru_cache(maxsize=4)
def _shown_plan(run: Run, version: int) -> Plan:
    return Plan.of(*plan_of(run))


def plan_before(run: Run) -> Plan | None:
    """Return the plan that a what-if was tried on, unless that run is gone or had none."""
    try:
        return Plan.of(*plan_of(open_run(problem_of(run).on)))
    except InputError:
        return None


def ended_plan_of(run: Run) -> tuple[Project, Result]:
    """The run must be over, with a plan that works."""
    check_ended(run)
    return plan_of(run, working=True)


def check_ended(run: Run) -> None:
    if run.progress().active:
        raise InputError(f"Run {run.id} has not ended. Wait for it, or cancel it.")


def deadline_of(project: Project, settings: SolveSettings) -> int | None:
    text = settings.deadline.strip()
    return tick_of(project, text, "The deadline", evening=True) if text else None


def conflict_question(run: Run, settings: ConflictSettings, again: bool = False) -> Run:
    _, result = result_of(run)
    if result.status is not Status.INFEASIBLE or result.own:
        raise InputError(
            f"The project of run {run.id} is not proven impossible, so it has no conflict."
        )
    return CONFLICT.question(run, settings, again)


def _solve(run: Run, settings: SolveSettings, sink: Sink) -> Result:
    from core.scheduling.replan import replan
    from core.scheduling.solve import solve

    problem = problem_of(run)
    project, deadline = problem.project, deadline_of(problem.project, settings)
    seconds = settings.time_limit() or float("inf")
    budget = Budget(seconds, settings.iterations, sink.cancelled)
    planning = partial(
        replan if problem.on else solve,
        project,
        seed=settings.seed,
        method=settings.method,
        objective=settings.objective,
        report=sink.report,
        weights=settings.own_weights(),
        gpu=_on_gpu(run, settings),
    )
    if settings.confidence is None:
        return planning(budget, deadline=deadline)
    from core.scheduling.execution.promise import PLANNING_SHARE, assure

    first = planning(Budget(PLANNING_SHARE * seconds, settings.iterations, sink.cancelled))
    if not first.answered or sink.cancelled():
        return first
    aim = deadline, settings.confidence, settings.policy, settings.uncertainty()
    return assure(with_outages(project, settings.outages), first, *aim, budget, settings.seed)


def _on_gpu(run: Run, settings: SolveSettings) -> bool:
    """`auto` takes none for a budget of iterations, whose result is the same on any machine."""
    long = settings.iterations is None and (settings.time_limit() or 0) >= _GPU_SECONDS
    large = long and len(problem_of(run).project.tasks) >= _GPU_TASKS
    return kernels_on_gpu(settings.device, large and settings.method in _BREEDING)


def _prepare(run: Run, settings: SolveSettings) -> None:
    """Load what would otherwise use up the time limit."""
    from core.scheduling.solve import warm_up

    if settings.method in ("cpsat", "lns", "gnn-cpsat"):
        import_module(_CPSAT)
    if settings.method.startswith("gnn"):
        from core.scheduling.learned.plans import warm_up as warm_network

        warm_network(settings.own_weights())
    if settings.confidence is not None:
        from core.scheduling.execution.contest import warm_up as warm_execution

        warm_execution()
    if _on_gpu(run, settings):
        warm_up(gpu=True)


def _check(run: Run, settings: Settings, sink: Sink) -> Result:
    from core.scheduling.solve import assess

    project = (problem := problem_of(run)).project
    return assess(project, as_planned(project) or Schedule(problem.starts or ()))


def _costs(question: Run, settings: Settings, sink: Sink) -> Costs:
    from explain.scheduling.what_if import resource_costs

    return resource_costs(*plan_of(question.parent, working=True), cancelled=sink.cancelled)


def _conflict(question: Run, settings: ConflictSettings, sink: Sink) -> Conflict:
    from core.scheduling.conflict import find_conflict

    project, result = result_of(question.parent)
    import_module(_CPSAT)
    return find_conflict(
        project, result.deadline, Budget(settings.seconds, cancelled=sink.cancelled)
    )


def _headline(run: Run, result: Result) -> str:
    return words.headline(problem_of(run).project, result)


def _cost(run: Run, result: Result) -> float | None:
    project = problem_of(run).project
    cost = result.answered and Goal(project, result.objective).cost(result.schedule)
    return project.time.number(cost) if result.answered else None


def _split(question: Run, costs: Costs) -> str:
    return cost_words.split(*plan_of(question.parent), costs)


def _clash(question: Run, conflict: Conflict) -> str:
    return conflict_words.summary(conflict)


def _warm() -> None:
    from core.scheduling.solve import warm_up

    warm_up()


SOLVE = Job(
    "schedule.solve",
    SolveSettings,
    Result,
    _solve,
    _headline,
    _warm,
    late_modules=(_CPSAT,),
    prepare=_prepare,
    quality=Quality("Makespan, with any weighted lateness", _cost),
)
CHECK = Job("schedule.check", Settings, Result, _check, _headline, _warm, threads=lambda: 1)
COSTS = Job("schedule.resources", Settings, Costs, _costs, _split, _warm)
CONFLICT = Job("schedule.conflict", ConflictSettings, Conflict, _conflict, _clash, _warm)
