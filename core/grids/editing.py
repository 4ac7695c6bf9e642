"""Changing one cell of a level."""

from dataclasses import replace
from typing import Literal

from core.grids.level import Cell, Domain, Sketch

Tool = Literal["wall", "floor", "start", "goal", "box"]


def painted(level: Sketch, cell: Cell, tool: Tool, agent: int = 0) -> Sketch:
    """Put something on a cell. A second goal or box on the same cell takes the first away.

    In a team, `agent`'s start or goal moves there, and cells in use are not walled up.
    """

    def without(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
        return tuple(each for each in cells if each != cell)

    def toggled(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
        return without(cells) if cell in cells else (*cells, cell)

    def moved(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
        return (*cells[:agent], cell, *cells[agent + 1 :])

    walls, team = level.walls.copy(), level.domain is Domain.AGENTS
    walls[cell] = tool == "wall" and not (team and cell in level.starts + level.goals)
    level = replace(Sketch(**vars(level)), walls=walls)
    if tool == "start":
        return replace(level, starts=moved(level.starts), boxes=without(level.boxes))
    if tool == "goal":
        return replace(level, goals=(moved if team else toggled)(level.goals))
    if team:
        return level
    level = replace(level, starts=without(level.starts))
    if tool == "box":
        return replace(level, boxes=toggled(level.boxes))
    return replace(level, goals=without(level.goals), boxes=without(level.boxes))
