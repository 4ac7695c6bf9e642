"""All that is said about one task."""

from dataclasses import dataclass
from functools import lru_cache

from explain.scheduling.chain import Hold, driving_chain
from explain.scheduling.plan import Plan
from explain.scheduling.slack import Slack, ordinary_float, room_alone, slacks


@dataclass(frozen=True)
class Reasons:
    task: int
    chain: tuple[Hold, ...]
    slack: Slack
    ordinary_float: int
    room_alone: int
    without_slack: tuple[int, ...]  # all such tasks of the plan


slacks_of = lru_cache(maxsize=2)(slacks)


@lru_cache(maxsize=8)
def reasons_for(plan: Plan, task: int) -> Reasons:
    found = slacks_of(plan)
    return Reasons(
        task=task,
        chain=driving_chain(plan, task),
        slack=found[task],
        ordinary_float=ordinary_float(plan, task),
        room_alone=room_alone(plan, task) if plan.project.plain else 0,
        without_slack=tuple(
            i for i, slack in enumerate(found) if slack.ticks == 0 and slack.rule != "started"
        ),
    )


def last_task(plan: Plan) -> int:
    """Return a task that ends the plan, and real work rather than a milestone if there is any."""
    return max(range(len(plan.modes)), key=lambda i: (plan.finishes[i], plan.modes[i].duration > 0))
