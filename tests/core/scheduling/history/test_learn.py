"""Histories with a known truth."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.budget import Budget
from core.errors import InputError
from core.scheduling.history.learn import learn, taught
from core.scheduling.history.lessons import Capacity, Durations, Habits, Outages, Precedence
from core.scheduling.history.sample import example_schedules, sample_history
from core.scheduling.parts import Link, LinkType
from core.scheduling.readers import files_at, read_project
from core.scheduling.replan import replan
from core.scheduling.samples import SAMPLES
from core.scheduling.writer import project_files, with_plan
from explain.scheduling.lessons import evidence, lessons_table
from tests.projects import lifts, project
from tests.real_plans import tables
from tests.shops import solved

WORK = tables("id,name,duration_days\n1,Weld the frame,10\n2,Paint the frame,10\n3,Ship,10\n")


def learned(work, text, sheet=""):
    content = text if isinstance(text, bytes) else text.encode()
    return learn(work, solved(work).schedule, {"history.csv": content}, sheet)


def of_kind(kind, findings):
    return [lesson for lesson in findings.lessons if isinstance(lesson, kind)]


def records(count, luck=0.0):
    """Welding takes 1.5 times its plan and varies much. Painting keeps to it and varies little."""
    rng, rows = np.random.default_rng(0), ["project,task,planned,actual"]
    shared = rng.normal(0, luck, 40)
    for k in range(count):
        name, middle, spread = [("weld", 1.5, 0.3), ("paint", 1, 0.1)][k % 2]
        ratio = middle * rng.lognormal(shared[k // 2 % 40], spread)
        rows.append(f"{k // 2 % 40},{name} part {k},10,{10 * ratio:.2f}")
    return "\n".join(rows)


def test_durations_are_learned_by_kind_and_calibrated_on_held_out_projects():
    (lesson,) = learned(WORK, records(2000)).lessons
    weld, paint, _ = ((e.low, e.likely, e.high) for e in lesson.estimates)
    assert weld == pytest.approx(1.5 * np.exp(0.3 * np.array([-1.28, 0, 1.28])), rel=0.06)
    assert paint == pytest.approx(np.exp(0.1 * np.array([-1.28, 0, 1.28])), rel=0.03)
    check = lesson.check
    assert np.array(check.under) / 2000 == pytest.approx([0.1, 0.5, 0.9], abs=0.02)
    assert check.by_project and check.loss < 0.75 * check.pooled_loss and lesson.correlation < 0.03
    changed = taught(WORK, [lesson])
    assert read_project(project_files(changed, "job")).tasks[0].estimate.high == pytest.approx(
        weld[2]
    )


def test_overruns_that_a_project_shares_give_a_correlation():
    """A shared variance of 0.05 beside an own of 0.05 on average gives a half."""
    assert learned(WORK, records(2000, 0.05**0.5)).lessons[0].correlation == pytest.approx(
        0.5, abs=0.15
    )


def test_a_short_history_gets_a_statement_and_no_model():
    for text, words in (
        (records(29), "three-point estimates"),
        ("schedule,id,start\n1,A,4\n1,B,0\n", "own plan"),
        ("resource,day,planned units,actual units\ncrane,1,1,0\ncrane,2,1,1\n", "takes 3"),
    ):
        findings = learned(lifts(), text)
        assert findings.lessons == () and words in findings.remarks[0]


def test_the_real_tracking_sheet_is_learned_from(data):
    files = files_at(data / "plans/spreadsheet/project_data_input_sheet.xlsx")
    plan = solved(work := read_project(files)).schedule
    with pytest.raises(InputError, match="--sheet"):
        learn(work, plan, files)
    (lesson,) = of_kind(Durations, learn(work, plan, files, "TP7"))
    assert lesson.records > 40 and "held-out rows" in evidence(lesson)


def test_outages_are_counted():
    """Eight days up and two down, ten times over."""
    rows = "".join(f"Crane,{day},1,{int(day % 10 < 8)}\n" for day in range(100))
    (lesson,) = learned(lifts(), "Resource,Day,Planned units,Actual units\n" + rows).lessons
    assert (lesson.outage.every, lesson.outage.lasts, lesson.spells) == (8, 2, 10)
    assert taught(lifts(), [lesson]).resources[0].outage == lesson.outage


@pytest.mark.parametrize(("kind", "lag"), [(LinkType.FS, 0), (LinkType.FS, 3), (LinkType.SS, 5)])
def test_an_unstated_link_and_a_true_capacity_are_found(kind, lag):
    rows = [
        ("A", 6, "", {}),
        ("B", 9, "A E", {}),
        ("C", 7, "", {}),
        ("D", 8, "C", {}),
        ("E", 6, "", {}),
    ]
    work = project(*rows, *((f"L{k}", 4 + k, "", {"crane": 1}) for k in range(5)), crane=4)
    link = Link(1, 3, kind, lag)
    truth = replace(work.with_more({0: -2}), links=(*work.links, link))
    findings = learned(work, example_schedules(truth, 20, np.random.default_rng(0)))
    assert [each.link for each in of_kind(Precedence, findings) if not each.shared] == [link]
    assert [each.peak for each in of_kind(Capacity, findings)] == [2]
    accepted = taught(work, [findings.lessons[1], of_kind(Precedence, findings)[0]])
    assert (accepted.links, accepted.resources) == (truth.links, truth.resources)


def test_a_plan_keeps_the_planners_order_where_that_costs_nothing():
    """Any order of three lifts takes 9 days. The planner always lifts C, A and then B."""
    work = project(*((name, 3, "", {"crane": 1}) for name in "ABC"), crane=1)
    text = "schedule,id,start\n1,C,0\n1,A,2\n1,B,7\n2,C,10\n2,A,14\n2,B,16\n"
    (habits,) = learned(work, text).lessons
    assert habits.agreement == 1 > habits.solver_agreement
    assert replan(taught(work, [habits]), Budget(iterations=200)).starts == (3, 6, 0)


def test_habits_hold_modes_and_crews_and_read_dates():
    work = tables(
        "id,duration_days,skills,mode\n1,2,x,1\n1,2,anyone,2\n2,1,x,\n",
        "worker,skills\nA,x\nB,x\n",
        start="2027-03-01",
    )
    rows = "".join(f"{m},1,2026-0{m}-10,2,B\n{m},2,2026-0{m}-03,1,B\n" for m in (2, 3))
    (habits,) = learned(work, "schedule,id,start,mode,workers\n" + rows).lessons
    tasks = taught(work, [habits]).tasks
    assert [(t.planned, t.planned_mode, t.planned_crew) for t in tasks] == [
        (480, 1, (1,)),
        (0, 0, (1,)),
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_samples_generated_history_can_be_accepted_whole(name):
    plan = solved(work := SAMPLES[name].make()).schedule
    lessons = learn(work, plan, sample_history(work)).lessons
    assert {Durations, Outages, Habits} <= set(map(type, lessons))
    assert len(lessons_table(work, lessons)["Evidence"]) == len(lessons)
    assert solved(taught(with_plan(work, plan), lessons)).answered


@settings(max_examples=150)
@given(
    st.integers(0, 2),
    st.integers(0, 10**6),
    st.sampled_from([*'0-,\n"x.', "", "1e99", "2027-03-01", "\0"]),
)
def test_a_damaged_history_gives_lessons_or_a_message(which, place, junk):
    text = list(sample_history(lifts()).values())[which].decode()
    place %= len(text)
    try:
        lessons_table(lifts(), learned(lifts(), text[:place] + junk + text[place + 1 :]).lessons)
    except InputError as error:
        assert "history.csv" in str(error)


@pytest.mark.parametrize(
    ("when", "days"),
    [
        (lambda k: date(2026, 1, 1) + timedelta(k), 1),
        (lambda k: 46023 + k, 1),
        (lambda k: 46023 + 7 * k, 5),
    ],
)
def test_a_dated_record_stands_for_working_days(when, days):
    """A spreadsheet may save its dates as numbers. The project counts hours, eight a day."""
    work = tables("id,duration_h,resources\n1,4,crane\n", "name,capacity\ncrane,1\n")
    rows = "".join(f"crane,{when(k)},1,{int(k % 10 < 8)}\n" for k in range(40))
    (lesson,) = learned(work, "resource,date,planned units,actual units\n" + rows).lessons
    assert (lesson.outage.every, lesson.outage.lasts) == (64 * days, 16 * days)
