"""Airfields that are simple enough to work out on paper."""

import numpy as np

from core.flight.diversion.airfields import Airfields


def strip(code, north, east, metres=3000, **changes):
    """One runway, 09 and 27, at sea level."""
    usual = {"width_m": 45, "hard": True, "shut": False, "served": True, "elevation_m": 0}
    return {"code": code, "place": (north, east), "landing_m": metres} | usual | changes


def airfields(*strips):
    def column(name, each=1):
        return np.array([one[name] for one in strips]).repeat(each, axis=0)

    count = len(strips)
    return Airfields(
        column("code"),
        column("code"),
        column("place").astype(float),
        column("elevation_m").astype(float),
        column("served"),
        np.arange(count).repeat(2),
        np.tile(["09", "27"], count),
        np.tile([90.0, 270.0], count),
        np.zeros(2 * count),
        *(column(name, 2) for name in ("landing_m", "width_m", "hard", "shut")),
    )
