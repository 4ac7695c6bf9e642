"""From a file or a solved case to a problem, and whether cases fit it."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce

from core.budget import Budget
from core.errors import InputError, quoted
from core.reoptimise.cases import Case
from core.reoptimise.formats import POWER
from core.reoptimise.general import differences as general
from core.reoptimise.general.programme import Programme
from core.reoptimise.power import differences as power
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.power.files import read_system
from core.reoptimise.power.sample import sample_day
from core.reoptimise.problem import Problem


def problem_in(suffix: str, content: bytes) -> Problem:
    return Commitment(read_system(content)) if suffix == POWER else Programme(suffix, content)


def warm_up() -> None:
    """Load the compiled code."""
    Commitment(sample_day().first(2)).sketch(Budget())


def check_fit(problem: Problem, cases: Sequence[Case], what: str = "history") -> None:
    """Refuse cases whose variables are not the problem's, and say how they differ."""
    signature = problem.signature
    if not (strange := next((case for case in cases if case.signature != signature), None)):
        return
    other, remedy = (
        problem_in(strange.suffix, strange.source),
        f"Use a {what} of this model, or none.",
    )
    if isinstance(problem, Commitment) and isinstance(other, Commitment):
        own, known = ([unit.name for unit in each.system.units] for each in (problem, other))
        hours = problem.system.hours, other.system.hours
        cause = _difference(own, known, "unit", what) or f"It has {hours[0]} hours, not {hours[1]}."
        if own == known and hours[0] > hours[1]:
            remedy = f"Set the hours to {hours[1]}."
    elif isinstance(problem, Programme) and isinstance(other, Programme):
        cause = _difference(problem.variables, other.variables, "variable", what)
        cause = cause or "They differ in which variables are integer."
    else:
        cause = "One is a power system, and the other an MPS or LP model."
    raise InputError(f"Its variables differ from the {what}'s. {cause} {remedy}")


def _difference(own: Sequence[str], known: Sequence[str], thing: str, what: str) -> str:
    sides = (set(own) - set(known), f"not in the {what}"), (set(known) - set(own), "missing")
    return " ".join(
        f"The {thing} {quoted(min(names))} is {how}"
        + (f", as are {len(names) - 1:,} more." if len(names) > 1 else ".")
        for names, how in sides
        if names
    )


def between(
    before: Problem, after: Problem
) -> tuple[list[str], Callable[[Collection[str]], Problem]]:
    """Name the causes that turn one problem into the other, and offer to apply any of them."""
    if isinstance(before, Commitment) and isinstance(after, Commitment):
        steps, start = power.causes(before.system, after.system), before.system
        return list(steps), lambda names: Commitment(reduce(lambda s, n: steps[n](s), names, start))
    assert isinstance(before, Programme) and isinstance(after, Programme)
    return general.causes(before, after), lambda names: general.mixed(before, after, names)
