import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from workbench.office import Office

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("office"))
    yield office
    office.close()


@pytest.fixture
def office(served):
    yield served
    unused, served.model.replies[:] = list(served.model.replies), []
    assert unused == []


# Not for the whole session: while Playwright runs, no async test can start a loop.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.fail("These tests need `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(office, browser):
    """visit(name, path) is a page in a browser of that person's own. A script's error or a breach of the CSP fails."""
    contexts, faults = [], []

    def note_breach(said):
        # A delivered page that tries to break out is meant to be stopped.
        if "Content Security Policy" in said.text and "/files/" not in said.location["url"]:
            faults.append(said.text)

    def open_page(name, path="/", **options):
        context = browser.new_context(base_url=office.url, **{"locale": "en-GB"} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        if name:
            context.request.post("/sign-in", form={"token": office.tokens[name]}, headers={"X-Deskwork": "1"})
        page = context.new_page()
        page.on("console", note_breach)
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
