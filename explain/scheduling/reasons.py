"""All that is said about one task."""

from dataclasses import dataclass

from explain.scheduling.chain import Hold, driving_chain
from explain.scheduling.plan import Plan
from explain.scheduling.slack import Slack, ordinary_floats, room_alone, slacks


@dataclass(frozen=True)
class Reasons:
    task: int
    chain: tuple[Hold, ...]
    slack: Slack
    ordinary_float: int
    room_alone: int
    without_slack: tuple[int, ...]  # all such tasks of the plan


def reasons_for(plan: Plan, task: int) -> Reasons:
    found = slacks(plan)
    return Reasons(
        task=task,
        chain=driving_chain(plan, task),
        slack=found[task],
        ordinary_float=ordinary_floats(plan)[task],
        room_alone=room_alone(plan, task),
        without_slack=tuple(i for i, slack in enumerate(found) if slack.ticks == 0),
    )


def last_task(plan: Plan) -> int:
    """Return a task that ends the plan, and real work rather than a milestone if there is any."""
    durations = plan.project.durations
    return max(range(len(durations)), key=lambda i: (plan.finishes[i], durations[i] > 0))
