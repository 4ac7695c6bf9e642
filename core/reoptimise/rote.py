"""ROTE: a policy, learned by reinforcement, that picks what to unblock next.

An episode is one search. An action is a move at its usual or at twice its usual size. The reward
grows with the improvement, and the future is discounted by time, so quick gains count most.
Q is linear in the state, and is fitted to all past steps by policy iteration.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats

# Stored episodes hold places in this list, so it may only grow at its end.
ACTIONS = tuple(
    (move, scale) for move in ("cheap", "near", "family", "past", "predicted") for scale in (1, 2)
)
STATE = 5
_HORIZON = 4.0  # in usual steps
_RIDGE, _SWEEPS = 20.0, 30
_EXPLORING = 0.25


def state(stalled: int, gap: float, steps: int, timed_out: bool) -> Floats:
    wide = np.log10(np.clip(gap, 1e-4, 1e-1)) / 2 + 1
    return np.array([1, 1 / (1 + stalled) - 0.3, wide, 1 / (1 + steps / 4) - 0.4, timed_out - 0.2])


def reward(before: float, after: float) -> float:
    return float(np.log1p(max(before - after, 0) / max(abs(before), 1e-9) / 1e-4))


class Policy:
    """An episode has a row for each step: the state, the action, the reward and the seconds."""

    def __init__(self, episodes: Sequence[Floats] = ()) -> None:
        self.weights = np.zeros((len(ACTIONS), STATE))
        pairs = [(rows[:-1], rows[1:, :STATE]) for rows in episodes if len(rows) > 1]
        self.steps = sum(len(after) for _, after in pairs)
        if not self.steps:
            return
        rows, after = map(np.concatenate, zip(*pairs, strict=True))
        before, (action, gain, seconds) = rows[:, :STATE], rows[:, STATE:].T
        discount = np.exp(-seconds / (_HORIZON * max(np.median(seconds), 1e-6)))
        # Q is a value that all actions share, plus each action's advantage, which is shrunk.
        taken = action[:, None] == np.arange(len(ACTIONS))
        design = np.hstack([before, (taken[..., None] * before[:, None]).reshape(len(rows), -1)])
        ridge = np.diag([1e-3] * STATE + [_RIDGE] * self.weights.size)
        fit = np.linalg.solve(design.T @ design + ridge, design.T)
        for _ in range(_SWEEPS):
            values = after @ self.weights.T
            future = np.maximum((self.chances(after) * values).sum(axis=1), 0)
            shared, *own = (fit @ (gain + discount * future)).reshape(-1, STATE)
            self.weights = shared + np.array(own)

    def chances(self, states: Floats) -> Floats:
        """A softmax over Q, blended with chance so that every action goes on being tried."""
        values = states @ self.weights.T
        spread = values.std(axis=-1, keepdims=True) + 1e-9
        odds = np.exp((values - values.max(axis=-1, keepdims=True)) / spread)
        chosen = odds / odds.sum(axis=-1, keepdims=True)
        return np.asarray((1 - _EXPLORING) * chosen + _EXPLORING / len(ACTIONS))
