import pytest

from support.gateway import Gateway
from support.tools import missing, tool

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import expect, sync_playwright
    except ModuleNotFoundError:
        missing("playwright")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"), args=[*QUIET, "--disable-component-update"])


@pytest.fixture(scope="module")
def gateway():
    with Gateway(morphemes=True) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Open a gateway's page. Every test also fails on a script error, a blocked resource or a request elsewhere."""
    faults, pages = [], []

    def open_page(gateway, **settings):
        pages.append(page := browser.new_page(**settings))
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on("request", lambda sent: sent.url.startswith(gateway.url + "/") or faults.append(sent.url))
        page.goto(gateway.url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
