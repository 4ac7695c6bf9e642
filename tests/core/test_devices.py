"""A GPU that is missing or full gets a message, and searches read nothing back step by step."""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from core.devices import kernels_on_gpu
from core.errors import InputError, MachineError, machine_limits
from core.flight import random_search
from tests.flights import box, model_of, solved, steady

CROSSINGS = {"cpu", "numpy", "item", "tolist", "tensor", "as_tensor", "__bool__", "__float__"}


@pytest.mark.skipif(torch.cuda.is_available(), reason="There is a GPU")
def test_a_missing_gpu_is_refused_unless_the_choice_is_left_open():
    assert not kernels_on_gpu("auto", large=True)
    with pytest.raises(InputError, match="Set the device to cpu or auto"):
        kernels_on_gpu("cuda", large=False)


def test_a_full_gpu_is_named():
    with pytest.raises(MachineError, match="no memory left"), machine_limits():
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")


class Crossings(TorchFunctionMode):
    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.count += function.__name__ in CROSSINGS
        return function(*args, **kwargs or {})


def test_random_search_moves_nothing_to_or_from_its_device_in_a_step(monkeypatch):
    model, counts = model_of(winds=steady(east=20), closed=(box(-1, 1, 4, 5),)), []
    improve = random_search.RandomSearch.improve

    def counted(search, seeds, aims, rng, budget):
        for steps in (4, 8):
            monkeypatch.setattr(random_search, "STEPS", steps)
            with Crossings() as seen:
                found = improve(search, seeds, aims, np.random.default_rng(0), budget)
            counts.append(seen.count)
        return found

    monkeypatch.setattr(random_search.RandomSearch, "improve", counted)
    solved(model)
    assert 0 < counts[0] == counts[1]
