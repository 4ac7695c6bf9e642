"""Sentences about routes, predictions and trials."""

from datetime import UTC, datetime

import numpy as np

from core.atmosphere import FOOT_M
from core.confidence import chance_floor, mean_margin
from core.trajectories.records import BASELINES, BLEND, SINGLE, USUAL, Departure, Kind, Trial
from explain.trajectories.records import Forecast, Phase, Reason, Route, Study
from explain.wording import capitalised, counted, listed, percent

GENERATED = "These flights are generated: no real one is among them."
TOLD = "what you set"
_METHODS = {
    BLEND: "the blend",
    "resembling": "resembling flights",
    "mean": "the mean track",
    "route-mean": "the likeliest route's mean",
    "nearest": "the five nearest flights",
    "same-plan": "the same filed plan",
    "cloning": "behavioural cloning",
    "gail": "GAIL",
    "apprentice": "apprenticeship learning",
}
CHECKED = "The path passed an independent check of its ends, speeds and climbs."


def method(name: str) -> str:
    return _METHODS[name.removesuffix(SINGLE)] + ", one policy" * name.endswith(SINGLE)


def blend(shares: dict[str, float]) -> str:
    parts = [f"{share:.0%} {method(name)}" for name, share in shares.items()]
    return listed(parts) if len(parts) > 1 else f"{method(next(iter(shares)))} alone"


def duration(seconds: float) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def km(metres: float) -> str:
    return f"{metres / 1000:,.{0 if abs(metres) >= 99_950 else 1}f} km"


def clock(found: Forecast, seconds: float) -> str:
    if not found.dated:
        return duration(seconds - found.start)
    return f"{datetime.fromtimestamp(seconds + 30, UTC):%H:%M}"


def course(route: Route) -> str:
    way = f"up to {route.aside_m / 1000:,.0f} km {route.side} of the direct line"
    return way + f", landing towards the {route.landing}" * bool(route.landing)


def headline(study: Study) -> str:
    if not study.routes:
        return study.stage
    return (
        f"{counted(study.flights, 'flight')} from {study.origin} to {study.destination} follow "
        f"{counted(len(study.routes), 'route')}."
    )


def clustering(study: Study) -> str:
    if len(study.routes) == 1:
        return "The flights are not split into groups."
    clear = "clearly apart" if study.silhouette > 0.5 else "not sharply apart"
    return f"The routes are {clear}: their silhouette is {study.silhouette:.2f}, of at most 1."


def outlook(study: Study, found: Forecast) -> str:
    if found.phase is Phase.LANDED:
        return f"{found.flight} has landed."
    estimate, early, late = (clock(found, each) for each in found.arrival)
    when = f"at {estimate} UTC" if found.dated else f"{estimate} after take-off"
    route = f"takes route {found.likeliest + 1} ({percent(max(found.chances))}) and "
    return (
        f"{found.flight} {route * (len(study.routes) > 1)}lands at {study.destination} {when}, "
        f"with {int(100 * found.coverage)}% between {early} and {late}."
    )


def assurance(study: Study, found: Forecast) -> list[str]:
    if found.phase is Phase.LANDED:
        return []
    return [predictor(found), *reliability(study, found), *[CHECKED] * (not found.faults)]


def predictor(found: Forecast) -> str:
    used = blend(found.shares) if found.shares else method(found.method)
    return f"Predicted {found.phase}, by {used}."


def reliability(study: Study, found: Forecast) -> list[str]:
    said = []
    if len(study.routes) > 1:
        said.append(
            f"At this stage the likeliest route was right for {found.hits} of {study.validated} "
            f"validation flights (at least {chance_floor(found.hits, study.validated):.0%}, at 95% "
            "confidence)."
        )
    if found.rollouts:
        said.append(f"{found.arrived} of {counted(found.rollouts, 'rollout')} arrived.")
    return said


def warning(found: Forecast) -> list[str]:
    """Say what the check found, if anything."""
    return [f"Do not rely on this path: it {listed(found.faults)}."] * bool(found.faults)


def outcome(found: Forecast) -> list[str]:
    if not (missed := found.errors) or found.true_route is None:
        return []
    inside = found.arrival[1] <= found.truth[-1][3] <= found.arrival[2]
    off = (
        f"{duration(missed.arrival)} {'earlier' if missed.arrival > 0 else 'later'} than predicted"
    )
    return [
        f"It really took route {found.true_route + 1}, and landed "
        f"{'inside' if inside else 'outside'} the interval, "
        f"{off if abs(missed.arrival) > 30 else 'in the predicted minute'}. "
        f"The 3D error is {km(missed.rmse_3d)}."
    ]


def named(reason: Reason) -> str:
    return capitalised(reason.about) + f" ({reason.value})" * bool(reason.value)


def why(found: Forecast, route: int) -> list[str]:
    assert found.why
    said = [
        f"Knowing nothing of this flight, route {route + 1} has {percent(found.why.base[route])}. "
        f"With all that is known it has {percent(found.chances[route])}."
    ]
    ranked = sorted(found.why.reasons, key=lambda reason: -abs(reason.adds[route]))
    for reason in ranked[:3]:
        if points := round(100 * reason.adds[route]):
            verb = "adds" if points > 0 else "takes away"
            said.append(f"{named(reason)} {verb} {counted(abs(points), 'point')}.")
    return said


def departure(each: Departure) -> str:
    when = f"From {duration(each.from_s)} to {duration(each.to_s)} after take-off"
    size, usual, more = abs(each.amount), each.usual, each.amount > 0
    if each.kind is Kind.TIME:
        what = f"{'loses' if more else 'gains'} up to {size / 60:.1f} min on"
        band = f"{usual / 60:.1f} min"
    elif each.kind is Kind.ASIDE:
        what, band = f"is up to {km(size)} {'right' if more else 'left'} of", km(usual)
    else:
        what = f"is up to {round(size / FOOT_M, -2):,.0f} ft {'above' if more else 'below'}"
        band = f"{round(usual / FOOT_M, -2):,.0f} ft"
    return (
        f"{when} it {what} the usual flight of its route. {USUAL:.0%} of {each.others} others stay "
        f"within {band} there."
    )


def verdict(trial: Trial) -> list[str]:
    """Set the blend, and each learned policy, against the best baseline on the same flights."""
    names = dict.fromkeys(score.method for score in trial.scores)
    each = {n: np.mean([s.each for s in trial.scores if s.method == n], axis=0) for n in names}
    best, said = min(BASELINES, key=lambda name: each[name].mean()), []
    for name in (name for name in names if name not in (*BASELINES, "resembling")):
        gain, margin = (each[best] - each[name]).mean(), mean_margin(each[best] - each[name])
        result = (
            "cannot be told from" if abs(gain) <= margin else "beats" if gain > 0 else "loses to"
        )
        said.append(
            f"{capitalised(method(name))} is {km(each[name].mean())} off, and {result} "
            f"{method(best)} at {km(each[best].mean())} (the difference is {km(abs(gain))} ± "
            f"{km(margin)})."
        )
    return said
