"""A prediction's card."""

from explain.card import Card
from explain.trajectories import words
from explain.trajectories.records import Forecast, Study

_FAIR = "Its errors beside the baselines come from the test on the latest flights."


def card(study: Study, found: Forecast) -> Card:
    several = len(study.routes) > 1
    why = words.why(found, found.likeliest) if found.why and several else []
    return Card(
        [*words.outcome(found), words.predictor(found), _FAIR],
        why or ["It goes on as the past flights did that it resembles most."],
        [
            *words.reliability(study, found),
            f"The arrival interval is made to hold for {int(100 * found.coverage)}% of flights.",
        ],
        words.warning(found) or [words.CHECKED],
    )
