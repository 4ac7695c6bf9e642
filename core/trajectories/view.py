"""One flight set against the history: how likely it is to go on as each past flight did."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError, quoted
from core.trajectories.clues import Comparer, Standing
from core.trajectories.history import Case, drawn
from core.trajectories.records import COMPASS, compass
from core.trajectories.warping import middle_path

COUNT = 96  # points of a predicted path
_DRAWN = 40
_SAME_WAY = 50  # degrees, which leaves room for a runway's magnetic number


@dataclass(frozen=True)
class View:
    """Rows are the past flights, and last the case's filed route. Only those `allowed` count.

    `stage` is a position among the STAGES, with a fraction.
    """

    comparer: Comparer
    case: Case
    standing: Standing
    stage: float
    labels: Ints
    allowed: Bools
    weights: Floats

    @cached_property
    def past(self) -> Ints:
        return np.flatnonzero(self.allowed[:-1])

    def chances(self) -> Floats:
        """Return each route's probability. One flight's worth is spread over all that are left."""
        count = len(self.comparer.routes)
        flown = np.bincount(self.labels[self.past], minlength=count)
        mass = np.bincount(self.labels, self.weights, count)
        return np.asarray((len(self.past) * mass + flown / len(self.past)) / (len(self.past) + 1))

    def rests(self, rows: Ints, count: int = COUNT) -> Floats:
        return self.comparer.rests(self.case, rows, self.standing.match, count)

    @cached_property
    def middle(self) -> Floats:
        """Return the path with the least expected distance to how the flight goes on."""
        rows, weights = drawn(self.weights, _DRAWN)
        return middle_path(self.rests(rows), weights)

    def given(self, possible: Bools) -> "View":
        weights = (self.weights + 1e-30) * (possible & self.allowed)
        return replace(self, allowed=possible & self.allowed, weights=weights / weights.sum())

    def on_route(self, route: int) -> "View":
        if route not in self.labels[self.past]:
            known = ", ".join(str(each + 1) for each in np.unique(self.labels[self.past]))
            raise InputError(
                f"No past flight that fits took route {route + 1}. Choose from {known}."
            )
        return self.given(self.labels == route)

    def landing(self, text: str) -> "View":
        courses = self.comparer.history.landings
        same = np.cos(np.radians(courses - landing_course(text))) > np.cos(np.radians(_SAME_WAY))
        if not same[self.past].any():
            seen = ", ".join(dict.fromkeys(compass(each) for each in courses[self.past]))
            raise InputError(
                f"No past flight landed as {quoted(text)} says. They landed heading {seen}. "
                "Give one of those, or none."
            )
        return self.given(np.r_[same, True])


def landing_course(text: str) -> float:
    """Read a runway such as 32L, three digits of degrees, or a heading such as north-west."""
    plain = re.sub(r"^(rwy?|runway)|\.0$|[\s°-]", "", text.lower())
    if (found := re.fullmatch(r"(\d\d?)[lrc]?", plain)) and 1 <= int(found[1]) <= 36:
        return 10.0 * int(found[1])
    if re.fullmatch("[0-9]{3}", plain) and int(plain) <= 360:
        return float(plain)
    for number, name in enumerate(COMPASS):
        if plain in (name.replace("-", ""), "".join(part[0] for part in name.split("-"))):
            return 45.0 * number
    raise InputError(
        f"{quoted(text)} is not a landing direction. Give a runway such as 32L, the heading in "
        "three digits such as 320, or a word such as north-west."
    )
