"""Simulation beside SimPy, dispatch policies on common scenarios, and learning from examples."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.scheduling_quality import AIRCRAFT, instances
from benchmarks.table import Rows, Setup, timed
from core.budget import Budget
from core.confidence import mean_margin
from core.scheduling.execution.contest import Contest, warm_up
from core.scheduling.execution.records import PERFECT, Outcome, Uncertainty
from core.scheduling.execution.risk import simulated
from core.scheduling.execution.shop import Shop
from core.scheduling.history.examples import closure
from core.scheduling.history.learn import learn
from core.scheduling.history.lessons import Habits, Precedence
from core.scheduling.history.sample import example_schedules
from core.scheduling.learned import plans
from core.scheduling.project import Project
from core.scheduling.readers import files_at, read_project
from core.scheduling.solve import solve
from explain.scheduling.dispatch import closed_share
from runs.scheduling.settings import POLICIES

_SCENARIOS = 4  # for each instance
_PEER_RUNS = 100


def _shop(project: Project, seed: int) -> Shop:
    return Shop.of(project, solve(project, Budget(0.5), seed).schedule, Uncertainty(0.3))


def _simpy(shop: Shop, durations: list[int]) -> int:
    """Execute the latest-start rule on a plain project."""
    import simpy

    project, world, order = shop.project, simpy.Environment(), shop.rule[0].tolist()
    free, missing = [r.capacity for r in project.resources], list(map(len, project.predecessors))
    places, ready = {task: k for k, task in enumerate(order)}, {i for i in order if not missing[i]}

    def finish(task: int) -> None:
        for demand in project.tasks[task].demands:
            free[demand.resource] += demand.amount
        for after in project.successors[task]:
            missing[after] -= 1
            ready.update([after] * (not missing[after]))

    def work(task: int) -> Generator[Any, None, None]:
        yield world.timeout(durations[task])
        finish(task)
        start_all()

    def start_all() -> None:
        for task in sorted(ready, key=places.__getitem__):
            if all(free[d.resource] >= d.amount for d in project.tasks[task].demands):
                ready.remove(task)
                for demand in project.tasks[task].demands:
                    free[demand.resource] -= demand.amount
                world.process(work(task))

    start_all()
    world.run()
    return int(world.now)


def simulation(setup: Setup) -> Rows:
    """Times count drawing the scenarios too."""
    warm_up()
    folder, rng = setup.data / "scheduling", np.random.default_rng(setup.seed)
    groups = {
        "j120": [each.path for each in instances(folder / "psplib/j120")[::6]],
        "437 tasks, real": list(folder.glob("plans/real_projects/C2012-08*tasks.csv")),
        "1,454 tasks, skilled crews": [folder / AIRCRAFT / "B737NG600-1454.json"],
    }
    for name, paths in groups.items():
        shops = [_shop(read_project(files_at(path)), setup.seed) for path in paths]
        count, row = 500 if shops[0].project.workers else 10_000, {"projects": name}
        for policy in ("fixed_order", "rule"):
            seconds = [
                timed(partial(simulated, s, getattr(s, policy), count, rng), 1)[1] * 10_000 / count
                for s in shops
            ]
            row[f"{policy}, s for 10,000"] = (
                f"{fmean(seconds):.2f}" + f", at most {max(seconds):.2f}" * (len(shops) > 1)
            )
        row["SimPy's rule"] = _peer(shops, rng) if setup.peer and name == "j120" else ""
        yield row


def _peer(shops: list[Shop], rng: np.random.Generator) -> str:
    seconds, same = 0.0, 0
    for shop in shops:
        tally, batch = simulated(shop, shop.rule, _PEER_RUNS, rng)
        for durations, end in zip(batch.durations.tolist(), tally.ends[:, 1].tolist(), strict=True):
            theirs, took = timed(partial(_simpy, shop, durations), 1)
            seconds, same = seconds + took, same + (theirs == end)
    count = _PEER_RUNS * len(shops)
    return f"{seconds * 10_000 / count:.1f}; the same finish in {same} of {count}"


def dispatch(folder: str, setup: Setup) -> Rows:
    """Intervals are over instances, each with the mean of its scenarios."""
    warm_up()
    plans.warm_up()
    found: dict[str, list[Outcome]] = {name: [] for name in (*POLICIES, PERFECT)}
    for k, known in enumerate(instances(setup.data / "scheduling" / folder)):
        shop = _shop(read_project(files_at(known.path)), setup.seed)
        *_, comparison = Contest(shop, _SCENARIOS, 100 * setup.seed + k).compared(POLICIES)
        for name, outcome in comparison.outcomes.items():
            found[name].append(outcome)
    means = {name: np.array([fmean(each.makespans) for each in own]) for name, own in found.items()}
    for name, own in means.items():
        closed, margin = closed_share(means["rule"], own, means[PERFECT]) or (np.nan, np.nan)
        gain, usual = (
            means["fixed_order"] - own,
            fmean(each.decision_seconds for each in found[name]),
        )
        slowest = max(each.slowest_seconds for each in found[name])
        yield {
            "policy": name,
            "mean makespan": f"{own.mean():.2f}",
            "gap closed, %": f"{100 * closed:.0f} ± {100 * margin:.0f}",
            "before the fixed order": f"{gain.mean():.2f} ± {mean_margin(gain):.2f}",
            "a decision, ms (mean, most)": f"{1000 * usual:.0f}, {1000 * slowest:.0f}"
            * (usual > 0),
        }


def history(setup: Setup) -> Rows:
    """Hide a fifth of the links of j30 projects, and learn from schedules that keep them all."""
    for count in (5, 10, 30):
        rng, hidden, offers, scores = np.random.default_rng(setup.seed), 0, [], []
        for known in instances(setup.data / "scheduling" / "psplib/j30"):
            truth = read_project(files_at(known.path))
            real = [k for k in truth.links if truth.durations[[k.before, k.after]].all()]
            gone = {real[k] for k in rng.permutation(len(real))[: len(real) // 5]}
            told = replace(truth, links=tuple(k for k in truth.links if k not in gone))
            plan, leads = (
                solve(told, Budget(iterations=2000), method="search").schedule,
                closure(truth),
            )
            lessons = learn(told, plan, {"past.csv": example_schedules(truth, count, rng)}).lessons
            links = [each for each in lessons if isinstance(each, Precedence)]
            offers += [
                (k.link in gone, leads[k.link.before, k.link.after], bool(k.shared)) for k in links
            ]
            scores += [(k.agreement, k.solver_agreement) for k in lessons if isinstance(k, Habits)]
            hidden += len(gone)
        exact, true, doubted = np.array(offers).T
        yield {
            "schedules": str(count),
            "hidden links found": f"{exact.sum() / hidden:.0%}",
            "offers that are true: sharing no resource": f"{true[~doubted].mean():.0%} of "
            f"{(~doubted).sum()}",
            "sharing one": f"{true[doubted].mean():.0%} of {doubted.sum()}",
            "pairs in the planner's order: learned, solver": ", ".join(
                f"{each:.0%}" for each in np.mean(scores, axis=0)
            ),
        }


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "simulation": simulation,
    "dispatch-j30": partial(dispatch, "psplib/j30"),
    "dispatch-j60": partial(dispatch, "psplib/j60"),
    "history": history,
}
