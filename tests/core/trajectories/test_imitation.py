from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.distributions import kl_divergence

from core.budget import Cancelled
from core.trajectories.imitation.apprentice import widest_margin
from core.trajectories.imitation.cloning import Actor
from core.trajectories.imitation.gail import trust_region_step
from core.trajectories.imitation.training import Training, train
from core.trajectories.imitation.world import World
from core.trajectories.pair import Pair
from core.trajectories.saving import Saved, read_saved, saved_bytes
from core.trajectories.trial import trial
from tests.tracks import weighed, weighed_model

CPU = torch.device("cpu")
DEVICES = [
    "cpu",
    pytest.param(
        "cuda",
        marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU"),
    ),
]


def scored(imitator, method="policy"):
    saved = Saved(
        Pair("A", "B"), replace(weighed_model(), imitators={"policy": imitator}), [], False
    )
    model = read_saved(saved_bytes(saved)).model
    return trial(model, weighed(6, 70), [method], cuts=[0.2]).scores[0]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("name", "effort"), [("cloning", 0.2), ("gail-single", 0.1), ("apprentice", 0.1)]
)
def test_a_policy_flies_its_own_route_better_than_the_mean_track(name, effort, device):
    imitator = train(name, weighed_model().comparer, Training(torch.device(device), effort=effort))
    assert len(imitator.policies) == (1 if "single" in name else 2)
    assert imitator.policies[0].facts == ["weight"] * ("single" in name)
    assert (imitator.policies[0].reward.size > 0) == (name != "cloning")
    if name != "cloning":
        places = imitator.policies[0].reward.reshape(-1, 3)
        flown = weighed_model().history.paths[..., :2].reshape(-1, 2)
        best = places[np.argsort(-places[:, 2])[:50], None, :2]
        assert np.linalg.norm(best - flown, axis=-1).min(axis=1).max() < 9000  # a step is 8 km
    score = scored(imitator)
    assert score.mean.rmse_3d < 0.6 * scored(imitator, "mean").mean.rmse_3d
    assert 0 < score.arrived <= score.rollouts


def test_a_rollout_that_never_arrives_is_counted_and_scored():
    imitator = train("cloning-single", weighed_model().comparer, Training(CPU, effort=0.01))
    [policy] = imitator.policies
    lost = {
        **policy.tensors,
        "mean.4.weight": 0 * policy.tensors["mean.4.weight"],
        "mean.4.bias": np.float32([0, 1, 0]),
    }
    score = scored(replace(imitator, policies=[replace(policy, tensors=lost)]))
    assert (score.arrived, score.rollouts, len(score.each)) == (0, 6 * 16, 6)
    assert min(score.each) > 200_000


def test_training_is_seeded_and_can_be_stopped():
    how, comparer = Training(CPU, effort=0.01), weighed_model().comparer
    curves = [
        train("cloning-single", comparer, replace(how, seed=s)).policies[0].curve for s in (1, 1, 2)
    ]
    assert curves[0] == curves[1] != curves[2]

    def stop(doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        train("gail", comparer, Training(CPU, report=stop))


def test_a_trust_region_step_gains_and_keeps_within_its_divergence():
    torch.manual_seed(0)
    actor = Actor(World(0))
    seen = torch.randn(500, actor.world.inputs)
    with torch.no_grad():
        before = actor(seen)
        actions = before.sample()
    trust_region_step(actor, seen, actions, actions[:, 0] - before.mean[:, 0], 0.01)
    after = actor(seen)
    assert (after.mean - before.mean)[:, 0].mean() > 0.005
    assert 0.002 < kl_divergence(before, after).sum(-1).mean() <= 0.01


def test_the_widest_margin_points_at_the_nearest_point_of_the_hull():
    """Between (1, 2) and (1, -3) that is (1, 0), whatever lies behind."""
    assert widest_margin(np.array([[1.0, 2], [1, -3], [4, 1]])) == pytest.approx([1, 0], abs=1e-9)
