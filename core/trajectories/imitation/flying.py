"""Flying a trained policy from where a flight is."""

import torch

from core.trajectories.history import Case
from core.trajectories.imitation.apprentice import Apprentice
from core.trajectories.imitation.cloning import Actor
from core.trajectories.imitation.policies import Policy
from core.trajectories.imitation.world import World
from core.trajectories.predictors import Flown
from core.trajectories.records import APPRENTICE
from core.trajectories.track import number
from core.trajectories.view import COUNT

ROLLOUTS = 16


def untrained(method: str, facts: int) -> Actor | Apprentice:
    return (Apprentice if method == APPRENTICE else Actor)(World(facts))


class Pilot:
    """Its path is the rollout without noise, whether that arrives or not. The others have noise."""

    def __init__(self, method: str, policy: Policy) -> None:
        self.facts, self.network = policy.facts, untrained(method, len(policy.facts))
        self.network.load_state_dict({k: torch.tensor(v) for k, v in policy.tensors.items()})
        self.rollouts = 1 if method == APPRENTICE else ROLLOUTS  # a DQN always acts alike

    def __call__(self, case: Case) -> Flown:
        world = self.network.world
        place = case.flown[-1, :3] if len(case.flown) else world.origin.numpy()
        state = [*place, *(number(case.facts, name) for name in self.facts)]
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(0)
            flown = world.fly(self._act, torch.tensor([state] * self.rollouts).float())
        return Flown(world.paths(flown, COUNT)[0], self.rollouts, int(flown.arrived.sum()))

    def _act(self, states: torch.Tensor) -> torch.Tensor:
        if isinstance(self.network, Apprentice):
            return self.network.usual(states)
        return self.network.sampled(states, torch.arange(len(states))[:, None] > 0)
