"""A diversion, and a route's alternates, as maps, tables and panels."""

import numpy as np
import plotly.graph_objects as go

from core.arrays import Floats
from core.earth import DEGREE_M, distance_m
from core.flight.diversion.verdict import Cover, Diversion, Place, Stretch, Verdict
from core.flight.units import Unit
from explain import maps
from explain.drawing import BEST, PRECEDENCE, SELECTED, STORM, STRONG, axis, figure, plain
from explain.flight.amounts import NAUTICAL_KM, duration, miles
from explain.flight.briefing import Briefing
from explain.flight.diversion import words
from explain.flight.scene import add_closed
from explain.panels import Panel
from explain.scene import OUTLINES_CREDIT, SIDE, Patches, Scene, based
from explain.wording import CAUTION, counted, listed

_LABELLED = 12
_LEAST_VIEW = 0.6  # degrees to each side


class _Labels:
    """Gives labels to the first places that are not too close to one that has a label."""

    def __init__(self, drawn: Scene, room: float, most: int) -> None:
        self._drawn, self._room, self._most, self._taken = drawn, room, most, list[Floats]()

    def fits(self, place: tuple[float, float]) -> bool:
        at = self._drawn.plane(place)
        free = len(self._taken) < self._most and all(
            np.abs(at - other).max() > self._room for other in self._taken
        )
        self._taken += [at] * free
        return free


LEGEND = {"Chosen": BEST, "Safe": PRECEDENCE, "Rejected": STORM}


def scene(diversion: Diversion, unit: Unit, picked: str = "", whole: bool = False) -> Scene:
    here = np.array(diversion.state.place)
    drawn = based(here, 2.5 * float(distance_m(here, _held(diversion, whole)).max()) / DEGREE_M + 4)
    add_closed(drawn, diversion.emergency.areas)
    add_diversion(drawn, diversion, unit, picked, whole)
    drawn.mark(diversion.state.place, "", "The aircraft", STRONG, 6)
    return drawn


def _held(diversion: Diversion, whole: bool) -> list[Place]:
    return [verdict.airport.place for verdict in diversion.verdicts] + list(diversion.reach) * whole


def add_diversion(
    drawn: Scene, diversion: Diversion, unit: Unit, picked: str = "", whole: bool = False
) -> None:
    """The view then holds the candidates or, if `whole`, all that is in reach."""
    drawn.view = drawn.plane(diversion.state.place) + np.array([[-_LEAST_VIEW], [_LEAST_VIEW]])
    drawn.hold(drawn.plane(_held(diversion, whole)).clip(-SIDE, SIDE))
    if diversion.reach and np.abs(ring := drawn.plane(diversion.reach)).max() < SIDE:
        drawn.patches.insert(0, Patches(BEST, 0.09, [[ring]], "In reach with final reserve"))
    labels = _Labels(drawn, 0.07 * float(np.ptp(drawn.view, axis=0).max()), _LABELLED)
    order = sorted(diversion.verdicts, key=lambda v: v.airport.name != picked)
    for verdict in order:
        best, code = verdict is diversion.verdicts[0], verdict.airport.name
        colour = STORM if not verdict.safe else BEST if best else PRECEDENCE
        if best or code == picked:
            drawn.trace(verdict.way.route, colour if best else SELECTED, 3, f"To {code}")
        named = labels.fits(verdict.airport.place) or best
        tip = f"{words.named(verdict)}: {words.reason(diversion, verdict, unit)}"
        drawn.mark(
            verdict.airport.place,
            code * named,
            tip,
            colour,
            7 if best or code == picked else 4.5,
            code,
        )
    drawn.marks.reverse()  # the first lie on top


def table(diversion: Diversion, verdicts: list[Verdict], unit: Unit) -> dict[str, list[str]]:
    return {
        "Airport": [words.named(v) for v in verdicts],
        "Runway": [v.runway for v in verdicts],
        "Distance": [miles(v.way.km) for v in verdicts],
        "Time": [duration(v.minutes) for v in verdicts],
        "Lands with": [
            unit.text(v.landing_fuel_kg) if v.landing_fuel_kg > 0 else "none" for v in verdicts
        ],
        "Verdict": [words.reason(diversion, v, unit) for v in verdicts],
        "Remarks": [words.remarks(diversion, v, unit) for v in verdicts],
    }


def profile(verdict: Verdict) -> go.Figure:
    way = verdict.way
    line = {
        "type": "scatter",
        "mode": "lines",
        "x": way.minutes,
        "y": way.level,
        "line": {"color": BEST},
    }
    layout = {
        "xaxis": axis(f"Minutes to {plain(verdict.airport.name)}"),
        "yaxis": axis("Flight level") | {"rangemode": "tozero"},
    }
    return figure([line | {"hoverinfo": "x+y"}], 200, layout)


def panels(diversion: Diversion, unit: Unit) -> list[Panel]:
    said = [words.headline(diversion, unit), *words.assurance(diversion, unit)]
    caption = (
        "Green is chosen, blue is safe and orange is rejected. The shade is in reach. "
        f"{OUTLINES_CREDIT}"
    )
    answer = Panel(
        "The diversion", said, lambda: maps.plot(scene(diversion, unit)), caption=caption
    )
    return [answer, *[flips(diversion, unit)] * bool(diversion.flips), *listings(diversion, unit)]


def flips(diversion: Diversion, unit: Unit) -> Panel:
    about = "The smallest change, as a share of its quantity, comes first." * (
        len(diversion.flips) > 1
    )
    return Panel(
        "What would change the choice",
        [words.flip(each, unit) for each in diversion.flips],
        about=about,
    )


def listings(diversion: Diversion, unit: Unit) -> list[Panel]:
    lists = {"The least bad airports, in order": diversion.rejected}
    if diversion.ranked:
        nearest_first = sorted(diversion.rejected, key=lambda verdict: verdict.way.km)
        lists = {"Safe airports": diversion.ranked, "Rejected airports": nearest_first}
    found = [
        Panel(title, table=table(diversion, some, unit)) for title, some in lists.items() if some
    ]
    assumed = " ".join([*words.assumptions(diversion, unit), CAUTION])
    return [*found, Panel("Assumptions of the diversion", [assumed])]


def cover_headline(cover: Cover) -> str:
    gaps = [each for each in cover.stretches if not each.safe]
    if gaps:
        whole_km = sum(each.km[-1] - each.km[0] for each in gaps)
        spans = listed([f"from {miles(each.km[0])} to {miles(each.km[-1])}" for each in gaps], 3)
        return f"{miles(whole_km)} of the route have no safe airport: {spans} after take-off."
    worst = max(cover.stretches, key=lambda each: max(each.diversion_min))
    airports = counted(len({each.airport.name for each in cover.stretches}), "airport")
    return (
        f"The whole route is covered, by {airports}. The longest diversion takes "
        f"{duration(max(worst.diversion_min))}, to {worst.airport.name}."
    )


def cover_scene(briefing: Briefing, cover: Cover) -> Scene:
    line = np.array([place for each in cover.stretches for place in each.line])
    drawn = based(line[len(line) // 2], 0.9 * briefing.flight.distance_m / DEGREE_M + 6)
    add_closed(drawn, cover.emergency.areas)
    labels = _Labels(drawn, 0.06 * briefing.flight.distance_m / DEGREE_M, len(cover.stretches))
    for each in cover.stretches:
        if each.safe:
            drawn.trace([each.line[len(each.line) // 2], each.airport.place], PRECEDENCE, 1)
            free = labels.fits(each.airport.place)
            drawn.mark(
                each.airport.place, each.airport.name * free, each.airport.title, PRECEDENCE, 4
            )
    for each in cover.stretches:
        drawn.trace(each.line, BEST if each.safe else STORM, 3.5 if each.safe else 5)
    return drawn


def cover_chart(cover: Cover) -> go.Figure:
    km = np.concatenate([(np.array(each.km[1:]) + each.km[:-1]) / 2 for each in cover.stretches])
    points = [(each, minutes) for each in cover.stretches for minutes in each.diversion_min]
    bars = {
        "type": "bar",
        "x": (km / NAUTICAL_KM).round().tolist(),
        "y": [minutes for _, minutes in points],
        "marker": {"color": [BEST if each.safe else STORM for each, _ in points]},
        "hovertext": [
            plain(each.airport.name) if each.safe else "No safe airport" for each, _ in points
        ],
        "hoverinfo": "text+y",
    }
    return figure(
        [bars],
        240,
        {
            "xaxis": axis("NM after take-off"),
            "yaxis": axis("Minutes to the best airport"),
            "bargap": 0,
        },
    )


def cover_panels(briefing: Briefing, cover: Cover) -> list[Panel]:
    def verdict(each: Stretch) -> str:
        name = f"{each.airport.name} ({each.airport.title})"
        if each.fault is None:
            return name
        return (
            f"None. At the worst point, the least bad is {name}, but "
            f"{words.fault(each.fault, briefing.flight.unit)}."
        )

    stretches, event = cover.stretches, words.EVENTS[cover.emergency.event].lower()
    listing = {
        "From": [miles(each.km[0]) for each in stretches],
        "To": [miles(each.km[-1]) for each in stretches],
        "After": [duration(each.flown_min[0]) for each in stretches],
        "Best alternate": [verdict(each) for each in stretches],
        "Longest diversion": [duration(max(each.diversion_min)) for each in stretches],
    }
    about = (
        f"Event: {event}. A diversion is flown every {miles(cover.spacing_km)}, from the "
        f"plan's level, mass and fuel. {words.TERRAIN}"
    )
    return [
        Panel(
            "Alternates along the route",
            [cover_headline(cover), about, *cover.notes],
            lambda: maps.plot(cover_scene(briefing, cover)),
            caption=f"Orange stretches have no safe airport. {OUTLINES_CREDIT}",
        ),
        Panel("Stretch by stretch", (), lambda: cover_chart(cover), listing),
    ]
