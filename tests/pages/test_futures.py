"""Risk, dispatch, history and the network's view, driven in Chromium."""

from playwright.sync_api import expect

from benchmarks.browser import GANTT
from core.scheduling.writer import project_files
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.worker import execute
from tests.pages.test_real_plans import pick, type_in
from tests.projects import lifts
from tests.running import download, open_view


def test_a_planner_goes_from_the_chance_of_a_date_to_a_replay_and_a_promise(page, tmp_path):
    execute(run := start_solve(project_files(lifts(), "lifts"), SolveSettings()))
    page.goto(f"/schedule?run={run.id}&view=Risk")
    expect(page.get_by_text("The chance to end by day 7, as planned, is").last).to_be_visible()
    type_in(page, page.get_by_role("textbox", name="The chance to end by"), "10")
    expect(page.get_by_text("The chance to end by day 10 is 100%: at least 99.9%")).to_be_visible()
    assert "critical_share" in download(page, "Table (CSV)", tmp_path).read_text()
    open_view(page, "Dispatch")
    expect(page.get_by_text("Task B starts because it gives the earlier finish")).to_be_visible()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_role("cell", name="Perfect information")).to_be_visible()
    pick(page, "Why not", "task C")
    expect(page.get_by_text("Task C still waits for task B.")).to_be_visible()
    open_view(page, "Risk")
    type_in(page, page.get_by_role("textbox", name="The chance to end by"), "9")
    expect(page.get_by_text("The chance to end by day 9 is")).to_be_visible()
    page.get_by_role("button", name="Solve for that date").click()
    expect(page.get_by_text("The plan meets day 9 with a chance of 90%")).to_be_visible()


def test_the_networks_view_stands_beside_the_reasons_and_history_can_be_accepted(page):
    execute(run := start_solve(project_files(lifts(), "lifts"), SolveSettings()))
    page.goto(f"/schedule?run={run.id}&task=A")
    page.get_by_text("The network's view").click()
    expect(page.get_by_text("Deleting that edge moves the task's time")).to_be_visible()
    expect(page.get_by_text("Why the network ranks it there (SHAP)")).to_be_visible()
    expect(page.get_by_text("The driving chain")).to_be_visible()
    expect(page.locator(GANTT, has_text="Selected").first).to_be_visible()
    open_view(page, "History")
    expect(page.get_by_text("Of held-out")).to_be_visible()
    page.get_by_text("Accept", exact=True).first.click()
    page.get_by_role("button", name="Solve with those").click()
    expect(page.get_by_text("what if durations vary as in the records")).to_be_visible()
    open_view(page, "Risk")
    expect(page.get_by_text("3 of 3 tasks vary as their estimates say")).to_be_visible()
