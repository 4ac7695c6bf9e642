"""From a pile of files to an airport's history. Each file's columns tell what it is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.airport.runways import log_files, weather_files
from core.airport.runways.geometry import runways_of
from core.airport.runways.records import Log, Reports, Runway
from core.airports import Airport
from core.arrays import Ints
from core.errors import InputError, located
from core.frames import Frame, find_frame
from core.ourairports import RUNWAY_HEADINGS
from core.text import as_text, unpacked
from core.weather.bulletins import read_bulletins
from core.weather.reports import Report

_HEADINGS = log_files.HEADINGS | weather_files.HEADINGS


@dataclass(frozen=True)
class History:
    """`movements` are the moments of take-offs and landings, if those are known."""

    airport: Airport
    runways: dict[str, Runway]
    log: Log
    reports: Reports
    movements: Ints


def read_history(
    files: Mapping[str, bytes], airport: Airport, detail: str = "auto", near: int | None = None
) -> History:
    """`near` is a moment within two weeks of the first report of a text without dates."""
    logs: list[tuple[str, Frame]] = []
    reports: list[Report] = []
    movements, strips = [np.empty(0, int)], None
    for name, content in files.items():
        with located(name):
            frame = find_frame(name, content, _HEADINGS, ["time"])
            if frame is None:
                if found := find_frame(
                    name, content, RUNWAY_HEADINGS, ["airport ident", "le ident"]
                ):
                    strips = found
                else:
                    text = as_text(unpacked(name, content)[1])
                    reports += read_bulletins(text, [airport.name], near)
            elif frame.first("metar", "speed"):
                reports += weather_files.read_reports(frame, airport)
            elif frame.first("landed", "left"):
                movements.append(log_files.read_movements(frame))
            elif frame.first("runways", "arrivals"):
                logs.append((name, frame))
            else:
                raise InputError(
                    "It has a time, but no column of runways, METAR or wind speed. Name a log's "
                    "columns time and runways."
                )
    for what, held in (("log of runways in use", logs), ("weather", reports)):
        if not held:
            raise InputError(f"There is no {what} among {', '.join(files)}. Add one.")
    runways = runways_of(airport.name, strips)
    log = log_files.read_log(logs, airport, runways, detail)
    return History(airport, runways, log, Reports(reports), np.concatenate(movements))
