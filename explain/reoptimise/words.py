"""A re-optimised plan in sentences."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from core.budget import Status
from core.reoptimise.records import Miss, Outcome
from core.reoptimise.scores import gap
from explain.reoptimise.records import Built, Fate, Result, Solution
from explain.wording import counted, listed

METHODS = {
    "auto": "Default",
    "naibrec": "NaiBRec",
    "suspen": "SuSPen",
    "rote": "ROTE",
    "guided": "Guided by the relaxation",
    "lp": "LP rule",
    "nearest": "Nearest past case",
    "random": "Random blocking",
    "warm": "Warm HiGHS",
    "cold": "Cold HiGHS",
    "perfect": "Perfect blocking",
}
# What each kind of step did.
MOVES = {
    "prices": "followed hourly prices and solved what they left in doubt",
    "rounding": "followed the LP relaxation and solved what it left in doubt",
    "lp": "freed what the LP relaxation would change",
    "naibrec": "freed the groups that NaiBX chose",
    "predicted": "freed groups that NaiBX rated high",
    "cheap": "freed what the relaxation found cheap to change",
    "near": "freed cheap decisions close to each other",
    "family": "freed whole units or families of decisions",
    "past": "freed what a similar past case decided otherwise",
    "nearest": "took the decisions of a past case",
    "mending": "mended broken rows until none was left",
    "random": "freed groups at random",
    "whole": "freed everything",
}
CHECKED = "An independent checker passed it."
_MISSED = {
    "demand": "supply is short of demand",
    "surplus": "the least possible supply exceeds demand",
    "reserve": "reserve is short",
}


def number(value: float, signed: bool = False) -> str:
    """Keep whole units of a large number, and five digits of a small one."""
    return format(
        value + 0.0, "+" * (signed and bool(value)) + (",.0f" if abs(value) >= 1000 else ".5g")
    )


def share(part: float) -> str:
    return f"{100 * part:.2f}%" if abs(part) < 0.1 else f"{100 * part:,.0f}%"


def hours_text(hours: Iterable[int]) -> str:
    runs = [[h for _, h in run] for _, run in groupby(enumerate(hours), lambda p: p[1] - p[0])]
    spans = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"hour{'s' * (sum(map(len, runs)) > 1)} {listed(spans, 12)}"


def more_or_less(change: float, base: float) -> str:
    if abs(change) <= 1e-9 * abs(base):
        return "the same as"
    part = f" ({share(abs(change / base))})" if base else ""
    return f"{number(abs(change))}{part} {'more' if change > 0 else 'less'} than"


def summary(result: Result) -> str:
    outcome = result.outcome
    if outcome.status is Status.INFEASIBLE:
        return " ".join(["No plan exists.", *shortfall(result.misses)[:1]])
    if outcome.cost is None:
        return "No plan was found in the time. One may exist: allow more seconds."
    return f"The plan {_costs(result)} {number(result.sense * outcome.cost)}. {quality(outcome)}"


def _costs(result: Result) -> str:
    return "has an objective of" if result.variables else "costs"


def quality(outcome: Outcome) -> str:
    if outcome.status is Status.OPTIMAL:
        return "It is proven optimal to within 0.01%."
    if outcome.bound is None or outcome.cost is None:
        return "No bound was proven in the time."
    return f"No plan is more than {share(-gap(outcome.bound, outcome.cost))} better."


def headline(solution: Solution) -> str:
    result, before = solution.result, solution.reference_cost
    if (cost := result.outcome.cost) is None or before is None:
        return summary(result)
    change = more_or_less(result.sense * (cost - before), before)
    value = number(result.sense * cost)
    return f"The new plan {_costs(result)} {value}. That is {change} the reference."


def particulars(solution: Solution) -> list[str]:
    """Say what changed, how good the plan is, and how it was found."""
    result, outcome = solution.result, solution.result.outcome
    if outcome.cost is None:
        return [*shortfall(result.misses)[1:], *result.notes]
    said = [changes(solution)] if solution.reference else []
    said += [quality(outcome)] * (solution.reference_cost is not None)
    return [" ".join([*said, CHECKED, finding(result)]), *result.notes]


def finding(result: Result) -> str:
    outcome = result.outcome
    learned = f", with a history of {counted(result.history, 'case')}" * bool(result.history)
    return (
        f"It was found after {outcome.trace()[-1][0]:.2f} s of {outcome.seconds:.2f} s by the "
        f"method {outcome.method}{learned}."
    )


def changes(solution: Solution) -> str:
    kept, reopened, changed = np.bincount(solution.fates, minlength=len(Fate)).tolist()
    rest = f"{reopened:,} more were reopened and stayed, and {kept:,} were kept."
    if not solution.system:
        return f"It changes {counted(changed, 'decision')}; {rest}"
    units = int((solution.fates.reshape(len(solution.subjects), -1) == Fate.CHANGED).any(1).sum())
    return f"It changes {counted(changed, 'unit-hour')} on {counted(units, 'unit')}; {rest}"


def shortfall(misses: Sequence[Miss]) -> list[str]:
    """Name the hours or the rows, and the amounts."""
    said = []
    for what, fault in _MISSED.items():
        if own := [miss for miss in misses if miss.what == what]:
            worst = max(own, key=lambda miss: miss.amount)
            amount = f"by {number(round(worst.amount, 1) or worst.amount)} MW"
            if len(own) > 1:
                total = number(round(sum(miss.amount for miss in own), 1))
                amount = f"by {total} MWh in all, and {amount} in hour {worst.place}"
            said.append(f"In {hours_text(int(miss.place) for miss in own)}, {fault} {amount}.")
    if rows := sorted((m for m in misses if m.what in ("below", "above")), key=lambda m: -m.amount):
        each = [f"{m.place} ({number(m.amount)} {m.what} its limit)" for m in rows]
        said.append(f"At best it misses {counted(len(rows), 'row')}: {listed(each, 5)}.")
    if clashes := [miss.place for miss in misses if miss.what == "bounds"]:
        said.append(f"The bounds of {listed(clashes, 5)} leave no value.")
    return said


def built(found: Built) -> str:
    lacking = sum(entry.objective is None for entry in found.entries)
    return (
        f"The history holds {counted(found.kept, 'solved case')}. "
        f"{len(found.entries):,} of the {found.wanted:,} asked for are done"
        + (f", {lacking:,} of them without a plan." if lacking else ".")
    )
