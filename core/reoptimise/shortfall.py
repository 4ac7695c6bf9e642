"""Say what an infeasible problem misses."""

from concurrent.futures import ThreadPoolExecutor, wait

from core.budget import Budget
from core.reoptimise.problem import Problem
from core.reoptimise.records import Miss
from core.reoptimise.solvers import Lease, Task, leased


def shortfall(problem: Problem, budget: Budget) -> list[Miss]:
    """If the relaxation misses something, that is said: every plan misses at least as much.

    Where HiGHS cannot tell in the time, the problem says what plain sums show.
    """

    def least(solver: Lease) -> list[Miss]:
        model = problem.elastic()
        for each in (model.relaxed(), model):
            values = solver.solve(Task(each, 0.9 * budget.seconds_left())).values
            if len(values) and (found := problem.misses(values)):
                return found
        return []

    if clashes := problem.clashes():
        return clashes
    with ThreadPoolExecutor(1) as executor, leased(1) as [solver]:
        work = executor.submit(least, solver)
        while not (wait([work], 0.05).done or budget.over()):
            pass
        return (work.result() if work.done() else []) or problem.evident_misses()
