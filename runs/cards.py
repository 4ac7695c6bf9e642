"""Any run's card. A domain's modules load only for a run of its own."""

from collections.abc import Callable
from contextlib import suppress

from core.errors import InputError
from explain.card import Card
from runs.store import Run, State


def _plan(run: Run) -> Card | None:
    from core.scheduling.execution.records import Risk
    from explain.scheduling.card import card
    from runs.scheduling.futures import RISK, inherited
    from runs.scheduling.jobs import result_of, shown_plan
    from runs.scheduling.settings import RiskSettings

    result = result_of(run)[1]
    if not result.starts:
        return None
    question = RISK.folder_of(run, inherited(run, RiskSettings.checked({})))
    answered = question.has("result") and question.progress().state is State.DONE
    return card(shown_plan(run), result, question.read("result", Risk) if answered else None)


def _flight(run: Run) -> Card | None:
    from explain.flight.card import plan_card
    from runs.flight.jobs import briefing_of

    return plan_card(briefing_of(run))


def _diversion(run: Run) -> Card | None:
    from explain.flight.card import diversion_card
    from runs.flight.diversion import diversion_of

    return diversion_card(*diversion_of(run))


def _day(run: Run) -> Card | None:
    from explain.airport.card import card
    from runs.airport.jobs import briefing_of

    return card(briefing_of(run))


def _choice(run: Run) -> Card | None:
    from explain.airport.card import choice_card
    from runs.airport.choice import study_of

    return choice_card(study_of(run))


def _prediction(question: Run) -> Card | None:
    from explain.trajectories.card import card
    from explain.trajectories.records import Forecasts
    from runs.trajectories.learning import study_of

    first, *others = question.read("result", Forecasts).flights
    return None if others or not first.points else card(study_of(question.parent), first)


def _level(run: Run) -> Card | None:
    from explain.grids.card import card
    from runs.grids.solving import batch_of

    batch = batch_of(run)
    return card(batch.attempts[0]) if batch.total == len(batch.attempts) == 1 else None


def _model(run: Run) -> Card | None:
    from explain.reoptimise.card import card
    from runs.reoptimise.solving import solution_of

    return card(solution_of(run))


def _study(run: Run) -> Card | None:
    from explain.studies.card import card
    from runs.studies.job import study_of

    return card(study_of(run))


_CARDS: dict[str, Callable[[Run], Card | None]] = {
    "schedule.solve": _plan,
    "schedule.check": _plan,
    "flight.plan": _flight,
    "diversion.choose": _diversion,
    "airport.day": _day,
    "choice.fit": _choice,
    "trajectory.predict": _prediction,
    "grid.solve": _level,
    "reoptimise.solve": _model,
    "study.run": _study,
}


def card_of(run: Run) -> Card | None:
    """A run that holds no result, or several, has none."""
    made = _CARDS.get(run.request.job)
    with suppress(InputError):  # it ended before it had one
        return made(run) if made and run.has("result") else None
    return None
