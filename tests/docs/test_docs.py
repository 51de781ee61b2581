"""The manual stays true: its examples run, its links lead somewhere, and its reference is current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import spanmend
from connector.cli import build_app
from tests.docs.command_reference import commands, reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    """A page's Python blocks share their names, as in a notebook. `console` blocks need a server or take long."""
    shutil.copytree(ROOT / "connector/sample", tmp_path / "sample")
    shutil.copytree(ROOT / "tests/detect/sample-corrected", tmp_path / "sample-corrected")
    driver = (
        "import subprocess\nnames = {}\n"
        f"for language, code in {examples(page)!r}:\n"
        "    exec(code, names) if language == 'python' else subprocess.run(['bash', '-ec', code], check=True)\n"
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-c", driver], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "run `make docs`"


def test_every_command_and_option_has_help():
    for name, command in commands(typer.main.get_command(build_app())):
        assert command.help, name
        assert all(parameter.help for parameter in command.params), name


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    for name in dir(spanmend):
        assert getattr(spanmend, name).__doc__, name
        assert name in manual
