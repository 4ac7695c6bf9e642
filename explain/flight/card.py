"""The cards of a flight plan and of a diversion."""

from core.flight.diversion.verdict import Diversion
from core.flight.result import Method
from core.flight.units import Unit
from explain.card import Card
from explain.flight import reasons, words
from explain.flight.briefing import Briefing
from explain.flight.diversion import words as diversion_words
from explain.wording import percent


def plan_card(briefing: Briefing) -> Card:
    broken = briefing.filed.broken
    checked = (
        "The plan passed an independent check of its levels, thrust, speeds, masses and airspace."
    )
    return Card(
        [_beside_baseline(briefing), "No bound on the cheapest plan is proven."],
        [reasons.why_not(briefing, briefing.reasons.direct, "the direct route")],
        words.assurance(briefing) or ["No limit is set on a risk, so none is tested."],
        broken[:3] or [checked],
    )


def _beside_baseline(briefing: Briefing) -> str:
    filed, rivals = briefing.filed, briefing.result.rivals
    method = Method.MEAN if Method.MEAN in rivals else Method.SHORTEST
    name = "the best plan for the mean weather" if method is Method.MEAN else "the shortest route"
    if (other := rivals.get(method)) is None or other.plan == filed.plan:
        return f"It is {name}." if other else "No simpler planner ran beside it."
    kg = filed.fuel.trip - other.fuel.trip
    risks = [percent(each.risks[0].measured) for each in (filed, other)]
    storms = f", with a storm risk of {risks[0]} against {risks[1]}" * bool(
        briefing.conditions.storms
    )
    fuel = f"{briefing.flight.unit.text(abs(kg))} {'more' if kg > 0 else 'less'}"
    return f"It burns {fuel} than {name}{storms}."


def diversion_card(diversion: Diversion, unit: Unit) -> Card:
    best, *others = diversion.verdicts
    lost = [
        f"Why not {diversion_words.named(each)}? {diversion_words.reason(diversion, each, unit)}"
        for each in others[:1]
    ]
    return Card(
        [diversion_words.standing(diversion), *diversion_words.drawbacks(best, unit)],
        lost or ["No other airport is in reach."],
        [diversion_words.reserve(diversion, unit)],
        [
            "An independent check passed its way and its fuel." * best.safe,
            *diversion_words.unchecked(diversion, best),
        ],
    )
