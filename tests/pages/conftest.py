import os

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, chromium_path, served

expect.set_options(timeout=180_000)


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with chromium(maps=False) as opened:
        yield opened


@pytest.fixture
def page(browser, home):
    """A page on a server that has had no request yet. It may load nothing from elsewhere."""
    with served(home) as (address, _):
        size = {"width": 1500, "height": 1200}
        with browser.new_context(base_url=address, viewport=size) as context:
            requests = []
            context.on("request", lambda request: requests.append(request.url))
            context.set_default_timeout(180_000)
            opened = context.new_page()
            yield opened
            expect(opened.get_by_test_id("stException")).to_have_count(0)
        assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []
