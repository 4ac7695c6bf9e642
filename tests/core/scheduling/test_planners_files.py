"""The files that planners have, and those that they take back."""

import importlib.util
import io
import json
import shutil
import subprocess
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import openpyxl
import psplib
import pytest

from core.budget import Budget
from core.errors import InputError
from core.scheduling.checker import violations
from core.scheduling.msproject_writer import losses, write_msproject
from core.scheduling.parts import Kind, Link, LinkType, Need
from core.scheduling.readers import files_at, read_project
from core.scheduling.readers.choices import Choices, MissingCapacities
from core.scheduling.readers.primavera import projects_in
from core.scheduling.result import as_planned
from core.scheduling.samples import SAMPLES
from core.scheduling.solve import solve
from core.scheduling.writer import project_files, setup_columns, with_plan
from core.text import as_text
from core.workbooks import write_sheets
from explain.scheduling.exports import plan_table
from explain.scheduling.lists import work_lists
from explain.scheduling.own_workbook import with_dates
from explain.scheduling.plan import Plan
from tests.core.scheduling.test_readers import workbook
from tests.real_plans import drawn, tables

HOUSES = "plans/primavera/five_houses_levelled.xer"
SHEET = "plans/spreadsheet/project_data_input_sheet.xlsx"
needs_mpxj = pytest.mark.skipif(
    not (shutil.which("java") and importlib.util.find_spec("mpxj")), reason="needs Java and mpxj"
)


def solved(project):
    return solve(project, Budget(iterations=3000), method="search")


def unlimited(project):
    return project.with_more(dict.fromkeys(range(len(project.resources)), 10**9))


def msproject(tasks, more=""):
    text = (
        f"<Project><StartDate>2027-03-01T08:00:00</StartDate>{more}<Tasks>{tasks}</Tasks></Project>"
    )
    return read_project({"plan.xml": text.encode()})


def row(number, hours=8, more="", level=1):
    return (
        f"<Task><UID>{number}</UID><ID>{number}</ID><OutlineLevel>{level}</OutlineLevel>"
        f"<Duration>PT{hours}H0M0S</Duration>{more}</Task>"
    )


def test_every_planners_file_solves_and_reads_back_from_each_export(data):
    paths = [
        p
        for p in sorted(data.glob("plans/*/*"))
        if not p.name.endswith(("resources.csv", "projects.csv"))
    ]
    assert len(paths) == 20
    for path in paths:
        if "C2012-02" in path.name:
            with pytest.raises(InputError, match=r"for Stukadoor is 1, but its capacity is 0\.4"):
                read_project(files_at(path))
            continue
        project = read_project(files_at(path))
        result = solved(project)
        assert project.start and result.answered, path
        book = write_sheets({"tasks": plan_table(project, result)} | setup_columns(project))
        again = read_project({"plan.xlsx": book})
        assert replace(again, name=project.name, notes=project.notes) == with_plan(
            project, result.schedule
        ), path
        back = read_project(
            {"plan.xml": write_msproject(project, result.schedule, date(2027, 1, 1))}
        )
        assert back.when(solved(back).makespan, True) == project.when(result.makespan, True), path


def test_without_resources_the_five_houses_match_their_early_dates(data):
    project = unlimited(read_project(files_at(data / HOUSES)))
    plan = Plan.of(project, solve(project, Budget(), method="rule"))
    lines = [line.split("\t") for line in as_text((data / HOUSES).read_bytes()).splitlines()]
    header = next(line for line in lines if "early_start_date" in line)
    rows = [dict(zip(header, line, strict=True)) for line in lines if len(line) == len(header)][1:]
    assert project.time.text(plan.makespan) == "210 days"
    for key, finish in (("early_start_date", False), ("early_end_date", True)):
        assert plan.dates(finish) == [datetime.fromisoformat(row[key]) for row in rows]


def test_the_five_houses_beat_their_levelled_dates_which_pass_the_checker(data):
    project = read_project(files_at(data / HOUSES))
    theirs = as_planned(project).starts
    assert (violations(project, theirs), project.time.text(project.makespan(theirs))) == (
        [],
        "376 days",
    )
    assert solved(project).makespan < project.makespan(theirs)
    assert "As in P6, these resources were not levelled: Weekly Expenses." in project.notes


def test_one_of_several_projects_can_be_picked_with_its_progress(data):
    files = files_at(data / "plans/primavera/ozbuild_workshops.xer")
    assert len(projects_in(as_text(*files.values()))) == 12
    project = read_project(files, Choices(project="OZB-14"))
    plan, task = Plan.of(project, solved(project)), project.position("OZ1040")
    assert (project.when(project.status), plan.when(task)) == (
        "Mon 23 Dec 2024 08:00",
        "Tue 24 Dec 2024 12:00",
    )
    assert plan.when(task, True) == "Thu 9 Jan 2025 12:00"  # as P6 has it, after the holidays


@pytest.mark.parametrize("name", ["residential_construction", "mpxj_relations", "mpxj_sample"])
def test_without_resources_ms_projects_own_dates_come_out(data, name):
    project = unlimited(read_project(files_at(data / f"plans/msproject/{name}.xml")))
    assert project.earliest[0].tolist() == [task.planned for task in project.tasks]


def test_the_spreadsheet_has_summaries_a_calendar_and_progress(data):
    project = read_project(files := files_at(data / SHEET))
    task = project.tasks[project.position("6")]
    assert (len(project.tasks), task.group) == (49, ("PROJECT CLAEYS-VERHELST", "preparation"))
    assert (project.time.text(task.duration), task.demands[0].amount) == ("30 days", 4)
    assert project.when(project.earliest[0, project.position("6")]) == "Mon 30 Oct 2006 08:00"
    assert any("These sheets were not used: Project Control" in note for note in project.notes)
    tracked = read_project(files, Choices(progress="TP2"))
    assert sum(task.finished is not None for task in tracked.tasks) == 6
    assert tracked.when(tracked.status, True) == "Thu 8 Feb 2007 17:00"


def test_the_users_workbook_gets_the_dates_beside_its_tasks(data):
    project = read_project(files := files_at(data / SHEET))
    content = with_dates(files, Choices(), Plan.of(project, solved(project)))
    book = openpyxl.load_workbook(io.BytesIO(content))
    header, *rows = list(book["Baseline Schedule"].values)[1:]
    permit = dict(zip(header, rows[2], strict=True))
    assert (permit["Name"], permit["Levelled finish"]) == (
        "building permit",
        datetime(2006, 7, 7, 17),
    )
    assert len(book.sheetnames) == 11


@pytest.mark.parametrize("seed", range(80))
def test_any_project_reads_back_from_its_tables(seed):
    project = drawn(seed)
    again = read_project(project_files(project, "drawn"))
    assert (again.modes, again.arcs, again.limits) == (project.modes, project.arcs, project.limits)
    assert (again.resources, again.workers, again.status) == (
        project.resources,
        project.workers,
        project.status,
    )


def test_odd_names_stay_text_in_every_export():
    project = tables(
        'id,name,duration,resources,skills,predecessors\n=A,"=HYPERLINK(""x"")",1,"""a;b""",""""'
        '=x:1""",\n"B,1",<b>&,2,,,=ASS+1\n'.replace('""""', '"""'),
        '[resources]\nname,capacity\na;b,1\n[workers]\nworker,skills\n=W;1,"""=x:1"""\n',
    )
    result = solved(project)
    sheets = {"tasks": plan_table(project, result)} | setup_columns(project)
    assert replace(read_project({"job.xlsx": write_sheets(sheets)}), notes=()) == with_plan(
        project, result.schedule
    )
    plan = Plan.of(project, result)
    own = with_dates({"job.xlsx": write_sheets(sheets)}, Choices(), plan)
    for content in (write_sheets(sheets), write_sheets(work_lists(plan)), own):
        cells = [
            c for sheet in openpyxl.load_workbook(io.BytesIO(content)) for r in sheet for c in r
        ]
        assert {c.data_type for c in cells if str(c.value).startswith("=")} == {"s"}
    back = read_project({"a.xml": write_msproject(project, result.schedule, date(2027, 1, 1))})
    assert [task.name for task in back.tasks] == ['=HYPERLINK("x")', "<b>&"]


def test_the_list_by_shift_cuts_a_task_at_night():
    project = tables("id,duration\nA,12h\n", start="2027-03-05")
    shifts = work_lists(Plan(project, [0]))["By shift"]
    assert list(zip(shifts["From"], shifts["To"], strict=True)) == [
        (datetime(2027, 3, 5, 8), datetime(2027, 3, 5, 17)),
        (datetime(2027, 3, 8, 8), datetime(2027, 3, 8, 12)),
    ]


@needs_mpxj
def test_mpxj_reads_our_xml_with_the_levelled_dates(tmp_path):
    project = SAMPLES["hangar"].make()
    result = solved(project)
    (tmp_path / "plan.xml").write_bytes(write_msproject(project, result.schedule, date(2027, 1, 1)))
    library = Path(importlib.util.find_spec("mpxj").origin).with_name("lib") / "*"
    command = ["java", "-cp", library, "org.mpxj.sample.MpxjConvert", "plan.xml", "plan.json"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    theirs = {
        t["wbs"]: t for t in json.loads((tmp_path / "plan.json").read_text())["tasks"] if "wbs" in t
    }
    starts = [datetime.fromisoformat(theirs[task.id]["start"]) for task in project.tasks]
    assert starts == Plan.of(project, result).dates(False)
    assert {"maximum lags", "skills and levels", "balances"} <= set(losses(project))


@needs_mpxj
def test_an_mpp_file_goes_through_mpxj(data):
    """MPXJ tells formats apart by content, and writes no .mpp to test with."""
    content = (data / "plans/msproject/vates_improvement.xml").read_bytes()
    assert read_project({"a.mpp": content}).links == read_project({"a.xml": content}).links
    with pytest.raises(InputError, match="damaged"):
        read_project({"a.mpp": b"nothing"})


def test_a_summary_passes_its_links_and_dates_on():
    link = "<PredecessorLink><PredecessorUID>{}</PredecessorUID><Type>1</Type></PredecessorLink>"
    late = "<ConstraintType>4</ConstraintType><ConstraintDate>2027-03-03T08:00:00</ConstraintDate>"
    summary = row(2, more=f"<Summary>1</Summary><Name>Frame</Name>{late}{link.format(1)}")
    project = msproject(
        row(1) + summary + row(3, level=2) + row(4, level=2) + row(5, more=link.format(2))
    )
    assert project.predecessors == [[], [0], [0], [1, 2]]
    assert (project.tasks[1].group, project.when(project.tasks[2].release)) == (
        ("Frame",),
        "Wed 3 Mar 2027 08:00",
    )


def test_an_elapsed_lag_runs_over_the_weekend_and_a_yearly_holiday_is_one_day():
    holiday = (
        "<Exceptions><Exception><TimePeriod><FromDate>2020-03-08T00:00:00</FromDate><ToDate>2040-03-08T23:59:00"
        "</ToDate></TimePeriod><Type>2</Type><Month>2</Month><MonthDay>8</MonthDay></Exception></Exceptions>"
    )
    cure = (
        "<PredecessorLink><PredecessorUID>1</PredecessorUID><LinkLag>28800</LinkLag>"
        "<LagFormat>8</LagFormat></PredecessorLink>"
    )
    calendars = (
        f"<CalendarUID>1</CalendarUID><Calendars><Calendar><UID>1</UID>{holiday}</Calendar>"
        "</Calendars>"
    )
    project = msproject(row(1, hours=40) + row(2, more=cure), calendars)
    assert Plan.of(project, solved(project)).when(1) == "Tue 9 Mar 2027 08:00"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xml",
            '<!DOCTYPE p [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><Project>&b;</Project>',
            "entities",
        ),
        ("a.xml", "<Project><Tasks><Task>", "damaged or cut off"),
        ("a.xml", "<html/>", "not MS Project"),
        ("a.xml", "<Task>" * 50_001, "limit is 50,000"),
        ("a.xer", "ERMHDR\n%T\tTASK\n", "cut off"),
        ("a.json", '{"balanceAF": 1}', "balanceLR: Field required"),
        (
            "a.dzn",
            "nActs = 2; nSkills = 1; nResources = 1; sreq = [|1|];",
            "sreq has 1 values, not 2",
        ),
        (
            "a.def",
            "Tasks: 1\nResources: 1\nResourceID\n1 5 Q1: 0\n===\nTaskID\n1 4 Q1: 0\n",
            "cut off",
        ),
        ("a.sch", "0 1 0 0\n0 1 1 7 [0]\n", "no such task"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read_project({name: content.encode()})


def test_modes_and_time_lags_agree_with_the_psplib_package(data):
    for path in sorted(data.glob("multimode/*/*1_1.mm"))[::5]:
        ours, theirs = read_project(files_at(path)), psplib.parse(path, "psplib")
        kinds = [(r.capacity, r.kind is Kind.RENEWABLE) for r in ours.resources]
        assert kinds == [(r.capacity, r.renewable) for r in theirs.resources]
        for task, other in zip(ours.tasks, theirs.activities, strict=True):
            assert [(m.duration, [d.amount for d in m.demands]) for m in task.modes] == [
                (m.duration, [amount for amount in m.demands if amount]) for m in other.modes
            ]
    for path in sorted(data.glob("timelags/ubo100/*1.sch")):
        activities = enumerate(psplib.parse(path, "rcpsp_max").activities)
        lags = {
            (i, *pair)
            for i, a in activities
            for pair in zip(a.successors, a.delays or [], strict=True)
        }
        assert {(arc.other, arc.task, arc.lag) for arc in read_project(files_at(path)).arcs} == lags


def test_units_mix_and_links_take_lags():
    project = tables('id,duration,predecessors\n11,4h,\n12,2d,\n13,1d 4h,"12FS+2h, 11SS-0,5d"\n')
    assert [project.time.text(task.duration) for task in project.tasks] == [
        "4 hours",
        "16 hours",
        "12 hours",
    ]
    assert project.links == (Link(1, 2, lag=2), Link(0, 2, LinkType.SS, -4))
    assert "A day counts as 8 hours, and a week as 5 days." in project.notes


def test_a_planners_own_columns_are_mapped_and_capacities_asked_for():
    rows = [
        ["Ref", "Job", "Est. time", "After", "Who"],
        [1, "Dig", "2d", None, "crew[3]"],
        [2, "Pour", "4h", 1, "pump"],
    ]
    files = {"mine.xlsx": workbook(Notes=[["Read me"]], Jobs=rows)}
    with pytest.raises(InputError, match="No row has the headings id and duration"):
        read_project(files)
    columns = {
        "id": "Ref",
        "name": "Job",
        "duration": "Est. time",
        "predecessors": "After",
        "resources": "Who",
    }
    with pytest.raises(MissingCapacities) as missing:
        read_project(files, Choices(columns=columns))
    assert missing.value.largest == {"crew": "3", "pump": "1"}
    project = read_project(files, Choices(columns=columns, capacities={"crew": "4", "pump": "1"}))
    assert (project.critical_path, project.resources[0].capacity) == (20, 4)


@pytest.mark.parametrize(
    "day", ["2027-03-15", "15/03/2027", "3/15/27", "15.3.2027", "Mon 15-Mar-27", "March 15, 2027"]
)
def test_dates_are_read_as_people_write_them(day):
    project = tables(
        f'id,duration_days,release,deadline\nA,1,"{day}","{day}"\n', start="2027-03-01"
    )
    assert (project.tasks[0].release, project.tasks[0].deadline) == (10 * 480, 11 * 480)


@pytest.mark.parametrize(
    ("tasks", "setup", "message"),
    [
        ("id,duration_h,release\nA,1,3/4/2027\n", "", "either way round"),
        ("id,duration_h,deadline\nA,1,2027-03-04\n", "", "none says when the project starts"),
        ("id,duration\nA,1h\nB,1d\nC,2\n", "", "has no unit"),
        (
            "id,duration,skills\nA,1,weld[2]\n",
            "[workers]\nworker,skills\nW,weld\n",
            "needs 2 of the workers, but only 1",
        ),
        (
            "id,duration_h\nA,1\n",
            "[calendars]\ncalendar,days,hours\nC,Mon-Fri,8 till 5\n",
            "Write them as 08:00-12:00",
        ),
        (
            "id,duration,actual_start,actual_finish\nA,1,5,4\n",
            "",
            "actual finish of task A is before",
        ),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tasks, setup, message):
    with pytest.raises(InputError, match=message):
        tables(tasks, setup)


def test_work_without_a_calendar_gets_a_mode_for_each_shift_and_a_zone_counts_heads():
    project = SAMPLES["hangar"].make()
    task = project.tasks[project.position("C1")]
    assert [(m.name, m.needs, m.demands[0].amount) for m in task.modes] == [
        (shift, (Need(count=2),), 2) for shift in ("Early", "Late")
    ]


def test_columns_that_only_inform_do_not_stop_a_plain_table():
    """Every task has the usual priority, and the dates have no start to count from."""
    tasks = "id,duration,priority,due,start,workers\nA,2,500,2027-03-04,3/4/2027,3\nB,1,500,,,\n"
    project = tables(tasks + "C,1,urgent,,,\n")
    assert solve(project, Budget(iterations=10)).objective == "end"
    assert "These columns were not used: due, workers." in project.notes


def test_a_spreadsheets_number_for_a_date_is_no_working_time():
    with pytest.raises(InputError, match="46471, a spreadsheet's number for a date"):
        tables("id,duration_h,deadline\nA,1,46471\n", start="2027-03-01")


def test_a_calendar_is_one_however_its_name_is_spelled():
    setup = "[calendars]\ncalendar,days,hours\nDay,Mon,8-12\nDAY.,Tue,8-12\n"
    [calendar] = tables("id,duration_h\nA,1\n", setup, start="2027-03-01").calendars
    assert calendar.week_minutes == 480
