"""How planners order and staff their work, learned from their own schedules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.scheduling.history.examples import Example, closure
from core.scheduling.history.lessons import Findings, Habits
from core.scheduling.history.regression import FOLDS, Regression, task_words
from core.scheduling.limits import MAX_NEEDS
from core.scheduling.parts import Need
from core.scheduling.project import Project
from core.scheduling.result import Goal, Schedule

FEWEST = 2
_HELD_OUT = 10  # examples, in turn


def learn_habits(project: Project, plan: Schedule, examples: Sequence[Example]) -> Findings:
    """`plan` is the solver's. It places the tasks that no example has, with their like's shift."""
    if len(examples) < FEWEST:
        return Findings(
            remarks=(
                "One schedule cannot show what is habit. To start from it, check it as your own "
                "plan and ask a what-if.",
            )
        )
    base, scores = np.array(plan.starts) / max(1, *plan.starts), []
    for k in range(len(examples))[-_HELD_OUT:]:
        learned = _places(project, base, [*examples[:k], *examples[k + 1 :]])
        scores.append([agreement(project, each, examples[k]) for each in (learned, base)])
    span = np.mean([e.starts.max() - e.starts[e.present].min() for e in examples])
    modes = [
        _usual([e.modes.get(i) for e in examples], m)
        for i, m in enumerate(plan.modes or [0] * len(base))
    ]
    modes = [
        m if m in usable else usable[0] for m, usable in zip(modes, project.usable, strict=True)
    ]
    crews = [
        _usual([e.crews.get(i) for e in examples if e.modes.get(i, mode) == mode], ())
        for i, mode in enumerate(modes)
    ]
    starts = (_places(project, base, examples) * span).round().clip(0).astype(int)
    wishes = Schedule(tuple(starts.tolist()), tuple(modes), tuple(crews))
    return Findings((Habits(wishes, len(examples), *np.mean(scores, axis=0).tolist()),))


def plan_by(project: Project, wishes: Schedule) -> Schedule:
    """Place the tasks in the wished order and modes. Each waits for its usual crew, if able."""
    from core.scheduling.record import builder_for  # which loads the compiled search

    tasks = []
    for task, k, crew in zip(project.tasks, wishes.modes, wishes.crews, strict=True):
        modes = list(task.modes)
        needs = (*modes[k].needs, *(Need(project.workers[w].name, among=True) for w in crew))
        if crew and len(needs) <= MAX_NEEDS and project.crews[needs].possible:
            modes[k] = replace(modes[k], needs=needs)
        tasks.append(task.with_modes(*modes))
    for each in (replace(project, tasks=tuple(tasks)), project):
        if plan := builder_for(each, Goal(each, "end")).following(wishes):
            return plan
    return wishes


def _usual[T](choices: list[T | None], otherwise: T) -> T:
    counts = Counter(choice for choice in choices if choice is not None)
    return counts.most_common(1)[0][0] if counts else otherwise


def _places(project: Project, base: Floats, examples: Sequence[Example]) -> Floats:
    """Return each task's usual start, from 0 for the first to 1 for the last."""
    total, seen = np.zeros(len(base)), np.zeros(len(base))
    for example in examples:
        starts = example.starts[example.present]
        total[example.present] += (starts - starts.min()) / max(1, int(np.ptp(starts)))
        seen += example.present
    known, words = np.flatnonzero(seen), task_words(project)
    places = np.where(seen, total / seen.clip(1), base)
    if FOLDS <= len(known) < len(base):
        shifts = Regression(
            [words[i] for i in known], (places - base)[known], np.arange(len(known)) % FOLDS
        )
        places += np.where(seen, 0, shifts.predict(words))
    return np.asarray(places)


def agreement(project: Project, starts: Floats | Sequence[int], example: Example) -> float:
    """Return the share of the pairs that links leave open which start in the example's order."""
    linked, own = closure(project), np.asarray(starts, float)
    counted = example.present & (project.durations > 0)
    pairs = (
        ~(linked | linked.T)
        & np.outer(counted, counted)
        & (example.starts[:, None] < example.starts)
    )
    return float((np.sign(own - own[:, None])[pairs] / 2 + 0.5).mean()) if pairs.any() else 1.0
