"""The whole app, driven in Chromium."""

import json
import re

from playwright.sync_api import expect

from benchmarks.browser import GANTT, bar_centre
from core.scheduling.writer import project_files
from runs.scheduling.downloads import plan_json
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.store import State, listings
from runs.worker import execute
from tests.projects import lifts
from tests.running import eventually, hard_files, quick_run, tick


def upload(page, files, field=0):
    payloads = [{"name": n, "mimeType": "text/plain", "buffer": c} for n, c in files.items()]
    page.locator("input[type=file]").nth(field).set_input_files(payloads)


def set_seconds(page, seconds):
    page.get_by_role("spinbutton", name="Seconds").fill(str(seconds))
    page.keyboard.press("Enter")


def test_upload_progress_cancel_and_click(page):
    page.goto("/schedule")
    upload(page, hard_files())
    expect(page.get_by_text("these 200 tasks take")).to_be_visible()
    set_seconds(page, 3600)
    page.get_by_role("button", name="Solve").click()
    expect(page.get_by_text("Searching. So far:")).to_be_visible()
    expect(page.get_by_text("Proven lower bound")).to_be_visible()
    page.get_by_role("button", name="Cancel and keep").click()
    expect(page.get_by_text("Cancelled: this is the best plan")).to_be_visible()
    [listing] = listings()
    assert listing.progress.state is State.CANCELLED
    tasks = plan_json(listing.run)["tasks"]
    expect(page.get_by_text("the critical path takes")).to_be_visible()
    task = max(range(40, 100), key=lambda i: tasks[i]["finish"] - tasks[i]["start"])
    page.mouse.click(*bar_centre(page, task))
    sentence = f"Task {task + 1} starts at day {tasks[task]['start']},"
    expect(page.get_by_text(sentence)).to_be_visible()
    expect(page).to_have_url(re.compile(f"task={task + 1}$"))
    page.reload()
    expect(page.get_by_text(sentence)).to_be_visible()


def test_a_cold_deep_link_opens_a_run_and_all_panels_share_one_selection(cold_page):
    page = cold_page
    execute(run := quick_run())
    page.goto(f"/schedule?run={run.id}&task=C")
    expect(page.get_by_text("Task C starts at day 4, when its predecessor task B")).to_be_visible()
    expect(page.get_by_text("the critical path takes 6 days")).to_be_visible()
    page.locator("[class*='-network'] .scatterlayer .point").nth(1).click(force=True)
    expect(page.get_by_text("Task B starts at day 0")).to_be_visible()
    expect(page.locator("[class*='-network'] .textpoint").first).to_have_text("task B")
    page.mouse.click(*bar_centre(page, 0))
    expect(page.get_by_text("when task B frees crane")).to_be_visible()
    saved = {}
    for kind in ("Table (CSV)", "JSON", "HTML"):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).last.click()
        saved[kind] = download.value.path().read_text("utf-8-sig")
    assert "A,,3,,crane[1],4,7,0" in saved["Table (CSV)"]
    assert json.loads(saved["JSON"])["makespan"] == 7
    page.set_content(saved["HTML"])
    expect(page.locator(".js-plotly-plot")).to_have_count(3)


def test_bad_input_gets_one_message_and_loses_nothing(page):
    page.goto("/schedule?run=../x")
    expect(page.get_by_role("alert")).to_contain_text("There is no run")
    set_seconds(page, 7)
    name = "![a](http://localhost/a.png) <b>b</b>"
    upload(page, {"loop.csv": f"id,name,duration,predecessors\n1,{name},1,2\n2,,1,1\n".encode()})
    expect(page.get_by_role("alert")).to_contain_text("cycle")
    page.get_by_role("button", name="Solve").click()
    expect(page.get_by_role("alert")).to_contain_text(f"{name} (1) → task 2")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("loop.csv")
    expect(page.get_by_role("spinbutton", name="Seconds")).to_have_value("7")
    assert listings() == []


def test_a_sample_is_one_click_from_home(page):
    page.goto("/")
    page.get_by_role("button", name="Solve the wing assembly").click()
    expect(page.get_by_text(re.compile("The plan takes [0-9]+ hours"))).to_be_visible()
    expect(page.locator(GANTT, has_text="Rivet left upper skin").first).to_be_visible()


def test_solve_on_an_opened_run_solves_that_project_again(page):
    execute(run := quick_run())
    page.goto(f"/schedule?run={run.id}")
    page.get_by_role("textbox", name="Deadline").fill("6")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Solve").click()
    expect(page.get_by_text("No plan can end by day 6: the work needs at least 7")).to_be_visible()


def test_an_own_plan_is_checked(page):
    page.goto("/schedule")
    upload(page, project_files(lifts(), "lifts"))
    expect(page.get_by_text("these 3 tasks take")).to_be_visible()
    page.get_by_text("Check your own plan").click()
    upload(page, {"mine.csv": b"id,start\nA,6\nB,0\nC,4\n"}, field=1)
    page.get_by_role("button", name="Check and explain").click()
    expect(page.get_by_text("it could start 2 days earlier, at day 4")).to_be_visible()


def test_runs_are_compared_reopened_and_deleted(page):
    execute(quick_run())
    execute(start_solve(project_files(lifts().with_more({0: 1}), "two"), SolveSettings()))
    page.goto("/runs")
    expect(page.locator("canvas td").first).to_be_attached()
    tick(page, 0)
    expect(page.get_by_role("button", name="Open")).to_be_enabled()
    tick(page, 1)
    expect(page.get_by_text("The second plan is 1 day shorter")).to_be_visible()
    tick(page, 1)
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_text("The plan takes 6 days")).to_be_visible()
    page.goto("/runs")
    expect(page.locator("canvas td").first).to_be_attached()
    tick(page, 0)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    eventually(lambda: [each.title for each in listings()] == ["lifts"])
