"""The page that re-optimises a model, driven in Chromium."""

from playwright.sync_api import expect

from core.reoptimise.power.files import write_system
from tests.power import town
from tests.running import download, open_view, plan


def test_an_own_day_loses_a_unit_and_is_explained(page, tmp_path):
    """Without Peak, Spare gives 20 MW in hour 2, and nothing else can."""
    (path := tmp_path / "town.json").write_bytes(write_system(town()))
    page.goto("/reoptimise?files=own")
    page.locator("input[type=file]").first.set_input_files(path)
    page.get_by_test_id("stMultiSelect").locator("input").fill("Peak")
    page.get_by_role("option", name="Peak").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Out in hours")).to_be_visible()
    seconds = page.get_by_role("spinbutton", name="Seconds")
    seconds.fill("600")
    seconds.press("Enter")
    plan(page, "Re-optimise")
    expect(page.get_by_text("The new plan costs 3,700. That is 500 (16%) more")).to_be_visible()
    expect(page.get_by_text("Spare is switched on in hour 2.")).to_be_visible()
    page.get_by_role("button", name="Solve that").click()
    expect(page.get_by_text("Keeping Spare off in hour 2 leaves no plan")).to_be_visible()
    assert b"Spare,2,1,20.0" in download(page, "Plan (CSV)", tmp_path).read_bytes()
    open_view(page, "Causes")
    expect(page.get_by_text("all has one cause: Outage of Peak")).to_be_visible()
    open_view(page, "Methods")
    expect(page.get_by_text("the best without learning is")).to_be_visible()
