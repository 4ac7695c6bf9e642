import pytest

from core.scheduling.checker import violations
from tests.projects import lifts, project


@pytest.mark.parametrize(
    ("starts", "rules"),
    [
        ([4, 0, 4], []),
        ([3, 0, 4], ["within_capacity"]),
        ([4, 0, 3], ["predecessors_first"]),
        ([-3, 0, 4], ["not_before_release"]),
        ([4, 0], ["one_start_per_task"]),
    ],
)
def test_each_rule_is_checked(starts, rules):
    assert [violation.rule for violation in violations(lifts(), starts)] == rules


def test_an_overload_names_its_time_resource_and_tasks():
    [violation] = violations(lifts(), [3, 0, 4])
    assert violation.message == (
        "At day 3, crane has a capacity of 1, but 2 are needed by task A, task B."
    )


def test_a_milestone_holds_nothing():
    plan = project(("A", 3, "", {"crew": 1}), ("M", 0, "", {"crew": 1}), crew=1)
    assert violations(plan, [0, 1]) == []
