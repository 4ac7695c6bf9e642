"""The list of jobs."""

from typing import Any

from runs.airport import jobs as airport
from runs.airport.choice import CHOICE
from runs.flight import jobs as flight
from runs.flight.diversion import DIVERT
from runs.flight.enroute import BRANCH, COVER, REPLAY, TRIAL
from runs.grids import questions as grids
from runs.grids.sizes import SIZES
from runs.grids.solving import SOLVE
from runs.job import Job
from runs.reoptimise import building, solving
from runs.reoptimise import questions as reoptimise
from runs.scheduling import futures
from runs.scheduling import jobs as scheduling
from runs.scheduling.network import NETWORK
from runs.trajectories.learning import LEARN
from runs.trajectories.questions import PREDICT, TEST

JOBS: dict[str, Job[Any, Any]] = {
    job.name: job
    for jobs in (
        (scheduling.SOLVE, scheduling.CHECK, scheduling.COSTS, scheduling.CONFLICT),
        (futures.RISK, futures.DISPATCH, futures.REPLAY, NETWORK),
        (flight.PLAN, flight.OWN, DIVERT),
        (REPLAY.job, TRIAL.job, BRANCH.job, COVER.job),
        (LEARN, PREDICT, TEST),
        (SOLVE, SIZES, grids.EXPLAIN, grids.RACE),
        (solving.SOLVE, building.HISTORY, reoptimise.RACE, reoptimise.SPLIT, reoptimise.WHAT_IF),
        (airport.DAY, airport.WORTH, airport.RELEASE, CHOICE),
    )
    for job in jobs
}


def warm_all() -> None:
    """Load every solver, and compile those that are not in the cache."""
    for warm in {job.warm for job in JOBS.values()}:
        warm()
