"""What we do differently on Windows, as far as it can be imitated on another system."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from spanmend.files import write_atomically


@pytest.fixture
def refusals(monkeypatch):
    """Each error put into this list is raised by one attempt to replace a file, as if another program had it open."""
    waiting, replace = [], Path.replace

    def replace_unless_open(draft, path):
        if waiting:
            raise waiting.pop()
        return replace(draft, path)

    monkeypatch.setattr("spanmend.files.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("spanmend.files.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    return waiting


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path, refusals):
    (path := tmp_path / "train.conll").write_bytes(b"old")
    refusals += [PermissionError()] * 2
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_file_that_stays_open_is_named_and_left_whole(tmp_path, refusals):
    (path := tmp_path / "train.conll").write_bytes(b"old")
    refusals += [PermissionError()] * 100
    with pytest.raises(PermissionError) as refusal:
        write_atomically(path, b"new")
    assert refusal.value.filename == str(path)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]
