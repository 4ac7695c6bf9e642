"""A flight's decisions in sentences."""

import numpy as np

from core.airports import whereabouts
from core.flight.enroute.records import (
    Bar,
    Branch,
    Cause,
    Contingent,
    Decision,
    Ending,
    Flown,
    Option,
    Policy,
    Replay,
)
from explain.flight.amounts import duration, miles, signed_mass, time_at
from explain.flight.briefing import Briefing
from explain.flight.diversion.words import EVENTS
from explain.wording import counted, percent

POLICIES = {
    Policy.FIXED: "Fixed plan",
    Policy.REPLAN: "Replan on the last picture",
    Policy.BRANCHING: "Branching plan",
    Policy.NOWCAST: "Replan on the nowcast",
    Policy.HINDSIGHT: "Hindsight",
    Policy.WIDTH: "Iterated width",
    Policy.LEARNED: "Reinforcement learning",
    Policy.SEARCH: "Search with learning",
    Policy.PERFECT: "Perfect information (a bound)",
}
BARS = {
    Bar.UNSAFE: "Rejected: it leaves no safe landing with final reserve",
    Bar.SHORT: "Rejected: it leaves too little fuel for the destination",
}
_TRIFLE = 0.005  # of the cost
_NOTICED = 0.01  # of the time, by which the wind must differ to be worth a word


def headline(briefing: Briefing, flown: Flown) -> str:
    unit, at = briefing.flight.unit, time_at(briefing.conditions.depart, flown.track.minutes[-1])
    left_kg, storms = flown.track.fuel_kg[-1], f", after {flown.storm_min:.1f} min in storms"
    verb = (
        "diverts, and lands"
        if flown.diversion and flown.airport.name != briefing.flight.destination.name
        else "lands"
    )
    if left_kg <= 0:
        return f"The flight runs out of fuel before it reaches {flown.airport.name}."
    short = f", under its final reserve of {unit.text(flown.reserve_kg)}" * flown.short_of_reserve
    return (
        f"The flight {verb} at {flown.airport.name} at {at} with {unit.text(left_kg)} of "
        f"fuel{short}{storms * bool(briefing.conditions.storms)}."
    )


def summary(briefing: Briefing, replay: Replay) -> list[str]:
    flown, unit, news = replay.flown, briefing.flight.unit, replay.news
    changes = sum(decision.change is not None for decision in flown.decisions)
    said = [f"The plan changed at {changes} of {counted(len(flown.decisions), 'decision')}."]
    said += [ending(briefing, replay)] if flown.diversion else []
    said += [f"It held for {duration(flown.held_min)} at the destination."] * (
        flown.held_min >= 0.5
    )
    if flown.closed_legs:
        said.append(f"It took {counted(flown.closed_legs, 'leg')} to leave the closed airspace.")
    if news.event != "none" and flown.ending is not Ending.EVENT:
        said.append(
            f"The event, set for {duration(news.event_at_min)} after take-off, played no part: "
            "the flight had landed or diverted by then."
        )
    for other in replay.others:
        storms = f" and {other.storm_min:.1f} min in storms" * bool(briefing.conditions.storms)
        name = "The fixed plan" if other.policy is Policy.FIXED else "Perfect information, a bound,"
        if other.airport == flown.airport:
            said.append(
                f"{name} has {signed_mass(other.burnt_kg - flown.burnt_kg, unit)} of burn{storms}."
            )
    return said


def ending(briefing: Briefing, replay: Replay) -> str:
    flown = replay.flown
    assert flown.diversion
    cause = {
        Ending.EVENT: f"the event “{EVENTS[replay.news.event].lower()}” calls for a landing",
        Ending.DELAY: "the delay at the destination is longer than the fuel allows",
        Ending.FUEL: "no leg keeps both the destination and a safe landing in reach",
        Ending.WEATHER: "the weather reported for the destination is beyond the limits",
        Ending.AIRSPACE: "closed airspace bars every way to the destination",
    }[flown.ending]
    return f"At {time_at(briefing.conditions.depart, flown.diversion.state.clock_s / 60)}, {cause}."


def turn(option: Option) -> str:
    degrees = round(abs(option.turn))
    return f"{degrees}° {'right' if option.turn > 0 else 'left'}" if degrees else "As planned"


def observed(briefing: Briefing, replay: Replay, decision: Decision) -> str:
    said = []
    if replay.pictures:
        issued = time_at(briefing.conditions.depart, replay.pictures[decision.frame].minutes)
        said.append(
            f"The last picture is of {issued}. It puts the weight on about {decision.alike:.0f} "
            f"of the {replay.known} known scenarios."
        )
    if abs(decision.slower) >= _NOTICED:
        said.append(
            f"The flight has been {abs(decision.slower):.0%} "
            f"{'slower' if decision.slower > 0 else 'faster'} than on the mean wind."
        )
    if decision.delay_min is not None and decision.delay_min >= 0.5:
        said.append(f"{duration(decision.delay_min)} of holding are announced at the destination.")
    return " ".join(said)


def why(briefing: Briefing, decision: Decision) -> str:
    """Say what changed the plan, or why it stands."""
    unit, change = briefing.flight.unit, decision.change
    if change is None:
        chosen = decision.chosen
        if not (
            others := [o for o in decision.options if not o.chosen and not o.bar and not o.closed]
        ):
            return "The plan stands. No other leg is open."
        rival = min(others, key=lambda option: option.cost_kg)
        more_kg = rival.cost_kg - chosen.cost_kg
        verdict = f"cost {unit.text(more_kg)} more"
        if more_kg < 0:
            verdict = f"save {'only ' * (-more_kg < _TRIFLE * chosen.cost_kg)}{unit.text(-more_kg)}"
        return f"The plan stands. The best other leg would {verdict}."
    storms = (
        f" and {abs(change.storm_min):.1f} min {'more' if change.storm_min > 0 else 'less'} in "
        "storms expected"
    )
    effect = (
        f"The route moves by up to {miles(max(change.aside_km, 1))}, for "
        f"{signed_mass(change.fuel_kg, unit)} of fuel{storms * (abs(change.storm_min) >= 0.05)}."
    )
    if change.place:
        before, now = change.chances
        where = (
            f"{whereabouts(np.array(change.place))}, at about "
            f"{time_at(briefing.conditions.depart, change.passing_min)}"
        )
        chance = f"is {percent(now)}"
        if before is not None and percent(before) != percent(now):
            chance = (
                f"{'rose' if now > before else 'fell'} from {percent(before)} to {percent(now)}"
            )
        route = "On the old route" if change.cause is Cause.STORM else "On a shorter route"
        return f"{route} {where}, the chance of storms {chance}. {effect}"
    return {
        Cause.SHIELD: "The shield rejects the policy's choice, for lack of fuel.",
        Cause.AIRSPACE: "Closed airspace lies on the old route.",
        Cause.FUEL: (
            "The storms that are now expected are not worth the detour."
            if change.storm_min >= 0.05
            else "On what is known now, another route is cheaper."
        ),
        Cause.POLICY: "The policy prefers another route, which the nowcast does not find cheaper.",
    }[change.cause] + f" {effect}"


def shap(decision: Decision) -> str:
    lead = sum(value for _, value in decision.shap)
    name, value = max(decision.shap, key=lambda pair: pair[1] * (1 if lead >= 0 else -1))
    return (
        f"The network scores this leg {abs(lead):.2f} {'above' if lead >= 0 else 'below'} the one "
        f"to {decision.rival}. Most of that is from “{name.lower()}”, at {value:+.2f}."
    )


def rules(briefing: Briefing, branch: Branch) -> list[str]:
    """Write a branching plan as sentences, each fork before its sides."""
    if (fork := branch.fork) is None:
        return [
            f"Whatever is seen, fly route {branch.label} to {briefing.flight.destination.name}."
        ]
    cover = f"over {fork.cover:.0%} of" if fork.cover > 0.03 else "any of"
    where = f"{miles(fork.radius_km)} of a point {whereabouts(np.array(fork.place))}"
    reached = (
        f"Fly to {branch.at}, {duration(branch.minutes)} after take-off. If"
        if branch.route
        else "If"
    )
    then, otherwise = (
        f"{'go to step' if side.fork else 'fly route'} {side.label}"
        for side in (fork.then, fork.otherwise)
    )
    said = [
        f"Step {branch.label}: {reached} storms cover {cover} the sky within {where}, then "
        f"{then}. Otherwise {otherwise}."
    ]
    return said + [
        line for side in (fork.then, fork.otherwise) if side.fork for line in rules(briefing, side)
    ]


def contingent_headline(briefing: Briefing, plan: Contingent) -> str:
    unit, (cost_kg, chance), (plain_kg, plain) = briefing.flight.unit, plan.figures, plan.unbranched
    if plan.root.fork is None:
        return "No fork was found that beats one route, whatever is seen."
    return (
        f"Branching costs {unit.text(cost_kg)} at a storm risk of {percent(chance)}, against "
        f"{unit.text(plain_kg)} at {percent(plain)} for the best single route."
    )


def contingent_terms(briefing: Briefing, plan: Contingent) -> list[str]:
    unit = briefing.flight.unit
    return [
        f"These figures are on the {plan.scenarios} known scenarios that it was made from, so "
        "they flatter it. The comparison of policies flies it in fresh ones.",
        f"It {'meets' if plan.meets else 'comes nearest to'} the flight's limits on storms and "
        f"fuel. It burns {unit.text(plan.burn_kg)} on average, of the {unit.text(plan.most_kg)} "
        "that it may.",
        f"The linear program's best mixture of {counted(plan.columns, 'tree')} costs "
        f"{unit.text(plan.mixture[0])} at {percent(plan.mixture[1])}. That is no plan, and no "
        "proven bound.",
    ]
