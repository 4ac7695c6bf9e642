"""A replay as panels, as a table and as data."""

from functools import partial
from typing import Any

from core.scheduling.execution.records import Candidate, Decision
from core.scheduling.writer import Columns
from explain.panels import Panel
from explain.scheduling.decisions import Story
from explain.scheduling.promise_words import around, span, when
from explain.scheduling.replay_chart import replay_chart
from explain.wording import DEVICES, capitalised

_ABOUT = (
    "The expected finish is the mean over {count} futures that agree with all that has happened, "
    "{going_on}. ± is one standard error. All candidates face the same futures, so their "
    "differences are sharper than that."
)
_GOING_ON = (
    "with this policy going on by its present list",
    "each planned as if it were known, so it is a little early",
)


def _candidates(story: Story, decision: Decision) -> dict[str, list[object]]:
    project, rows = story.project, decision.candidates
    verdicts = [
        "starts now too"
        if story.also_starts(decision, each)
        else "no difference"
        if each.loss == each.loss_error == 0
        else around(project, each.loss, each.loss_error, True)
        for each in rows[1:]
    ]
    return {
        "Candidate": [capitalised(story.action(each)) for each in rows],
        "Expected finish": [
            f"{when(project, each.finish)} ± {span(project, each.error)}" for each in rows
        ],
        "Against the choice": ["chosen", *verdicts],
    }


def panels(story: Story, decision: Decision, other: int | None = None) -> list[Panel]:
    about = _ABOUT.format(count=decision.futures, going_on=_GOING_ON[decision.weighed])
    waiting = [
        each.task for each in decision.ready if story.replay.starts[each.task] > decision.time
    ]
    return [
        Panel(
            "The execution",
            [story.summary()],
            partial(replay_chart, story.project, story.replay, decision, other),
        ),
        Panel(
            story.title(decision),
            [
                story.reason(decision),
                *([] if other is None else [story.why_not(decision, other)]),
            ],
            table=_candidates(story, decision) if decision.candidates else None,
            about=about * bool(decision.candidates),
        ),
        *[
            Panel(
                "Why not the other ready tasks",
                table={"": [story.why_not(decision, task) for task in waiting]},
            )
        ]
        * bool(waiting),
    ]


def overview(story: Story) -> list[Panel]:
    first = (
        panels(story, story.replay.decisions[story.most_telling()])[:1]
        if story.replay.decisions
        else []
    )
    return [
        *first,
        Panel(
            "All decisions",
            table=columns(story),
            about=f"Simulated on the {DEVICES[story.replay.device]}.",
        ),
    ]


def columns(story: Story) -> Columns:
    decisions = story.replay.decisions
    return {
        "Decision": [story.title(each) for each in decisions],
        "Reason": [story.reason(each) for each in decisions],
    }


def data(story: Story) -> dict[str, Any]:
    project, replay, number = story.project, story.replay, story.project.time.number

    def key(task: int | None) -> str | None:
        return None if task is None else project.tasks[task].id

    def candidate(each: Candidate) -> dict[str, Any]:
        figures = each.finish, each.error, each.loss, each.loss_error
        names = "expected_finish", "error", "loss", "loss_error"
        return {"task": key(each.task), "mode": each.mode + 1} | dict(
            zip(names, map(number, figures), strict=True)
        )

    tasks = [
        {"id": task.id, "start": number(replay.starts[i]), "finish": number(replay.finishes[i])}
        | {"duration": number(replay.works[i]), "mode": replay.modes[i] + 1}
        | {"workers": [project.workers[w].name for w in replay.crews[i]]}
        for i, task in enumerate(project.tasks)
    ]
    decisions = [
        {"time": number(each.time), "task": key(each.task), "reason": story.reason(each)}
        | {"candidates": list(map(candidate, each.candidates))}
        for each in replay.decisions
    ]
    found = {
        "policy": replay.policy,
        "device": replay.device,
        "scenario": replay.scenario + 1,
        "summary": story.summary(),
    }
    return found | {
        "makespan": number(max(replay.finishes)),
        "tasks": tasks,
        "decisions": decisions,
    }
