"""Any day of 2020 on the RTS-GMLC system, and anomalies on it."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from core.reoptimise.power.anomalies import draw_anomaly
from core.reoptimise.power.files import read_system
from core.reoptimise.power.system import Renewable, System

KINDS = "outage", "demand", "wind"
_RESERVE = 0.03
_CURTAILABLE = {"wind": True, "pv": True, "rtpv": False, "hydro": False}


@cache
def _series(data: Path, name: str) -> pd.DataFrame:
    """Return hourly MW. Values of five minutes are averaged."""
    table = pd.read_csv(data / "rts-gmlc" / f"{name}.csv.gz").iloc[:, 4:]
    return table.groupby(np.arange(len(table)) // (len(table) // 8784)).mean()


def rts_day(data: Path, day: date, hours: int = 24, wind: str = "DAY_AHEAD") -> System:
    """The fleet and its first state are those of the pglib-uc day that is nearest in the year."""
    files = sorted((data / "pglib-uc" / "rts_gmlc").glob("*.json"))
    fleet = min(files, key=lambda file: abs(date.fromisoformat(file.stem) - day))
    first = 24 * (day - date(2020, 1, 1)).days
    demand = _series(data, "DAY_AHEAD_regional_Load")[first : first + hours].sum(axis=1)
    sources = [
        Renewable(name, tuple(mw * (not curtailable)), tuple(mw))
        for kind, curtailable in _CURTAILABLE.items()
        for name, mw in _series(data, f"{wind if kind == 'wind' else 'DAY_AHEAD'}_{kind}")[
            first : first + hours
        ].items()
    ]
    return replace(
        read_system(fleet.read_bytes()),
        demand_mw=tuple(demand),
        reserve_mw=tuple(_RESERVE * demand),
        renewables=tuple(sorted(sources, key=lambda source: source.name)),
    )


def rts_anomaly(data: Path, day: date, kind: str) -> System:
    """The wind error is the day's real one. A unit trips by its energy in merit order."""
    if kind == "wind":
        return rts_day(data, day, wind="REAL_TIME")
    system = rts_day(data, day)
    net = np.array(system.demand_mw) - system.renewable_range()[1]
    energy, below = np.zeros(len(system.units)), 0.0
    prices = [unit.curve[-1][1] / unit.maximum_mw for unit in system.units]
    for k, unit in sorted(enumerate(system.units), key=lambda pair: prices[pair[0]]):
        energy[k] = np.clip(net - below, 0, unit.maximum_mw).sum()
        below += unit.maximum_mw
    rng = np.random.default_rng([day.toordinal(), len(kind), ord(kind[0])])
    return draw_anomaly(system, energy, rng, kind).applied(system)


def cases(data: Path, remainders: tuple[int, ...]) -> list[tuple[str, System, System]]:
    """Return a name, the nominal day and its anomaly for each day whose number leaves one of
    these remainders by 12. The kinds of anomaly take turns."""
    found = []
    for remainder in remainders:
        for k, number in enumerate(range(remainder, 360, 12)):
            day, kind = date(2020, 1, 1) + timedelta(number), KINDS[(k + remainder) % 3]
            found.append((f"{day} {kind}", rts_day(data, day), rts_anomaly(data, day, kind)))
    return found
