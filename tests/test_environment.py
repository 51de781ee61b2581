"""Neither tests nor benchmarks can reach the server that a developer has set up for their own work."""

import os
import subprocess
import sys

from tests.support import ROOT

DEVELOPERS_OWN = {"LABEL_STUDIO_URL": "theirs", "LABEL_STUDIO_API_KEY": "made-up", "SPANMEND_OUTPUT": "theirs"}
PRINT_NAMES = "import os; print(*os.environ)"
PROBE = f"""
import subprocess, sys, pytest

@pytest.fixture(scope="session")
def inherited():
    return subprocess.check_output([sys.executable, "-c", {PRINT_NAMES!r}], text=True)

def test_probe(inherited):
    print(inherited)
"""


def settings_seen(*arguments):
    environment = os.environ | DEVELOPERS_OWN | {"SPANMEND_TEST_PROBE": "1"}
    printed = subprocess.check_output([sys.executable, *arguments], cwd=ROOT, env=environment, text=True)
    return set(printed.split()) & {*DEVELOPERS_OWN, "SPANMEND_TEST_PROBE"}


def test_a_session_fixtures_subprocess_inherits_only_the_tests_variables(tmp_path):
    (tmp_path / "test_probe.py").write_text(PROBE)
    assert settings_seen("-m", "pytest", "-s", "-p", "tests.conftest", tmp_path) == {"SPANMEND_TEST_PROBE"}


def test_so_does_a_benchmark():
    assert settings_seen("-c", f"import benchmarks; {PRINT_NAMES}") == {"SPANMEND_TEST_PROBE"}
