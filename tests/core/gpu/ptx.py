"""`make ptx`: the simulator accepts code that a GPU rejects, so compile each kernel for an H100."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.gpu_answers import midway, swarm_for
from core.budget import Budget
from core.scheduling.execution import crowd
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.trials import new_tally
from core.scheduling.generator import random_project
from core.scheduling.solve import solve

H100 = 9, 0
PARAMETER_BYTES = 4096  # that any GPU takes


def searching(modes):
    swarm, orders, _ = swarm_for(random_project(12, 1, 0, modes=modes), 4)
    return swarm.program, orders, swarm.blank, swarm.brood


def executing(hindsight):
    plan = random_project(12, 1, 0)
    shop = Shop.of(plan, solve(plan, Budget(), method="rule").schedule, Uncertainty())
    situation, asked = midway(shop, 2, 2)
    if hindsight:
        return crowd.SEARCHING, asked, situation.bench, np.zeros((2, 2, 1), np.int64)
    return crowd.EXECUTING, asked.outset, situation.bench, new_tally(shop.floor, 1)


@pytest.mark.parametrize(
    ("made", "kind"), [(searching, 1), (searching, 2), (executing, False), (executing, True)]
)
def test_the_kernel_compiles(made, kind, monkeypatch):
    device = SimpleNamespace(compute_capability=H100)
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    program, *given = made(kind)
    text = program.ptx(*given, H100)
    assert ".target sm_90" in text and "malloc" not in text
    assert 8 * text.partition(".entry")[2].partition(")")[0].count(".param") <= PARAMETER_BYTES
