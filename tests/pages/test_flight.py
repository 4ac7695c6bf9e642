"""The flight page, driven in Chromium."""

from playwright.sync_api import expect

from runs.flight.jobs import plan_json, start_plan
from runs.flight.settings import PlanSettings
from runs.flight.sources import Sources
from runs.store import State, listings
from runs.worker import execute
from tests.flights import forecast
from tests.running import download, enter, plan, tick


def test_a_sample_from_the_home_page_with_its_reasons(page, tmp_path):
    page.goto("/")
    page.get_by_role("button", name="Plan EHAM to LGAV").click()
    expect(page.get_by_text("holds only against the generator")).to_be_visible()
    filed = plan_json(listings()[0].run)
    expect(page.get_by_text(f"The plan burns {filed['trip_fuel_kg']:,.0f} kg")).to_be_visible()
    expect(page.get_by_text("The direct route would burn").last).to_be_visible()
    page.get_by_text("Why turn 1?").click()
    expect(page.get_by_text("force the turn at")).to_be_visible()
    page.reload()
    expect(page.get_by_text("force the turn at")).to_be_visible()
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_text("at 14:00Z. Coasts")).to_be_visible()
    page.get_by_text("Why not mine?").click()
    for route, said in (("DCT **X**", 'no waypoint "**X**"'), (filed["route"], "is the plan")):
        page.get_by_role("textbox", name="Your route").fill(route)
        page.get_by_role("button", name="Fly it").click()
        expect(page.get_by_text(said)).to_be_visible()
    assert download(page, "ICAO route", tmp_path).read_text().strip() == filed["route"]


def test_two_flights_side_by_side(page):
    for mass_kg in (60_000, 66_000):
        settings = PlanSettings(origin="LFPG", destination="LIRF", takeoff_mass_kg=mass_kg)
        execute(start_plan(settings, Sources()))
    heavy_kg, light_kg = (plan_json(each.run)["trip_fuel_kg"] for each in listings())
    page.goto("/runs")
    expect(page.locator("canvas td").first).to_be_attached()
    tick(page, 0)
    expect(page.get_by_role("button", name="Open")).to_be_enabled()
    tick(page, 1)
    expect(page.get_by_text(f"the second plan has +{heavy_kg - light_kg:.0f} kg")).to_be_visible()


def test_own_weather_a_refusal_and_a_saved_scenario(page, tmp_path):
    forecast(members=range(4)).to_netcdf(weather := tmp_path / "mine.nc")
    page.goto("/flight")
    enter(page, To="ENGM")
    expect(page.get_by_text("EHAM to ENGM, A320")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(weather)
    expect(page.get_by_role("combobox", name="Weather")).to_have_count(0)
    assert plan(page).progress.state is State.FAILED
    expect(page.get_by_text("mine.nc: The route is outside the data")).to_be_visible()
    enter(page, To="LIRF")
    first = plan(page).run  # the upload is still there
    expect(page.get_by_text("Winds: 4 members of mine.nc")).to_be_visible()
    saved = download(page, "Scenario", tmp_path)
    page.goto("/flight")
    page.get_by_text("Open a scenario").click()
    page.locator("input[type=file]").last.set_input_files(saved)
    expect(page.get_by_text("EHAM to LIRF, A320")).to_be_visible()
    second = plan(page).run
    assert plan_json(second)["fuel_kg"] == plan_json(first)["fuel_kg"]
