"""Plans that meet a date with a given confidence, when tasks are started by a named policy."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from core.budget import Budget, Status
from core.confidence import chance_floor, trials_needed
from core.errors import InputError
from core.scheduling.calendars import Ints
from core.scheduling.checker import violations
from core.scheduling.execution.floor import DURATION, NONE
from core.scheduling.execution.policies import TUNING_EFFORT, tuned_list
from core.scheduling.execution.records import ListName, Uncertainty
from core.scheduling.execution.risk import simulated, usual_scenarios
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.state import ORDER, RESERVED
from core.scheduling.execution.trials import Scenarios, Search
from core.scheduling.project import Project
from core.scheduling.result import Promise, Result, Schedule
from core.scheduling.solve import solve

PLANNING_SHARE = 0.4  # of the time limit, for the plan on the planned durations
_MOST_CHECKING = 4e8  # in `Shop.load`
_TAIL_WEIGHT = 10.0
_ROUNDS = 4  # of tuning, in a budget of iterations


def promised_list(shop: Shop, promise: Promise) -> Ints:
    listed = shop.listed(np.argsort(promise.order))
    listed[RESERVED, list(promise.reserved)] = 1
    return listed


def assure(
    project: Project,
    first: Result,
    deadline: int | None,
    confidence: float,
    policy: ListName,
    uncertainty: Uncertainty,
    budget: Budget,
    seed: int,
) -> Result:
    """Go on from a first plan to the one whose finish is earliest with that confidence.

    The search and the choice among its results use scenarios of their own. The promise is then
    checked, once, on fresh ones.
    """
    rng, fresh = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])
    shops = [Shop.of(project, first.schedule, uncertainty)]
    if _checks(shops[0], confidence) * shops[0].load > _MOST_CHECKING:
        raise InputError(
            f"A confidence of {confidence:g} takes {_checks(shops[0], confidence):,} executions to "
            "check, which is too many for a project this large. Ask for a lower one."
        )
    shops += _cautious(shops[0], project, budget, seed)
    judges = shops[0].durations.drawn(min(2000, usual_scenarios(shops[0]) // 4), rng)

    def tail(pair: tuple[Shop, Ints]) -> tuple[float, float]:
        costs = pair[0].tally(pair[1], judges, rng).ends[:, 0]
        date, beyond = np.quantile(costs, [confidence, (1 + confidence) / 2])
        return float(date + beyond), float(date)

    lists = [(shop, each) for shop in shops for each in _first_lists(shop, policy)]
    (shop, listed), rounds, took = min(lists, key=tail), 0, 0.0
    while policy in ("fixed_order", "tuned") and _goes_on(budget, rounds, took):
        began, date = budget.elapsed(), int(tail((shop, listed))[1])
        aim = Search(0, reserving=policy == "tuned", date=date - date // 50, reach=date // 20)
        starts = [listed, *_first_lists(shop, policy)][: 2 if rounds else 4]
        better = tuned_list(shop, rng, TUNING_EFFORT / 2, aim._replace(weight=_TAIL_WEIGHT), starts)
        listed = min((listed, better), key=lambda each: tail((shop, each)))
        rounds, took = rounds + 1, budget.elapsed() - began
    plan = _as_it_would_go(project, shop, listed, rng)
    if plan is None:
        plan = _coarse(shop.plan, shop.fine)
        listed = shop.fixed_order if policy == "fixed_order" else listed
    final = Shop.of(project, plan, uncertainty)
    listed = final.plan_order if policy == "plan_order" else listed
    reserved = tuple(np.flatnonzero(listed[RESERVED]).tolist())
    promise = Promise(policy, confidence, 0, 0, 0, 0, tuple(listed[ORDER].tolist()), reserved)
    promise = _checked(final, promise, deadline, fresh)
    return replace(
        first,
        status=Status.FEASIBLE if promise.least >= confidence else Status.UNKNOWN,
        starts=plan.starts,
        modes=plan.modes,
        crews=plan.crews,
        makespan=project.makespan(plan.starts, plan.modes),
        deadline=deadline,
        seconds=round(budget.elapsed(), 3),
        promise=promise,
    )


def _first_lists(shop: Shop, policy: ListName) -> list[Ints]:
    return (
        [shop.fixed_order, shop.plan_order, shop.rule]
        if policy == "tuned"
        else [shop.named(policy)]
    )


def _goes_on(budget: Budget, rounds: int, took: float) -> bool:
    if budget.iterations is not None:
        return rounds < _ROUNDS and not budget.over()
    return not budget.cancelled() and budget.seconds_left() > 1.5 * took + budget.seconds / 10


def _cautious(shop: Shop, project: Project, budget: Budget, seed: int) -> list[Shop]:
    """Where tasks have modes, also plan on long durations: that picks the steadier ones."""
    if len(shop.floor.ways) == len(project.tasks):
        return []
    long = shop.durations.at(np.full(len(shop.floor.ways), 0.75))
    long = np.maximum(-(-long // shop.fine) * shop.fine, shop.floor.ways[:, DURATION])
    share = Budget(max(0.01, budget.seconds_left() / 3), budget.iterations, budget.cancelled)
    result = solve(shop.lasting(long), share, seed, "search")
    plan = _coarse(result.schedule, shop.fine)
    if not result.answered or violations(project, plan.starts, plan.modes, plan.crews):
        return []
    return [Shop.of(project, plan, shop.uncertainty)]


def _coarse(plan: Schedule, fine: int) -> Schedule:
    return replace(plan, starts=tuple(start // fine for start in plan.starts))


def _as_it_would_go(
    project: Project, shop: Shop, listed: Ints, rng: np.random.Generator
) -> Schedule | None:
    """Return the list's execution on the planned durations, if that keeps every rule."""
    situation, planned = Situation.at_outset(shop, rng), shop.floor.ways[None, :, DURATION].copy()
    situation.ends(listed, Scenarios(planned, np.array([NONE])))
    plan = _coarse(shop.schedule_in(situation.bench.state), shop.fine)
    return None if violations(project, plan.starts, plan.modes, plan.crews) else plan


def _checks(shop: Shop, confidence: float) -> int:
    return max(usual_scenarios(shop), 4 * trials_needed(1 - confidence))


def _checked(
    shop: Shop, promise: Promise, deadline: int | None, rng: np.random.Generator
) -> Promise:
    count = _checks(shop, promise.confidence)
    tally, _ = simulated(shop, promised_list(shop, promise), count, rng)
    ends = np.sort(tally.ends[:, 1]) / shop.fine
    needed = bisect_left(range(count + 1), promise.confidence, key=lambda k: chance_floor(k, count))
    date = float(ends[needed - 1])
    hits = int(ends.searchsorted(date if deadline is None else deadline, "right"))
    return replace(promise, scenarios=count, date=date, hits=hits, least=chance_floor(hits, count))
