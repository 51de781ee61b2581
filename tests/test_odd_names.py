"""File names and types that are not UTF-8 stop no command and no DataFrame."""

import io
import json
import sys

import pandas as pd
import pytest

import spanmend
from connector.cli import build_app
from tests.support import ROOT, run, write_conll

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
OLD, NEW = "old\udce9", "new\udce9"
STYLES = ["--json", *(f"--format {style}" for style in ("table", "json", "csv", "markdown", "latex"))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sample, with a stray byte in the names of its files and of two types, which differ in nothing else."""
    folder = tmp_path_factory.mktemp("odd")
    for name, source in ((OLD, "connector/sample"), (NEW, "tests/detect/sample-corrected")):
        (folder / name).mkdir()
        for path in (ROOT / source).glob("*.conll"):
            data = path.read_bytes().replace(b"-GPE", b"-GP\xc9").replace(b"-DATE", b"-GP\xc8")
            (folder / name / f"{path.stem}\udce9.conll").write_bytes(data)
    return folder


@pytest.fixture(params=["pyarrow", "python"])
def either_storage(request):
    with pd.option_context("mode.string_storage", request.param):
        yield


@pytest.fixture
def printed(folder, monkeypatch):
    """Runs a command in this process, where the choice of pandas' strings holds."""

    def run_here(line):
        monkeypatch.chdir(folder)
        output = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True)  # as `main` sets it
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", output)
            build_app()([*line.split(), "--encoding", "utf-8"], standalone_mode=False)
        return output.buffer.getvalue().decode("utf-8")

    return run_here


@pytest.mark.parametrize(
    "line",
    [
        *(f"{command} {OLD} {style}" for command in ("check", "scan", "hardeval") for style in ("", "--json")),
        *(f"mentions {OLD} {style}" for style in ("", "--json", "--csv", "--surprising")),
        *(f"{command} {OLD} {NEW} {style}" for command in ("stats", "score") for style in STYLES),
        *(f"impact {OLD} {NEW} --seeds 1 --jobs 1 --by file {style}" for style in STYLES),
        f"report {OLD} {NEW} --output page\udce9.html",
        f"simulate {OLD} --truth {NEW} --json --log log\udce9",
    ],
    ids=ascii,
)
def test_every_command_prints_its_result(printed, either_storage, line):
    lines = printed(line).splitlines()
    assert lines
    if "json" in line:
        assert all(json.loads(one) for one in lines)


def test_a_patch_keeps_the_bytes(printed, folder):
    printed(f"patch make {OLD} {NEW} --output fixes")
    printed(f"patch apply {OLD} fixes --output patched")
    patched, wanted = (
        {path.name: path.read_bytes() for path in (folder / name).iterdir()} for name in ("patched", NEW)
    )
    assert patched == wanted


def test_frames_spell_the_bytes_out_and_can_be_saved(folder, either_storage):
    old, new = (spanmend.read_corpus([folder / name], spanmend.ReadOptions(encoding="utf-8")) for name in (OLD, NEW))
    comparison = spanmend.compare(old, new)
    types = {r"GP\udcc8", r"GP\udcc9"}
    assert types <= set(spanmend.mention_table(old)["type"])
    assert types <= set(comparison.types()["type"]) & set(comparison.frame()["type"])
    assert types <= set(spanmend.score(old, new).frame()["name"])
    assert r"train\udce9.conll" in comparison.statistics().columns
    assert (
        rb"train\udce9.conll"
        in spanmend.candidate_table(old, spanmend.ReviewQueue.scan(old).best(50)).to_csv().encode()
    )


def test_json_stays_json_on_a_terminal_that_is_not_utf8(tmp_path):
    path = write_conll(tmp_path / "c.conll", "[Zoë 😀]PER won")
    listed = run("mentions", path, "--json", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert json.loads(listed)[0]["mention"] == "Zoë 😀"
