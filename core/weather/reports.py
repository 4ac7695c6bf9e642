"""The weather at an airport, as a report or a forecast gives it."""

from dataclasses import dataclass

MILE_M = 1609.344
CLEAR_M, CLEAR_FT = 9999.0, 12_000.0
INSTRUMENT_M, INSTRUMENT_FT = 3 * MILE_M - 1, 1000.0  # conditions are instrument ones below either


@dataclass(frozen=True)
class Report:
    """What was observed, or forecast, for a span of time. A variable wind has no direction.

    `passing` is the chance of passing instrument conditions that a forecast adds.
    """

    issued: int
    begins: int
    ends: int
    observed: bool
    direction: float | None = None
    speed_kt: float = 0.0
    gust_kt: float = 0.0
    visibility_m: float = CLEAR_M
    ceiling_ft: float = CLEAR_FT
    passing: float = 0.0
