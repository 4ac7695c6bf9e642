"""A model, its predictions and its trial as panels."""

from dataclasses import astuple
from functools import partial

from core.confidence import chance_floor
from core.trajectories.records import STAGES, Trial
from explain import maps
from explain.panels import Panel
from explain.scene import OUTLINES_CREDIT
from explain.trajectories import charts, scenes, words
from explain.trajectories.records import Forecast, Forecasts, Learned, Phase, Study
from explain.wording import CAUTION, capitalised, counted, listed, percent

MEASURES = (
    "East RMSE, m",
    "North RMSE, m",
    "Vertical RMSE, m",
    "3D RMSE, m",
    *(
        f"{name}{kind}, {unit}"
        for name, unit in (("Along", "m"), ("Cross", "m"), ("Vertical", "m"), ("Arrival", "s"))
        for kind in ("", ", absolute")
    ),
)
SPREAD = "Faint lines are equally likely ways to go on, each after a past flight."


def remarks(study: Study) -> list[str]:
    return [words.GENERATED] * study.generated + [CAUTION]


def routes(study: Study, found: Forecast | None = None) -> Panel:
    table: dict[str, list[object]] = {"Route": list(range(1, len(study.routes) + 1))}
    if found:
        table["Probability"] = [percent(chance) for chance in found.chances]
    table["Flights"] = [route.flights for route in study.routes]
    table["Way"] = [capitalised(words.course(route)) for route in study.routes]
    if found:
        return Panel("Likely routes", table=table)
    table["Km"] = [round(route.length_m / 1000) for route in study.routes]
    table["Minutes"] = [round(route.seconds / 60) for route in study.routes]
    lines = words.headline(study), words.clustering(study)
    return Panel(
        "Routes", lines, lambda: maps.plot(scenes.routes(study)), table, caption=OUTLINES_CREDIT
    )


def validation(study: Study) -> Panel:
    stages, count = list(study.blends), study.validated
    table = {
        "Flown": ["Before departure" if STAGES[k] is None else f"{STAGES[k]:.0%}" for k in stages],
        "Likeliest route right": [f"{study.hits[k]} of {count}" for k in stages],
        "At least": [f"{chance_floor(study.hits[k], count):.0%}" for k in stages],
        "Best blend": [capitalised(words.blend(study.blends[k])) for k in stages],
    }
    known = ["its track so far", *["the earlier arrivals"] * study.dated, *study.facts]
    about = (
        "Each validation flight is predicted from the others, with weights from other blocks of "
        "time. The lower bound has 95% confidence."
    )
    return Panel(
        "Validation", [f"A flight is judged by {listed(known, 30)}."], table=table, about=about
    )


def data(study: Study) -> Panel:
    return Panel("What was read", study.notes)


def reward(study: Study, policy: Learned) -> Panel:
    said = (
        f"It learned from {counted(policy.flights, 'flight')} in {policy.seconds:.0f} s. Round "
        f"{policy.kept} of {len(policy.curve)} is kept, and flies them "
        f"{words.km(policy.curve[policy.kept - 1])} off."
    )
    about = (
        "The reward is the discriminator's belief that the policy's step at a place was really "
        "flown, at the altitude of the nearest flight."
        if policy.method.startswith("gail")
        else "The reward is a weighted sum of bumps on a grid. It is high where past flights are "
        "and the earlier rounds' policies were not."
    )
    title = (
        f"{capitalised(words.method(policy.method))}: a policy for "
        f"{counted(policy.flights, 'flight')}"
    )
    if not policy.reward:
        return Panel(title, [said], about="Cloning copies the steps, and learns no reward.")
    return Panel(
        title,
        [said],
        lambda: maps.plot(scenes.reward(study, policy)),
        about=f"{about} Only places near its flights are rated.",
    )


def study_panels(study: Study) -> list[Panel]:
    policies = [reward(study, policy) for policy in study.learned]
    return [
        routes(study),
        validation(study),
        *policies,
        data(study),
        Panel("Remarks", remarks(study)),
    ]


def why(study: Study, found: Forecast, route: int) -> Panel:
    assert found.why
    about = "These are SHAP values: they add up from the first probability to the second."
    drawn = partial(charts.shap, found, route) if found.why.reasons else None
    return Panel(f"Why route {route + 1}", words.why(found, route), drawn, about=about)


def resembled(found: Forecast) -> Panel:
    assert found.why
    rows = found.why.resembled
    table: dict[str, list[object]] = {
        "Flight": [row.flight or "Its own filed route" for row in rows],
        "Weight": [percent(row.weight) for row in rows],
        "Route": [row.route + 1 for row in rows],
        "Minutes left": [round(row.seconds / 60) for row in rows],
        "Alike in": [", ".join(row.alike) for row in rows],
    }
    return Panel("The past flights that it resembles", table=table)


def unusual(found: Forecast) -> Panel:
    assert found.why
    said = [words.departure(each) for each in found.why.departures]
    seen = "It keeps to what the others on its route do" + " so far" * (not found.truth)
    nothing = f"{seen}." if found.truth or len(found.flown) > 1 else "It has flown nothing yet."
    return Panel("Where it departs from the usual", said or [nothing])


def forecast_panels(study: Study, found: Forecast) -> list[Panel]:
    lines = [words.outlook(study, found), *words.warning(found), *words.outcome(found)]
    lines += words.assurance(study, found)
    if not found.why:
        return [Panel(found.flight, lines)]
    several = len(study.routes) > 1
    return [
        Panel(
            found.flight,
            lines,
            lambda: maps.plot(scenes.prediction(study, found)),
            caption=f"{SPREAD} {OUTLINES_CREDIT}",
        ),
        *([routes(study, found), why(study, found, found.likeliest)] if several else []),
        resembled(found),
        Panel((odd := unusual(found)).title, odd.lines, partial(charts.profile, found)),
    ]


def forecasts_panels(study: Study, found: Forecasts) -> list[Panel]:
    if all(each.why or each.phase is Phase.LANDED for each in found.flights):
        panels = [panel for each in found.flights for panel in forecast_panels(study, each)]
    else:
        lines = [
            s for each in found.flights for s in (words.outlook(study, each), *words.warning(each))
        ]
        panels = [Panel("Flights", lines, about="Name one flight for its reasons.")]
    return [*panels, Panel("Remarks", [*found.notes, *remarks(study)])]


def measures(trial: Trial) -> dict[str, list[object]]:
    scores = trial.scores
    table: dict[str, list[object]] = {
        "Predictor": [capitalised(words.method(score.method)) for score in scores],
        "Flown, %": [round(100 * score.cut) for score in scores],
    }
    columns = zip(*(astuple(score.mean) for score in scores), strict=True)
    table |= {
        name: list(map(round, column)) for name, column in zip(MEASURES, columns, strict=True)
    }
    return table | {
        "Rollouts arrived": [f"{s.arrived} of {s.rollouts}" * (s.rollouts > 0) for s in scores]
    }


def trial_panels(study: Study, trial: Trial) -> list[Panel]:
    count, cuts = len(trial.flights), list(dict.fromkeys(score.cut for score in trial.scores))
    names = list(dict.fromkeys(score.method for score in trial.scores))
    table: dict[str, list[str]] = {"Predictor": [capitalised(words.method(name)) for name in names]}
    for cut in cuts:
        table[f"From {cut:.0%}"] = [words.km(s.mean.rmse_3d) for s in trial.scores if s.cut == cut]
    order = "latest" if study.dated else "last (the files have no dates)"
    about = (
        f"A model is fitted without the {order} quarter of the flights, and predicts {count} of "
        "those. The error is the 3D RMSE along the DTW path, over the part still to fly. Its blend "
        "has no policy in it, since those are chosen on these flights."
    )
    held = {
        "Flown": [f"{cut:.0%}" for cut in cuts],
        f"Inside the {int(100 * trial.coverage)}% interval": [
            f"{n} of {count}" for n in trial.inside
        ],
        "Likeliest route right": [f"{n} of {count}" for n in trial.on_route],
    }
    signs = "Signed errors are positive where the prediction is ahead, right, above or late."
    return [
        Panel("Errors", words.verdict(trial), partial(charts.errors, trial), table, about),
        Panel("Arrivals and routes", table=held),
        Panel("All measures", table=measures(trial), about=signs),
    ]
