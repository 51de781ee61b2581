"""`scan` as the gate of a corpus repository: verdicts, --since, annotations, the hook and the workflow."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import spanmend
from tests.review.support import answer, ask, start
from tests.support import ROOT, run, write_conll

OLD = ("[the White House]ORG agreed .", "It rained in [Oslo]GPE .", "[Ada]PERSON left .", "Thanks .")
WRONG, RIGHT = "We asked [the Senate]ORG today .", "We asked the [Senate]ORG today ."
PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
AUTHOR = {f"GIT_{who}_{what}": "tests@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def flagged(*arguments, cwd, status=0):
    lines = run("scan", *arguments, "--detector", "rules", "--json", cwd=cwd, status=status).stdout.splitlines()
    return sorted((Path(found["file"]).name, found["sentence"]) for found in map(json.loads, lines))


def shell(folder, command, status=0, **variables):
    own = {"GIT_CONFIG_GLOBAL": os.devnull, "PRE_COMMIT_HOME": str(folder.parent / "pre-commit")}
    environment = os.environ | PATH | AUTHOR | own | variables
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def repository(tmp_path):
    write_conll(tmp_path / "repository/data/train.conll", *OLD)
    shell(tmp_path / "repository", "git init -q && git add . && git commit -qm First")
    return tmp_path / "repository"


def test_verdicts_are_honoured_before_and_after_they_are_applied(tmp_path):
    with start(tmp_path, *OLD, WRONG, "See [the Navy]ORG .", OLD[0]) as review:
        answer(review, ask(review, 0), "keep")
        answer(review, ask(review, 4, RIGHT), "accept")
        answer(review, ask(review, 5), "ambiguous")
    scan = ("corpus.conll", "--workspace", "work")
    assert flagged(*scan, "--no-verdicts", cwd=tmp_path) == [("corpus.conll", n) for n in (0, 4, 5, 6)]
    assert flagged(*scan, cwd=tmp_path) == [("corpus.conll", 6)]
    assert "has corrected 1 sentence that these files still have as before" in run("scan", *scan, cwd=tmp_path).stderr
    run("apply", "--workspace", "work", cwd=tmp_path)
    assert flagged("corrected", "--workspace", "work", cwd=tmp_path) == [("corpus.conll", 6)]
    run("apply", "--workspace", "work", "--in-place", cwd=tmp_path)
    assert flagged(*scan, cwd=tmp_path) == [("corpus.conll", 6)]
    assert "as before" not in run("scan", *scan, cwd=tmp_path).stderr


def test_a_verdict_follows_its_sentence_and_ends_when_the_labels_change(tmp_path):
    with start(tmp_path, *OLD, WRONG) as review:
        for number in (0, 4):
            answer(review, ask(review, number), "keep")
    write_conll(tmp_path / "corpus.conll", "New .", *OLD, WRONG.replace("ORG", "GPE"))
    before = {path: path.read_bytes() for path in (tmp_path / "work").rglob("*") if path.is_file()}
    assert flagged("corpus.conll", "--workspace", "work", cwd=tmp_path) == [("corpus.conll", 5)]
    assert all(path.read_bytes() == data for path, data in before.items())
    write_conll(tmp_path / "other.conll", *OLD)
    assert flagged("other.conll", "--workspace", "work", cwd=tmp_path) == [("other.conll", 0)]


def test_only_what_is_new_since_a_copy_counts(tmp_path):
    old = write_conll(tmp_path / "data/old/train.conll", *OLD)
    write_conll(tmp_path / "data/train.conll", *OLD[::-1], RIGHT)
    assert flagged("data", "--since", old.parent, "--fail-above", 0, cwd=tmp_path) == []
    new = write_conll(tmp_path / "data/train.conll", "Well .", *OLD, OLD[0], WRONG)
    assert flagged("data", "--since", old, "--fail-above", 0, cwd=tmp_path, status=1) == [
        ("train.conll", 5),
        ("train.conll", 6),
    ]
    assert spanmend.changed_since(spanmend.read_corpus([new]), old) == {0, 5, 6}
    assert "is the corpus itself" in run("scan", new, "--since", new, status=2).stderr


def test_new_sentences_are_judged_against_the_whole_corpus(tmp_path):
    usual = [f"Report {number} is from [Oslo]GPE ." for number in range(12)]
    old = write_conll(tmp_path / "old.conll", *usual)
    new = write_conll(tmp_path / "new.conll", *usual, "We like [Oslo]PERSON .")
    (line,) = run("scan", new, "--since", old, "--json").stdout.splitlines()
    assert json.loads(line)["options"][0]["added"] == [[2, 3, "GPE"]]


def test_a_revision_is_read_from_git_and_the_repository_is_left_alone(repository):
    write_conll(repository / "data/train.conll", *OLD, WRONG)
    write_conll(repository / "data/ny fil ø.conll", "See [the Navy]ORG .")
    before = shell(repository, "git status --short")
    expected = [("ny fil ø.conll", 0), ("train.conll", 4)]
    assert flagged("data", "--since", "HEAD", cwd=repository) == expected
    assert flagged(repository / "data", "--since", "HEAD", cwd=repository.parent) == expected
    assert shell(repository, "git status --short") == before


@pytest.mark.parametrize("command", ["git mv data/train.conll data/all.conll", "git mv data corpus"])
def test_renaming_adds_nothing(repository, command):
    shell(repository, command)
    assert flagged(".", "--since", "HEAD", cwd=repository) == []


def test_a_file_that_moves_into_the_corpus_is_new_to_it(repository):
    write_conll(repository / "incoming/more.conll", WRONG)
    shell(repository, "git add . && git commit -qm More && git mv incoming/more.conll data")
    assert flagged("data", "--since", "HEAD", cwd=repository) == [("more.conll", 0)]


def test_a_file_that_was_broken_counts_as_new(repository):
    (repository / "data/more.jsonl").write_text("{")
    shell(repository, "git add . && git commit -qm Broken")
    (repository / "data/more.jsonl").write_text(json.dumps({"text": "See the Navy.", "label": [[4, 12, "ORG"]]}))
    assert flagged("data", "--since", "HEAD", cwd=repository) == [("more.jsonl", 0)]


@pytest.mark.parametrize("since", ["HEAD~5", "--output=x", "old.conll"])
def test_what_is_neither_path_nor_revision_is_refused(repository, since):
    assert "neither a path nor a revision" in run("scan", "data", f"--since={since}", cwd=repository, status=2).stderr


def test_a_revision_outside_a_repository_is_refused(tmp_path):
    path, outside = write_conll(tmp_path / "a.conll", *OLD), {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)}
    assert "there is no such path" in run("scan", path, "--since", "main", env=outside, status=2).stderr


def test_annotations_name_the_place_and_keep_text_as_text(tmp_path):
    record = {"text": "See the Navy\n::error::100% [x](y)", "label": [[4, 12, "ORG"]]}
    (tmp_path / "a,b c.jsonl").write_text(f"\n{json.dumps(record)}\n")
    (tmp_path / "spanmend.toml").write_text('format = "markdown"')  # for tables, and not for scan
    scan = ("scan", tmp_path / "a,b c.jsonl", "--whole-records", "--detector", "determiner", "--format")
    (line,) = run(*scan, "github", cwd=tmp_path).stdout.splitlines()
    assert line.startswith("::warning file=a%2Cb c.jsonl,line=2,title=spanmend%3A determiner::See [the Navy]ORG")
    assert "100%25" in line
    assert run(*scan, "github", "--fail-above", 0, cwd=tmp_path, status=1).stdout.startswith("::error file=")
    from_above = run(*scan, "github", cwd=tmp_path, env={"GITHUB_WORKSPACE": str(tmp_path.parent)})
    assert f"file={tmp_path.name}/a" in from_above.stdout
    (result,) = json.loads(run(*scan, "sarif", cwd=tmp_path).stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "a%2Cb%20c.jsonl"}, "region": {"startLine": 2}}
    assert (result["ruleId"], result["level"]) == ("determiner", "warning")
    assert r"100% \[x\](" in result["message"]["text"]
    assert run(*scan[:-1], cwd=tmp_path).stdout.startswith(f"{tmp_path}/a,b c.jsonl:2")


def test_the_hook_refuses_only_a_commit_that_adds_a_mistake(tmp_path, repository):
    (source := tmp_path / "source").mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", source)
    revision = shell(source, "git init -q && git add . && git commit -qm Hook && git rev-parse HEAD").strip()
    config = {"repos": [{"repo": str(source), "rev": revision, "hooks": [{"id": "spanmend", "args": ["data"]}]}]}
    (repository / ".pre-commit-config.yaml").write_text(yaml.dump(config))
    write_conll(repository / "data/train.conll", *OLD, WRONG)
    assert "[the Senate]ORG" in shell(repository, "pre-commit install && git add . && git commit -m More", status=1)
    write_conll(repository / "data/train.conll", *OLD, RIGHT)
    assert "Passed" in shell(repository, "git commit -am More")


def test_the_workflows_commands_fail_only_for_what_was_added(repository):
    workflow = yaml.safe_load((ROOT / "docs/examples/corpus-workflow.yml").read_text())
    gate, advice = (step["run"] for step in workflow["jobs"]["spanmend"]["steps"] if "scan" in step.get("run", ""))
    write_conll(repository / "data/train.conll", *OLD, RIGHT)
    shell(repository, f"git commit -qam Right && {gate} && {advice}", **workflow["env"])
    write_conll(repository / "data/train.conll", *OLD, RIGHT, "See [the Navy]ORG .")
    assert "::error file=data/train.conll" in shell(
        repository, f"git commit -qam Wrong && {gate}", 1, **workflow["env"]
    )


def test_rules_alone_do_not_wait_for_the_compiler(repository):
    imported = run("scan", "data", "--detector", "rules", cwd=repository, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "spanmend.rank.queue" in imported
    assert "numba" not in imported


def test_a_new_sentence_whose_correction_is_not_written_fails_the_gate(tmp_path):
    old = write_conll(tmp_path / "old.conll", *OLD)
    with start(tmp_path, *OLD, WRONG) as review:
        answer(review, ask(review, 4, RIGHT), "accept")
    gate = ("scan", "corpus.conll", "--workspace", "work", "--since", old, "--detector", "rules", "--fail-above", 0)
    assert "whose corrections are not written" in run(*gate, cwd=tmp_path, status=1).stderr
    run("apply", "--in-place", "--workspace", "work", cwd=tmp_path)
    assert "Flagged 0 of 1 new or changed sentence." in run(*gate, cwd=tmp_path).stderr
