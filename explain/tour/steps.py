"""Each story's steps, from its run's result and the answers to its questions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core.flight.enroute.records import Replay
from core.grids.level import Level
from core.scheduling.execution.records import Risk
from core.scheduling.result import Result
from explain.airport import charts as airport_charts
from explain.airport import runway_charts, runway_words
from explain.airport import words as airport_words
from explain.airport.briefing import Briefing as Day
from explain.airport.delays import delay_of
from explain.flight import charts as flight_charts
from explain.flight import reasons as flight_reasons
from explain.flight import views as flight_views
from explain.flight import words as flight_words
from explain.flight.briefing import Briefing
from explain.flight.card import diversion_card
from explain.flight.diversion import views as diversion_views
from explain.flight.diversion import words as diversion_words
from explain.grids import views as grid_views
from explain.grids.records import Attempt, Reasons
from explain.panels import Panel
from explain.reoptimise import views as model_views
from explain.reoptimise import words as model_words
from explain.reoptimise.records import Solution
from explain.scene import OUTLINES_CREDIT
from explain.scheduling import charts, cost_words, task_words, words
from explain.scheduling import risk as risk_views
from explain.scheduling.attention import Attention, shap_panel
from explain.scheduling.chain import Reason
from explain.scheduling.costs import Costs
from explain.scheduling.gantt import busiest_resources, chain_marks, gantt
from explain.scheduling.plan import Plan
from explain.scheduling.readings import Reading
from explain.scheduling.reasons import last_task, reasons_for
from explain.tour.step import Step, of_panel
from explain.trajectories import scenes
from explain.trajectories import views as track_views
from explain.trajectories import words as track_words
from explain.trajectories.records import Forecast, Study

_CHAIN_ROWS = 4


def flight(briefing: Briefing, replay: Replay) -> Iterator[Step]:
    frame, unit = briefing.sky.frames[0], briefing.flight.unit
    asked = list(flight_views.questions(briefing).values())
    for question in (None, *asked[:2]):
        routes = flight_views.routes(briefing, question, rivals=False)
        yield Step(
            question.title if question else "Which way round the storms?",
            question.answer if question else flight_words.headline(briefing),
            partial(flight_views.flight_scene, briefing, frame, routes),
            flight_views.caption(briefing, frame),
            {route.name: route.colour for route in reversed(routes)},
        )
    split = flight_reasons.split(briefing).replace(". Then", "; then")
    yield Step("Where does the fuel go?", split, partial(flight_charts.split, briefing))
    if not (diversion := replay.flown.diversion):
        return
    about = f"The shade is in reach with final reserve. {OUTLINES_CREDIT}"
    drawn = partial(diversion_views.scene, diversion, unit)
    said, card = diversion_words.headline(diversion, unit), diversion_card(diversion, unit)
    yield Step("An engine fails: where now?", said, drawn, about, diversion_views.LEGEND, card=card)
    rejected = [each for each in diversion.verdicts if not each.safe]
    for nearest in sorted(rejected, key=lambda each: each.minutes)[:1]:
        yield Step(
            f"Why not {diversion_words.named(nearest)}?",
            diversion_words.reason(diversion, nearest, unit),
            partial(drawn, nearest.airport.name),
            about,
            diversion_views.LEGEND,
            card=card,
        )


def telling_task(plan: Plan) -> int:
    """Return the last task that a resource holds up on the way to the end."""
    chain = reasons_for(plan, last_task(plan)).chain
    return next((each for each in chain if each.reason is Reason.RESOURCE), chain[0]).task


def assembly(
    plan: Plan, result: Result, risk: Risk, reading: Reading, costs: Costs
) -> Iterator[Step]:
    project, end = plan.project, reasons_for(plan, last_task(plan))
    drawn = partial(gantt, plan, chain_marks(end), busiest_resources(plan, 3), end)
    yield Step(
        "How soon can the wings be ready?",
        words.headline(project, result).replace(". No", ", and no"),
        drawn,
    )
    ends, swings, *_ = risk_views.panels(plan, risk, None)
    yield of_panel("Will it be late?", ends)
    if swings.figure:
        yield of_panel("What makes it late?", swings)
    reasons, attention = reasons_for(plan, reading.task), Attention(project, reading)
    shown = {each.task for each in reasons.chain[:_CHAIN_ROWS]} | attention.on_tasks.keys()
    rows = sorted(shown, key=result.starts.__getitem__)
    chain = task_words.chain_table(plan, reasons.chain[:_CHAIN_ROWS])
    yield Step(
        f"Why does {project.tasks[reading.task].label} wait?",
        task_words.why(plan, reasons.chain[0]),
        partial(gantt, plan, attention.marks(), busiest_resources(plan, 1, reasons), reasons, rows),
        beside=[
            Panel("Precedence and resources", table=chain),
            replace(attention.panel(), table=None, about=""),
            replace(shap_panel(plan, reading), table=None, about=""),
        ],
    )
    split = cost_words.split(project, result, costs)
    yield Step("What do scarce resources cost?", split, partial(charts.split, project, costs))


def airport(briefing: Day) -> Iterator[Step]:
    day, result, forecast = briefing.day, briefing.result, briefing.forecast
    assert day and result and forecast
    lead, scenario = forecast.lead(), day.likeliest
    said = runway_words.headline(forecast)
    yield Step(
        "Which runways will be in use?", said, partial(runway_charts.chances, forecast, lead)
    )
    said = runway_words.why(forecast, lead)[0].rpartition(". ")[2]
    yield Step(
        "Why those?",
        said,
        partial(runway_charts.shap, lead),
        "SHAP values: from its chance in a usual hour to its chance now.",
    )
    drawn = partial(airport_charts.demand, day, result, scenario)
    yield Step("Who should wait on the ground?", airport_words.headline(day, result), drawn)
    longest = int(result.delays[scenario].argmax())
    found = delay_of(day, result.delays, longest, scenario)
    yield Step(
        f"Why is {day.flights[longest].id} held for {found.delay_min} min?",
        airport_words.short_reason(day, longest, found.delay_min, found.full),
        partial(airport_charts.gantt, day, result, scenario, longest, found.ahead),
    )


def tracks(study: Study, found: Forecast) -> Iterator[Step]:
    routes = {f"Route {n + 1}": scenes.ROUTES[n] for n in range(len(study.routes))}
    said, drawn = track_words.headline(study), partial(scenes.routes, study)
    yield Step("Which ways do flights take?", said, drawn, OUTLINES_CREDIT, routes)
    yield Step(
        "Where will this one go?",
        track_words.outlook(study, found),
        partial(scenes.prediction, study, found),
        f"{track_views.SPREAD} {OUTLINES_CREDIT}",
        {"Flown": scenes.FLOWN, "Predicted": scenes.PREDICTED} | routes,
    )


def level(room: Level, attempt: Attempt, reasons: Reasons) -> Iterator[Step]:
    yield replace(
        of_panel("How do the boxes reach the goals?", grid_views.plan(room, attempt)), square=True
    )
    if seen := reasons.insight:
        now = grid_views.moment(room, attempt.outcome.moves, reasons.step)
        yield replace(
            of_panel("What does a learned heuristic see?", grid_views.values(now, seen)),
            square=True,
        )


def power(solution: Solution) -> Iterator[Step]:
    said = model_words.headline(solution).replace(". That is", ", which is")
    yield of_panel("A coal unit trips: what now?", model_views.dispatch(solution), said)
    yield of_panel("What changes?", model_views.decisions(solution), model_words.changes(solution))
