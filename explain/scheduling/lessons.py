"""What history teaches, in words: each offer, and the evidence for it."""

from collections.abc import Sequence
from typing import Any

from core.confidence import chance_bound, chance_floor
from core.scheduling.history.lessons import (
    Capacity,
    Durations,
    Findings,
    Habits,
    Lesson,
    Outages,
    Precedence,
)
from core.scheduling.parts import LinkType
from core.scheduling.project import Project
from explain.scheduling.promise_words import span
from explain.wording import capitalised, listed


def offer(project: Project, lesson: Lesson) -> str:
    """Write a clause, which also names the what-if that accepts it."""
    match lesson:
        case Durations():
            return "durations vary as in the records"
        case Outages(name, outage):
            own = next((r.scale for r in project.resources if r.name == name), None)
            what = (
                f"{name} loses {own.text(outage.amount)} of its capacity"
                if own
                else f"{name} is away"
            )
            return (
                f"{what} for {span(project, outage.lasts)} after every "
                f"{span(project, outage.every)}, on average"
            )
        case Precedence(link):
            before, after = (project.tasks[i].label for i in (link.before, link.after))
            lag = f"at least {project.time.text(link.lag or 0)} " * bool(link.lag)
            return (
                f"{after} starts {lag}after {before} "
                f"{'ends' if link.type is LinkType.FS else 'starts'}"
            )
        case Capacity(r, peak):
            resource = project.resources[r]
            return (
                f"{resource.name} has a capacity of {resource.scale.text(peak)}, not "
                f"{resource.scale.text(resource.capacity)}"
            )
        case Habits():
            return "the plan keeps your usual order, modes and crews where that costs nothing"


def evidence(lesson: Lesson) -> str:
    match lesson:
        case Durations():
            return _durations(lesson)
        case Outages():
            return (
                f"{lesson.spells} outages in {lesson.periods:,} records. The first three quarters "
                f"were short {lesson.expected:.0%} of the time, and the last {lesson.held_out:.0%}."
            )
        case Precedence():
            doubt = f" Both use {lesson.shared}, so they may only take turns." * bool(lesson.shared)
            return (
                f"It holds in all {lesson.examples} schedules with both. In {lesson.tight}, the "
                f"task starts right then, and no known link or shortage explains that.{doubt}"
            )
        case Capacity():
            waits = f" In {lesson.waited}, a task waits as if that were all." * bool(lesson.waited)
            return (
                f"No schedule uses more, and {lesson.reached} of {lesson.examples} use just that "
                f"much.{waits}"
            )
        case Habits():
            return (
                f"From {lesson.examples} schedules. Each held out in turn, {lesson.agreement:.0%} "
                f"of the unlinked pairs of tasks are put in its order; this run's plan gets "
                f"{lesson.solver_agreement:.0%}."
            )


def _durations(lesson: Durations) -> str:
    usual, check = lesson.usual, lesson.check
    inside = check.under[2] - check.under[0]
    trusted = chance_bound(inside, check.records) >= 0.8
    words = listed(
        [f"“{word}” {factor - 1:+.0%}".replace("-", "−") for word, factor in lesson.effects]
    )
    gain = 1 - check.loss / check.pooled_loss if check.pooled_loss > 1e-6 else 0
    return " ".join(
        [
            f"In {lesson.records:,} records, half took up to {usual.likely:.0%} of their plan, and "
            f"eight in ten {usual.low:.0%} to {usual.high:.0%}.",
            *[f"Words that matter: {words}."] * bool(words),
            f"Of held-out {'projects’ rows' if check.by_project else 'rows'}, "
            f"{inside / check.records:.0%} "
            f"fell in their 80% range (at least {chance_floor(inside, check.records):.0%})"
            f"{'' if trusted else ', so the ranges are too narrow'}.",
            f"The ranges score {gain:.0%} better than one for all tasks."
            if gain >= 0.005
            else "Ranges by word score no better than one for all tasks.",
            *[f"Tasks of one project overrun together, by {lesson.correlation:g}."]
            * bool(lesson.correlation),
            "They replace any estimates in the file.",
        ]
    )


def lessons_table(project: Project, lessons: Sequence[Lesson]) -> dict[str, list[object]]:
    return {
        "No.": list(range(1, len(lessons) + 1)),
        "What if": [capitalised(offer(project, lesson)) for lesson in lessons],
        "Evidence": list(map(evidence, lessons)),
    }


def findings_data(project: Project, findings: Findings) -> dict[str, Any]:
    lessons = [
        {"number": k, "kind": type(lesson).__name__.lower()}
        | {"offer": offer(project, lesson), "evidence": evidence(lesson)}
        for k, lesson in enumerate(findings.lessons, 1)
    ]
    return {"lessons": lessons, "remarks": list(findings.remarks)}
