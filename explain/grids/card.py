"""A level's card."""

from core.budget import Status
from explain.card import Card
from explain.grids import words
from explain.grids.records import Attempt


def card(attempt: Attempt) -> Card:
    found = attempt.outcome
    if not found.solved:
        proven = found.status is Status.INFEASIBLE
        return Card(
            ["There is no plan."],
            [words.obstacle(attempt.obstacle) if attempt.obstacle else words.effort(found)],
            [
                "That is proven, so no longer search helps."
                if proven
                else "A longer search may find one."
            ],
            ["There are no moves to replay."],
        )
    if found.status is Status.OPTIMAL:
        good = "It meets its proven bound, so no method does better."
    elif found.bound and found.cost:
        good = f"It is at most {found.cost / found.bound - 1:.0%} over the best plan."
    else:
        good = "No bound is proven."
    return Card(
        [good, "A race sets it beside the other heuristics."],
        [
            words.effort(found),
            "Each move has its reason, from solving what would follow the others.",
        ],
        ["Nothing here is left to chance: the same moves always solve the level."],
        [words.CHECKED],
    )
