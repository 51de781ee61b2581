"""No command's output may replace one of its inputs."""

import pytest

from spanmend.corpus.patch import make_patch
from spanmend.corpus.reading import read_corpus
from tests.support import run, write_conll


@pytest.fixture
def folder(tmp_path):
    for name in ("old/a.conll", "a.conll", "a.html", "reference/r.conll"):
        write_conll(tmp_path / name, "[Quito]PER slept")
    write_conll(tmp_path / "new/a.conll", "[Quito]GPE slept")
    (tmp_path / "b.txt").write_text("Quito slept")
    (tmp_path / "b.ann").write_text("T1\tPER 0 5\tQuito\n")
    (tmp_path / "labels").write_text("O\nB-PER\n")
    (tmp_path / "rules.toml").write_text("# none yet\n")
    (tmp_path / "p").write_bytes(make_patch(*(read_corpus([tmp_path / name]) for name in ("old", "new"))).to_bytes())
    (tmp_path / "link").symlink_to("old")
    (tmp_path / "hard.html").hardlink_to(tmp_path / "a.conll")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "patch apply a.conll p --output .",
        "patch apply a.conll p --output missing/../a.conll",
        "patch apply a.conll p --output hard.html",
        "patch apply a.conll p --output p",
        "patch apply a.conll p --labels labels --output labels",
        "patch apply old p --output link",
        "patch apply b.ann p --output b.txt",
        "patch make old new --output link/a.conll",
        "patch make old new --output new/a.conll",
        "patch make b.ann new --output b.txt",
        "simulate old --truth new --log link/a.conll",
        "simulate old --truth new --reference reference --log reference/r.conll",
        "simulate old --truth new --reference b.ann --log b.txt",
        "simulate old --truth new --predictions reference --log reference/r.conll",
        "simulate old --truth new --rules-file rules.toml --log rules.toml",
        "report a.html new --output a.html",
        "report a.conll new --output hard.html",
        "apply old --output link",
    ],
)
def test_an_output_that_is_an_input_is_refused(folder, line):
    before = contents(folder)
    assert "would replace this original" in run(*line.split(), cwd=folder, status=2).stderr
    assert before.items() <= contents(folder).items()


def test_a_report_is_not_written_through_a_link_to_another_kind_of_file(folder):
    (folder / "report.html").symlink_to("rules.toml")
    assert "not an HTML page" in run("report", "old", "new", cwd=folder, status=2).stderr


def test_an_earlier_output_is_replaced_even_inside_the_corpus(folder):
    for _ in range(2):
        run("patch", "make", "old", "new", "--output", "old/fixes", cwd=folder)
        run("patch", "apply", "old", "old/fixes", "--output", "out", cwd=folder)
    assert (folder / "out/a.conll").read_bytes() == (folder / "new/a.conll").read_bytes()
