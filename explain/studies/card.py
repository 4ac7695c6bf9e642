"""A study's card."""

from core.studies.records import Study
from explain.card import Card
from explain.studies import words
from explain.wording import counted


def card(study: Study) -> Card | None:
    if not (study.confirmation and study.quality and study.time):
        return None
    lacking = sum(each.value is None for each in study.trials)
    return Card(
        words.confirmed(study),
        [words.drivers(study, study.quality, "quality"), words.drivers(study, study.time, "time")],
        [
            "The ± is a 95% confidence interval." * (study.confirmation.margin is not None),
            f"It holds for {counted(len(study.instances), 'instance')}, and no other was tried.",
        ],
        [
            f"Each of the {len(study.trials):,} trials had its job's own check, and "
            f"{lacking:,} gave no answer."
        ],
    )
