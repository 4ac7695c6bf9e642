"""The cards of a programme, of a runway forecast and of a choice model."""

import numpy as np

from core.airport.choice.problem import Study
from core.airport.holding.day import Day
from core.airport.holding.result import Model, Result
from explain.airport import runway_words, words
from explain.airport.briefing import Briefing, Forecast
from explain.card import Card
from explain.wording import counted


def card(briefing: Briefing) -> Card | None:
    if briefing.day and briefing.result:
        return _programme(briefing.day, briefing.result)
    return _forecast(briefing.forecast) if briefing.forecast else None


def _programme(day: Day, result: Result) -> Card:
    usual = result.rivals.get(Model.SCHEDULE) if result.model is not Model.SCHEDULE else None
    baseline = (
        [f"Ration by schedule would cost {words.number(usual.costs.total)}."] if usual else []
    )
    held, count = result.delays.sum(axis=1).tolist(), len(day.scenarios)
    spread = (
        f"Over the {count:,} scenarios that it was planned for, the ground delay runs from "
        f"{words.hours(min(held))} to {words.hours(max(held))}."
    )
    return Card(
        [*words.beside_bound(result), *baseline],
        [_shortage(day)],
        [
            spread
            if count > 1
            else "It is planned for one scenario of capacity, and no other is tried."
        ],
        [*words.check(result), *words.overrun(day, result)],
    )


def _shortage(day: Day) -> str:
    due = np.bincount(day.period_of(day.arrives), minlength=day.periods)[: day.periods]
    landings = day.scenarios[day.likeliest].landings
    short = due + np.array(day.unlisted or 0) - np.array(landings)
    if short.max() <= 0:
        return "In the likeliest scenario, every period has room for the flights that are due."
    return (
        f"In the likeliest scenario, more flights are due than can land in "
        f"{counted(int((short > 0).sum()), 'period')}: most at "
        f"{words.clock(day.airport, day.begins(int(short.argmax())))}, by {short.max():,}."
    )


def _forecast(forecast: Forecast) -> Card:
    (made, tested), (causes, flip) = (
        runway_words.assurance(forecast),
        runway_words.why(forecast, forecast.lead()),
    )
    return Card(
        [tested], [causes], [flip], ["It is tested on later days than it learned from.", made]
    )


def choice_card(study: Study) -> Card:
    fit = study.chosen
    clear = [each for each in fit.parameters if each.robust and each.identified]
    strongest = max(clear, key=lambda each: abs(each.value / (each.robust or 1)), default=None)
    sure = sum(abs(each.value) > 1.96 * (each.robust or 0) for each in clear)
    equal = f"{fit.null_log_likelihood:,.3f}".replace("-", "−")
    return Card(
        [f"With equal chances for all alternatives, the log-likelihood would be {equal}."],
        [
            f"The clearest effect is {strongest.name}, at {strongest.value:.3g}."
            if strongest
            else "No effect is identified."
        ],
        [
            f"{sure} of {counted(len(fit.parameters), 'parameter')} are over 1.96 robust "
            "standard errors from 0."
        ],
        runway_words.warnings(study) or ["The fit converged, and every parameter is identified."],
    )
