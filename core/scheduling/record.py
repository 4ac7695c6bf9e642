"""The best plan and the best bound of a solve, as they improve."""

from collections.abc import Callable

from core.budget import Budget, Status
from core.scheduling.bounds import cannot_work, lower_bound
from core.scheduling.checker import violations
from core.scheduling.project import Project
from core.scheduling.result import Goal, Objective, Point, Result, Schedule
from core.scheduling.search.builders import Builder, PlainBuilder
from core.scheduling.search.general.builder import GeneralBuilder

_REPORT_SECONDS = 0.25


def builder_for(project: Project, goal: Goal, deadline: int | None = None) -> Builder:
    if project.plain and goal.end_only:
        return PlainBuilder(project)
    return GeneralBuilder(project, goal, None if goal.end_only else deadline)


class Record:
    """Starts from the plan of the latest-finish rule: the longest chain of followers goes first.

    `bound` is on the cost. Where only the end counts, a plan that misses the deadline is kept
    as the nearest. Otherwise the deadline is a rule like any other.
    """

    def __init__(
        self,
        project: Project,
        budget: Budget,
        deadline: int | None = None,
        report: Callable[[Result], None] | None = None,
        objective: Objective = "auto",
    ) -> None:
        self.project, self.budget, self.deadline, self._report = project, budget, deadline, report
        self.goal = goal = Goal(project, objective)
        self.builder = builder_for(project, goal, deadline)
        self.plan: Schedule | None = None
        self.start_from: Schedule | None = None
        self.note, self.gpu, self.on_gpu = "", False, 0
        self.ceiling = goal.ceiling(project.horizon) + project.tick  # dearer than any plan
        self.cost, self.makespan, self.schedules, self.enough = self.ceiling, 0, 1, False
        self.shortest = lower_bound(project)
        self.bound = goal.bound(self.shortest)
        if cannot_work(project) or self.shortest > self.end_by:
            self.bound = self.ceiling
        self._trace: list[Point] = []
        self._unreported, self._next_report = False, 0.0
        self.offer(self.builder.by_rule() if self.bound < self.ceiling else None)
        self._rule_makespan = self.makespan if self.plan else None

    @property
    def end_by(self) -> int:
        """No plan that ends later is of any use."""
        ignored = self.deadline is None or self.goal.end_only
        return self.project.horizon if ignored else min(self.project.horizon, self.deadline or 0)

    @property
    def target(self) -> int:
        """The highest cost that would be news: below the best, and within the deadline."""
        tick = self.project.tick
        if self.deadline is None or not self.goal.end_only:
            return self.cost - tick
        return min(self.cost - tick, self.deadline // tick * tick)

    def finished(self) -> bool:
        """Say whether the answer is proven, any plan is enough, or the budget is spent."""
        if self.enough and self._status() is Status.FEASIBLE:
            return True
        return self.bound > self.target or self.budget.over(self.schedules)

    def offer(self, plan: Schedule | None, doubtful: bool = False) -> bool:
        """Keep a plan if, with every task moved as early as it can go, it is cheaper."""
        project = self.project
        if plan is None or (doubtful and not self._works(plan)):
            return False
        plan = self.builder.tidied(plan)
        if (cost := self.goal.cost(plan)) >= self.cost:
            return False
        self.plan, self.cost, self.makespan = plan, cost, project.makespan(plan.starts, plan.modes)
        self._note()
        return True

    def prove(self, bound: int) -> None:
        if bound > self.bound:
            self.bound = bound
            if self.goal.end_only and bound < self.ceiling:
                self.shortest = bound
            self._note()

    def publish(self) -> None:
        """Report any news, but spend at most a twentieth of the time on that."""
        began = self.budget.elapsed()
        if self._report and self._unreported and began >= self._next_report:
            self._report(self.result())
            pause = max(_REPORT_SECONDS, 20 * (self.budget.elapsed() - began))
            self._unreported, self._next_report = False, began + pause

    def result(self) -> Result:
        """Return the plan, once the checker has passed it."""
        plan = self.plan or Schedule(())
        if self.plan and (broken := violations(self.project, plan.starts, plan.modes, plan.crews)):
            raise RuntimeError(f"The solver made a plan that breaks a rule. {broken[0].message}")
        return Result(
            status=self._status(),
            starts=plan.starts,
            makespan=self.makespan,
            lower_bound=self.shortest,
            rule_makespan=self._rule_makespan,
            deadline=self.deadline,
            seconds=round(self.budget.elapsed(), 3),
            schedules=self.schedules,
            trace=tuple(self._trace),
            modes=plan.modes,
            crews=plan.crews,
            objective="end" if self.goal.end_only else self.goal.objective,
            note=self.note,
            on_gpu=self.on_gpu,
        )

    def _works(self, plan: Schedule) -> bool:
        project = self.project
        return (
            not any(start % project.tick for start in plan.starts if not project.plain)
            and not violations(project, plan.starts, plan.modes, plan.crews)
            and project.makespan(plan.starts, plan.modes) <= self.end_by
        )

    def _status(self) -> Status:
        if self.plan is None or (self.deadline is not None and self.makespan > self.deadline):
            return Status.INFEASIBLE if self.bound > self.target else Status.UNKNOWN
        return Status.OPTIMAL if self.bound >= self.cost else Status.FEASIBLE

    def _note(self) -> None:
        if self.plan:
            seconds = round(self.budget.elapsed(), 4)
            self._trace.append(Point(seconds, self.makespan, self.shortest))
            self._unreported = True
