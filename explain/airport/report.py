"""The reports on an airport day and on a choice model, for sending on."""

from core.airport.choice.problem import Study
from core.airport.holding.day import Day
from core.airport.holding.result import Result
from explain import maps
from explain.airport import charts, exports, runway_charts, runway_words, tables, words
from explain.airport.briefing import Briefing, Forecast
from explain.airport.card import card, choice_card
from explain.document import Document
from explain.panels import add_panels
from explain.scene import OUTLINES_CREDIT
from explain.wording import CAUTION


def report(title: str, briefing: Briefing) -> bytes:
    page = Document(title)
    page.text(" ".join([words.GENERATED] * briefing.generated + [CAUTION]))
    add_panels(page, [found.panel()] if (found := card(briefing)) else [])
    if briefing.day and briefing.result:
        _programme(page, briefing.day, briefing.result)
    page.text(*briefing.notes)
    if briefing.forecast:
        _forecast(page, briefing.forecast)
    return page.html()


def study_report(title: str, study: Study) -> bytes:
    add_panels(page := Document(title), [choice_card(study).panel()])
    _study(page, study)
    return page.html()


def _programme(page: Document, day: Day, result: Result) -> None:
    scenario = day.likeliest
    page.heading("The programme")
    page.text(words.headline(day, result), *result.broken[1:50])
    page.heading("The scenarios")
    page.figure(charts.tree(day, scenario))
    page.table(tables.scenarios(day, result))
    page.heading(f"In the scenario “{day.scenarios[scenario].name}”")
    page.figure(charts.demand(day, result, scenario))
    page.figure(charts.gantt(day, result, scenario, None))
    page.figure(maps.plot(charts.origins(day, result, scenario, None)))
    page.text(OUTLINES_CREDIT)
    page.heading("The airlines")
    page.text(*words.trading(day, result))
    page.table(tables.carriers(day, result))
    page.heading("The formulations")
    page.table(tables.formulations(result))
    page.heading("Held flights in that scenario")
    held = [row for row in exports.departures(day, result, scenario) if row["delay_min"]]
    keys = "flight", "origin", "delay_min", "departure_utc", "slot_local", "reason"
    page.table({key.replace("_", " ").capitalize(): [row[key] for row in held] for key in keys})
    page.heading("Assumptions")
    page.text(*words.assumptions(day))


def _forecast(page: Document, forecast: Forecast) -> None:
    lead = forecast.lead()
    page.heading("The runways")
    page.text(runway_words.headline(forecast), *runway_words.assurance(forecast), *forecast.notes)
    page.figure(runway_charts.chances(forecast, lead))
    page.text(*runway_words.why(forecast, lead))
    for drawn in (
        runway_charts.diagram(forecast, lead),
        runway_charts.shap(lead),
        runway_charts.terms(forecast, lead),
    ):
        page.figure(drawn)
    page.table(tables.scores(forecast))
    page.heading("The choice model")
    _study(page, forecast.study)


def _study(page: Document, study: Study) -> None:
    page.text(runway_words.fitted(study), *runway_words.warnings(study))
    page.table(tables.fits(study))
    page.table(tables.tests(study))
    for fit in study.fits:
        page.heading(f"The {fit.structure} model")
        page.table(tables.parameters(fit))
