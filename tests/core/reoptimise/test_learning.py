"""NaiBX and ROTE, on lessons that are known."""

import numpy as np
import pytest

from core.reoptimise import rote
from core.reoptimise.naibx import NaiBX


def test_naibx_predicts_how_many_labels_and_which():
    """A label's feature tells whether it is on, and the case's feature how many are."""
    rng, model = np.random.default_rng(0), NaiBX(12, 2, 2, 1)

    def case(size):
        target = rng.permutation(12) < size
        return (
            np.column_stack([target, rng.random(12) < 0.5]).astype(int),
            np.array([1.0 * size]),
            target,
        )

    for _ in range(60):
        model.update(*case(rng.choice([1, 3, 8])))
    for size in (1, 3, 8):
        *features, target = case(size)
        found = model.predict(*features)
        assert sorted(found.chosen) == np.flatnonzero(target).tolist()
        assert (np.abs(found.terms[:, 1]) > 2 * np.abs(found.terms[:, 2])).all()


def test_labels_that_go_together_are_chosen_together():
    """Label 0 is shown by its feature. Only P(y_j|y) tells that 3 goes with it, and not 2."""
    model, overall = NaiBX(4, 1, 2, 1), np.zeros(1)
    shown = np.array([[1], [0], [0], [0]])
    for _ in range(300):
        model.update(shown, overall, np.array([1, 0, 0, 1], bool))
    for _ in range(400):
        model.update(np.array([[0], [1], [0], [0]]), overall, np.array([0, 1, 1, 0], bool))
    assert model.predict(shown, overall).chosen.tolist() == [0, 3]


def episodes(rule, rng):
    for _ in range(60):
        rows, stalled = [], 0
        for step in range(20):
            action = rng.integers(len(rote.ACTIONS))
            gain, seconds, after = rule(stalled, action)
            rows.append([*rote.state(stalled, 0.01, step, False), action, gain, seconds])
            stalled = after
        yield np.array(rows)


def favourite(policy, stalled):
    chances = policy.chances(rote.state(stalled, 0.01, 5, False))
    assert chances.sum() == pytest.approx(1)
    assert chances.min() > 0
    return chances.argmax()


def test_rote_learns_which_action_pays_in_which_state():
    rng = np.random.default_rng(0)

    def rule(stalled, action):
        return float(action == (7 if stalled else 2)), 1, rng.choice([0, 9])

    policy = rote.Policy(list(episodes(rule, rng)))
    assert (favourite(policy, 0), favourite(policy, 9)) == (2, 7)


def test_rote_looks_past_the_next_reward():
    """Action 4 earns nothing, but leads to the state in which every action earns."""

    def rule(stalled, action):
        return 5.0 * (stalled == 0) + 0.3 * (action == 1), 1, 0 if action == 4 else 9

    assert favourite(rote.Policy(list(episodes(rule, np.random.default_rng(0)))), 9) == 4
