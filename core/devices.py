"""Whether work goes to a GPU."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from core.budget import cores
from core.errors import InputError

if TYPE_CHECKING:
    import torch

Device = Literal["auto", "cpu", "cuda"]


def cpu_threads() -> int:
    """Leave a core free: torch's threads wait for each other, so one busy core stalls them all."""
    return min(4, max(1, cores() - 1))


def device_for(name: Device, large: bool) -> "torch.device":
    """`auto` takes a GPU, if there is one, for work that is `large` enough to gain from it."""
    import torch

    torch.set_num_threads(cpu_threads())
    wanted = name == "cuda" or (name == "auto" and large)
    if wanted and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise InputError(
            f"PyTorch {torch.__version__} finds no CUDA GPU. Set the device to cpu or auto."
        )
    return torch.device("cpu")


def kernels_on_gpu(name: Device, large: bool) -> bool:
    """The same choice for compiled code, which needs the extra `gpu`."""
    if name == "cpu" or (name == "auto" and not large):
        return False
    if find_spec("numba_cuda") is None:
        lack = "A GPU needs the extra for it: pip install 'whyplan[gpu]', on Python 3.14."
    else:
        from core.gpu.toolkit import cuda

        if cuda.is_available():
            return True
        lack = "numba-cuda finds no CUDA GPU."
    if name == "cuda":
        raise InputError(f"{lack} Set the device to cpu or auto.")
    return False
