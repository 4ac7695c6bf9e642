"""The figures by which airport days, and choice models, are compared."""

from explain.airport import words
from runs.airport.choice import study_of
from runs.airport.jobs import briefing_of
from runs.store import Run


def figures(run: Run) -> dict[str, str]:
    if run.request.domain == "choice":
        fit = study_of(run).chosen
        found = {
            "Log-likelihood": f"{fit.log_likelihood:,.3f}",
            "Model": fit.structure,
            "Choices": f"{fit.rows:,}",
        }
        return found | {each.name: f"{each.value:.5g}" for each in fit.parameters}
    briefing, found = briefing_of(run), {}
    if (day := briefing.day) and (result := briefing.result):
        found = {
            "Expected cost": words.number(result.costs.total),
            "Programme": words.MODELS[result.model],
            "Controlled flights": f"{day.controlled.sum():,} of {len(day.flights):,}",
            "Scenarios": str(len(day.scenarios)),
            "On the ground": words.hours(result.costs.ground_min),
            "In the air": words.hours(result.costs.air_min),
        }
    for score in briefing.forecast.scores if briefing.forecast else ():
        if score.minutes == 180:
            found |= {
                "Accuracy three hours ahead": f"{score.known:.1%}",
                "Of no change": f"{score.no_change:.1%}",
            }
    return found
