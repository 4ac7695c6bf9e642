"""Questions about one level of a run: why a move, and which heuristic is best."""

from dataclasses import asdict, replace
from typing import Any

from core.budget import Budget
from core.errors import InputError
from core.grids.level import Level
from core.grids.records import ARCHITECTURES, Heuristic, Method, misfit
from core.tables import write_columns
from explain.grids import exports, heuristics, views
from explain.grids.records import Picture, Race, Racer, Reasons
from explain.panels import Panel
from explain.wording import counted
from runs.download import usual_downloads
from runs.grids.inputs import shelf_of
from runs.grids.settings import ExplainSettings, RaceSettings, SolveSettings
from runs.grids.solving import attempt_of, load_networks, warm
from runs.job import Job, Sink
from runs.store import Run


def looked_into(run: Run) -> Heuristic:
    own = SolveSettings.checked(run.request.settings).heuristic
    return "attention" if own == "auto" else own


def _explain(question: Run, settings: ExplainSettings, sink: Sink) -> Reasons:
    from explain.grids.alternatives import alternatives
    from explain.grids.insight import Viewer

    level, attempt = attempt_of(run := question.parent, settings.level)
    moves, step, agent = attempt.outcome.moves, settings.move - 1, settings.agent
    if step >= max(count := views.steps_in(moves), 1):
        raise InputError(
            f"There is no move {settings.move}. The plan has {counted(count, 'move')}."
        )
    if agent >= len(level.starts):
        raise InputError(f"There is no agent {agent}. The last is {len(level.starts) - 1}.")
    name, now = (
        looked_into(run) if settings.heuristic == "auto" else settings.heuristic,
        views.moment(level, moves, step),
    )
    viewer, refusal = None, misfit(level, name)
    if not refusal:
        viewer = Viewer(level, name, agent, shelf_of(run) if name in ARCHITECTURES else None)
    options = []
    if count and now.goals:  # a user's own plan may walk on after the last goal
        taken, budget = (
            moves.split(",")[agent][step : step + 1] or "w",
            Budget(settings.seconds, None, sink.cancelled),
        )
        options = alternatives(
            Level.of(now), taken, agent, viewer.estimate if viewer else None, budget
        )
    return Reasons(
        attempt.number, step, agent, options, viewer.insight(now, 0) if viewer else None, refusal
    )


def _race(question: Run, settings: RaceSettings, sink: Sink) -> Race:
    from core.grids.solve import solve

    level, _ = attempt_of(run := question.parent, settings.level)
    memory_mb, racers = run.request.settings["memory_mb"], list[Racer]()

    def entered(method: Method) -> Racer:
        if refusal := misfit(level, method.heuristic):
            return Racer(method.heuristic, refusal=refusal)
        if shelf := shelf_of(run) if method.learns else None:
            shelf.load_for(level.domain, method)
        found = solve(level, method, Budget(settings.seconds, None, sink.cancelled), shelf)
        return Racer(method.heuristic, found.outcome, Picture.of(found.explored()))

    for method in settings.methods():
        racers.append(entered(replace(method, memory_mb=memory_mb)))
        sink.going_on(Race(racers))
    return Race(racers)


def _warm() -> None:
    from explain.grids.warming import warm_up

    warm_up()


EXPLAIN = Job(
    "grid.explain",
    ExplainSettings,
    Reasons,
    _explain,
    lambda question, found: f"Move {found.step + 1} is explained.",
    _warm,
)
RACE = Job(
    "grid.race",
    RaceSettings,
    Race,
    _race,
    lambda question, found: heuristics.race(found.racers)[0],
    warm,
    prepare=load_networks,
)


def reasons_json(question: Run) -> dict[str, Any]:
    said = [line for panel in reasons_panels(question) for line in panel.lines]
    return {"run": question.parent.id, "summary": said} | asdict(question.read("result", Reasons))


def reasons_panels(question: Run) -> list[Panel]:
    found = question.read("result", Reasons)
    return views.reasons(*attempt_of(question.parent, found.level), found)


def race_json(question: Run) -> dict[str, Any]:
    racers = [
        {"heuristic": each.heuristic}
        | (exports.outcome_data(each.outcome) if each.outcome else {"refusal": each.refusal})
        for each in question.read("result", Race).racers
    ]
    return {"run": question.parent.id, "racers": racers}


def race_panels(question: Run) -> list[Panel]:
    racers = question.read("result", Race).racers
    level, _ = attempt_of(question.parent, question.request.settings["level"])
    return [views.race(racers), *(views.explored(level, each) for each in racers if each.outcome)]


REASON_DOWNLOADS = usual_downloads(
    "Moves", lambda q: write_columns(reasons_panels(q)[0].table or {}), reasons_json, reasons_panels
)
RACE_DOWNLOADS = usual_downloads(
    "Race", lambda q: write_columns(race_panels(q)[0].table or {}), race_json, race_panels
)
