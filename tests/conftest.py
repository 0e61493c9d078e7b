"""Fixtures for the server. Their helpers are in tests/support/."""

import pytest
from django.test import Client

from tests.support.programs import find_program


def signed_in(role):
    from kueueui.models import Account

    client = Client()
    client.force_login(Account.objects.create(name=role, role=role))
    return client


@pytest.fixture
def operator(db):
    """A Django test client, signed in as an operator. Import with `tests.support.work.import_snapshot`."""
    return signed_in("operator")


@pytest.fixture
def viewer(db):
    return signed_in("viewer")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server with real workers, shared by all tests. It has a database of its own."""
    from tests.support.server import Server

    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    mac = "/Applications/*.app/Contents/MacOS"
    names = ("chromium", "chromium-browser", "google-chrome", "Chromium", "Google Chrome")
    path = find_program(*names, package="chromium", also_in=mac)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running in this thread, which Django takes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="session")
def signed_in_state(server, browser):
    with browser.new_context() as context:
        context.request.get(server.printed_link)
        return context.storage_state()


@pytest.fixture
def page(server, browser, signed_in_state):
    """A signed-in Playwright page on `server`. A console error, or a request to another host, fails the test.

    A test that provokes an error on purpose clears `page.faults`.
    """
    options = {"base_url": server.url, "storage_state": signed_in_state, "viewport": {"width": 1360, "height": 900}}
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.faults = faults = []
        own = (f"{server.url}/", "data:", "blob:")
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        context.on("request", lambda request: request.url.startswith(own) or faults.append(f"asked for {request.url}"))
        yield page
    assert not faults
