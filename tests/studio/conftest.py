import sys
from pathlib import Path

import pytest

from connector.embedded import EmbeddedServer
from tests.oldest.launching import stock_server
from tests.studio.reviewing import Desk, Reviewer


@pytest.fixture(autouse=True)
def without_leftover_pages(request):
    """A page at the end of a stream keeps asking for a task, and would slow every later test."""
    browser = request.getfixturevalue("browser") if "browser" in request.fixturenames else None
    before = list(browser.contexts) if browser else []
    yield
    for context in browser.contexts if browser else ():
        if context not in before:
            context.close()


@pytest.fixture
def desk(tmp_path, studio):
    return Desk(tmp_path, studio)


@pytest.fixture(scope="session")
def reviewers(studio):
    return [Reviewer(studio) for _ in range(3)]


@pytest.fixture
def reviewer(reviewers):
    return reviewers[0]


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    """A plain `label-studio start`, without our server's additions."""
    with stock_server(tmp_path_factory.mktemp("stock"), Path(sys.executable).with_name("label-studio")) as server:
        yield server


@pytest.fixture(scope="session")
def fragile(tmp_path_factory):
    """A server whose database a test may change or restore, with the reviewers .ada and .bob."""
    with EmbeddedServer(tmp_path_factory.mktemp("fragile")) as server:
        server.wait()
        server.ada, server.bob = Reviewer(server), Reviewer(server)
        yield server


@pytest.fixture(scope="session")
def quiet(tmp_path_factory):
    """A server with one .reviewer. A review opens more tasks for each account, and `studio` gathers many of those."""
    with EmbeddedServer(tmp_path_factory.mktemp("quiet")) as server:
        server.wait()
        server.reviewer = Reviewer(server)
        yield server
