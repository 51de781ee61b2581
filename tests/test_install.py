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
    def python(interpreter, *arguments):
        subprocess.run([interpreter, "-m", *arguments], cwd=tmp_path, check=True)

    python(sys.executable, "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "wheel", ROOT)
    python(sys.executable, "venv", "env")
    (wheel,) = (tmp_path / "wheel").iterdir()
    python(tmp_path / "env/bin/python", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", wheel)
    monkeypatch.setattr(reviewing, "PROGRAM", (tmp_path / "env/bin/spanmend",))
    (empty := tmp_path / "empty").mkdir()
    with LiveReview(Desk(empty), "demo") as live:
        reviewer = Reviewer(running_server(empty / "demo/.spanmend/server"))
        task = reviewer.next(Desk(empty / "demo").project())
        reviewer.answer(task, "accept")
    assert "1 verdict saved, 1 sentence corrected" in live.err.read_text()
    for command in (["status"], ["report"], ["stats"]):
        subprocess.run([*reviewing.PROGRAM, *command], cwd=empty / "demo", check=True)
