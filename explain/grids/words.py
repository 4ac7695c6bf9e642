"""Sentences about grid plans."""

from statistics import median

from core.budget import Status
from core.grids.level import Cell, place
from core.grids.records import Outcome
from explain.grids.records import (
    DEAD,
    Alternative,
    Attempt,
    Batch,
    Figure,
    Obstacle,
)
from explain.wording import capitalised, counted, listed

WAYS = {"l": "left", "u": "up", "r": "right", "d": "down", "w": "waiting"}
WAYS |= {"7": "up-left", "9": "up-right", "3": "down-right", "1": "down-left"}
_UNITS = ("move", "moves"), ("push", "pushes")
CHECKED = "The plan passed a replay under the true rules."
_STOPS = {
    "time": "the time ran out",
    "expansions": "the limit on expansions was reached",
    "memory": "the memory limit was reached",
    "cancelled": "it was cancelled",
    "learned moves": "the learned moves gave no plan that the true rules accept",
}


def number(value: float, digits: int = 2) -> str:
    return "dead end" if value == DEAD else f"{value:,.{digits}f}".rstrip("0").rstrip(".")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def pushes_in(moves: str) -> int:
    return sum(map(moves.count, "LURD"))


def _pushes(count: float) -> str:
    return f"{count:,.0f} push{'es' * (count != 1)}"


def places(cells: list[Cell]) -> str:
    return listed([f"({row}, {column})" for row, column in cells], 8)


def _size_of(found: Outcome) -> str:
    if "," in found.moves:
        return f"arrival times that add up to {found.cost:,.0f}"
    moves = counted(len(found.moves), "move")
    if pushes := pushes_in(found.moves):
        return listed([_pushes(pushes), moves] if found.pushes else [moves, _pushes(pushes)])
    return moves + f", {number(found.cost or 0)} cells long" * (found.cost != len(found.moves))


def headline(attempt: Attempt) -> str:
    found, floor = attempt.outcome, ""
    if bound := found.bound:
        floor = f" Any plan needs at least {_pushes(bound) if found.pushes else number(bound)}."
    if found.status is Status.OPTIMAL:
        floor = " No plan has fewer pushes." if found.pushes else " No plan is shorter."
    if found.solved:
        return f"Solved with {_size_of(found)}.{floor or ' A shorter plan may exist.'}"
    if found.status is Status.INFEASIBLE:
        return "It cannot be solved." + (
            f" {obstacle(attempt.obstacle)}" if attempt.obstacle else ""
        )
    return f"No plan was found: {_STOPS[found.stopped]}.{floor}"


def effort(found: Outcome) -> str:
    if not found.method:
        return "Its tables of distances alone would take over half the memory limit."
    work = f"{counted(found.expansions, 'expansion')} in {duration(found.seconds)}"
    return f"{capitalised(found.method)}{f': {work}' * bool(found.seconds)}."


def summary(batch: Batch) -> str:
    if batch.total == len(batch.attempts) == 1:
        return headline(batch.attempts[0])
    outcomes = [each.outcome for each in batch.attempts]
    counts = {status: sum(each.status is status for each in outcomes) for status in Status}
    parts = {
        "proven best": counts[Status.OPTIMAL],
        "unsolvable": counts[Status.INFEASIBLE],
        "stopped by a limit": counts[Status.UNKNOWN],
        "not tried yet": batch.total - len(outcomes),
    }
    rest = listed([f"{count:,} {what}" for what, count in parts.items() if count])
    solved = f"{sum(each.solved for each in outcomes):,} of {counted(batch.total, 'level')} solved"
    return (
        f"{solved} in {duration(sum(each.seconds for each in outcomes))}{f': {rest}' * bool(rest)}."
    )


def obstacle(found: Obstacle) -> str:
    if found.kind == "sealed":
        who = f"Agent {found.agents[0]}" if found.agents else "The player"
        cure = (
            f" Removing the wall{'s' * (len(found.walls) > 1)} at {places(found.walls)} "
            "opens a way."
        )
        return (
            f"{who} is walled off from the goal at "
            f"{place(found.cells[0])}.{cure * bool(found.walls)}"
        )
    if found.kind == "stranded":
        return (
            f"The box at {place(found.cells[0])} can never be pushed to a goal, even with no "
            "other box."
        )
    if found.agents:
        said = f"Agents {listed(list(map(str, found.agents)))} cannot get past each other"
    elif found.kind == "few goals":
        goals = f"{counted(len(found.goals), 'goal')} between them, at {places(found.goals)}"
        said = f"The boxes at {places(found.cells)} can reach only {goals}"
    else:
        said = f"The boxes at {places(found.cells)} block each other"
    return f"{said}.{' Take away any one, and the rest of them can finish.' * found.smallest}"


def figure(found: Figure | None) -> str:
    if not found:
        return ""
    if found.value is None:
        return "never" if found.status is Status.INFEASIBLE else "not found in time"
    return "at most " * (found.status is not Status.OPTIMAL) + number(found.value)


def why_this_move(options: list[Alternative], team: bool, found: Outcome) -> list[str]:
    taken = next(each for each in options if each.taken)
    others = [each for each in options if not (each.taken or each.barred)]
    said = [f"{capitalised(WAYS[other.letter])} {_against(other, taken)}" for other in others]
    if barred := [WAYS[each.letter] for each in options if each.barred]:
        said.append(f"{capitalised(listed(barred, 8))} {'are' if barred[1:] else 'is'} blocked.")
    if any(gap < 0 for other in others for gap in (_gaps(other, taken) or {}).values()):
        if found.status is not Status.OPTIMAL:
            said.append("The plan is not the best one.")
        elif found.pushes:
            said.append("The plan has the fewest pushes, not the fewest moves.")
        else:
            said.append("That holds from here only: moving a parked agent also undoes its arrival.")
    return [_what_it_does(taken, team), " ".join(said)]


def _what_it_does(taken: Alternative, team: bool) -> str:
    verb = "pushes" if taken.pushes_box else "goes"
    does = "It waits." if taken.letter == "w" else f"It {verb} {WAYS[taken.letter]}."
    if not taken.length or taken.length.value is None:
        return does
    length = figure(taken.length)
    best = (
        f"{length} steps in all, summed over the agents"
        if team
        else f"{length} move{'s' * (length != '1')}"
    )
    if taken.pushes and taken.pushes.value is not None:
        best += f", or {figure(taken.pushes)} push{'es' * (taken.pushes.value != 1)}"
    return f"{does} With this move, the best finish from here takes {best}."


def _gaps(other: Alternative, taken: Alternative) -> dict[tuple[str, str], float] | None:
    """Return how much more the other move needs of each unit, unless that is unknown."""
    gaps = {}
    for unit, one, own in zip(
        _UNITS, (other.length, other.pushes), (taken.length, taken.pushes), strict=True
    ):
        if one and own:
            if one.value is None or own.value is None:
                return None
            gaps[unit] = round(one.value - own.value, 2)
    return gaps


def _against(other: Alternative, taken: Alternative) -> str:
    if other.length and other.length.status is Status.INFEASIBLE:
        return f"is a dead end. {obstacle(other.obstacle)}" if other.obstacle else "leaves no plan."
    if (gaps := _gaps(other, taken)) is None:
        return "could not be compared in time."
    parts = [
        f"{number(abs(gap))} {unit[abs(gap) != 1]} {'more' if gap > 0 else 'fewer'}"
        for unit, gap in gaps.items()
        if gap
    ]
    figures = other.length, other.pushes, taken.length, taken.pushes
    proven = all(each.status is Status.OPTIMAL for each in figures if each)
    verdict = f"takes {listed(parts)}" if parts else "is as good"
    return f"{verdict}." if proven else f"{verdict}, by the plans found."


def median_expansions(batch: Batch) -> str:
    return f"{median(each.outcome.expansions for each in batch.attempts):,.0f}"
