import json
import subprocess
import sys

from tests.support import run, write_conll


def test_check_says_how_a_file_was_understood(tmp_path):
    (tmp_path / "dev.txt").write_text("-DOCSTART- O\n\nAda B-PER\nleft O\n\nBo B-PER\nin O\nParis I-LOC\n")
    assert run("check", "dev.txt", cwd=tmp_path).stdout.splitlines()[:5] == [
        "dev.txt (dev)",
        "  format: columns; encoding: utf-8; scheme: BIO; separator: space; token column: 1; tag column: 2",
        "  1 document, 2 sentences, 5 tokens, 3 mentions",
        "Types: PER 2, LOC 1",
        "dev.txt:8: 'Paris': 'I-LOC' after 'O', where BIO has 'B-LOC'",
    ]
    summary = json.loads(run("check", "dev.txt", "--json", "--fail-on-malformed", cwd=tmp_path, status=1).stdout)
    assert (summary["sentences"], summary["tokens"], summary["mentions"], len(summary["malformed"])) == (2, 5, 3, 1)


def test_many_files_are_shown_by_kind(tmp_path):
    for number in range(25):
        write_conll(tmp_path / f"{number:02}.conll", "[Ada]PER left")
    assert run("check", tmp_path).stdout.startswith("00.conll and 24 more (train)\n")


def test_reading_imports_nothing_heavy(tmp_path):
    path = write_conll(tmp_path / "a.conll", "[Zoë]PER left")
    code = f"import sys, spanmend.corpus.reading as reading; reading.read_corpus([{str(path)!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "pydantic", "regex"}.intersection(loaded)
