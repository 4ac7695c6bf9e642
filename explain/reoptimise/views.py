"""The panels of a re-optimised plan, and of a history."""

from collections.abc import Sequence

import numpy as np

from core.budget import Status
from explain.panels import Panel
from explain.reoptimise import charts, words
from explain.reoptimise.reasons import what_changed
from explain.reoptimise.records import Built, Fate, Solution
from explain.reoptimise.words import number, share
from explain.wording import counted

_LISTED = 30


def answer(solution: Solution) -> Panel:
    return Panel("Plan", [words.headline(solution), *words.particulars(solution)])


def dispatch(solution: Solution) -> Panel:
    return Panel("Dispatch", figure=lambda: charts.dispatch(solution))


def decisions(solution: Solution) -> Panel:
    about = "A decision was reopened if a step that improved the plan did not hold it."
    caption = (
        f"The map has up to {charts.MAX_UNITS} units, and none that stayed off and closed."
        if solution.system
        else f"The map has up to {charts.MAX_CELLS:,} integer variables, the changed ones first."
    )
    return Panel(
        "Decisions", figure=lambda: charts.decisions(solution), caption=f"{about} {caption}"
    )


def changes(solution: Solution) -> Panel:
    fates = solution.fates.reshape(max(len(solution.subjects), 1), -1)
    changed = {solution.subjects[k] for k in np.flatnonzero((fates == Fate.CHANGED).any(axis=1))}
    names = [name for name in solution.most_changed() if name in changed][:_LISTED]
    kind = "Unit" if solution.system else "Variable"
    table = {kind: names, "Change": [what_changed(solution, name) for name in names]}
    lines = ["No decision changed."] * (not names)
    more = f"The plan's CSV file has the other {len(changed) - _LISTED:,}." * (
        len(changed) > _LISTED
    )
    return Panel("Changes", lines, table=table if names else None, about=more)


def steps(solution: Solution) -> Panel:
    outcome, sense = solution.result.outcome, solution.result.sense
    better = [step for step in outcome.steps if step.cost is not None]
    tried = [step for step in outcome.steps if step.cost is None]
    failed = sum(step.status is Status.INFEASIBLE for step in tried)
    table = {
        "After, s": [f"{step.began + step.seconds:.2f}" for step in better],
        "The step": [words.MOVES[step.move] for step in better],
        "Free decisions": [f"{step.free:,}" for step in better],
        "Objective": [number(sense * cost) for _, cost in outcome.trace()],
    }
    line = f"It finished {counted(len(tried), 'sub-problem')}, of which {failed:,} had no plan."
    return Panel("Better plans, step by step", [line], table=table)


def history(found: Built) -> Panel:
    entries = found.entries
    table: dict[str, Sequence[object]] = {
        "Case": [entry.title for entry in entries],
        "Status": [entry.status for entry in entries],
        "Objective": ["" if e.objective is None else number(e.objective) for e in entries],
        "Gap to bound": ["" if e.gap is None else share(e.gap) for e in entries],
        "Decisions that left the reference": ["" if e.left is None else e.left for e in entries],
    }
    return Panel("History", [words.built(found)], table=table if entries else None)
