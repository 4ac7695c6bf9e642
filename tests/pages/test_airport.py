"""The airport pages, driven in Chromium."""

import re

from playwright.sync_api import expect

from benchmarks.browser import bar_centre
from runs.airport.jobs import briefing_of, programme_of
from runs.store import State, listings
from tests.running import download, enter, open_view, plan, tick


def test_the_generated_day_from_the_weather_to_one_flight(page, tmp_path):
    page.goto("/")
    page.get_by_role("button", name="Run the day at Newark").click()
    expect(page.get_by_text("With the others planned again")).to_be_visible()
    expect(page.get_by_text("of this day are generated")).to_be_visible()
    day, result = programme_of(first := listings()[0].run)
    flight = int((result.delays[day.likeliest] > 30).argmax())
    page.mouse.click(*bar_centre(page, flight))
    held = f"{day.flights[flight].id} from {day.flights[flight].origin}"
    expect(page.get_by_text(f"{held} is held")).to_be_visible()
    page.reload()
    table = download(page, "Departure times of this scenario (CSV)", tmp_path).read_text()
    assert table.count("\n") == len(day.flights) + 1
    exempted = plan(page, "Exempt this flight and plan again").run
    assert not programme_of(exempted)[1].delays[:, flight].any()
    assert briefing_of(exempted).forecast.study == briefing_of(first).forecast.study  # no new fit
    for tab, said in {
        "Capacity": "One more landing in every hour would lower",
        "Airlines": "Swaps within each airline save",
        "Formulations": "1 exempted",
        "Runways": "The choice flips at",
    }.items():
        open_view(page, tab)
        expect(page.get_by_text(said)).to_be_visible()
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 480, "y": 52}, delay=80)
    page.locator("#portal input").fill("45")
    page.keyboard.press("Enter")
    expect(page.locator("canvas td", has_text="45")).to_be_attached()
    faster = plan(page, "Plan with these rates").run
    assert briefing_of(faster).forecast.rates[0].instrument == 45
    assert programme_of(faster)[1].costs.total < result.costs.total


def test_own_files_a_refusal_a_revision_and_a_comparison(page, tmp_path):
    rows = "".join(f"**X{k}**,BOS,EWR,2026-07-15 15:00,60\n" for k in range(6))
    (schedule := tmp_path / "mine.csv").write_text(f"flight,from,to,arrival,duration\n{rows}")
    page.goto("/airport?files=own")
    page.locator("input[type=file]").first.set_input_files(schedule)
    expect(page.get_by_text("mine.csv")).to_be_visible()
    assert plan(page).progress.state is State.FAILED
    expect(page.get_by_role("alert")).to_contain_text("The capacity is missing")
    enter(page, **{"Hourly rates": "4"})
    assert programme_of(plan(page).run)[1].costs.total == 15
    expect(page.get_by_text("**X5** from BOS is held 75 min")).to_be_visible()
    open_view(page, "Revise")
    for name, text in {"Revise at": "14:20", "New hourly rates": "40"}.items():
        page.get_by_role("textbox", name=name, exact=True).fill(text)
    assert programme_of(plan(page, "Revise").run)[1].costs.total == 5
    page.goto("/runs")
    expect(page.locator("canvas td").first).to_be_attached()
    tick(page, 0)
    expect(page.get_by_role("button", name="Open")).to_be_enabled()
    tick(page, 1)
    expect(page.get_by_text("cost is 15 in the first and 5 in the second")).to_be_visible()


def test_a_choice_model_is_mended_and_fitted(page):
    page.goto("/choice")
    model = page.get_by_role("textbox", name="Model")
    expect(model).to_have_value(re.compile("car_min"))  # it is empty when first drawn
    sound = model.input_value()
    for text, said in (
        ("", "The file is empty"),
        (sound.replace("car_min", "car_mins"), "b_time and car_mins are no columns"),
        (sound, "The nested model fits best"),
    ):
        model.fill(text)
        page.keyboard.press("Control+Enter")
        plan(page, "Fit")
        expect(page.get_by_text(said)).to_be_visible()
