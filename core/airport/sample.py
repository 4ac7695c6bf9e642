"""A generated day at Newark, with three months of generated history. Only the places are real."""

from datetime import date
from functools import cache

import numpy as np

from core.airports import airport, zone_of
from core.clock import DAY_MIN, moment, on_day, stamp_of, written
from core.earth import distance_m
from core.tables import write_csv

AIRPORT, DAY = "KEWR", date(2026, 7, 15)
ABOUT = "Low cloud is forecast over the afternoon peak, and nobody knows when it will lift."
_DAYS, _FLIGHTS = 90, 520
_ORIGINS = (
    "BOS DCA IAD BUF BTV PWM PIT CLE RIC ORF YYZ YUL DTW RDU CLT CMH ORD IND ATL BNA CHS STL MSP "
    "MCO TPA FLL MIA MSY DFW IAH DEN PHX LAS SEA SFO LAX"
)
_CARRIERS = {"XA": 0.42, "XB": 0.2, "XC": 0.14, "XD": 0.1, "XE": 0.08, "XF": 0.06}
_RATES = {"22L | 22R": (44, 30), "11, 22L | 22R": (52, 32), "04R | 04L": (42, 28), "29": (30, 22)}
_HEADINGS = np.array([[206, 206], [206, 95], [26, 26], [275, 275]])
_BY_HOUR = 2, 4, 5, 5, 5, 5, 6, 7, 8, 8, 8, 8, 7, 7, 6, 5, 3  # from 06:00
TAF = """TAF KEWR 150920Z 1510/1612 05007KT P6SM SCT025 BKN060
  FM151200 19005KT P6SM BKN035
  FM151700 16006KT 2SM -RA BR OVC007
  FM152100 21006KT 5SM BR BKN015
  TEMPO 1521/1523 2SM BR BKN008
  FM160000 22010KT P6SM SCT040=
"""


@cache
def sample_files() -> dict[str, dict[str, bytes]]:
    """Return the files by their role."""
    rng = np.random.default_rng(4)
    log, metars = _history(rng)
    rates = write_csv(
        ["configuration", "visual", "instrument"], [(k, *v) for k, v in _RATES.items()]
    )
    history = {
        "generated-log.csv": log,
        "generated-metar.csv": metars,
        "generated-taf.txt": b"202607150920 " + TAF.encode(),
    }
    return {
        "schedule": {"generated-arrivals.csv": _schedule(rng)},
        "history": history,
        "runway-rates": {"generated-rates.csv": rates},
    }


def _history(rng: np.random.Generator) -> tuple[bytes, bytes]:
    """The tower likes headwind, the south-west flow, a second runway at the peak, and no change."""
    end, wind, damp, state = moment("2026-07-15T10:00"), 0j, 0.0, 0
    log, metars = list[tuple[str, str]](), []
    for at in range(end - _DAYS * DAY_MIN, end + 1, 15):
        if at % 60 == 0:
            wind = 0.95 * wind + complex(*rng.normal(0, 2, 2)) - 0.05 - 0.1j
            wind = wind if end - at > 360 else (wind + 7 * np.exp(0.87j)) / 2
            damp = (0.93 * damp + rng.normal(0, 0.37)) * (end - at > 360)
            sky = "2SM BR OVC006" if damp > 1.2 else "6SM BKN020" if damp > 0.6 else "10SM FEW050"
            direction = round(np.angle(wind, deg=True) % 360, -1) or 360
            metars.append(
                (
                    written(at),
                    f"{AIRPORT} {stamp_of(at):%d%H%M}Z {direction:03.0f}{abs(wind):02.0f}KT {sky}",
                )
            )
        busy = 17 <= stamp_of(at).hour <= 23 and damp < 1.2
        headwind = (wind * np.exp(-1j * np.radians(_HEADINGS))).real @ [0.7, 0.3]
        utility = 0.4 * headwind + [0, 2 if busy else -3.5, -0.5, -4] + rng.gumbel(size=4)
        utility[state] += 5.5
        if (chosen := int(utility.argmax())) != state or at % 360 == 0 or at == end:
            log.append((written(at), list(_RATES)[state := chosen]))
    return write_csv(["time", "configuration"], log), write_csv(["time", "metar"], metars)


def _schedule(rng: np.random.Generator) -> bytes:
    place, rows = airport(AIRPORT), []
    origins, zone = _ORIGINS.split(), zone_of(place)
    hours = 6 + rng.choice(len(_BY_HOUR), _FLIGHTS, p=np.array(_BY_HOUR) / sum(_BY_HOUR))
    for number, minutes in enumerate(np.sort(hours * 60 + rng.integers(0, 60, _FLIGHTS)).tolist()):
        origin = rng.choice(origins)
        carrier = rng.choice(list(_CARRIERS), p=list(_CARRIERS.values()))
        duration = round(42 + float(distance_m(airport(origin).place, place.place)) / 14_500)
        arrives = on_day(DAY, minutes, zone)
        trouble = rng.random() if 780 < minutes < 1080 else 1
        ready = written(arrives + 130, zone) if 0.04 < trouble < 0.06 else ""
        flight = f"{carrier}{100 + number}", carrier, origin, AIRPORT, written(arrives, zone)
        cost, cancelled = round(rng.lognormal(3.6, 0.6)), "yes" * int(trouble < 0.04)
        rows.append((*flight, duration, cost, cancelled, ready))
    header = "flight carrier origin destination arrival duration_min cost_per_min cancelled ready"
    return write_csv(header.split(), rows)
