"""What runs and questions print, and what they can be saved as."""

from dataclasses import asdict
from typing import Any

from core.errors import InputError
from core.reoptimise.history import zipped
from core.tables import write_columns
from explain.panels import Panel
from explain.reoptimise import answers, exports, reasons, views
from explain.reoptimise.records import Built, Race, Solution, Split, WhatIf
from runs.download import Download, usual_downloads
from runs.reoptimise.building import files_of
from runs.reoptimise.questions import RACE, SPLIT
from runs.reoptimise.solving import solution_of
from runs.store import Run, State

_EXPLAINED = 3


def plan_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | exports.plan_data(solution_of(run))


def brief_panels(run: Run) -> list[Panel]:
    solution = solution_of(run)
    changed = solution.reference and len(solution.plan)
    return [views.answer(solution), *([views.changes(solution)] if changed else [])]


def answer_panels(question: Run) -> list[Panel]:
    solution = solution_of(question.parent)
    if question.request.job == RACE.name:
        return [answers.race(question.read("result", Race), solution.result.sense)]
    if question.request.job == SPLIT.name:
        split = answers.split(solution, question.read("result", Split))
        return [split, *([answers.accounts(solution)] if solution.system else [])]
    return [answers.what_if(solution, question.read("result", WhatIf))]


def answer_json(question: Run) -> dict[str, Any]:
    sense = solution_of(question.parent).result.sense
    data = {
        "run": question.parent.id,
        "summary": [line for panel in answer_panels(question) for line in panel.lines],
    }
    if question.request.job == RACE.name:
        methods = [
            {"method": each.method, "status": each.status.value}
            | {"trace": [[seconds, sense * cost] for seconds, cost in each.trace]}
            for each in question.read("result", Race).racers
        ]
        return data | {"methods": methods}
    if question.request.job == SPLIT.name:
        split = question.read("result", Split)
        return data | {
            "causes": {c: sense * s for c, s in zip(split.causes, split.shares, strict=False)}
        }
    found = question.read("result", WhatIf)
    return (
        data
        | exports.outcome_data(found.outcome, sense)
        | {"shortfall": list(map(asdict, found.misses))}
    )


def why_json(solution: Solution, subject: str) -> dict[str, Any]:
    data: dict[str, Any] = {"summary": reasons.why(solution, subject).lines}
    if found := solution.result.forecast:
        group, base, values = reasons.shap_values(solution, found, solution.places(subject))
        data |= {"score": sum(found.terms[group]), "usual_score": base, "shap": values}
    return data


def _report(run: Run) -> list[Panel]:
    """The report has the answers to the questions that were asked so far."""
    solution, panels = solution_of(run), brief_panels(run)
    if len(solution.plan):
        panels[1:1] = [views.dispatch(solution)] * bool(solution.system)
        panels += [views.decisions(solution)] * bool(solution.subjects)
        names = solution.most_changed()[: _EXPLAINED * bool(solution.reference)]
        panels += [*(reasons.why(solution, name) for name in names), views.steps(solution)]
    asked = [Run(path.parent) for path in sorted(run.folder.glob("answers/*/progress.json"))]
    done = [each for each in asked if each.progress().state is State.DONE]
    return panels + [panel for question in done for panel in answer_panels(question)]


def built_of(run: Run) -> Built:
    if not run.has("result"):
        raise InputError(f"Run {run.id} was stopped before it had solved a case. Start it again.")
    return run.read("result", Built)


def history_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | asdict(built_of(run))


def history_panels(run: Run) -> list[Panel]:
    return [views.history(built_of(run))]


DOWNLOADS = usual_downloads(
    "Plan", lambda run: exports.plan_csv(solution_of(run)), plan_json, _report
)
ANSWER_DOWNLOADS = usual_downloads(
    "Answer",
    lambda question: write_columns(answer_panels(question)[0].table or {}),
    answer_json,
    answer_panels,
)
HISTORY_DOWNLOADS = {
    ".zip": Download("History (ZIP)", "application/zip", lambda run: zipped(files_of(run)))
} | usual_downloads(
    "Cases",
    lambda run: write_columns(history_panels(run)[0].table or {}),
    history_json,
    history_panels,
)
