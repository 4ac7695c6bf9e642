"""Re-optimisation beside HiGHS and the other baselines, on real systems and series."""

import csv
import json
import math
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from benchmarks.browser import timed_clicks
from benchmarks.command import timed_command
from benchmarks.reoptimise_days import cases
from benchmarks.reoptimise_races import history, long_solve, raced
from benchmarks.table import Rows, Setup
from core.budget import Budget, Status
from core.reoptimise.batch import Wanted
from core.reoptimise.cases import Case
from core.reoptimise.formats import POWER, opened
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.power.files import read_system, write_system
from core.reoptimise.power.system import System
from core.reoptimise.problems import problem_in, warm_up
from core.reoptimise.records import METHODS, Outcome
from core.reoptimise.scores import NEAR, gap, primal_integral, time_to_near
from core.reoptimise.solve import solve
from core.reoptimise.solvers import start_solvers, usual_threads

# Days of 2020 by their remainder by 12. Those of remainder 1 served to choose the constants.
TRAINING, TEST = (0, 9), (6,)
_BUDGET, _LONG = 3.0, 120.0
# For each series: the files to train on, the seconds for each, the test files, and their budget.
SERIES = {
    "obj_s1": (range(1, 31), 3, range(31, 41), 5),
    "rhs_obj_s2": (range(1, 13), 6, range(13, 21), 5),
    "bnd_s2": (range(1, 13), 20, range(31, 41), 10),
}


def _wanted(name: str, system: System, reference: Case | None = None) -> Wanted:
    return Wanted(name, POWER, write_system(read_system(write_system(system))), reference)


def rts_history(data: Path) -> list[Case]:
    days = cases(data, TRAINING)
    plans = history("rts", [_wanted(name[:10], day) for name, day, _ in days], _BUDGET)
    changed = [_wanted(name, day, plan) for (name, _, day), plan in zip(days, plans, strict=True)]
    return plans + history("rts", changed, _BUDGET)


def _cold_until_near(problem: Commitment, best: float) -> float:
    start_solvers(usual_threads())
    seen = [Outcome("cold", Status.UNKNOWN, 0)]
    budget = Budget(_LONG, cancelled=lambda: time_to_near(seen[-1].trace(), best) is not None)
    found = solve(problem, "cold", budget, report=seen.append)
    return time_to_near(found.outcome.trace(), best) or math.inf


def anomalies(setup: Setup) -> Rows:
    warm_up()
    data = setup.data / "reoptimise"
    past, days = rts_history(data), cases(data, TEST)
    plans = history("rts-test", [_wanted(name[:10], day) for name, day, _ in days], _BUDGET, past)
    gaps, times = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for (name, _, day), plan in zip(days, plans, strict=True):
        long, bound = long_solve(name, problem := Commitment(day), _LONG)
        found = raced(problem, [*METHODS, "perfect"], _BUDGET, past, plan, setup.seed)
        best = min(long, *(each.cost for each in found.values() if each.cost is not None))
        assert gap(best, bound) > -1e-6, f"{name}: a plan costs less than the bound"
        for method, outcome in found.items():
            gaps[method] += [] if outcome.cost is None else [gap(outcome.cost, best)]
            times[method].append(time_to_near(outcome.trace(), best) or math.inf)
        if setup.peer and math.isinf(times["cold"][-1]):
            times["cold"][-1] = _cold_until_near(problem, best)
    for method, own in gaps.items():
        yield {
            "method": method,
            "with a plan": f"{len(own)} of {len(days)}",
            "mean gap": f"{fmean(own):.3%}" if own else "",
            "worst gap": f"{max(own):.2%}" if own else "",
            "within 0.5%": str(sum(each <= NEAR for each in own)),
            "median s to 0.5%": f"{median(times[method]):.2f}",
        }


def _files(data: Path, name: str, numbers: range) -> list[Wanted]:
    paths = [data / "reoptimise" / "mipcc23" / name / f"{name}_i{k:02}.mps.gz" for k in numbers]
    return [Wanted(path.name, *opened(path.name, path.read_bytes())) for path in paths]


def series(setup: Setup) -> Rows:
    methods = ["auto", "guided", "warm", "cold"]
    for name, (earlier, seconds, later, budget) in SERIES.items():
        past = history(name, _files(setup.data, name, earlier), seconds)
        areas, plans = defaultdict[str, list[float]](list), defaultdict[str, int](int)
        for file in _files(setup.data, name, later):
            found = raced(
                problem_in(file.suffix, file.source), methods, budget, past, None, setup.seed
            )
            best = min((each.cost for each in found.values() if each.cost is not None), default=0)
            for method, outcome in found.items():
                areas[method].append(primal_integral(outcome.trace(), best, budget))
                plans[method] += outcome.cost is not None
        wins = sum(own < min(others) for own, _, *others in zip(*areas.values(), strict=True))
        row = {method: f"{fmean(areas[method]):.3f} ({plans[method]})" for method in methods}
        yield (
            {"series": name, "s": str(budget)}
            | row
            | {"lower than both": f"{wins} of {len(later)}"}
        )


def published(setup: Setup) -> Rows:
    """Run the whole command on each day that has a published cost and bound."""
    folder = setup.data / "reoptimise" / "pglib-uc"
    with tempfile.TemporaryDirectory() as home:
        for known in csv.DictReader((folder / "reference_objectives.csv").read_text().splitlines()):
            options = "reoptimise", "solve", str(folder / known["instance"]), "--seconds", "50"
            row, output = timed_command(known["instance"], home, *options, "--json", repeats=1)
            found, best = json.loads(output), float(known["best_objective"])
            agrees = (found["bound"] or 0) <= best + 0.01 and found["objective"] >= float(
                known["lower_bound"]
            ) - 0.01
            yield row | {
                "first plan, s": f"{found['trace'][0][0]:.1f}",
                "cost": f"{gap(found['objective'], best):+.3%}",
                "bound": f"{gap(found['bound'], best):+.3%}" if found["bound"] else "none",
                "agrees": "yes" if agrees else "no",
            }


def waits(setup: Setup) -> Rows:
    yield from timed_clicks(
        "reoptimise",
        {
            "Re-optimise": "An independent checker",
            "Solve that": "Keeping ",
            "Causes": "Of a difference",
        },
    )


BENCHMARKS = {
    "reoptimise-anomalies": anomalies,
    "reoptimise-series": series,
    "reoptimise-published": published,
    "reoptimise-waits": waits,
}
