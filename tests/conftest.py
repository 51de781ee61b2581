import fcntl
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

import pytest
from hypothesis import settings
from platformdirs import user_cache_path

from tests.environment import forget_own_settings
from tests.support import QUIET_BROWSER, find_chromium

forget_own_settings()  # on import, so before any test module or fixture

pytest_plugins = ["tests.studio_support"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def without_leftover_mirrors():
    """Mirrors of the tests' projects would stay in the user's cache. The server's template there is worth keeping."""
    folder = user_cache_path("spanmend") / "projects"
    before = set(folder.glob("*"))
    with (Path(gettempdir()) / f"spanmend-tests-{os.getuid()}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield
        with suppress(BlockingIOError):  # another run of tests is at work, and will tidy up
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for mirror in set(folder.glob("*")) - before:
                shutil.rmtree(mirror, ignore_errors=True)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = find_chromium() or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("no Chromium: install it, or run `playwright install chromium`")
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session", autouse=True)
def with_ctrl_c():
    """A shell's background job ignores Ctrl-C, and so would each program that the tests start and then interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
