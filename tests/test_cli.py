"""The program as a whole: settings, errors, and what starting it costs."""

import json
import select
import socket
import subprocess
import sys

import pytest

from tests.support import run, write_conll


@pytest.fixture
def folder(tmp_path):
    write_conll(tmp_path / "c.conll", "[the US]GPE won", "[Ada 's]PERSON cat", "see [Peru ,]GPE then")
    return tmp_path


def detectors(folder, *flags, **env):
    lines = run("scan", "c.conll", "--json", *flags, cwd=folder, env=env).stdout.splitlines()
    return {finding["detector"] for line in lines for finding in json.loads(line)["findings"]}


def test_flags_beat_the_environment_which_beats_the_file(folder):
    (folder / "spanmend.toml").write_text('detector = "determiner"\nprofile = "ontonotes"\n', "utf-8-sig")
    assert detectors(folder) == {"determiner"}
    assert detectors(folder, SPANMEND_DETECTOR="possessive") == {"possessive"}
    assert detectors(folder, "--detector", "punctuation", SPANMEND_DETECTOR="possessive") == {"punctuation"}


def test_a_switch_can_be_set_off_in_the_file(folder):
    for written, is_json in (("true", True), ("false", False)):
        (folder / "spanmend.toml").write_text(f"json = {written}\n")
        assert run("check", "c.conll", cwd=folder).stdout.startswith("{") == is_json


@pytest.mark.parametrize(
    ("settings", "message"),
    [("overlaps = 2", "Did you mean 'overlap'"), ("overlap = ", "line 1"), ("in-place = true", "not a setting")],
)
def test_a_faulty_settings_file_is_named(folder, settings, message):
    (folder / "spanmend.toml").write_text(settings + "\n")
    said = run("check", "c.conll", cwd=folder, status=2).stderr
    assert "spanmend.toml" in said and message in said


def test_a_cloned_file_cannot_choose_who_gets_the_token(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (folder / "spanmend.toml").write_text(f'url = "http://127.0.0.1:{listener.getsockname()[1]}"\n')
        said = run("push", "c.conll", cwd=folder, env={"LABEL_STUDIO_API_KEY": "made-up"}, status=2).stderr
        assert select.select([listener], [], [], 0)[0] == []
    assert "spanmend.toml: 'url'" in said and "give --url or set LABEL_STUDIO_URL" in said


def test_the_files_output_yields_to_in_place(folder):
    (folder / "spanmend.toml").write_text('output = "out"\n')
    run("apply", "c.conll", "--in-place", cwd=folder)
    assert not (folder / "out").exists()
    run("apply", cwd=folder)
    assert (folder / "out/c.conll").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["status"], "no review"),
        (["apply"], "no review"),
        (["apply", "--in-place", "--output", "corrected"], "--output or --in-place, not both"),
        (["push", "c.conll", "--all", "--limit", "0"], "--all or --limit, not both"),
        (["review", "missing.conll"], "no such file"),
        (["push", "c.conll", "--overlap", "0"], "--overlap is 0"),
        (["push", "c.conll", "--policy", "loudest"], "unanimous or majority"),
        (["push", "c.conll", "--url", "localhost:8080"], "http://"),
        (["push", "c.conll", "--url", "http://127.0.0.1:8080"], "LABEL_STUDIO_API_KEY"),
        (["review", "c.conll", "--output", "."], "replace this original"),
        (["pull", "c.conll", "--export", "c.conll"], "not JSON"),
    ],
)
def test_a_mistake_gets_a_line_or_two(folder, arguments, message):
    said = run(*arguments, cwd=folder, env={"LABEL_STUDIO_API_KEY": ""}, status=2).stderr
    assert message in said
    assert len(said.splitlines()) <= 2


def test_starting_imports_nothing_heavy():
    code = "import sys, connector.cli; connector.cli.build_app(); print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "pydantic", "requests", "django", "numba", "torch", "spacy"}
