"""Policies side by side on common scenarios, with perfect information as the reference."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import get_args

import numpy as np

from core.budget import Budget, Cancelled
from core.errors import InputError
from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.carrying import Watcher, carry_out
from core.scheduling.execution.dispatch import BY_LIST
from core.scheduling.execution.events import spell
from core.scheduling.execution.perfect import perfect
from core.scheduling.execution.policies import (
    DECISION_EFFORT,
    TUNING_EFFORT,
    ByList,
    Hindsight,
    Resolver,
    tuned_list,
)
from core.scheduling.execution.promise import promised_list
from core.scheduling.execution.records import PERFECT, Comparison, ListName, Outcome, Uncertainty
from core.scheduling.execution.shop import Shop, side_by_side
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.state import BROKEN, NOW, State
from core.scheduling.execution.trials import Scenarios, broken_rules
from core.scheduling.generator import random_project
from core.scheduling.learned.scope import unfamiliar
from core.scheduling.result import Promise
from core.scheduling.solve import solve
from core.scheduling.solve import warm_up as warm_search
from core.scheduling.writer import with_plan

LISTS = get_args(ListName)
_POLICY_EFFORT = (3e7, 6e8)  # for a policy that searches: in a scenario, and in all
_PERFECT_EFFORT = (1.5e6, 1.2e8)  # for a scenario, and for all
_SAME = 0.005  # a mean that is this near the planned duration needs no new plan


def on_mean_durations(shop: Shop, seed: int, effort: float = 1.0) -> Shop:
    """Return the shop with a plan for the mean durations, if those are not the planned ones."""
    means = shop.durations.means
    if np.allclose(means, shop.durations.planned, rtol=_SAME):
        return shop
    project = shop.lasting(np.maximum(means.round(), means > 0).astype(np.int64))
    budget = Budget(iterations=max(100, int(10 * effort * _PERFECT_EFFORT[0] / shop.load)))
    result = solve(with_plan(project, shop.plan), budget, seed, "search", objective="balanced")
    return (
        Shop(project, result.schedule, shop.uncertainty, shop.fine, replanned=True)
        if result.answered
        else shop
    )


class Contest:
    """The same seed gives the same scenarios and decisions, on any machine.

    The more scenarios there are, the less a policy may think about each decision.
    """

    def __init__(
        self,
        shop: Shop,
        count: int,
        seed: int,
        effort: float = 1.0,
        promise: Promise | None = None,
        cancelled: Callable[[], bool] = lambda: False,
        weights: Path | None = None,
    ) -> None:
        self._weights = weights
        self.shop, self.count, self._seed, self._effort = shop, count, seed, effort
        self._promise, self._cancelled = promise, cancelled

    def rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, *purpose])

    def world(self, k: int) -> Scenarios:
        return self.shop.durations.drawn(1, self.rng(2, k))

    def list_of(self, name: str) -> Ints:
        if self._promise and name == self._promise.policy:
            return promised_list(self.shop, self._promise)
        return self._tuned if name == "tuned" else self.shop.named(name)

    def following_the_plan(self) -> str:
        """Name the better way to follow the plan: with its turns and crews, or by order alone."""
        shop, rng = self.shop, self.rng(7)
        pilot = shop.durations.drawn(max(4, min(100, self.count // 20)), rng)
        ways = ("fixed_order", "plan_order")
        return min(ways, key=lambda name: shop.tally(shop.named(name), pilot, rng).ends[:, 0].sum())

    @cached_property
    def _tuned(self) -> Ints:
        return tuned_list(self.shop, self.rng(3), self._effort * TUNING_EFFORT)

    def policy(self, name: str) -> ByList:
        whole = min(_POLICY_EFFORT[0], _POLICY_EFFORT[1] / self.count)
        effort = min(DECISION_EFFORT, whole / len(self.shop.project.tasks))
        if name in LISTS:
            return ByList(self.list_of(name))
        if name == "resolve":
            return Resolver(self.shop.fixed_order, self._effort * effort)
        if name == "hindsight":
            return Hindsight(self.list_of("tuned"), self._effort * effort)
        if reason := unfamiliar(self.shop.project):
            raise InputError(f"{reason} Use the policy hindsight, which searches.")
        from core.scheduling.execution.by_network import ByNetwork, NetworkHindsight
        from core.scheduling.learned.network import load_network

        return (ByNetwork if name == "network" else NetworkHindsight)(
            self.shop, load_network(self._weights)
        )

    def carried_out(
        self, name: str, k: int, watch: Watcher | None = None
    ) -> tuple[State, list[float]]:
        policy, rng = self.policy(name), self.rng(4, k)
        return carry_out(self.shop, policy, self.world(k), rng, watch, self._cancelled)

    def compared(self, names: Sequence[str]) -> Iterator[Comparison]:
        """Yield the comparison so far, after each policy and after the reference."""
        found = Comparison(self.shop.uncertainty, {}, device=self.shop.device)
        sound = np.full(self.count, float(FAR))
        if self.shop.replanned:
            found = replace(
                found, notes=("The fixed order is that of a plan for the mean durations.",)
            )
        reason = unfamiliar(self.shop.project)
        if reason and any("network" in name for name in names):
            names = [*dict.fromkeys("hindsight" if "network" in name else name for name in names)]
            found = replace(
                found, notes=(*found.notes, f"{reason} Hindsight with search takes its place.")
            )
        for name in names:
            makespans, faults, seconds = self._outcomes(name)
            sound = np.minimum(sound, makespans)
            times = (float(np.mean(seconds)), max(seconds)) if seconds else (0.0, 0.0)
            outcome = Outcome(tuple((makespans / self.shop.fine).tolist()), faults, *times)
            yield (found := replace(found, outcomes=found.outcomes | {name: outcome}))
        best = [self._perfect(k, int(sound[k])) for k in range(self.count)]
        reference = Outcome(tuple(makespan / self.shop.fine for makespan, _ in best))
        proven = sum(sure for _, sure in best)
        yield replace(found, outcomes=found.outcomes | {PERFECT: reference}, proven=proven)

    def _outcomes(self, name: str) -> tuple[Ints, int, list[float]]:
        if name in LISTS:
            worlds = Scenarios(
                *map(np.concatenate, zip(*map(self.world, range(self.count)), strict=True))
            )
            ends = self.shop.tally(self.list_of(name), worlds, self.rng()).ends
            return ends[:, 1], int(np.count_nonzero(ends[:, 0] > ends[:, 1])), []
        self.policy(name)  # so that what all share is made once

        def outcome(k: int) -> tuple[int, bool, list[float]]:
            state, seconds = self.carried_out(name, k)
            faulty = state.clock[BROKEN] or broken_rules(self.shop.floor, state).any()
            return state.clock[NOW], bool(faulty), seconds

        spread = map if "network" in name else side_by_side  # its layers serve one thread at a time
        makespans, faults, seconds = zip(*spread(outcome, range(self.count)), strict=True)
        return np.array(makespans), sum(faults), [each for some in seconds for each in some]

    def _perfect(self, k: int, reached: int) -> tuple[int, bool]:
        if self._cancelled():
            raise Cancelled
        effort = self._effort * min(_PERFECT_EFFORT[0], _PERFECT_EFFORT[1] / self.count)
        budget = Budget(iterations=max(20, int(effort / self.shop.load)), cancelled=self._cancelled)
        return perfect(self.shop, self.world(k), reached, budget, self._seed)


def warm_up(gpu: bool = False) -> None:
    """Compile the simulator and its search, or load them from the cache."""
    warm_search(gpu)
    project = random_project(tasks=6, resources=1, seed=0)
    plan = solve(project, Budget(iterations=1), method="rule").schedule
    contest = Contest(Shop.of(project, plan, Uncertainty()), 1, 0, effort=1e-4)
    contest.shop.gpu = gpu
    for _ in contest.compared(["rule", "hindsight"]):
        spell(0, 0, 0, 1)
    situation = Situation.at_outset(contest.shop, contest.rng())
    situation.in_hindsight(contest.shop.rule, contest.world(0), [BY_LIST], 1)
