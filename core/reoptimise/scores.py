"""How good a search was over time, given the best known cost."""

from collections.abc import Sequence

NEAR = 0.005

type Trace = Sequence[tuple[float, float]]


def gap(cost: float, best: float) -> float:
    return (cost - best) / max(abs(best), 1e-9)


def time_to_near(trace: Trace, best: float) -> float | None:
    return next((seconds for seconds, cost in trace if gap(cost, best) <= NEAR), None)


def primal_integral(trace: Trace, best: float, seconds: float) -> float:
    """Add up the gap over time. It is 1 without a plan, and is scaled so as never to exceed 1."""
    total, since, level = 0.0, 0.0, 1.0
    for found, cost in trace:
        total += level * (min(found, seconds) - since)
        since, level = min(found, seconds), min((cost - best) / max(abs(cost), abs(best), 1e-9), 1)
    return total + level * (seconds - since)
