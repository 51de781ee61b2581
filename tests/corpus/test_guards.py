"""Input that is no corpus, or past a limit, is refused with its cause, under a cap on memory and time."""

import gzip
import json
import random
import resource
import subprocess

import pytest

from spanmend.corpus.limits import MAX_FILE_BYTES, MAX_SENTENCE_TOKENS, MAX_TYPES
from tests.corpus.cases import read
from tests.support import PROGRAM

REFUSED = {
    "10,000 is the limit": lambda: json.dumps({"tokens": ["a"] * 500_000, "tags": ["O"] * 500_000}).encode(),
    "1,000 is the limit": lambda: "".join(f"a O\nb B-T{n}\n\n" for n in range(MAX_TYPES + 1)).encode(),
    "cannot be a type": lambda: b"a O\nb B-" + b"X" * 100_000,
    "binary file, not a corpus": lambda: random.Random(0).randbytes(1_000_000),
    "--encoding utf-16": lambda: "Ada B-PER\n".encode("utf-16-le"),
    "gzip file is damaged": lambda: gzip.compress(b"Ada B-PER\n")[:-9],
    "unpacks to over": lambda: gzip.compress(bytes(1 << 24), 1) * 130,
    "no column of entity tags": lambda: b"Plain prose with nothing marked in it.\nIt goes on for two lines.\n",
    "in lines such as 'aaa": lambda: b"a" * 20_000_000,
    "in lines such as 'a a": lambda: b"a " * 2_000_000,
    "Git LFS": lambda: b"version https://git-lfs.example/spec/v1\noid sha256:ab\nsize 12\n",
    "empty": lambda: b"\n",
    "no sentence": lambda: b"-DOCSTART- O\n\n",
}


def refusal(path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run([*PROGRAM, "check", path], capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 2, done.stderr
    assert len(done.stderr) < 600
    return done.stderr


@pytest.mark.parametrize("cause", REFUSED)
def test_the_cause_is_named(tmp_path, cause):
    path = tmp_path / "corpus.txt"
    path.write_bytes(REFUSED[cause]())
    assert cause in refusal(path).partition("corpus.txt")[2]


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "corpus.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "is the limit" in refusal(tmp_path / "corpus.txt")


def test_input_at_the_limits_is_read():
    file = read("a O\n" * MAX_SENTENCE_TOKENS + "".join(f"\nb B-T{n}\nc O\n" for n in range(MAX_TYPES)))
    assert len(file.sentences) == MAX_TYPES + 1
