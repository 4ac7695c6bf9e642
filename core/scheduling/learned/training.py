"""Makes examples and trains the network on them, in rounds that each end with a checkpoint.

The network imitates the search's start times, and its order of rivals. Many orders are equally
good, so it also follows, more and more, the slope of its own decoded makespan.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch.nn.functional import smooth_l1_loss, softplus

from core.arrays import Floats
from core.budget import cores
from core.errors import InputError
from core.scheduling.learned.examples import Example, examples
from core.scheduling.learned.network import Batch, Network
from core.scheduling.learned.optimiser import Optimiser
from core.scheduling.learned.ranking import construct, empty_desk, probe

CHECKPOINT, WEIGHTS = "checkpoint.safetensors", "scheduler.safetensors"
_CHUNK = 50  # examples that one process makes at a time
_NOISE = (0.12, 0.05)  # in spans, at first and at last
_IMITATION = (0.1, 0.02)  # its weight beside the makespan, likewise
_SOFTNESS = 0.04  # in spans: how far apart two rivals' times should be
_ORDER_WEIGHT, _START_WEIGHT = 3, 0.3
_WARM_STEPS = 100


@dataclass(frozen=True)
class Training:
    rounds: int
    projects: int  # new ones in each round
    passes: int  # over them
    batch: int
    schedules: int  # that the search may build for an example
    probes: int
    width: int
    depth: int
    rate: float
    seed: int


@dataclass(frozen=True)
class Round:
    """Measured on projects that are never trained on."""

    number: int
    above_search: float  # in percent of its makespan


def train(
    training: Training, folder: Path, device: torch.device, makers: Executor
) -> Iterator[Round]:
    """Go on from the folder's checkpoint, if it has one. `makers` solve the examples."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose another folder.") from None
    torch.manual_seed(training.seed)
    torch.set_float32_matmul_precision("high")
    network = Network(training.width, training.depth).to(device)
    optimiser = Optimiser(network)
    done = _resume(training, folder / CHECKPOINT, network)

    def order(number: int, count: int) -> Callable[[], list[Example]]:
        sizes = [min(_CHUNK, count - first) for first in range(0, count, _CHUNK)]
        orders: list[Future[list[Example]]] = [
            makers.submit(examples, (training.seed, number, k), size, training.schedules)
            for k, size in enumerate(sizes)
        ]
        return lambda: [example for each in orders for example in each.result()]

    unseen, coming = order(0, min(500, training.projects)), order(done + 1, training.projects)
    with ThreadPoolExecutor(min(8, cores())) as threads:
        for number in range(done + 1, training.rounds + 1):
            made, rng = coming(), np.random.default_rng([training.seed, number])
            coming = order(number + 1, training.projects * (number < training.rounds))
            turns = np.concatenate([rng.permutation(len(made)) for _ in range(training.passes)])
            batches = np.array_split(turns, max(1, len(turns) // training.batch))
            for k, places in enumerate(batches, (number - 1) * len(batches)):
                share = k / (training.rounds * len(batches))
                chosen = [made[place] for place in places]
                network.zero_grad()
                loss_of(network, chosen, share, training.probes, threads, rng).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                warm = (k - done * len(batches) + 1) / _WARM_STEPS
                optimiser.step(training.rate * min(1, warm, 0.02 + 1.5 * (1 - share)))
            _save(training, number, folder, network)
            yield _measured(number, network, unseen())


def loss_of(
    network: Network,
    chosen: Sequence[Example],
    share: float,
    probes: int,
    threads: Executor,
    rng: np.random.Generator,
) -> torch.Tensor:
    """`share` is how much of the training is done."""
    batch = Batch.of([example.graph for example in chosen], network.answer.weight.device)
    times, _ = network(batch)
    noise, imitation = (first * (last / first) ** share for first, last in (_NOISE, _IMITATION))
    slopes = _slopes(chosen, times.detach().double().cpu().numpy(), noise, probes, threads, rng)
    firsts = np.cumsum([0, *(len(example.starts) for example in chosen[:-1])])
    orders = np.concatenate([e.orders + k for e, k in zip(chosen, firsts, strict=True)], axis=1)
    starts = np.concatenate([example.starts for example in chosen])
    earlier, later = times[torch.as_tensor(orders, device=times.device)]
    misordered = _SOFTNESS * softplus((earlier - later) / _SOFTNESS).sum() / max(1, len(later))
    misplaced = smooth_l1_loss(times, times.new_tensor(starts), beta=0.1)
    length = times @ times.new_tensor(slopes) / len(chosen)
    return torch.add(
        length, _ORDER_WEIGHT * misordered + _START_WEIGHT * misplaced, alpha=imitation
    )


def _slopes(
    chosen: Sequence[Example],
    times: Floats,
    size: float,
    probes: int,
    threads: Executor,
    rng: np.random.Generator,
) -> Floats:
    """Estimate how each makespan, as a share of the search's, changes with each task's time."""
    noise = size * rng.standard_normal(1 << 13)
    parts = np.split(times, np.cumsum([len(example.starts) for example in chosen[:-1]]))
    dice = rng.integers(1 << 63, size=(len(chosen), 16), dtype=np.uint64)

    def slope(k: int) -> Floats:
        example, out = chosen[k], np.zeros((2, len(parts[k])))
        packed, span = example.packed, example.graph.span / example.packed.tick
        probe(packed, empty_desk(packed), span * parts[k], span * noise, probes // 2, dice[k], out)
        return np.asarray(out[0] * packed.tick / (span * probes * size**2 * example.makespan))

    shares = np.array_split(np.arange(len(chosen)), min(8, cores()))
    found = threads.map(lambda share: [slope(k) for k in share], shares)
    return np.concatenate([each for share in found for each in share])


def _measured(number: int, network: Network, unseen: Sequence[Example]) -> Round:
    gaps = []
    for example, times in zip(unseen, network.times([e.graph for e in unseen]), strict=True):
        packed = example.packed
        length = construct(packed, empty_desk(packed), times / packed.tick) * packed.tick
        gaps.append(100 * (length / example.makespan - 1))
    return Round(number, fmean(gaps))


def _save(training: Training, done: int, folder: Path, network: Network) -> None:
    draft, notes = folder / "draft", {"training": json.dumps(asdict(training)), "done": str(done)}
    save_file(network.state_dict(), draft, notes)
    draft.replace(folder / CHECKPOINT)
    draft.write_bytes(network.saved())
    draft.replace(folder / WEIGHTS)


def _resume(training: Training, path: Path, network: Network) -> int:
    """Load the checkpoint, and return the rounds that it has done. Momentum begins anew."""
    if not path.exists():
        return 0
    with safe_open(path, "pt") as file:
        notes = file.metadata()
    before = json.loads(notes["training"])
    if (before["width"], before["depth"]) != (training.width, training.depth):
        raise InputError(
            f"{path}: This checkpoint has the width {before['width']} and the depth "
            f"{before['depth']}. Give those, or a new folder."
        )
    network.load_state_dict(load_file(path))
    return int(notes["done"])
