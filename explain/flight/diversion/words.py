"""A diversion in sentences."""

from itertools import pairwise

from core.flight.diversion.emergency import Emergency, Event
from core.flight.diversion.verdict import Diversion, Flip, Lever, Margin, Rule, Verdict
from core.flight.units import Unit
from explain.flight.amounts import duration, miles
from explain.wording import capitalised, listed, percent

EVENTS = {
    Event.NONE: "No failure",
    Event.MEDICAL: "Medical",
    Event.ENGINE_OUT: "Engine out",
    Event.DEPRESSURISATION: "Depressurisation",
    Event.FUEL_LEAK: "Fuel leak",
    Event.DESTINATION_CLOSED: "Destination closed",
}
TERRAIN = "Terrain is not checked."
_LOW_LEVEL = 250
_POINTS = ("north north-east east south-east south south-west west north-west").split()  # noqa: SIM905
_PLAIN = {
    Rule.CLOSED: "it is closed",
    Rule.SURFACE: "it has no runway that is known to be paved",
    Rule.AIRSPACE: "closed airspace bars the way",
    Rule.APPROVAL: "it is not on the approved list",
    Rule.SERVICE: "no airline serves it, so stairs and help cannot be counted on",
}
UNITS = {
    Rule.STORM: "%",
    Rule.CROSSWIND: "kt",
    Rule.TAILWIND: "kt",
    Rule.CEILING: "ft",
    Rule.TIME: "min",
}
UNITS |= dict.fromkeys((Rule.RANGE, Rule.RESERVE), "kg")
UNITS |= dict.fromkeys((Rule.HEIGHT, Rule.LENGTH, Rule.WIDTH, Rule.VISIBILITY), "m")


def named(verdict: Verdict) -> str:
    return f"{verdict.airport.name} ({verdict.airport.title})"


def headline(diversion: Diversion, unit: Unit) -> str:
    best = diversion.verdicts[0]
    if not best.safe:
        return f"No airport is safe. The least bad is {named(best)}, but {_faults(best, unit)}."
    return (
        f"Divert to {named(best)}, runway {best.runway}: {miles(best.way.km)} and "
        f"{duration(best.minutes)}, to land with {unit.text(best.landing_fuel_kg)} of fuel."
    )


def assurance(diversion: Diversion, unit: Unit) -> list[str]:
    best = diversion.verdicts[0]
    said = [standing(diversion)] * best.safe
    return [*said, reserve(diversion, unit), *drawbacks(best, unit), *unchecked(diversion, best)]


def standing(diversion: Diversion) -> str:
    rank = _criterion(diversion.emergency) if diversion.verdicts[0].safe else "the least bad"
    return f"Of the {len(diversion.verdicts)} that were flown to, it is {rank}."


def reserve(diversion: Diversion, unit: Unit) -> str:
    best = diversion.verdicts[0]
    return (
        f"It keeps the final reserve of {unit.text(best.reserve_kg)} in "
        f"{round(best.chance * diversion.draws):,} of {diversion.draws:,} draws: a chance of at "
        f"least {100 * best.chance_floor:.1f}%, at 95% confidence."
    )


def drawbacks(verdict: Verdict, unit: Unit) -> list[str]:
    heavy = [f"The landing is {unit.text(verdict.overweight_kg)} overweight."]
    return heavy * bool(verdict.overweight_kg) + ["No airline serves it."] * (not verdict.served)


def unchecked(diversion: Diversion, verdict: Verdict) -> list[str]:
    weather = ["Its weather is not checked: no METAR or TAF was given that holds for it."]
    return [*weather * (not verdict.report), way(diversion, verdict)]


def _criterion(emergency: Emergency) -> str:
    if emergency.event is Event.FUEL_LEAK:
        return "the safe airport that leaves most fuel"
    if emergency.event is Event.DESTINATION_CLOSED and emergency.destination:
        return f"the safe airport nearest to {emergency.destination.name}"
    return "the safe airport that is reached soonest"


def is_low(diversion: Diversion, verdict: Verdict) -> bool:
    """Is the route low for another reason than its final descent, or low throughout?"""
    lowered = diversion.emergency.event in (Event.DEPRESSURISATION, Event.ENGINE_OUT)
    return lowered or verdict.way.level[len(verdict.way.level) // 2] < _LOW_LEVEL


def way(diversion: Diversion, verdict: Verdict) -> str:
    event, level = diversion.emergency.event, verdict.way.level
    cruise = [now for before, now in pairwise(level) if now > before - 8]
    how = "It descends all the way"
    if event is Event.ENGINE_OUT and cruise:
        how = (
            f"It drifts down to FL{min(cruise):03.0f}" if level[0] > min(cruise) else "It stays low"
        )
    elif event is Event.DEPRESSURISATION and level[0] > 100:
        how = "It dives for 10,000 ft"
    elif cruise:
        how = f"It flies at up to FL{max(level):03.0f}"
    speed = ", at its highest speed" * verdict.way.fast
    turn = ", with one turn round storms or closed airspace" * verdict.way.turns
    return f"{how}{speed}{turn}. {'The route is low. ' * is_low(diversion, verdict)}{TERRAIN}"


def fault(margin: Margin, unit: Unit, runway: str = "") -> str:
    found, limit, short = margin.found, margin.limit, -margin.spare
    on = f"runway {runway}" if runway else "its runway"
    return (
        _PLAIN.get(margin.rule)
        or {
            Rule.RANGE: f"it is out of range, by {unit.text(short)} of fuel",
            Rule.HEIGHT: f"it lies {short:,.0f} m higher than the aircraft can fly",
            Rule.LENGTH: (
                f"{on} is {short:,.0f} m too short: it has {found:,.0f} m of the {limit:,.0f} m "
                "needed"
            ),
            Rule.WIDTH: f"{on} is {short:.0f} m too narrow, at {found:.0f} m",
            Rule.VISIBILITY: (
                f"its visibility of {found:,.0f} m is {short:,.0f} m under the minimum"
            ),
            Rule.STORM: (
                f"the chance of a storm over it is {found:.0f}%, against {limit:.0f}% allowed"
            ),
            Rule.CEILING: f"its ceiling of {found:,.0f} ft is {short:,.0f} ft under the minimum",
            Rule.CROSSWIND: (
                f"the crosswind of {found:.0f} kt on {on} is {short:.1f} kt over the limit"
            ),
            Rule.TAILWIND: (
                f"the tailwind of {found:.0f} kt on {on} is {short:.1f} kt over the limit"
            ),
            Rule.RESERVE: (
                f"it takes {unit.text(short)} more fuel to be sure enough of the final reserve"
            ),
            Rule.TIME: f"at {found:.1f} min, it is {short:.1f} min past the longest diversion",
        }[margin.rule]
    )


def _faults(verdict: Verdict, unit: Unit) -> str:
    faults = verdict.faults
    if faults[0].rule is Rule.RANGE:
        faults = [each for each in faults if each.rule is not Rule.RESERVE]
    chance = f" (the chance is {percent(verdict.chance)})"
    return "; ".join(
        fault(m, unit, verdict.runway) + chance * (m.rule is Rule.RESERVE) for m in faults
    )


def reason(diversion: Diversion, verdict: Verdict, unit: Unit) -> str:
    """Say why an airport lost, and by how much."""
    best, emergency = diversion.verdicts[0], diversion.emergency
    if not verdict.safe:
        return f"{capitalised(_faults(verdict, unit))}."
    if verdict is best:
        return "Chosen."
    if emergency.event is Event.FUEL_LEAK:
        return f"It leaves {unit.text(best.landing_fuel_kg - verdict.landing_fuel_kg)} less fuel."
    if emergency.event is Event.DESTINATION_CLOSED and emergency.destination:
        return (
            f"It is {miles(verdict.onward_km - best.onward_km)} further from "
            f"{emergency.destination.name}."
        )
    return f"It takes {verdict.minutes - best.minutes:.1f} min longer."


def remarks(diversion: Diversion, verdict: Verdict, unit: Unit) -> str:
    said = [f"{unit.text(verdict.overweight_kg)} overweight"] * bool(verdict.overweight_kg)
    said += ["no airline service"] * (not verdict.served)
    said += ["low: terrain not checked"] * is_low(diversion, verdict)
    return capitalised(
        "; ".join([*said, f"by {verdict.report}" if verdict.report else "weather not checked"])
    )


def flip(change: Flip, unit: Unit) -> str:
    size, more = abs(change.change), "more" if change.change > 0 else "less"
    condition = {
        Lever.PLACE: (
            f"Were the aircraft {miles(max(size, 1))} further "
            f"{_POINTS[round(change.course / 45) % 8]}"
        ),
        Lever.FUEL: f"With {unit.text(size)} {more} fuel",
        Lever.MASS: f"With {unit.text(size)} {more} load",
        Rule.LENGTH: f"Were the runway at {change.at} {size:,.0f} m longer",
        Rule.TIME: f"With {size:.1f} min more allowed",
    }.get(change.lever)
    if condition is None:
        assert isinstance(change.lever, Rule)
        rises = (change.change > 0) == (change.lever in (Rule.CROSSWIND, Rule.TAILWIND))
        amount = f"{'over ' * (change.change >= 0)}{size:,.0f} {UNITS[change.lever]}"
        condition = (
            f"Were the {change.lever} at {change.at} {amount} {'higher' if rises else 'lower'}"
        )
    return (
        f"{condition}, "
        f"{f'{change.winner} would win' if change.winner else 'none of these would be safe'}."
    )


def assumptions(diversion: Diversion, unit: Unit) -> list[str]:
    emergency, rules = diversion.emergency, diversion.emergency.rules
    effect = {
        Event.ENGINE_OUT: (
            "One engine is out, so the aircraft drifts down and needs 10% more runway."
        ),
        Event.DEPRESSURISATION: "The aircraft dives to 10,000 ft and stays there.",
        Event.FUEL_LEAK: (
            f"The leak takes {unit.text(diversion.leak_kg_min)} a minute until the landing."
        ),
    }
    limits = [f"{rules.crosswind_kt:g} kt of crosswind", f"{rules.tailwind_kt:g} kt of tailwind"]
    limits += [f"{rules.visibility_m:,g} m of visibility", f"a ceiling of {rules.ceiling_ft:,g} ft"]
    return [
        *filter(None, [effect.get(emergency.event)]),
        f"The limits are {listed(limits)}, and final reserve with a chance of "
        f"{rules.least_chance:.1%}.",
        "Each way adds 10 NM for the approach, and takes at least as long as the descent.",
        "The runway needed is an estimate for a dry one. Pavement strength, approach aids, opening "
        "hours and rescue services are not checked.",
        *diversion.notes,
    ]
