"""A study on the page, from an upload to its trials, and its place in the queue."""

from playwright.sync_api import expect

from core.scheduling.generator import random_project
from core.scheduling.writer import project_files
from runs.store import listings
from tests.running import download, eventually


def test_a_study_waits_its_turn_is_cancelled_and_resumed(page, tmp_path):
    for name, content in project_files(random_project(30, 3, seed=2), "**mine**").items():
        (tmp_path / name).write_bytes(content)
    page.goto("/study")
    page.get_by_text("My files", exact=True).click()
    page.locator("input[type=file]").set_input_files(sorted(tmp_path.glob("*.csv")))
    expect(page.get_by_test_id("stFileChip")).to_have_count(2)
    for count in (1, 2):
        page.get_by_role("button", name="Run the study").click()
        eventually(lambda count=count: len(listings()) == count)
        page.wait_for_url(f"**run={listings()[0].run.id}")
    expect(page.get_by_text("number 1 in the queue")).to_be_visible()
    page.get_by_role("button", name="Cancel and keep").click()
    listings()[1].run.cancel()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("What each setting does")).to_be_visible()
    expect(page.get_by_role("heading", name="on **mine**")).to_be_visible()
    assert download(page, "Trials (CSV)", tmp_path).read_text().count("confirmation") == 10
