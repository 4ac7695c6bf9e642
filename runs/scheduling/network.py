"""The question of what the network makes of a task."""

from functools import lru_cache
from typing import TYPE_CHECKING

from core.errors import InputError
from core.scheduling.learned.scope import unfamiliar
from explain.scheduling import attention
from explain.scheduling.plan import Plan
from explain.scheduling.readings import Reading
from explain.scheduling.reasons import last_task
from runs.job import Job, Sink
from runs.scheduling.jobs import ended_plan_of, problem_of
from runs.scheduling.settings import NetworkSettings, SolveSettings
from runs.store import Run

if TYPE_CHECKING:
    from explain.scheduling.probing import Probe


def network_question(run: Run, task_id: str = "", again: bool = False) -> Run:
    project, result = ended_plan_of(run)
    if reason := unfamiliar(project):
        raise InputError(f"{reason} The driving chain and the slack explain this plan in full.")
    task = project.position(task_id) if task_id else last_task(Plan.of(project, result))
    return NETWORK.question(run, NetworkSettings(task=project.tasks[task].id), again)


@lru_cache(maxsize=2)
def _probe(run: Run) -> Probe:
    from core.scheduling.learned.network import load_network
    from explain.scheduling.probing import Probe

    weights = SolveSettings.checked(run.request.settings).own_weights()
    return Probe(problem_of(run).project, load_network(weights))


def _read(question: Run, settings: NetworkSettings, sink: Sink) -> Reading:
    run = question.parent
    return _probe(run).reading(problem_of(run).project.position(settings.task))


def _summary(question: Run, reading: Reading) -> str:
    return attention.summary(problem_of(question.parent).project, reading)


def _warm() -> None:
    from core.scheduling.learned.plans import warm_up

    warm_up()


NETWORK = Job("schedule.network", NetworkSettings, Reading, _read, _summary, _warm)
