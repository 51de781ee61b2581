"""The main job from a freshly built wheel, in a clean environment and an empty folder."""

import subprocess
import sys

import pytest

from connector.embedded import running_server
from tests.studio import reviewing
from tests.studio.reviewing import Desk, LiveReview, Reviewer
from tests.support import ROOT


@pytest.mark.install
def test_a_plain_install_runs_the_main_job(tmp_path, monkeypatch):
    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=tmp_path, check=True)

    uv("build", "--wheel", "--out-dir", "wheel", ROOT)
    (wheel,) = (tmp_path / "wheel").glob("*.whl")
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    pins = ("--overrides", ROOT / "overrides.txt", "--constraints", ROOT / "constraints.txt")
    uv("tool", "install", "--python", sys.executable, *pins, wheel)
    monkeypatch.setattr(reviewing, "PROGRAM", (tmp_path / "bin/spanmend",))
    (empty := tmp_path / "empty").mkdir()
    with LiveReview(Desk(empty), "demo") as live:
        reviewer = Reviewer(running_server(empty / "demo/.spanmend/server"))
        task = reviewer.next(Desk(empty / "demo").project())
        reviewer.answer(task, "accept")
    assert "1 verdict saved, 12 sentences corrected" in live.err.read_text()  # the slipped section comes first
    for command in (["status"], ["report"], ["stats"]):
        subprocess.run([*reviewing.PROGRAM, *command], cwd=empty / "demo", check=True)
