"""The work that `benchmarks.gpu` gives to both devices. Each rate counts host work and copies."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import gpu_answers
from benchmarks.flight import bent_plans, sampled
from benchmarks.table import Rows, timed
from core.arrays import Floats
from core.budget import Budget
from core.devices import device_for, kernels_on_gpu
from core.errors import InputError
from core.flight.aircraft import Aircraft, aircraft
from core.flight.ensemble import Ensemble
from core.flight.flight import Flight
from core.flight.performance import Performance
from core.flight.plan import Plan
from core.flight.simulator import Simulator
from core.flight.track import Batch
from core.flight.weather import Weather
from core.grids.learned import training as grids
from core.grids.level import Domain
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.risk import simulated
from core.scheduling.execution.shop import Shop
from core.scheduling.generator import random_project
from core.scheduling.learned import training as scheduling
from core.scheduling.learned.examples import Example, examples
from core.scheduling.learned.network import Network
from core.scheduling.project import Project
from core.scheduling.solve import solve, warm_up

_SECONDS, _EXECUTIONS, _GRID_STEPS, _GRAPH_STEPS = 10, 200_000, 100, 5


@dataclass(frozen=True)
class Inputs:
    projects: list[Project]  # of j120
    flight: Flight
    distance_m: float
    weather: Weather
    aircraft: Aircraft
    plans: list[Plan]
    lessons: grids.Lessons
    graphs: list[Example]


def prepared(data: Path) -> Inputs:
    from core.scheduling.readers import files_at, read_project

    folder = data / "scheduling" / "psplib" / "j120"
    projects = [read_project(files_at(folder / f"j120{k}_1.sm")) for k in (11, 31, 56)]
    flight, weather = sampled("EHAM", "LGAV", "A320")
    plans = bent_plans(flight, 2000, np.random.default_rng(0))
    lessons = grids.prepare(grids.Training(Domain.SOKOBAN, _GRID_STEPS, 200))
    graphs = examples((0, 0, 0), 256, 300)
    return Inputs(
        projects, flight, flight.distance_m, weather, aircraft("A320"), plans, lessons, graphs
    )


def absence() -> str:
    try:
        device_for("cuda", large=True)
        kernels_on_gpu("cuda", large=True)
    except InputError as error:
        return str(error)
    return ""


def _devices() -> tuple[torch.device, torch.device]:
    return device_for("cpu", large=True), device_for("cuda", large=True)


def _shop(project: Project) -> Shop:
    plan = solve(project, Budget(iterations=1000), method="search").schedule
    return Shop.of(project, plan, Uncertainty(0.3))


def _flights(inputs: Inputs, device: torch.device, plans: int) -> Callable[[], Floats]:
    flight, performance = inputs.flight, Performance(inputs.aircraft, device)
    ground_m = flight.origin.elevation_m, flight.destination.elevation_m
    simulator = Simulator(performance, ground_m, inputs.distance_m)
    ensemble = Ensemble(flight, inputs.weather, 0, device)
    batch = Batch.of(inputs.plans[:plans], 66_300, device)

    def fuel_kg() -> Floats:
        loaded = simulator.lay_out(batch, ensemble.mean).loaded
        return np.asarray(simulator.fly(loaded, ensemble.known).fuel_kg.cpu())

    return fuel_kg


def answers(inputs: Inputs) -> Rows:
    """Stop at the first difference: a wrong answer has no speed."""
    project, shop = inputs.projects[0], _shop(inputs.projects[0])
    checks = {
        "search, j120": partial(gpu_answers.bred, project, 2048),
        "search with modes": partial(gpu_answers.bred, random_project(50, 3, 0, modes=3), 512),
        "executions, j120": partial(gpu_answers.executed, shop, 2000),
        "hindsight, j120": partial(gpu_answers.searched, shop, 32, 20),
    }
    for name, check in checks.items():
        (ours, theirs), seconds = timed(check, 1)
        if ours != theirs:
            raise AssertionError(f"The GPU's answers differ from the CPU's: {name}.")
        yield {"work": name, "differ by": "0", "s, with compiling": f"{seconds:.0f}"}
    ours_kg, theirs_kg = (_flights(inputs, device, 50)() for device in _devices())
    np.testing.assert_allclose(theirs_kg, ours_kg, rtol=1e-3)
    gap = np.abs(theirs_kg / ours_kg - 1).max()
    yield {"work": "fuel of flights", "differ by": f"{gap:.1e}", "s, with compiling": ""}


def _rate(count: float, work: Callable[[], object], repeats: int = 1) -> float:
    return count / timed(work, repeats)[1]


def _searches(inputs: Inputs, gpu: bool) -> tuple[float, str]:
    warm_up(gpu)
    found = [solve(each, Budget(_SECONDS), method="search", gpu=gpu) for each in inputs.projects]
    rate = sum(each.schedules for each in found) / sum(each.seconds for each in found)
    return rate, " ".join(str(each.makespan) for each in found)


def _executions(shop: Shop) -> float:
    return _rate(
        _EXECUTIONS, partial(simulated, shop, shop.rule, _EXECUTIONS, np.random.default_rng())
    )


def _hindsight(shop: Shop) -> float:
    situation, asked = gpu_answers.midway(shop, 128, 240)
    moves, outset = asked.moves.tolist(), asked.outset
    work = partial(situation.in_hindsight, outset.listed, outset.scenarios, moves, 240)
    return _rate(len(moves) * 128 * 240, work)


def _simulated_flights(inputs: Inputs, device: torch.device) -> float:
    work = _flights(inputs, device, len(inputs.plans))
    return _rate(work().size, work, 3)


def _grid_steps(inputs: Inputs, device: torch.device) -> float:
    how = grids.Training(Domain.SOKOBAN, _GRID_STEPS, 0, rounds=0, device=device)
    grids.train_heuristic(replace(how, steps=3), "attention", inputs.lessons)
    return _rate(_GRID_STEPS, partial(grids.train_heuristic, how, "attention", inputs.lessons))


def _graphs(inputs: Inputs, device: torch.device) -> float:
    network, rng = Network(64, 8).to(device), np.random.default_rng(0)
    with ThreadPoolExecutor(2) as threads:

        def step() -> float:
            scheduling.loss_of(network, inputs.graphs, 0.5, 192, threads, rng).backward()
            return float(torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0))

        step()
        return _rate(len(inputs.graphs), step, _GRAPH_STEPS)


def _races(inputs: Inputs) -> Iterator[tuple[str, Any, Any]]:
    (ours, our_ends), (theirs, their_ends) = (_searches(inputs, gpu) for gpu in (False, True))
    yield f"j120 schedules (makespans {our_ends}; with a GPU {their_ends})", ours, theirs
    shop = _shop(inputs.projects[0])
    for name, on_shop in ("j120 executions", _executions), ("executions in hindsight", _hindsight):
        yield name, on_shop(shop), on_shop(gpu_answers.on_gpu(shop))
    works = {
        "simulated flights": _simulated_flights,
        "training steps, grid network": _grid_steps,
        "projects trained on, scheduling network": _graphs,
    }
    for name, work in works.items():
        ours, theirs = (work(inputs, device) for device in _devices())
        yield name, ours, theirs


def speeds(inputs: Inputs) -> Rows:
    for name, ours, theirs in _races(inputs):
        rates = {"2 cores": f"{ours:,.0f}", "GPU": f"{theirs:,.0f}", "×": f"{theirs / ours:.1f}"}
        yield {"a second": name} | rates
