"""The report on a flight, for sending on."""

from collections.abc import Iterable

from core.flight.flight import Kind
from core.flight.route_string import route_string
from explain import maps
from explain.document import Document
from explain.flight import charts, reasons, tables, views, words
from explain.flight.briefing import Briefing
from explain.flight.card import plan_card
from explain.panels import Panel, add_panels
from explain.wording import CAUTION


def report(briefing: Briefing, more: Iterable[Panel] = ()) -> bytes:
    page, asked = Document(briefing.flight.title), views.questions(briefing)
    page.text(words.headline(briefing), CAUTION)
    add_panels(page, [plan_card(briefing).panel()])
    page.heading("The route")
    shown = views.routes(briefing, None, rivals=True)
    page.figure(maps.plot(views.flight_scene(briefing, briefing.sky.frames[0], shown)))
    page.text(views.caption(briefing, briefing.sky.frames[0]), route_string(briefing.filed.plan))
    page.figure(charts.profile(briefing, asked[views.DIRECT]))
    for question in asked.values():
        page.heading(question.title)
        page.text(question.answer)
        page.table(
            tables.side_by_side(
                briefing, {"The plan": briefing.filed, question.name: question.flown}
            )
        )
    page.heading("Fuel")
    page.table(tables.fuel(briefing))
    page.text(reasons.split(briefing))
    page.figure(charts.split(briefing))
    page.table(tables.what_ifs(briefing))
    if briefing.conditions.sources:
        page.heading("Over the scenarios")
        page.text(reasons.reserves(briefing))
        page.figure(charts.spread(briefing, Kind.FUEL))
        page.figure(charts.spread(briefing, Kind.ARRIVAL))
    page.heading("The planners")
    page.table(tables.planners(briefing))
    page.text(reasons.chosen(briefing), *reasons.price_of_safety(briefing))
    if briefing.conditions.storms:
        page.figure(charts.frontier(briefing))
    page.heading("Navigation log")
    page.table(tables.log(briefing))
    page.heading("Assumptions")
    page.text(*words.assumptions(briefing))
    add_panels(page, more)
    return page.html()
