"""The GPU's kernels give the CPU's answers. Without a GPU, they run in numba's simulator."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

if not (find_spec("numba_cuda") or os.environ.get("CI")):
    pytest.skip("The extra gpu is not installed", allow_module_level=True)

from benchmarks import gpu_answers
from core.budget import Budget
from core.errors import MachineError
from core.gpu.programs import Program
from core.gpu.toolkit import cuda
from core.scheduling.changes import with_outages
from core.scheduling.execution.records import Uncertainty
from core.scheduling.execution.shop import Shop
from core.scheduling.generator import random_project
from core.scheduling.search.packed import BYTE_GRID, STEPS, WORD_GRID, pack
from core.scheduling.solve import solve
from tests.projects import project
from tests.real_plans import drawn

needs_cuda = pytest.mark.skipif(not cuda.is_available(), reason="They run in the simulator")


@pytest.mark.skipif(cuda.is_available(), reason="They run as they are")
def test_in_the_simulator():
    command = [sys.executable, "-m", "pytest", "-q", "--noconftest", "-W", "ignore", __file__]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    done = subprocess.run(
        command, cwd=Path(__file__).parents[3], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0 and " 1 skipped" in done.stdout, done.stdout


def shop_of(plan):
    found = solve(plan, Budget(iterations=200), method="search")
    return found.answered and Shop.of(plan, found.schedule, Uncertainty(0.4))


def lifts(unit, hours):
    rows = [
        (f"T{k}", hours * (1 + k % 4) + k % 2, "", {"crane": unit * (1 + k % 3) + k % 2})
        for k in range(9)
    ]
    return project(*rows, crane=4 * unit)


@needs_cuda
@pytest.mark.parametrize(
    ("plan", "profile"),
    [(lifts(60, 9), BYTE_GRID), (lifts(9000, 9), WORD_GRID), (lifts(3, 99), STEPS)],
)
def test_threads_breed_as_the_cpu_does(plan, profile):
    assert pack(plan).profile == profile
    ours, theirs = gpu_answers.bred(plan, 3)
    assert ours == theirs


@needs_cuda
@pytest.mark.parametrize("seed", range(12))
def test_real_plans_are_bred_executed_and_searched_alike(seed):
    """These have modes, calendars, workers, lags and stocks."""
    plan = drawn(seed)
    pairs = [gpu_answers.bred(plan, 2)]
    if shop := shop_of(plan):
        pairs += [gpu_answers.executed(shop, 4), gpu_answers.searched(shop, 2, 3)]
    for ours, theirs in pairs:
        assert ours == theirs


@needs_cuda
def test_outages_and_shared_searches_are_alike():
    shop = shop_of(with_outages(lifts(2, 2), "crane=9/2/3"))
    for ours, theirs in gpu_answers.executed(shop, 6), gpu_answers.searched(shop, 1, 20):
        assert ours == theirs


@needs_cuda
def test_a_solve_takes_the_gpu_s_plans_and_repeats():
    plan = random_project(tasks=25, resources=3, seed=5)
    first, second = (solve(plan, Budget(iterations=2000), method="search", gpu=True) for _ in "12")
    assert first.answered and 0 < first.on_gpu < first.schedules
    assert (first.starts, first.on_gpu) == (second.starts, second.on_gpu)


@needs_cuda
def test_batches_shrink_until_they_fit_the_memory(monkeypatch):
    shop, sizes, allocate = shop_of(lifts(2, 2)), [], cuda.device_array

    def scarce(shape, dtype):
        if isinstance(shape, tuple):
            sizes.append(shape[0])
            if shape[0] > room:
                raise RuntimeError("CUDA_ERROR_OUT_OF_MEMORY")
        return allocate(shape, dtype)

    monkeypatch.setattr(cuda, "device_array", scarce)
    monkeypatch.setattr(Program, "_most", Program._most)
    room = 3
    ours, theirs = gpu_answers.executed(shop, 8)
    assert ours == theirs and sizes == [8, 4, 2, 2, 2, 2]
    room = 0
    with pytest.raises(MachineError, match="no memory left"):
        gpu_answers.executed(shop, 8)


@needs_cuda
def test_the_command_says_that_it_used_the_gpu(tmp_path, monkeypatch):
    from tests.running import answer, whyplan

    monkeypatch.setenv("WHYPLAN_HOME", str(tmp_path))
    whyplan("schedule", "sample", "wing", cwd=tmp_path)
    asked = [tmp_path / "generated-wing.tasks.csv", "--iterations", 2000, "--method", "search"]
    solved = answer("schedule", "solve", *asked, "--device", "cuda")
    ours, theirs = (
        answer("schedule", "risk", solved["run"], "--scenarios", 20, "--device", name)
        for name in ("cpu", "cuda")
    )
    assert solved["device"] == theirs["device"] == "cuda"
    assert ours == theirs | {"device": "cpu"}
