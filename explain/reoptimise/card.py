"""A re-optimised plan's card."""

from explain.card import Card
from explain.reoptimise import words
from explain.reoptimise.records import Solution


def card(solution: Solution) -> Card | None:
    result, outcome = solution.result, solution.result.outcome
    if outcome.cost is None:
        return None
    reserve = solution.system and "It holds the reserve that the file asks for in every hour."
    return Card(
        [words.quality(outcome), words.finding(result)],
        [
            words.changes(solution)
            if solution.reference
            else "There is no reference to compare with."
        ],
        [reserve or "", "It is planned for one forecast, and is not tried on others."],
        [words.CHECKED],
    )
