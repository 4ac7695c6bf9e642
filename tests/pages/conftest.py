import os
from contextlib import contextmanager

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from benchmarks.browser import chromium, chromium_path, served
from runs.store import listings

expect.set_options(timeout=180_000)
# Without a GPU, the frames of a spinner take time from the work that it waits for.
_NO_ANIMATIONS = """
const still = new CSSStyleSheet();
still.replaceSync("* { animation-duration: 0s !important; transition-duration: 0s !important }");
document.adoptedStyleSheets.push(still);
"""


@pytest.fixture(scope="module")
def browser(request):
    """Maps are slow to draw, so only a module that sets DRAWS_MAPS gets them."""
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with chromium(maps=getattr(request.module, "DRAWS_MAPS", False)) as opened:
        yield opened


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Starting a server and its workers takes longer than most tests, so they share one.

    The lock keeps the tour from taking the cores.
    """
    home = tmp_path_factory.mktemp("home")
    with FileLock(home / "tour" / "lock"), served(home, apart=True) as (address, _):
        yield address, home


@pytest.fixture(autouse=True)
def home(server, monkeypatch):
    monkeypatch.setenv("WHYPLAN_HOME", str(server[1]))
    yield server[1]
    for listing in listings():
        listing.run.delete()


@contextmanager
def _context(browser, address):
    """Pages may load nothing from elsewhere."""
    size, requests = {"width": 1500, "height": 1200}, []
    with browser.new_context(base_url=address, viewport=size, reduced_motion="reduce") as context:
        context.on("request", lambda request: requests.append(request.url))
        context.add_init_script(_NO_ANIMATIONS)
        context.set_default_timeout(180_000)
        yield context
    assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []


@contextmanager
def _page(context):
    with context.new_page() as opened:
        yield opened
        expect(opened.get_by_test_id("stException")).to_have_count(0)


@pytest.fixture(scope="module")
def context(browser, server):
    with _context(browser, server[0]) as opened:
        yield opened


@pytest.fixture
def page(context, home):
    with _page(context) as opened:
        yield opened


@pytest.fixture
def cold_page(browser, home):
    """A page on a server that has had no request yet."""
    with (
        served(home, apart=True) as (address, _),
        _context(browser, address) as own,
        _page(own) as opened,
    ):
        yield opened
