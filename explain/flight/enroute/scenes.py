"""A flight in the air on the map: at a moment, as a whole, and as a plan that branches."""

from collections.abc import Iterator

import numpy as np

from core.earth import DEGREE_M, ahead, along, near_longitude
from core.flight.enroute.records import Branch, Contingent, Decision, Picture, Replay
from explain.drawing import BEST, CHANGED, PLAIN, PRECEDENCE, RIVALS, SELECTED, STORM, STRONG
from explain.flight.briefing import Briefing
from explain.flight.diversion.views import add_diversion
from explain.flight.scene import add_closed
from explain.scene import Lines, Patches, Scene, based

LEGEND = {
    "Flown": STRONG,
    "The plan now": BEST,
    "The plan before": CHANGED,
    "Filed": PLAIN,
    "Storms": STORM,
}
_ROUNDED_MIN = 0.01  # a track's times
_SIDES = BEST, PRECEDENCE, *RIVALS[1:]


def decision_at(replay: Replay, minutes: float) -> Decision | None:
    return next(
        (d for d in reversed(replay.flown.decisions) if d.minutes <= minutes + _ROUNDED_MIN), None
    )


def place_at(replay: Replay, minutes: float) -> tuple[float, float]:
    track = replay.flown.track
    north, east = (
        float(np.interp(minutes, track.minutes, each)) for each in np.transpose(track.place)
    )
    return north, float(near_longitude(east, 0))


def has_diverted(replay: Replay, minutes: float) -> bool:
    diversion = replay.flown.diversion
    return diversion is not None and minutes >= diversion.state.clock_s / 60 - _ROUNDED_MIN


def pictures_at(replay: Replay, minutes: float) -> tuple[Picture, Picture]:
    """Return the picture that is nearest to the truth, and the last that was issued."""
    issued = [each for each in replay.pictures if each.minutes <= minutes] or [replay.pictures[0]]
    return min(replay.pictures, key=lambda each: abs(each.minutes - minutes)), issued[-1]


def moment(briefing: Briefing, replay: Replay, minutes: float, picked: str = "") -> Scene:
    """The view stays the same until a diversion. `picked` is one of its airports."""
    drawn, track, flown = _base(briefing), replay.flown.track, replay.flown
    drawn.hold(drawn.plane(track.place))
    if replay.pictures:
        true, seen = pictures_at(replay, minutes)
        shown = true if replay.jump else seen
        drawn.patches.append(Patches(STORM, 0.55, _polygons(drawn, shown), "Storms"))
        if shown is not seen:
            rings = [ring for polygon in _polygons(drawn, seen) for ring in polygon]
            drawn.lines.append(Lines(STRONG, 1, rings, "Storms in the last picture"))
    if minutes >= track.minutes[0] + replay.news.areas_at_min:
        add_closed(drawn, replay.news.areas)
    if flown.diversion and has_diverted(replay, minutes):
        add_diversion(drawn, flown.diversion, briefing.flight.unit, picked)
    elif decision := decision_at(replay, minutes):
        for option in decision.options:
            drawn.trace(option.route[:2], STRONG, 1, seen=False)
        if decision.change:
            k = flown.decisions.index(decision)
            before = flown.decisions[k - 1].route[1:] if k else briefing.filed.plan.route
            drawn.trace(before, CHANGED, 2, "The plan before", seen=False)
            if decision.change.place:
                drawn.mark(decision.change.place, "", "What changed the plan", SELECTED, 6)
        drawn.trace(decision.route, BEST, 3, "The plan now", seen=False)
    here = place_at(replay, minutes)
    past = [place for place, at in zip(track.place, track.minutes, strict=True) if at < minutes]
    if past:
        drawn.lines.append(Lines(STRONG, 3.5, [drawn.plane([*past, here])], "Flown"))
    drawn.mark(here, "", "The aircraft", "#20262E", 6)
    drawn.lines = [each for each in drawn.lines if each.lines]
    return drawn


def decisive(replay: Replay) -> float:
    """Return the moment that shows a flight best: its diversion, or its largest dodge."""
    flown = replay.flown
    if flown.diversion:
        return flown.diversion.state.clock_s / 60
    changes = [(-d.change.storm_min, d.minutes) for d in flown.decisions if d.change]
    return max(changes, default=(0, flown.track.minutes[-1]))[1]


def branches(branch: Branch) -> Iterator[Branch]:
    yield branch
    for side in (branch.fork.then, branch.fork.otherwise) if branch.fork else ():
        yield from branches(side)


def colours(plan: Contingent) -> dict[str, str]:
    ends = (branch for branch in branches(plan.root) if not branch.fork)
    return {f"Route {branch.label}": colour for branch, colour in zip(ends, _SIDES, strict=False)}


def tree(briefing: Briefing, plan: Contingent) -> Scene:
    drawn = _base(briefing)
    for branch in branches(plan.root):
        name = f"{'Step' if branch.fork else 'Route'} {branch.label}"
        if branch.route:
            drawn.trace(branch.route, colours(plan).get(name, STRONG), 2 + 2 * branch.share, name)
        if fork := branch.fork:
            ring = drawn.plane(ahead(fork.place, np.arange(0, 361, 15), 1000 * fork.radius_km)[0])
            drawn.patches.append(Patches(STORM, 0.3, [[ring]], f"Looked at from {branch.at}"))
            drawn.mark(fork.place, name, f"Looked at from {branch.at}", STORM, 2)
            drawn.mark(
                next(each.route[0] for each in branches(fork.then) if each.route),
                "",
                f"Fork at {branch.at}",
                SELECTED,
                6,
            )
    return drawn


def _base(briefing: Briefing) -> Scene:
    flight = briefing.flight
    drawn = based(along(flight.route, np.array([0.5]))[0], 0.9 * flight.distance_m / DEGREE_M + 6)
    add_closed(drawn, briefing.conditions.closed)
    drawn.trace(briefing.filed.plan.route, PLAIN, 2, "Filed")
    for stop in flight.stops:
        drawn.mark(stop.place, stop.name, stop.name, STRONG, 5)
    return drawn


def _polygons(drawn: Scene, picture: Picture) -> list[list[np.typing.NDArray[np.floating]]]:
    rings = [ring for polygon in picture.polygons for ring in polygon]
    if not rings:
        return []
    flat = iter(np.split(drawn.plane(np.vstack(rings)), np.cumsum(list(map(len, rings)))))
    return [[next(flat) for _ in polygon] for polygon in picture.polygons]
