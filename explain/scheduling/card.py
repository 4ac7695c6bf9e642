"""A plan's card."""

from collections import Counter

from core.budget import Status
from core.scheduling.execution.records import Risk
from core.scheduling.result import Result
from explain.card import Card
from explain.scheduling import risk as risk_words
from explain.scheduling import words
from explain.scheduling.chain import Reason
from explain.scheduling.plan import Plan
from explain.scheduling.reasons import last_task, reasons_for
from explain.scheduling.slack import slacks
from explain.wording import counted

_CHECKED = "The plan passed an independent check of every rule."


def card(plan: Plan, result: Result, risk: Risk | None = None) -> Card:
    project = plan.project
    if result.broken:
        mend = ["Mend the broken rules first."]
        broken = [f"An independent check found {counted(len(result.broken), 'broken rule')}."]
        return Card([words.baseline(project, result)], mend, mend, broken)
    return Card(
        [_bound(plan, result), words.baseline(project, result)],
        [_chain(plan), *words.bottleneck(plan)],
        [risk_words.chance_words(plan, risk, None) if risk else _room(plan)],
        [_CHECKED, *["It misses the deadline."] * (not result.answered)],
    )


def _bound(plan: Plan, result: Result) -> str:
    over, bound = result.makespan - result.lower_bound, plan.project.time.text(result.lower_bound)
    if over > 0:
        share = f"{over / result.lower_bound:.1%} " if result.lower_bound else ""
        aims = " Length is not its only aim." * (result.objective != "end")
        return f"It is {share}over the proven bound of {bound}.{aims}"
    best = result.status is Status.OPTIMAL or result.objective == "end"
    return f"It is as short as its proven bound of {bound}{', so it is the best' * best}."


def _chain(plan: Plan) -> str:
    chain = reasons_for(plan, last_task(plan)).chain
    waits = Counter(each.resource for each in chain if each.reason is Reason.RESOURCE)
    said = f"The end is set by a chain of {counted(len(chain), 'task')}"
    if not waits:
        return f"{said}, with no wait for a resource."
    most = waits.most_common(1)[0][0]
    name = "workers" if most is None else plan.project.resources[most].name
    if len(waits) == 1:
        return f"{said}, with {counted(waits.total(), 'wait')} for {name}."
    return f"{said}, with {waits.total():,} waits for resources: {waits[most]:,} for {name}."


def _room(plan: Plan) -> str:
    tight = sum(not each.ticks for each in slacks(plan))
    return (
        f"{tight:,} of {counted(len(plan.project.tasks), 'task')} cannot slip at all. The chance "
        "of a date is in the plan's risk."
    )
