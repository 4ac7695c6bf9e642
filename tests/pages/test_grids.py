"""The grid page, driven in Chromium."""

from playwright.sync_api import expect

from runs.grids.solving import batch_of
from tests.grids import CORNER
from tests.running import download, open_view, plan


def click_cell(page, row, column):
    place = page.locator("[class*='st-key-canvas'] .js-plotly-plot").evaluate(
        """(chart, [row, column]) => {
            const {xaxis, yaxis} = chart._fullLayout, box = chart.getBoundingClientRect();
            const x = xaxis._offset + xaxis.l2p(column), y = yaxis._offset + yaxis.l2p(row);
            return [box.x + x, box.y + y];
        }""",
        [row, column],
    )
    page.mouse.click(*place, delay=80)


def test_an_own_level_is_solved_explained_raced_and_edited(page, tmp_path):
    (path := tmp_path / "room.xsb").write_text(CORNER)
    page.goto("/grid?files=own")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("room.xsb").first).to_be_visible()
    assert batch_of(plan(page, "Solve").run).attempts[0].outcome.moves == "RRurD"
    expect(page.get_by_text("Why move 1")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Why move 2")).to_be_visible()
    expect(page.get_by_text("Greedy search with attention")).to_be_visible()
    open_view(page, "Race")
    expect(page.get_by_text("is the fastest")).to_be_visible()
    open_view(page, "Estimates")
    expect(
        page.get_by_text("The true distance is 4")
    ).to_be_visible()  # the move is still the second
    assert b"RRurD" in download(page, "Plans (CSV)", tmp_path).read_bytes()
    open_view(page, "Edit")
    expect(page.locator("[class*='st-key-canvas'] .scatterlayer .point").first).to_be_attached()
    click_cell(page, 2, 3)
    expect(page.get_by_role("textbox", name="As text")).to_have_value(
        CORNER[1:].replace("$ ", "$#")
    )
    plan(page, "Solve this level")
    expect(page.get_by_text("Solved with 3 pushes")).to_be_visible()
