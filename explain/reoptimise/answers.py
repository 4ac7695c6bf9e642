"""The panels that answer questions about a re-optimised plan."""

from collections.abc import Sequence

import numpy as np

from core.budget import Status
from core.reoptimise.power.checker import costs
from core.reoptimise.power.system import Dispatch
from core.reoptimise.records import LEARNED
from core.reoptimise.scores import gap, primal_integral, time_to_near
from explain.panels import Panel
from explain.reoptimise import charts, words
from explain.reoptimise.records import Race, Solution, Split, WhatIf
from explain.reoptimise.words import METHODS, hours_text, number, share
from explain.wording import listed

_LISTED = 30


def race(found: Race, sense: int) -> Panel:
    title, lacking = "Cost against time", listed([METHODS[m] for m in found.left_out], 10)
    note = [f"Left out for want of a history or a reference: {lacking}."] * bool(lacking)
    if (best := found.best) is None:
        return Panel(title, ["No method found a plan.", *note])
    area = {r.method: primal_integral(r.trace, best, found.seconds) for r in found.racers}
    last = {r.method: r.trace[-1][1] for r in found.racers if r.trace}
    near = {r.method: time_to_near(r.trace, best) for r in found.racers}
    table: dict[str, Sequence[object]] = {
        "Method": [METHODS[method] for method in area],
        "Objective": [
            number(sense * last[r.method]) if r.trace else r.status.value for r in found.racers
        ],
        "Gap": [share(gap(last[m], best)) if m in last else "" for m in area],
        "Within 0.5% after, s": ["never" if s is None else f"{s:.2f}" for s in near.values()],
        "Primal integral": [f"{value:.3f}" for value in area.values()],
    }
    traces = {METHODS[r.method]: r.trace for r in found.racers if r.trace}
    dashed = [METHODS[m] for m in area if m not in LEARNED]
    return Panel(
        title,
        [_verdict(last, near, best, found.seconds), *note],
        lambda: charts.race(traces, best, found.seconds, dashed),
        table,
        "The primal integral adds up the gap over time, and counts 1 a second without a plan. "
        "Perfect blocking is told which groups the best plan changes, so no planner can use it.",
        "Dotted lines learn nothing.",
    )


def _verdict(
    last: dict[str, float], near: dict[str, float | None], best: float, seconds: float
) -> str:
    said = []
    for learns, kind in ((True, "with"), (False, "without")):
        if own := [m for m in last if (m in LEARNED) is learns and m != "perfect"]:
            top = min(own, key=lambda m: (round(gap(last[m], best), 5), near[m] or np.inf))
            said.append(
                (top, f"{kind} learning is {METHODS[top]}, at {share(gap(last[top], best))}")
            )
    if not said:
        return f"No method found a plan in {seconds:g} s."
    text = (
        f"After {seconds:g} s, the best "
        + "; the best ".join(line for _, line in said)
        + " from the best known."
    )
    if len(said) == 2:
        lead = gap(last[said[1][0]], best) - gap(last[said[0][0]], best)
        text += (
            " Learning "
            + ("wins" if lead > 5e-5 else "loses" if lead < -5e-5 else "ties")
            + " here."
        )
    return text


def split(solution: Solution, found: Split) -> Panel:
    title, sense = "The difference by cause", solution.result.sense
    if not found.causes:
        return Panel(title, ["The model is the reference's own, so all of it is the search's."])
    if not found.shares:
        return Panel(
            title,
            [f"It cannot be split: with only {listed(found.stuck)} changed, no plan was found."],
        )
    shares = {name: sense * value for name, value in zip(found.causes, found.shares, strict=True)}
    top, total = max(shares, key=lambda name: abs(shares[name])), sum(shares.values())
    line = f"Of a difference of {number(total, True)}, "
    line += (
        f"the largest part is {number(shares[top], True)}: {top}."
        if len(shares) > 1
        else f"all has one cause: {top}."
    )
    doubt = "an unknown amount" if found.doubt is None else f"at most {number(found.doubt)}"
    return Panel(
        title,
        [line],
        (lambda: charts.contributions(shares, "Change in the objective"))
        if len(shares) > 1
        else None,
        {"Cause": list(shares), "Share": [number(value, True) for value in shares.values()]},
        "Every combination of causes is solved, and each cause gets its Shapley value. The shares "
        f"add up to the difference. Each plan behind them is off its optimum by {doubt}.",
    )


def accounts(solution: Solution) -> Panel:
    """Split a power system's difference by where the money goes."""
    (_, old, before), (_, new, after) = solution.dispatches()
    change = costs(new, after) - costs(old, before)
    energy = (after.output_mw - before.output_mw).sum(axis=1)
    order = np.argsort(-np.abs(change).sum(axis=1), kind="stable")
    named = [k for k in order[:8] if np.abs(change[k]).sum() > 0.005]
    rows = [(new.units[k].name, [k]) for k in named]
    rows += [("Other units", list(order[len(named) :])), ("All units", list(order))]
    starts, running = change.sum(axis=0).round(2)
    table = {
        "Unit": [name for name, _ in rows],
        "MWh": [number(energy[at].sum().round(), True) for _, at in rows],
        "Starts": [number(change[at, 0].sum().round(2), True) for _, at in rows],
        "Running": [number(change[at, 1].sum().round(2), True) for _, at in rows],
    }
    line = f"Starts change the cost by {number(starts, True)}, running by {number(running, True)}."
    return Panel("The difference by unit", [line], table=table)


def what_if(solution: Solution, found: WhatIf) -> Panel:
    outcome, own, sense = found.outcome, solution.result.outcome, solution.result.sense
    state = f"at {number(found.value)}"
    if solution.system:
        state = f"{'on' if found.value else 'off'} in {hours_text(found.hours)}"
    title, keeping = f"Why not keep it {state}?", f"Keeping {found.subject} {state}"
    if outcome.status is Status.INFEASIBLE:
        own_rules = any(miss.what == "bounds" for miss in found.misses)
        cause = (
            ["Its own limits do not allow that."] if own_rules else words.shortfall(found.misses)
        )
        return Panel(title, [" ".join([f"{keeping} leaves no plan.", *cause])])
    if outcome.cost is None or own.cost is None:
        return Panel(
            title, [f"{keeping} gave no plan in the time. One may exist: allow more seconds."]
        )
    verb = "costs" if solution.system else "gives an objective of"
    change = words.more_or_less(sense * (outcome.cost - own.cost), own.cost)
    line = f"{keeping} {verb} {change} this plan."
    if outcome.cost < own.cost - 1e-9 * abs(own.cost):
        line += " That is better: the run's own search had not found this plan."
    elif outcome.bound is not None and outcome.bound > own.cost:
        line += f" It is proven to be worse by at least {number(outcome.bound - own.cost)}."
    elif outcome.cost > own.cost and outcome.status is not Status.OPTIMAL:
        line += " That is the best found; it is not proven that it must be worse."
    return Panel(title, [line], table=_stand_ins(solution, np.array(outcome.plan)))


def _stand_ins(solution: Solution, plan: np.ndarray) -> dict[str, Sequence[object]] | None:
    if not solution.system:
        moved = np.flatnonzero(plan[: len(solution.decided)].round() != solution.decided)[:_LISTED]
        columns = {"Variable": [solution.subjects[k] for k in moved]}
        columns |= {
            name: list(map(number, values[moved]))
            for name, values in (("In this plan", solution.plan), ("Then", plan))
        }
        return dict(columns) if len(moved) else None
    now, then = (Dispatch.of(each, solution.system.hours) for each in (solution.plan, plan))
    energy, hours = (
        (then.output_mw - now.output_mw).sum(axis=1),
        then.on.sum(axis=1) - now.on.sum(axis=1),
    )
    moved = np.array([k for k in np.argsort(-np.abs(energy))[:6] if abs(energy[k]) >= 0.5], int)
    table: dict[str, Sequence[object]] = {
        "Unit": [solution.subjects[k] for k in moved],
        "Change, MWh": [number(mwh, True) for mwh in energy[moved].round()],
        "Change, hours on": [number(count, True) for count in hours[moved]],
    }
    return table if len(moved) else None
