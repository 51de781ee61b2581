"""What a command receives from `spanmend.toml`, the environment and its flags. No command really runs here."""

import re
from functools import wraps
from pathlib import Path
from typing import Annotated

import pytest
import typer

from connector import cli
from connector.commands.options import DEFAULT_OUTPUT, with_bundles
from spanmend.errors import SpanmendError


@pytest.fixture
def received(tmp_path, monkeypatch):
    """Gives the values that a command line would hand to its command, with the bundles' fields among them."""
    (tmp_path / "clone").mkdir()
    monkeypatch.chdir(tmp_path / "clone")
    seen = {}

    def recording(command):
        @wraps(command)
        def record(**values):
            seen.update(values)
            for bundle in values.keys() & {"reading", "detecting", "ranking", "team", "server"}:
                seen.update(vars(values[bundle]))

        return with_bundles(record)

    def receive(line, file="", *, future_command=None, **variables):
        Path("spanmend.toml").write_text(file)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        app = cli.build_app()
        if future_command:
            app.command("future")(recording(future_command))
        app(line.split(), standalone_mode=False)
        return seen

    monkeypatch.setattr(cli, "with_bundles", recording)
    return receive


@pytest.mark.parametrize(
    "key",
    [
        *("url", "host", "port", "backend-url", "backend_url", "scheduler", "encoder", "project"),
        *("export", "append", "preview", "reviewer", "task", "undo", "other-labels", "in-place"),
    ],
)
def test_the_file_names_no_destination_and_asks_for_no_action(received, key):
    flag = key.replace("_", "-")
    with pytest.raises(SpanmendError, match=f"spanmend.toml: '{flag}' is not a setting that .* give --{flag}"):
        received("status", f"{key} = 1")


def test_a_new_flag_is_not_settable_until_it_is_listed(received):
    def future(limit: int = 0, send_to: Annotated[str, typer.Option()] = ""):
        """One flag is new, and the other shares its name with one that `push` takes from the file."""

    assert received("future", "limit = 5", future_command=future)["limit"] == 0
    with pytest.raises(SpanmendError, match="give --send-to or set SPANMEND_SEND_TO"):
        received("future", "send-to = 'x'", future_command=future)


@pytest.mark.parametrize(
    ("key", "path", "problem"),
    [
        *((key, "../out", "inside") for key in ("output", "workspace", "folder", "log", "train", "dev", "labels")),
        ("output", "{outside}", "inside"),
        ("output", "new/../../out", "inside"),
        ("output", "link/out", "inside"),
        ("output", r"a\u0000b", "inside"),
        ("output", ".git/hooks", "hidden"),
        ("log", ".env", "hidden"),
        ("workspace", ".git/refs/new", "hidden"),
    ],
)
def test_the_files_paths_stay_in_sight(received, tmp_path, key, path, problem):
    Path("link").symlink_to(tmp_path)
    with pytest.raises(SpanmendError, match=f"{key} = .* {problem} .* give --{key} or set SPANMEND_{key.upper()}"):
        received("status", f'{key} = "{path.format(outside=tmp_path)}"')


def test_every_path_of_a_list_is_checked(received):
    with pytest.raises(SpanmendError, match=re.escape("test = '../b'")):
        received("status", "test = ['a', '../b']")


@pytest.mark.parametrize(
    ("line", "file", "expected"),
    [
        ("review", "output = 'out/1'\nworkspace = '.mine'", {"output": Path("out/1"), "workspace": Path(".mine")}),
        ("review", "browser = false\ngroups = false\noverlap_share = 0.2", {"browser": False, "overlap_share": 0.2}),
        ("scan a", "reference = ['../r']\ntrain = 't'", {"reference": (Path("../r"),), "train": (Path("t"),)}),
        ("simulate a", "truth = '../t'\nlog = 'order.jsonl'", {"truth": [Path("../t")], "log": Path("order.jsonl")}),
        ("patch make a b --output p", f"labels = '{'O,' * 200}B-A/B'", {"labels": f"{'O,' * 200}B-A/B"}),
        ("report", "output = 'out'\nno-text = true", {"output": Path("report.html"), "no_text": True}),
        ("withdraw --task 1", "workspace = 'w'", {"workspace": Path("w")}),
    ],
)
def test_harmless_settings_reach_their_command(received, line, file, expected):
    assert expected.items() <= received(line, file).items()


def test_the_environment_may_set_what_the_file_may_not(received):
    values = received("review", LABEL_STUDIO_URL="embedded", SPANMEND_OUTPUT="../out", SPANMEND_ENCODER="mine")
    assert (values["url"], values["output"], values["encoder"]) == ("embedded", Path("../out"), "mine")


@pytest.mark.parametrize(
    ("line", "file", "variables", "expected"),
    [
        ("apply --in-place", "output = 'out'", {}, {"in_place": True, "output": DEFAULT_OUTPUT}),
        ("apply --in-place", "", {"SPANMEND_OUTPUT": "out"}, {"in_place": True, "output": DEFAULT_OUTPUT}),
        ("push --all", "limit = 0", {}, {"everything": True, "limit": None}),
        ("push --limit 0", "all = true", {}, {"everything": False, "limit": 0}),
        ("push --limit 3", "", {"SPANMEND_ALL": "1"}, {"everything": False, "limit": 3}),
        ("push", "limit = 3", {"SPANMEND_ALL": "1"}, {"everything": True, "limit": None}),
        ("push", "limit = 3", {"SPANMEND_ALL": "0"}, {"everything": False, "limit": 3}),
        ("stats --format table", "json = true", {}, {"as_json": False, "style": "table"}),
        ("log --json", "format = 'csv'", {}, {"as_json": True, "style": "table"}),
        ("mentions a --csv", "json = true", {}, {"as_json": False, "as_csv": True}),
        ("pull --project 3", "", {"SPANMEND_EXPORT": "e.json"}, {"export": None, "project": 3}),
        ("review --port 8080", "", {"LABEL_STUDIO_URL": "mine"}, {"url": "mine", "port": 8080}),
        ("scan a --detector paper", "predictions = 'p'", {}, {"detector": ("paper",), "predictions": ()}),
        ("scan a --detector paper,tagger", "predictions = 'p'", {}, {"predictions": (Path("p"),)}),
        ("scan a --encoder mine", "detector = 'rules'", {}, {"detector": (), "encoder": "mine"}),
        ("check a --test ./a", "train = ['a', 'b']", {}, {"train": (Path("b"),), "test": (Path("a"),)}),
    ],
)
def test_a_setting_yields_to_a_stronger_rival(received, line, file, variables, expected):
    values = received(line, file, **variables)
    assert {name: values[name] for name in expected} == expected
