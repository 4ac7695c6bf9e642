"""A runway forecast, and a choice model's fit, as plain sentences."""

from core.airport.choice.problem import STAY, Study, Test
from core.airport.runways.records import STEP_MIN, Configuration
from core.clock import written
from explain.airport.briefing import Forecast, Lead
from explain.airport.words import clock
from explain.wording import listed, percent

_SOURCES = {
    "forecast": "It uses the weather forecast that was issued by then.",
    "observed": "No forecast was issued by then, so it uses the weather as it turned out.",
    "held": "There is no weather forecast, so the last observation is held.",
}


def spoken(each: Configuration) -> str:
    arrivals, _, departures = each.name.partition(" | ")
    return (
        f"landing on {arrivals} and leaving from {departures}"
        if departures
        else f"using {arrivals}"
    )


def headline(forecast: Forecast, lead: Lead | None = None) -> str:
    lead = lead or forecast.lead()
    likeliest, place = forecast.configurations[lead.likeliest], forecast.airport
    chance = percent(forecast.chances[lead.minutes // STEP_MIN - 1][lead.likeliest])
    start = (
        f"At {clock(place, forecast.moment + lead.minutes)}, {place.name} is most likely ({chance})"
    )
    if likeliest == forecast.in_use:
        return f"{start} still {spoken(likeliest)}, as at {clock(place, forecast.moment)}."
    return (
        f"{start} {spoken(likeliest)}. At {clock(place, forecast.moment)} it is "
        f"{spoken(forecast.in_use)}."
    )


def assurance(forecast: Forecast) -> list[str]:
    said = [
        f"The forecast is made at {written(forecast.moment)}; times are local. "
        f"{_SOURCES[forecast.source]}"
    ]
    if score := next((each for each in forecast.scores if each.minutes == 180), None):
        verdict = " So the model is no better." * (score.issued <= score.no_change)
        return [
            *said,
            f"In {score.cases:,} tests from {written(forecast.tested_from)[:10]} on, three hours "
            "ahead, it was right "
            f"{score.known:.1%} of the time with the weather known, and {score.issued:.1%} with "
            "only what "
            f"was issued by then. “No change” was right {score.no_change:.1%} of the "
            f"time.{verdict}",
        ]
    return [*said, "Too little of the log is left to test it three hours ahead."]


def why(forecast: Forecast, lead: Lead) -> list[str]:
    parts = [
        f"the {cause} {'adds' if value > 0 else 'takes off'} {abs(value) * 100:.0f}"
        for cause, value in sorted(lead.shap.items(), key=lambda part: -abs(part[1]))
        if abs(value) >= 0.005
    ]
    sky = forecast.skies[lead.minutes // STEP_MIN - 1]
    wind = (
        f"{sky.speed_kt:.0f} kt from {round(sky.direction, -1) or 360:03.0f}°"
        if sky.speed_kt
        else "calm or variable"
    )
    return [
        f"The wind is then {wind}, in {'instrument' if sky.instrument else 'visual'} conditions. "
        "In a "
        f"usual hour, this configuration has a chance of {percent(lead.base)}."
        + f" In percentage points, {listed(parts)}."
        * bool(parts),
        _flip(forecast, lead),
    ]


def _flip(forecast: Forecast, lead: Lead) -> str:
    winds = [(knots, 10 * k) for k, knots in enumerate(lead.flips_kt) if knots is not None]
    runway = forecast.in_use.arrivals[0].name
    if not winds:
        return (
            f"No steady wind under 25 kt is likely to turn the landings away from {runway} by then."
        )
    if not (least := min(winds)[0]):
        return f"Even in a calm, the landings are likely to turn away from {runway} by then."
    behind = forecast.in_use.arrivals[0].heading + 180
    direction = min(
        (d for knots, d in winds if knots == least),
        key=lambda d: abs((d - behind + 180) % 360 - 180),
    )
    return (
        f"The choice flips at a steady {least:g} kt from {direction or 360:03d}°: with that, the "
        "landings "
        f"are likely to turn away from {runway} by then."
    )


def fitted(study: Study) -> str:
    fit = study.chosen
    if not fit.converged:
        return (
            f"The {fit.structure} model did not converge in {fit.iterations} steps, so its values "
            "cannot be trusted."
        )
    others = "fits best" if len(study.fits) > 1 else "is fitted"
    explained = 1 - fit.log_likelihood / fit.null_log_likelihood if fit.null_log_likelihood else 0
    return (
        f"The {fit.structure} model {others}: on {fit.rows:,} choices its log-likelihood is "
        f"{fit.log_likelihood:,.3f}, and rho squared is {explained:.3f}."
    ).replace(" -", " −")


def warnings(study: Study) -> list[str]:
    said = []
    for fit in study.fits:
        lost = [each.name for each in fit.parameters if not each.identified]
        bound = [each.name for each in fit.parameters if each.at_bound]
        said += [f"The {fit.structure} model did not converge."] * (not fit.converged)
        said += [
            f"In the {fit.structure} model, the data do not identify {listed(lost)}. They repeat "
            "each "
            "other, do not vary among the alternatives, or predict a choice perfectly: remove one."
        ] * bool(lost)
        said += [f"In the {fit.structure} model, {listed(bound)} ended at a bound."] * bool(bound)
    if study.chosen.structure == "multinomial" and any(
        t.kind.startswith("Hausman") and t.p is not None and t.p < STAY for t in study.tests
    ):
        said.append(
            "A test rejects the multinomial model's independence of the alternatives: other "
            "nests may fit better."
        )
    return said


def verdict(test: Test) -> str:
    if test.p is None:
        return "inconclusive"
    if test.kind in ("added", "dropped"):
        return test.kind
    return "rejects the simpler model" if test.p < STAY else "keeps the simpler model"
