"""The best plan and the best bound of a solve, as they improve."""

from collections.abc import Callable

from core.budget import Budget, Status
from core.scheduling.bounds import lower_bound
from core.scheduling.checker import violations
from core.scheduling.project import Ints, Project
from core.scheduling.result import Point, Result
from core.scheduling.search.decode import Builder

_REPORT_SECONDS = 0.25


class Record:
    """Starts from the plan of the latest-finish rule: the longest chain of followers goes first."""

    def __init__(
        self,
        project: Project,
        budget: Budget,
        deadline: int | None = None,
        report: Callable[[Result], None] | None = None,
    ) -> None:
        self.project, self.budget, self.deadline, self._report = project, budget, deadline, report
        self.builder = Builder(project)
        self.starts = self.builder.starts(project.by_time(-project.tails))
        self.makespan = self._rule_makespan = project.makespan(self.starts)
        self.bound = lower_bound(project)
        self.schedules = 1
        self._trace: list[Point] = []
        self._unreported, self._next_report = False, 0.0
        self._note()

    @property
    def order(self) -> Ints:
        return self.project.by_time(self.starts)

    @property
    def target(self) -> int:
        """The longest makespan that would be news: shorter than the best, within the deadline."""
        tick = self.project.tick
        shorter = self.makespan - tick
        return shorter if self.deadline is None else min(shorter, self.deadline // tick * tick)

    def finished(self) -> bool:
        """Say whether the answer is proven or the budget is spent."""
        return self.bound > self.target or self.budget.over(self.schedules)

    def offer(self, starts: Ints | None) -> bool:
        """Keep a valid plan if, with every task moved as early as it can go, it is shorter."""
        if starts is None:
            return False
        starts = self.builder.starts(self.project.by_time(starts))
        if (makespan := self.project.makespan(starts)) >= self.makespan:
            return False
        self.starts, self.makespan = starts, makespan
        self._note()
        return True

    def prove(self, bound: int) -> None:
        if bound > self.bound:
            self.bound = bound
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
        starts = tuple(self.starts.tolist())
        if broken := violations(self.project, starts):
            raise RuntimeError(f"The solver made a plan that breaks a rule. {broken[0].message}")
        return Result(
            status=self._status(),
            starts=starts,
            makespan=self.makespan,
            lower_bound=self.bound,
            rule_makespan=self._rule_makespan,
            deadline=self.deadline,
            seconds=round(self.budget.elapsed(), 3),
            schedules=self.schedules,
            trace=tuple(self._trace),
        )

    def _status(self) -> Status:
        if self.deadline is not None and self.makespan > self.deadline:
            return Status.INFEASIBLE if self.bound > self.deadline else Status.UNKNOWN
        return Status.OPTIMAL if self.bound >= self.makespan else Status.FEASIBLE

    def _note(self) -> None:
        self._trace.append(Point(round(self.budget.elapsed(), 4), self.makespan, self.bound))
        self._unreported = True
