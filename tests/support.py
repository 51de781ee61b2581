"""Helpers for every test: sentences written with brackets, the shared data, the installed program."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.nesting import inner_first

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
PROGRAM = (sys.executable, "-m", "connector")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared corpora are not beside the checkout")


def sentence(bracketed):
    """`the [New York]GPE office` as a Sentence."""
    tokens, spans = [], []
    for inside, kind, plain in re.findall(r"\[(\S.*?)\](\S+)|(\S+)", bracketed):
        if inside:
            spans.append(Span(len(tokens), len(tokens) + len(inside.split()), kind))
        tokens += (inside or plain).split()
    return Sentence(tuple(tokens), tuple(spans))


def bracketed(tokens, spans):
    """The inverse of `sentence`."""
    words = list(tokens)
    for start, end, kind in sorted(spans, key=inner_first):
        words[start] = "[" + words[start]
        words[end - 1] += "]" + kind
    return " ".join(words)


def write_conll(path, *lines):
    """Write bracketed sentences as a two-column BIO file; an empty string starts a document."""
    blocks = []
    for line in lines:
        tokens, spans = sentence(line or "-DOCSTART-")[:2]
        tags = ["O"] * len(tokens)
        for start, end, kind in spans:
            tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
        blocks.append("".join(f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)) + "\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(blocks), "utf-8")
    return path


def run(*arguments, cwd=None, env=None, status=0):
    """Run the program as a user would, and check its exit status."""
    done = subprocess.run(
        [*PROGRAM, *map(str, arguments)], cwd=cwd, env=os.environ | (env or {}), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium():
    """The system's browser, or None for the one that Playwright downloads."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
