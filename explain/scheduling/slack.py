"""True slack: how far a task can slip, pushing what follows it, without moving the end.

What follows a task is its successors and, on each resource that can run short, every task that
starts after it has finished. Tasks that overlap after such a slip overlapped before it, so no
resource is overloaded.
"""

from bisect import bisect_right
from dataclasses import dataclass

from explain.scheduling.plan import Plan


@dataclass(frozen=True)
class Slack:
    """`follower` is the task that limits the slip, through a link or else through `resource`."""

    ticks: int
    follower: int | None = None
    resource: int | None = None


def slacks(plan: Plan) -> list[Slack]:
    project, binding = plan.project, set(plan.project.binding)
    starts, finishes = plan.starts.tolist(), plan.finishes.tolist()
    found = [Slack(0)] * len(starts)
    # For each resource, its users so far, last first: minus their starts, and the one among each
    # and all before it that must start soonest.
    seen: dict[int, tuple[list[int], list[tuple[int, int]]]] = {r: ([], []) for r in binding}
    for i in reversed(project.by_time(plan.starts).tolist()):
        task, slack = project.tasks[i], Slack(plan.makespan - finishes[i])
        for after in project.successors[i]:
            if (room := starts[after] + found[after].ticks - finishes[i]) <= slack.ticks:
                slack = Slack(room, after)
        held = [d.resource for d in task.demands if d.amount and d.resource in binding]
        for r in held if task.duration else ():
            if count := bisect_right(seen[r][0], -finishes[i]):
                latest, follower = seen[r][1][count - 1]
                if latest - finishes[i] < slack.ticks:
                    slack = Slack(latest - finishes[i], follower, r)
        for r in held if task.duration else ():
            seen[r][0].append(-starts[i])
            seen[r][1].append(min([(starts[i] + slack.ticks, i), *seen[r][1][-1:]]))
        found[i] = slack
    return found


def ordinary_floats(plan: Plan) -> list[int]:
    """Return the float that links alone would allow before the plan's end."""
    floats: list[int] = (plan.makespan - plan.project.tails - plan.finishes).tolist()
    return floats


def room_alone(plan: Plan, task: int) -> int:
    """Return how far the task can slide later while every other task stays where it is."""
    finish = int(plan.finishes[task])
    limit = min([plan.makespan, *plan.starts[plan.project.successors[task]].tolist()])
    begins, _, _ = plan.shortages(task, finish, limit)
    return int(begins.min(initial=limit)) - finish
