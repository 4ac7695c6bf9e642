"""A flight in the air, and the diversion page, driven in Chromium."""

from playwright.sync_api import expect

from runs.flight.jobs import start_plan
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.worker import execute
from tests.running import download, enter, open_view, plan


def test_a_flight_is_followed_and_diverted(page, tmp_path):
    execute(
        run := start_plan(
            PlanSettings(origin="LFPG", destination="LIRF", sample="squall-line"), Sources()
        )
    )
    page.goto(f"/flight?run={run.id}&view=In+flight")
    expect(page.get_by_text("The flight lands at LIRF").first).to_be_visible()
    page.get_by_role("slider").press("PageUp")
    expect(page.get_by_role("slider")).not_to_have_value("0")
    page.get_by_role("button", name="Inject").first.click()
    expect(page.get_by_text("Why not this airport?").first).to_be_visible()
    expect(page.get_by_text("Rejected airports").first).to_be_visible()
    assert "Divert to" in download(page, "Report (HTML)", tmp_path).read_text()
    open_view(page, "Alternates")
    expect(page.get_by_text("The whole route is covered").first).to_be_visible()
    open_view(page, "Policies")
    expect(page.get_by_text("known scenarios that it was made from").first).to_be_visible()
    page.goto("/divert")
    enter(page, Position="**95**,8")
    expect(page.get_by_text('"**95**,8" is not a position').first).to_be_visible()
    enter(page, Position="46.3,8.1")
    expect(page.get_by_text("is not a position")).to_have_count(0)
    plan(page, "Divert")
    expect(page.get_by_text("Divert to LIMC").first).to_be_visible()
