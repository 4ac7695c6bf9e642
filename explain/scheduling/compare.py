"""How two plans differ. Tasks are matched by id."""

from explain.scheduling.plan import Plan


def moved_tasks(first: Plan, second: Plan) -> list[str]:
    """Return the ids of the tasks that start at different times, the largest move first."""
    before, after = _starts(first), _starts(second)
    moved = [key for key in before if key in after and before[key] != after[key]]
    return sorted(moved, key=lambda key: -abs(after[key] - before[key]))


def moves(first: Plan, second: Plan) -> dict[str, list[object]]:
    before, after, moved = _starts(first), _starts(second), moved_tasks(first, second)
    return {
        "Task": [first.project.tasks[first.project.position(key)].label for key in moved],
        "Start in the first": [before[key] for key in moved],
        "Start in the second": [after[key] for key in moved],
        "Moved by": [round(after[key] - before[key], 6) for key in moved],
    }


def same_work(first: Plan, second: Plan) -> bool:
    """Say whether both plans have the same tasks, timed in the same unit."""
    same_unit = first.project.time.unit == second.project.time.unit
    return same_unit and _starts(first).keys() == _starts(second).keys()


def difference(first: Plan, second: Plan) -> str:
    if not same_work(first, second):
        return "These plans are for different tasks or units, so no task is matched."
    time = max(first.project.time, second.project.time, key=lambda scale: scale.decimals)
    gap = second.project.time.number(second.makespan) - first.project.time.number(first.makespan)
    length = f"is {time.text(round(abs(gap) * time.steps_per_unit))} "
    length = length + ("longer" if gap > 0 else "shorter") if gap else "takes as long"
    count = len(moved_tasks(first, second))
    return (
        f"The second plan {length}, and starts {count} of {len(first.starts)} tasks at other times."
    )


def _starts(plan: Plan) -> dict[str, float]:
    pairs = zip(plan.project.tasks, plan.starts, strict=True)
    return {task.id: plan.project.time.number(start) for task, start in pairs}
