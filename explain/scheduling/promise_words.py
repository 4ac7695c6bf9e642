"""The words for times that are only likely, for policies, and for a promised date."""

import math

from core.scheduling.project import Project
from core.scheduling.result import Promise
from explain.scheduling.axis import length_unit

POLICIES = {
    "fixed_order": "Fixed order",
    "plan_order": "The plan's priorities",
    "rule": "Latest-start rule",
    "tuned": "Tuned list",
    "resolve": "Re-solving on means",
    "network": "Network",
    "hindsight": "Hindsight (search)",
    "hindsight_network": "Hindsight (network)",
    "perfect": "Perfect information",
}
FOLLOWING = {
    "fixed_order": "each resource serves its tasks in the plan's order",
    "plan_order": "whatever fits starts at once, by planned start and with any able crew",
    "rule": "whatever fits starts at once, by latest start",
    "tuned": "tasks start by the tuned list",
}


def when(project: Project, tick: float, finish: bool = True) -> str:
    return project.when(round(tick), finish) if project.start else project.time.moment(tick)


def span(project: Project, ticks: float, signed: bool = False) -> str:
    """Write a length of working time in one unit, with few digits."""
    time = project.time
    size, unit = (60, "hour") if abs(ticks) < time.day else length_unit(project)
    value = abs(ticks) / size
    digits = f"{value:,.1f}" if value >= 1 else f"{value:.{max(2, time.decimals + 1)}f}"
    digits = digits.rstrip("0").rstrip(".")
    sign = "" if digits == "0" else "−" if ticks < 0 else "+" * signed
    return f"{sign}{digits} {unit}{'s' * (digits != '1')}"


def around(project: Project, ticks: float, margin: float, signed: bool = False) -> str:
    """Write "2 ± 0.5 days"."""
    middle = span(project, ticks, signed)
    if not 0 < margin < math.inf:
        return middle
    (number, unit), doubt = middle.split(" ", 1), span(project, margin)
    return f"{number if doubt.endswith(unit) else middle} ± {doubt}"


def share(chance: float, up: bool | None = None) -> str:
    """Write a chance to a tenth of a percent. A bound is rounded `up` or down, so that it holds."""
    rounding = round if up is None else math.ceil if up else math.floor
    tenths = rounding(round(1000 * chance, 6))
    if up is None and 0 < chance < 1 and tenths in (0, 1000):
        return "over 99.9%" if tenths else "under 0.1%"
    return f"{tenths / 10:g}%"


def promised(project: Project, promise: Promise, deadline: int | None) -> str:
    wanted, date = f"a chance of {share(promise.confidence)}", when(project, promise.date)
    seen = (
        f"{share(promise.hits / promise.scenarios)} of {promise.scenarios:,} fresh scenarios (at "
        f"least {share(promise.least, up=False)}, with 95% confidence)"
    )
    how = f"if {FOLLOWING[promise.policy]}"
    if deadline is None:
        return f"The plan ends by {date} with {wanted}, {how}. It did so in {seen}."
    by = when(project, deadline)
    if promise.least >= promise.confidence:
        return f"The plan meets {by} with {wanted}, {how}. It did so in {seen}."
    return (
        f"No plan was found that meets {by} with {wanted}, {how}. The best did so in {seen}, and "
        f"can promise {date}."
    )


def list_table(project: Project, promise: Promise) -> dict[str, list[object]]:
    reserved = set(promise.reserved)
    return {
        "Place": list(range(1, len(promise.order) + 1)),
        "Task": [project.tasks[i].label for i in promise.order],
        "Others wait for it": ["yes" * (i in reserved) for i in promise.order],
    }


def promise_data(project: Project, promise: Promise) -> dict[str, object]:
    reserved = set(promise.reserved)
    return {
        "policy": promise.policy,
        "confidence": promise.confidence,
        "by": project.time.number(promise.date),
        "probability": promise.hits / promise.scenarios,
        "lower_bound": promise.least,
        "scenarios": promise.scenarios,
        "list": [{"id": project.tasks[i].id, "reserved": i in reserved} for i in promise.order],
    }
