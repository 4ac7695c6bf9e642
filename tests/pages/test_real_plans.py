"""Planners' own files and what-if, driven in Chromium."""

import re

from playwright.sync_api import expect

from benchmarks.browser import GANTT
from runs.scheduling.settings import SolveSettings
from runs.scheduling.starting import start_solve
from runs.worker import execute
from tests.core.scheduling.test_readers import workbook
from tests.pages.test_browser import upload
from tests.running import quick_run


def pick(page, label, option):
    page.get_by_role("combobox", name=re.compile(f"{label}$")).click()
    page.get_by_role("option", name=option, exact=True).click()


def type_in(page, box, text):
    box.fill(text)
    page.keyboard.press("Enter")


def test_a_primavera_file_is_levelled_searched_asked_about_and_taken_back(page, data):
    page.goto("/schedule")
    page.locator("input[type=file]").first.set_input_files(
        data / "plans/primavera/five_houses_levelled.xer"
    )
    expect(page.get_by_text("after 210 days of working time")).to_be_visible()
    page.get_by_role("button", name="Solve", exact=True).click()
    expect(page.get_by_text("The file's own dates end 111 days later")).to_be_visible()
    type_in(page, page.get_by_role("textbox", name="Search"), "masonry")
    expect(page.get_by_text("5 tasks found.")).to_be_visible()
    page.get_by_text("Work breakdown", exact=True).click()
    expect(page.locator(GANTT, has_text="House 3").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="MS Project (XML)").click()
    assert "<Name>Masonry</Name>" in download.value.path().read_text()
    page.get_by_text("Why not otherwise?").click()
    page.get_by_role("textbox", name="Start it on").fill("2023-08-01")
    page.get_by_role("button", name="Solve it so").click()
    expect(page.get_by_text("The plan is impossible")).to_be_visible()
    expect(page.get_by_text("The set is minimal")).to_be_visible()
    page.get_by_role("button", name="Back to the plan before").click()
    expect(page.get_by_text("no shorter one exists")).to_be_visible()


def test_a_planners_workbook_is_mapped_and_asked_for_its_capacities(page):
    rows = [
        ["Ref", "Name", "Est. time", "Resources"],
        [1, "Dig", "2d", "crew[3]"],
        [2, "Pour", "4h", "crew[2]"],
    ]
    page.goto("/schedule")
    upload(page, {"mine.xlsx": workbook(Jobs=rows)})
    expect(page.get_by_role("alert")).to_contain_text("No row has the headings")
    pick(page, "Tasks are in", "Jobs")
    pick(page, "Id", "Ref")
    pick(page, "Duration", "Est. time")
    expect(page.get_by_role("cell", name="crew[3]")).to_be_visible()
    type_in(page, page.get_by_placeholder("At least 3"), "4")
    expect(page.get_by_text("these 2 tasks take 16 hours, but that overloads")).to_be_visible()
    page.get_by_role("button", name="Solve", exact=True).click()
    expect(page.get_by_text("The plan takes 20 hours")).to_be_visible()
    expect(page.get_by_role("button", name="Your workbook, with dates")).to_be_visible()


def test_a_capacity_is_edited_and_both_plans_stand_side_by_side(page):
    execute(run := quick_run())
    page.goto(f"/schedule?run={run.id}")
    expect(page.get_by_text("the critical path takes")).to_be_visible()
    page.get_by_text("Change tasks, links").click()
    page.get_by_role("tab", name="Resources").click()
    grid = page.get_by_role("tabpanel").filter(visible=True).get_by_test_id("data-grid-canvas")
    expect(grid.locator("td").first).to_be_attached()
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] / 4, box["y"] + 52, delay=100)
    type_in(page, page.locator(".gdg-input"), "2")
    expect(grid.locator("td").nth(1)).to_have_text("2")
    page.wait_for_timeout(500)  # the table sends its edits after a pause
    page.get_by_role("button", name="Solve from this plan").click()
    expect(page.get_by_text("what if crane has capacity 2")).to_be_visible()
    expect(page.get_by_text("The new plan is 1 day shorter")).to_be_visible()
    expect(page.locator("[class*='compare-'] .js-plotly-plot")).to_have_count(2)


def test_the_boeing_is_explained_by_worker(page, data):
    path = data / "large/aircraft_b737/B737NG600-1454.json"
    execute(run := start_solve({path.name: path.read_bytes()}, SolveSettings(seconds=600)))
    page.goto(f"/schedule?run={run.id}")
    expect(
        page.get_by_text("The plan takes 973 periods, and no shorter one exists.")
    ).to_be_visible()
    expect(page.get_by_text("Why these workers")).to_be_visible()
    page.get_by_text("Workers", exact=True).click()
    expect(page.locator(GANTT, has_text="Technician 7, 100% busy").first).to_be_visible()
