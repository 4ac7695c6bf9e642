"""An airport's weather in tables: METAR text, the Iowa Mesonet's columns, and LAMP."""

import numpy as np

from core.airport.runways.log_files import moments, of_airport
from core.airports import Airport
from core.arrays import Floats
from core.errors import InputError
from core.frames import Frame
from core.weather.bulletins import OBSERVATION_HOLDS_MIN, observation
from core.weather.reports import CLEAR_FT, CLEAR_M, MILE_M, Report

HEADINGS = {
    "metar": "metar|raw text|raw ?ob",
    "forecast for": "forecast timestamp",
    "direction": "drct|wind dir(ection)?( deg(rees)?)?",
    "speed": "sknt|wind speed( kt)?",
    "gust": "gust|wind gust( kt)?",
    "miles": "vsby",
    "visibility class": "visibility",
    "ceiling class": "cloud ceiling",
} | {f"sky{part}{k}": f"sky{part}{k}" for part in "cl" for k in range(1, 5)}
# LAMP gives classes. These stand for them.
_LAMP_FT = np.array([CLEAR_FT, 100, 300, 700, 1500, 2500, 4800, 9300, CLEAR_FT])
_LAMP_M = np.array([7, 0.25, 0.75, 1.5, 2.5, 4, 6, 7]) * MILE_M


def read_reports(frame: Frame, airport: Airport) -> list[Report]:
    frame = of_airport(frame, airport)
    issued = moments(frame)
    if frame.first("metar"):
        texts = frame.read("metar", str.upper)
        reports = list(filter(None, map(observation, texts, issued.tolist())))
    else:
        direction, speed = _within(frame, "direction", 360), _within(frame, "speed", 200)
        if lamp := bool(frame.first("forecast for")):
            direction, begins = (
                10 * _within(frame, "direction", 36),
                moments(frame, "forecast for") - 30,
            )
            metres = _LAMP_M[np.nan_to_num(_within(frame, "visibility class", 7)).astype(int)]
            feet = _LAMP_FT[np.nan_to_num(_within(frame, "ceiling class", 8)).astype(int)]
        else:
            begins, metres, feet = issued, frame.numbers("miles", 7) * MILE_M, _ceiling_ft(frame)
        ends = begins + (60 if lamp else OBSERVATION_HOLDS_MIN)
        columns = issued, begins, ends, np.full(len(frame), not lamp), direction, speed
        sky = np.nan_to_num(_within(frame, "gust", 250)), metres.clip(max=CLEAR_M), feet
        rows = zip(*(each[np.isfinite(speed)].tolist() for each in (*columns, *sky)), strict=True)
        reports = [Report(*row) for row in rows]
    if not reports:
        raise InputError("It has no report with a wind. Choose a file with rows.")
    return reports


def _within(frame: Frame, column: str, most: float) -> Floats:
    values = frame.numbers(column, np.nan)
    if (wrong := (values < 0) | (values > most)).any():
        raise InputError(
            f"Row {frame.rows[wrong.argmax()]}: The {column} is {values[wrong][0]:g}, not from 0 "
            f"to {most:g}. Check its unit: LAMP has tens of degrees and classes."
        )
    return values


def _ceiling_ft(frame: Frame) -> Floats:
    feet = np.full(len(frame), CLEAR_FT)
    for k in range(1, 5):
        covered = frame.read(f"skyc{k}", lambda cover: cover.upper() in ("BKN", "OVC", "VV"))
        feet = np.where(covered, np.minimum(feet, frame.numbers(f"skyl{k}", CLEAR_FT)), feet)
    return feet
