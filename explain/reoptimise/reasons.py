"""Why a unit or a variable was reopened: the step that did it, and SHAP for NaiBX's score."""

import numpy as np

from core.arrays import Ints
from explain.panels import Panel
from explain.reoptimise import charts
from explain.reoptimise.records import Fate, Forecast, Solution
from explain.reoptimise.words import MOVES, hours_text, number, share
from explain.wording import counted, listed

_ABOUT = (
    "Each fact has its exact SHAP value for the logarithm of NaiBX's score. One above 0 speaks for "
    "reopening. With the group's usual score they add up to its score. The relaxed plan is the LP "
    "relaxation's, in which a decision may be a fraction."
)


def what_changed(solution: Solution, subject: str) -> str:
    at = solution.places(subject)
    now, then = (
        solution.decided[at],
        (solution.reference.solution if solution.reference else solution.decided)[at],
    )
    if not solution.system:
        return (
            f"goes from {number(then[0])} to {number(now[0])}"
            if now != then
            else f"{'stays' if solution.reference else 'is'} at {number(now[0])}"
        )
    out = solution.system.out().ravel()[at]
    parts = {"is out": out, "is switched on": now > then, "is switched off": (now < then) & ~out}
    said = [
        f"{what} in {hours_text(np.flatnonzero(when) + 1)}"
        for what, when in parts.items()
        if when.any()
    ]
    return listed(said) or (
        f"runs in {hours_text(np.flatnonzero(now) + 1)}" if now.any() else "stays off"
    )


def _who_reopened(solution: Solution, at: Ints) -> str:
    outcome, fates = solution.result.outcome, solution.fates[at]
    if not solution.reference:
        return "There is no reference, so nothing was kept or reopened."
    if not fates.any():
        return "No step that improved the plan had it free, so it is as in the reference."
    step = outcome.steps[np.array(outcome.reopened_by)[at][fates == fates.max()].min()]
    stayed = " It stayed as it was." * int(fates.max() == Fate.REOPENED)
    return f"It was reopened after {step.began:.2f} s, by a step that {MOVES[step.move]}.{stayed}"


def _pressure(pressure: float, kept: int, power: bool) -> str:
    """Pressure above 0 pushes a group that is off to come on, and one that is on to go off."""
    if abs(pressure) < 5e-5:
        return f"{'The need for power' if power else 'Its cost'} is unchanged"
    rose = (pressure > 0) == ((kept == 0) == power)
    way = "moved" if kept == 1 else "rose" if rose else "fell"
    return f"{'The need for power' if power else 'Its cost'} {way} by {share(abs(pressure))}"


def _facts(measures: list[float], power: bool, size: int) -> list[str]:
    """Put a group's features into words, in their order, and then the cascade's two factors."""
    apart, regret, on, forced, pressure, family = measures
    kept = (on > 0) + (on > 0.999)
    states = ("off", "partly on", "on") if power else ("0", "partly 0", "not 0")
    relaxed = "changes it" if apart > 0.999 else "partly changes it" if apart > 1e-4 else "keeps it"
    kin = "its other hours" if power else "related variables"
    return [
        f"The relaxed plan {relaxed}",
        f"At relaxed prices a change costs {share(regret) if regret > 1e-9 else 'nothing'}",
        f"In the reference it is {states[kept]}",
        "Its own limits force a change" if forced else "Its own limits allow the reference",
        _pressure(pressure, kept, power),
        f"The relaxed plan {'changes' if family > 1e-4 else 'keeps'} {kin}",
        f"{counted(size, 'group')} should change in all",
        "The groups chosen before it",
    ]


def shap_values(
    solution: Solution, found: Forecast, at: Ints
) -> tuple[int, float, dict[str, float]]:
    """Return the group to explain, its usual score, and what each fact adds.

    It is the group that changed most, or else was reopened most, and then the highest rated.
    """
    scores, fates = np.sum(found.terms, axis=1), solution.fates[at]
    groups = np.array(found.groups)[at][fates == fates.max()]
    group = int(max(groups, key=lambda each: ((groups == each).sum(), scores[each])))
    base, *terms = found.terms[group]
    facts = _facts(found.measures[group], bool(solution.system), len(found.chosen))
    values = dict(zip(facts, terms, strict=True))
    return (
        group,
        base,
        {fact: value for fact, value in values.items() if abs(value) > 1e-9},
    )


def why(solution: Solution, subject: str) -> Panel:
    at, title = solution.places(subject), "Why"
    lines = [f"{subject} {what_changed(solution, subject)}. {_who_reopened(solution, at)}"]
    if not (found := solution.result.forecast):
        cause = (
            "This search made no prediction" if solution.result.history else "There is no history"
        )
        return Panel(title, [*lines, f"{cause}, so there are no SHAP values."])
    group, base, values = shap_values(solution, found, at)
    members = np.flatnonzero(np.array(found.groups) == group)
    which = (
        f"its {hours_text(members % solution.system.hours + 1)}"
        if solution.system
        else f"its group of {counted(len(members), 'variable')}"
    )
    of = f"{len(found.chosen):,} of {len(found.terms):,} groups"
    lines.append(
        f"NaiBX chose {of} to reopen, with {which} as number {found.chosen.index(group) + 1}."
        if group in found.chosen
        else f"NaiBX chose {of} to reopen, but not {which}."
    )
    ordered = dict(sorted(values.items(), key=lambda pair: -abs(pair[1])))
    score = base + sum(values.values())
    lines[-1] += f" The score is {score:.2f}, against a usual {base:.2f}."
    return Panel(
        title,
        lines,
        lambda: charts.contributions(ordered, "Towards reopening"),
        {"Fact": list(ordered), "SHAP": [f"{value:+.2f}" for value in ordered.values()]},
        _ABOUT,
    )
