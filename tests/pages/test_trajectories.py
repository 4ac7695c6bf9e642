"""The trajectory page, driven in Chromium."""

from playwright.sync_api import expect

from tests.running import download, enter, open_view, plan
from tests.tracks import as_csv, weighed

DRAWS_MAPS = True


def test_own_flights_are_learned_predicted_and_tested(page, tmp_path):
    (past := tmp_path / "past.csv").write_bytes(as_csv(weighed(30)))
    page.goto("/trajectory?files=own")
    page.locator("input[type=file]").first.set_input_files(past)
    expect(page.get_by_text("past.csv").first).to_be_visible()
    plan(page, "Learn")
    expect(page.get_by_text("F29 takes route").first).to_be_visible()
    expect(page.get_by_text("It really took route").first).to_be_visible()
    assert download(page, "Predicted points (CSV)", tmp_path).read_text().count("F29") > 100
    enter(page, **{"Landing direction": "**up**"})
    expect(page.get_by_text('"**up**" is not a landing direction').first).to_be_visible()
    open_view(page, "Errors")
    expect(page.get_by_text("The five nearest flights").first).to_be_visible()
