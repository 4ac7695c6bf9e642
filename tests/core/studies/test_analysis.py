"""Designs, scores and SHAP values, on figures whose causes are known."""

import numpy as np
import pytest

from core.studies.design import Factor, combinations
from core.studies.records import USUAL, Study, Trial
from core.studies.scores import Score, confirmation, gaps_of, recommended, scores_of
from explain.studies import words
from explain.studies.importance import effects


def studied(factors, figure, count=60):
    tries = combinations(factors, count, 0)
    trials = [Trial(k, 0, 0, value=figure(*each), seconds=1) for k, each in enumerate(tries)]
    study = Study("job", "Cost", False, True, ["one"], factors, tries, len(trials), trials)
    return study, effects(study, scores_of(study))[0]


def test_few_combinations_are_all_tried_and_many_are_spread():
    few = [Factor("a", ("x", "y")), Factor("b", (1, 3), ranged=True)]
    assert combinations(few, 6, 0) == [(a, b) for a in "xy" for b in (1, 2, 3)]
    assert len(set(combinations(few, 5, 0))) == 5
    wide = [each for (each,) in combinations([Factor("n", (10, 100_000), True)], 40, 0)]
    assert np.histogram(wide, [10, 100, 1000, 10_000, 100_000])[0] == pytest.approx(10, abs=1)
    narrow = [each for (each,) in combinations([Factor("x", (0.91, 0.92), True)], 10, 0)]
    assert len(set(narrow)) == 10 and 0.91 <= min(narrow) <= max(narrow) <= 0.92


def test_shap_values_of_a_whole_table_are_exact():
    """Only a and b together cost 8. The mean is 2, and they share the 6 over it equally."""
    both = [Factor(name, (False, True)) for name in "abc"]
    study, found = studied(both, lambda a, b, c: 100 + 8 * (a and b))
    k = study.combinations.index((True, True, False))
    assert [row[k] for row in found.values] == pytest.approx([3, 3, 0], abs=1e-6)
    assert found.mean == pytest.approx(2) and found.explained is None


def test_a_model_tells_what_matters_from_what_does_not_and_from_noise():
    factors, rng = [Factor(name, (0.0, 1.0), True) for name in "abc"], np.random.default_rng(0)
    study, found = studied(factors, lambda a, b, c: 100 + 40 * (a - 0.4) ** 2 + 2 * b)
    a, b, c = words.importance(found)
    assert a > 4 * b and b == pytest.approx(0.5, abs=0.1) and c < 0.05 and found.explained > 0.9
    gaps = [score.gap for score in scores_of(study).values()]
    assert found.mean + np.sum(found.values, axis=0) == pytest.approx(gaps, abs=0.1)
    assert words.drivers(study, found, "cost") == "The cost depends most on a, and hardly on c."
    study, found = studied(factors, lambda *_: 100 + rng.random())
    assert "do not show" in words.drivers(study, found, "cost")


def test_gaps_are_by_instance_and_no_answer_is_worst():
    trials = [Trial(0, *case) for case in [(0, 0, False, 50), (0, 1, False, 60), (1, 0, False, 9)]]
    assert gaps_of([*trials, Trial(1, 1, 0)], False) == [0, 20, 0, 40]
    assert gaps_of(trials[:2], True) == pytest.approx([100 / 6, 0])


def test_a_much_quicker_combination_wins_only_if_it_is_as_good():
    def score(gaps, seconds):
        return Score(np.array(gaps, float), seconds, 0)

    found = {USUAL: score([0, 0, 0], 1), 0: score([1, 2, 1], 10), 1: score([3, 4, 3], 1)}
    assert recommended(found) == 0
    assert recommended(found | {2: score([2, 1, 1.5], 4), 3: score([1, 2, 1], 9)}) == 2


@pytest.mark.parametrize(
    ("values", "seconds", "verdict"),
    [
        ((90, 91, 89), 1, "better"),
        ((110, 111, 109), 0.1, "worse"),
        ((90, 110, 99), 1, "same"),
        ((100, 100, 100), 0.4, "faster"),
    ],
)
def test_the_verdict_comes_from_the_fresh_seeds(values, seconds, verdict):
    trials = [Trial(USUAL, 0, k, True, 100, 1) for k in range(3)] + [Trial(0, 0, 9, False, 1, 1)]
    trials += [Trial(0, 0, k, True, value, seconds) for k, value in enumerate(values)]
    study = Study("job", "Cost", False, True, ["one"], [], [()], 7, trials)
    assert words.verdict(confirmation(study)) == verdict
