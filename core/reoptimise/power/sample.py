"""A generated power system, and any number of days on it."""

import numpy as np

from core.reoptimise.power.system import Renewable, System, Unit

# Kind, how many, MW, minimum and ramp as shares, hours up and down, cost per MWh, start per MW.
_KINDS = (
    ("Nuclear", 1, 420, 0.95, 1.0, 24, 9, 150),
    ("Coal", 6, 190, 0.4, 0.3, 8, 21, 75),
    ("Combined cycle", 8, 240, 0.45, 0.3, 5, 27, 55),
    ("Gas turbine", 15, 55, 0.4, 1.0, 2, 38, 45),
    ("Diesel", 6, 20, 0.4, 1.0, 1, 110, 3),
)


def _fleet() -> tuple[Unit, ...]:
    rng, units = np.random.default_rng(0), []
    for kind, count, size, floor, ramp, hours, price, start in _KINDS:
        for number in range(1, count + 1):
            most = round(size * rng.uniform(0.7, 1.3))
            least, usual = round(most * floor), price * rng.uniform(0.88, 1.12)
            mw = np.linspace(least, most, 4).round(1)
            cost = (usual * (0.12 * most + 0.72 * mw + 0.16 * mw**2 / most)).round(2)
            hot = round(start * most * rng.uniform(0.8, 1.2))
            on = kind in ("Nuclear", "Coal") or (kind == "Combined cycle" and number <= 3)
            units.append(
                Unit(
                    f"{kind} {number:0{len(str(count))}}",
                    least,
                    most,
                    tuple(zip(mw.tolist(), cost.tolist(), strict=True)),
                    ((hours, hot), (3 * hours, round(1.5 * hot))),
                    ramp_up_mw=round(most * ramp),
                    ramp_down_mw=round(most * ramp),
                    start_mw=least,
                    stop_mw=least,
                    up_hours=hours,
                    down_hours=hours,
                    on_before=on,
                    mw_before=on * round(least + 0.3 * (most - least)),
                    hours_before=72,
                    must_run=kind == "Nuclear",
                )
            )
    return tuple(sorted(units, key=lambda unit: unit.name))


def sample_day(seed: int = 0) -> System:
    """Demand has a morning and an evening peak. Wind wanders, and sun follows the clock."""
    rng, hour = np.random.default_rng([1, seed]), np.arange(24)

    def peak(at: float, width: float) -> np.ndarray:
        return np.asarray(np.exp(-(((hour - at) / width) ** 2)))

    def series(mw: np.ndarray) -> tuple[float, ...]:
        return tuple(mw.round(1).tolist())

    swing = rng.uniform(0.8, 1.15) * (850 * peak(10, 4) + 1200 * peak(18.5, 3.2))
    demand = rng.uniform(1850, 2100) + swing + rng.normal(0, 12, 24)
    sun = rng.uniform(150, 450) * np.maximum(peak(12, 3.6) - 0.05, 0)
    weather = rng.normal(-0.3, 0.6) + rng.normal(0, 0.16, (2, 24)).cumsum(axis=1)
    wind, none = 380 / (1 + np.exp(-weather)), series(0.0 * hour)
    sources = (
        Renewable("Solar", none, series(sun)),
        Renewable("Wind north", none, series(wind[0])),
        Renewable("Wind south", none, series(wind[1])),
    )
    return System(series(demand), series(0.05 * demand), _fleet(), sources)
