"""A run's title comes from a user's file. On no page and in no download is it anything but text."""

import html
import json
import shutil
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from pages.show import file_name
from runs.store import listings

TITLE = "=1+1 **bold** ![](http://example.org/x) <img src=x onerror=alert(1)> ../$a$ :red[b]"
PAGES = {
    "schedule": "scheduling.page",
    "flight": "flight.page",
    "diversion": "flight.diversion",
    "airport": "airport.page",
    "choice": "airport.choice",
    "trajectory": "trajectories.page",
    "grid": "grids.page",
    "reoptimise": "reoptimise.page",
    "study": "studies.page",
}
_READS_MARKDOWN = "markdown", "caption", "header", "subheader", "title", "button", "expander"


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("*format_1")), ids=lambda p: p.name
)
def test_a_stored_run_s_page_shows_its_title_as_text(stored, home):
    shutil.copytree(stored, home / "runs")
    for listing in listings():
        path = listing.run.folder / "request.json"
        request = json.loads(path.read_text())
        request["content"]["title"] = TITLE
        path.write_text(json.dumps(request))
        module = PAGES[listing.run.request.domain]
        page = AppTest.from_string(f"from pages.{module} import page; page()", default_timeout=60)
        page.query_params["run"] = listing.run.id
        assert not page.run().exception
        shown = " ".join(each.proto.body for each in page.get("html"))
        assert html.escape(TITLE) in shown and "<img" not in shown
        marked = (str(each.proto) for kind in _READS_MARKDOWN for each in page.get(kind))
        assert not any("**bold**" in each for each in marked)


def test_a_download_s_name_leads_nowhere():
    assert file_name(TITLE).replace("-", "").isalnum()
