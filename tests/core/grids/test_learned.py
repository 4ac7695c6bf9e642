"""The shipped networks, their layers and their training."""

import re
from dataclasses import replace
from statistics import median

import numpy as np
import pytest
import torch

from benchmarks.grids_references import exact_successors, levels_of
from core.budget import Budget, Status
from core.errors import InputError
from core.grids.checker import check
from core.grids.generators import generate
from core.grids.learned.examples import exact_examples, plan_examples
from core.grids.learned.losses import LOSSES
from core.grids.learned.shelf import SHIPPED, Shelf, loaded
from core.grids.learned.spreading import in_waves, spread
from core.grids.learned.training import Training, crowded, train
from core.grids.level import Domain
from core.grids.records import ARCHITECTURES, Method
from core.grids.solve import solve
from tests.grids import CORNER, level

SHELF = Shelf()
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")


def some(domain, side, count):
    rng = np.random.default_rng([side, 77])
    return [generate(domain, (side, side + 1), rng) for _ in range(count)]


def test_spreading_is_a_shortest_path_and_has_its_gradient():
    """The first cell's own value is 1, so with steps of 2 the others get 3 and 5, not their 9."""
    own = torch.tensor([1.0, 9, 9]).view(1, 1, 3, 1)
    assert spread(own, torch.full((1, 1, 3, 4, 1), 2.0)).flatten().tolist() == [1, 3, 5]
    rng = torch.Generator().manual_seed(0)
    own, costs = (
        10 * torch.rand(2, 3, 4, 2, generator=rng),
        torch.rand(2, 3, 4, 8, 2, generator=rng),
    )
    own.requires_grad_(), costs.requires_grad_()
    (total := (spread(own, costs) * torch.rand(own.shape, generator=rng)).sum()).backward()
    # The layer is linear along its chosen paths, so the gradients rebuild the sum.
    rebuilt = (own.grad * own).sum() + (costs.grad * costs).sum()
    assert rebuilt.item() == pytest.approx(total.item(), rel=1e-5) and costs.grad.any()


@pytest.mark.parametrize("ways", [4, 8])
def test_the_waves_of_a_gpu_spread_as_the_sweeps_of_a_cpu(ways):
    rng, found = torch.Generator().manual_seed(0), []
    own, weights = (300 * torch.rand(2, 9, 14, 3, generator=rng) for _ in range(2))
    costs = torch.rand(2, 9, 14, ways, 3, generator=rng) ** 4 * 9 + 0.01
    for layer in (spread, in_waves):
        values = layer(own.requires_grad_(), costs.requires_grad_())
        found.append((values, *torch.autograd.grad((values * weights).sum(), (own, costs))))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)


def test_all_weights_are_shipped_within_6_mb():
    files = list(SHIPPED.iterdir())
    assert len(files) == 16 and sum(each.stat().st_size for each in files) <= 6e6


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_maze_four_times_the_trained_size_needs_under_half_the_expansions(name):
    levels = some(Domain.MAZE, 64, 8)
    plain, learned = (
        [solve(each, Method(h, "astar"), None, SHELF).outcome for each in levels]
        for h in ("euclidean", name)
    )
    assert sum(each.expansions for each in learned) < sum(each.expansions for each in plain) / 2
    assert sum(each.cost for each in learned) <= 1.02 * sum(each.cost for each in plain)
    assert all(each.status is Status.FEASIBLE for each in learned)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_sokoban_needs_half_the_expansions_of_hff(name, grid_data):
    levels = levels_of(grid_data / "boxoban/unfiltered_valid_000.txt")[:11]
    plain, learned = (
        [
            solve(each, Method(h), Budget(iterations=2000), SHELF).outcome.expansions
            for each in levels
        ]
        for h in ("hff", name)
    )
    assert median(learned) <= median(plain) / 2


@pytest.mark.parametrize("domain", list(Domain))
def test_every_network_solves_its_domain(domain):
    [made] = some(domain, 9, 1)
    for name in ARCHITECTURES:
        assert solve(made, Method(name), Budget(iterations=20_000), SHELF).outcome.solved


@pytest.mark.parametrize("domain", list(Domain))
def test_learned_moves_are_the_true_ones(domain):
    rng = np.random.default_rng(5)
    levels = [*some(domain, 20, 2), *(crowded(each, rng) for each in some(domain, 8, 4))]
    assert all(exact for each in levels for exact in exact_successors(each, SHELF, rng, 30))
    made = generate(domain, (7, 7), rng, 2)
    true, learned = (
        solve(made, Method("distance", learned_moves=m), None, SHELF).outcome for m in (False, True)
    )
    assert (learned.moves, learned.expansions) == (true.moves, true.expansions)
    assert learned.status is Status.FEASIBLE


def test_a_plan_from_wrong_moves_is_never_shown():
    """This network takes walls for floor, and so walks straight through one."""
    blind = loaded(Domain.MAZE, "moves", (SHIPPED / "maze-moves.safetensors").read_bytes())
    with torch.no_grad():
        blind.first.weight[:, 0] = blind.first.weight[:, 1]
    shelf = Shelf({"maze-moves.safetensors": blind})
    found = solve(
        level("#####\n#@#.#\n#   #\n#####"), Method("euclidean", learned_moves=True), None, shelf
    ).outcome
    assert (found.status, found.moves, found.stopped) == (Status.UNKNOWN, "", "learned moves")


def test_labels_are_true_distances_with_dead_ends():
    """A plan's labels are exact where it is shortest: 5 moves from the start, 1 before the end."""
    made = level(CORNER)
    [example] = plan_examples(made, "RRurD")
    assert (example.labels[0, 1, 0], example.labels[2, 0, 3]) == (5, 1)
    exact = [
        each for seed in range(5) for each in exact_examples(made, np.random.default_rng(seed))
    ]
    start = [
        labels
        for e in exact
        for codes, labels in zip(e.codes, e.labels, strict=True)
        if (codes == example.codes[0]).all()
    ]
    assert start and all(labels[1, 0] == 5 for labels in start)
    assert any(np.isinf(each.labels).any() for each in exact)


@pytest.mark.parametrize("loss", list(LOSSES.values()))
def test_each_loss_prefers_the_true_order_and_ignores_the_unknown(loss):
    labels = torch.tensor([[1.0, 4, 9, torch.inf, torch.nan]])

    def of(*values):
        return loss(torch.tensor([values]), labels, 100, torch.Generator().manual_seed(0)).item()

    assert of(1.0, 4, 9, 100, 0) == of(1.0, 4, 9, 100, 50) < of(1.0, 9, 4, 100, 0)
    assert of(1.0, 4, 9, 100, 0) < of(1.0, 4, 9, 2, 0)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_training_learns_the_order_of_placements_and_the_moves(device):
    lines = []
    how = Training(Domain.MAZE, 150, 60, width=12, largest=7, rounds=0, log=lines.append)
    dict(train(replace(how, device=torch.device(device)), ["cnn", "moves"]))
    ordered = [float(share) for share in re.findall(r"in order ([\d.]+)%", "\n".join(lines))]
    losses = [float(line.split()[-1]) for line in lines if line.startswith("moves")]
    assert ordered[-1] > max(85, ordered[0]) and losses[-1] < losses[0] / 2


@pytest.mark.parametrize("domain", list(Domain))
def test_training_bootstraps_and_gives_a_usable_file(domain):
    lines, name = [], ARCHITECTURES[list(Domain).index(domain) % 3]
    how = Training(domain, 4, 8, width=8, largest=7, rounds=1, log=lines.append)
    files = dict(train(how, [name]))
    assert any(re.search("bootstrapping solved [1-8] of 8", line) for line in lines)
    made = generate(domain, (7, 7), np.random.default_rng(0), 2)
    assert check(made, solve(made, Method(name), None, Shelf(files)).outcome.moves)


@pytest.mark.parametrize("content", [b"", b"no weights", (SHIPPED / "maze-moves.safetensors")])
def test_other_files_are_refused_as_weights(content):
    with pytest.raises(InputError, match=r"maze-cnn\.safetensors: These are not the weights"):
        loaded(Domain.MAZE, "cnn", content if isinstance(content, bytes) else content.read_bytes())
