"""The list of jobs. A domain's modules load when one of its jobs is first asked for."""

from collections.abc import Callable
from functools import cache
from typing import Any

from core.errors import InputError
from runs.job import Job
from runs.store import Run

type AnyJob = Job[Any, Any]
type Families = list[list[AnyJob]]  # each is a job, and then the questions about its runs


def _scheduling() -> Families:
    from runs.scheduling.futures import DISPATCH, REPLAY, RISK
    from runs.scheduling.jobs import CHECK, CONFLICT, COSTS, SOLVE
    from runs.scheduling.network import NETWORK

    return [[SOLVE, COSTS, CONFLICT, RISK, DISPATCH, REPLAY, NETWORK], [CHECK]]


def _flights() -> Families:
    from runs.flight.enroute import BRANCH, COVER, REPLAY, TRIAL
    from runs.flight.jobs import OWN, PLAN

    return [[PLAN, OWN, REPLAY.job, TRIAL.job, BRANCH.job, COVER.job]]


def _diversions() -> Families:
    from runs.flight.diversion import DIVERT

    return [[DIVERT]]


def _airports() -> Families:
    from runs.airport.choice import CHOICE
    from runs.airport.jobs import DAY, RELEASE, WORTH

    return [[DAY, WORTH, RELEASE], [CHOICE]]


def _trajectories() -> Families:
    from runs.trajectories.learning import LEARN
    from runs.trajectories.questions import PREDICT, TEST

    return [[LEARN, PREDICT, TEST]]


def _grids() -> Families:
    from runs.grids.questions import EXPLAIN, RACE
    from runs.grids.sizes import SIZES
    from runs.grids.solving import SOLVE

    return [[SOLVE, EXPLAIN, RACE], [SIZES]]


def _models() -> Families:
    from runs.reoptimise.building import HISTORY
    from runs.reoptimise.questions import RACE, SPLIT, WHAT_IF
    from runs.reoptimise.solving import SOLVE

    return [[SOLVE, RACE, SPLIT, WHAT_IF], [HISTORY]]


def _studies() -> Families:
    from runs.studies.job import STUDY

    return [[STUDY]]


_DOMAINS: dict[str, Callable[[], Families]] = {
    "schedule": _scheduling,
    "flight": _flights,
    "diversion": _diversions,
    "airport": _airports,
    "choice": _airports,
    "trajectory": _trajectories,
    "grid": _grids,
    "reoptimise": _models,
    "study": _studies,
}


@cache
def jobs_of(domain: str) -> dict[str, AnyJob]:
    """A job's name begins with its domain."""
    return {job.name: job for family in _DOMAINS.get(domain, list)() for job in family}


def job_named(name: str) -> AnyJob | None:
    return jobs_of(name.partition(".")[0]).get(name)


def job_of(run: Run) -> AnyJob:
    if job := job_named(run.request.job):
        return job
    raise InputError(f"Run {run.id} comes from a newer whyplan. Upgrade to open it.")


def subject_of(job: AnyJob) -> AnyJob:
    """Return the job whose runs this question is about. Any other job is its own subject."""
    families = _DOMAINS[job.name.partition(".")[0]]()
    return next(family[0] for family in families if job.name in (each.name for each in family))


def all_jobs() -> list[AnyJob]:
    return list({job.name: job for each in _DOMAINS for job in jobs_of(each).values()}.values())


def warm_all() -> None:
    """Load every solver, and compile those that are not in the cache."""
    for warm in {job.warm for job in all_jobs()}:
        warm()
