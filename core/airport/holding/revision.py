"""A programme part-way through its day."""

from dataclasses import replace

from core.airport.holding.day import Day
from core.arrays import Ints
from core.clock import written
from core.errors import InputError


def revised(day: Day, delays: Ints, now: int, branch: int | None) -> Day:
    """Return the day as it stands at a moment, with the scenarios that are still possible."""
    if not (day.now or day.start) <= now < day.begins(day.periods):
        raise InputError(
            f"{written(now)} is outside the programme, which can be revised from "
            f"{written(day.now or day.start)} to {written(day.begins(day.periods))}."
        )
    nodes = day.alike((now - day.start) // day.period_min)
    if branch is None and nodes.any():
        raise InputError("By then the scenarios differ. Name the branch that has come true.")
    alive = [s for s, node in zip(day.scenarios, nodes, strict=True) if node == nodes[branch or 0]]
    total = sum(each.probability for each in alive)
    left = zip(day.flights, delays[branch or 0].tolist(), strict=True)
    return replace(
        day,
        scenarios=tuple(replace(each, probability=each.probability / total) for each in alive),
        now=now,
        departed={flight.id: delay for flight, delay in left if flight.departs + delay < now},
    )
