"""Who can read what we write."""

import os
import stat
import struct
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from spanmend.corpus.reading import read_corpus
from spanmend.corpus.writing import write_corpus
from spanmend.errors import SpanmendError
from spanmend.files import make_private_folder, staged, write_atomically
from tests.support import ROOT, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's permissions")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as others")
ADA, BEN, TEAM, STRANGERS = 61001, 61002, 62001, 62002
ACCESS_LIST, DEFAULT_LIST = "system.posix_acl_access", "system.posix_acl_default"


@pytest.fixture
def folder():
    """Open to every user, which pytest's own folders are not."""
    umask = os.umask(0o022)
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)
    os.umask(umask)


def made(path, permissions, owner=-1, group=-1):
    path.write_text("old")
    os.chown(path, owner, group)
    path.chmod(permissions)
    return path


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def access(path):
    return mode(path), path.stat().st_uid, path.stat().st_gid


@contextmanager
def acting_as(user, *groups):
    own_group, own_groups = os.getegid(), os.getgroups()
    os.setgroups(groups)
    os.setegid(user)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(own_group)
        os.setgroups(own_groups)


def let_read(path, user, attribute=ACCESS_LIST):
    """As `setfacl -m u::rw,u:USER:r,g::-,m::r,o::-` does."""
    entries = [(0x01, 6, -1), (0x02, 4, user), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    try:
        os.setxattr(path, attribute, struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *one) for one in entries))
    except OSError:
        pytest.skip("this file system has no ACLs")


@pytest.mark.parametrize(
    ("original", "older", "private", "expected"),
    [
        (None, None, False, 0o644),
        (None, None, True, 0o600),
        (None, 0o664, False, 0o664),
        (None, 0o644, True, 0o600),
        (0o440, None, False, 0o440),
        (0o440, 0o644, False, 0o440),
        (0o644, 0o600, False, 0o600),
        (0o644, None, True, 0o600),
    ],
)
def test_the_mode_of_a_written_file(folder, original, older, private, expected):
    like = original and made(folder / "original", original)
    if older:
        made(folder / "copy", older)
    with staged(folder / "copy", b"new", private=private, like=like) as draft:
        assert mode(draft) == expected
    assert (mode(folder / "copy"), (folder / "copy").read_text()) == (expected, "new")


def test_a_draft_is_closed_until_it_has_its_group(folder, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fchown", lambda file, *_: seen.append(stat.S_IMODE(os.fstat(file).st_mode)))
    write_atomically(folder / "copy", b"new", like=made(folder / "original", 0o640))
    assert seen == [0o600]


def test_a_copy_of_a_file_that_is_gone_is_private(folder):
    write_atomically(folder / "copy", b"new", like=folder / "gone")
    assert mode(folder / "copy") == 0o600


@needs_root
@pytest.mark.parametrize("like_itself", [False, True])
def test_a_replaced_file_keeps_its_owner_and_group(folder, like_itself):
    path = made(folder / "corpus", 0o640, ADA, TEAM)
    write_atomically(path, b"new", like=path if like_itself else None)
    assert access(path) == (0o640, ADA, TEAM)


@needs_root
def test_an_older_copy_lends_its_owner_and_group_no_access(folder):
    copy = made(folder / "copy", 0o644, BEN, STRANGERS)
    write_atomically(copy, b"new", like=made(folder / "original", 0o640, ADA, TEAM))
    assert access(copy) == (0o640, 0, TEAM)


@needs_root
def test_a_colleague_keeps_the_group_of_a_file_that_they_cannot_give_back(folder):
    path = made(folder / "corpus", 0o660, ADA, TEAM)
    with acting_as(BEN, TEAM):
        write_atomically(path, b"new")
    assert access(path) == (0o660, BEN, TEAM)


@needs_root
@pytest.mark.parametrize(("before", "after"), [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(folder, before, after):
    path = made(folder / "corpus", before, ADA, STRANGERS)
    with acting_as(ADA):
        write_atomically(folder / "copy", b"new", like=path)
        write_atomically(path, b"new")
    assert access(path) == access(folder / "copy") == (after, ADA, ADA)


def test_access_lists_and_attributes_are_kept(folder):
    path = made(folder / "corpus", 0o600)
    let_read(path, BEN)
    os.setxattr(path, "user.licence", b"LDC")
    access_list = os.getxattr(path, ACCESS_LIST)
    write_atomically(path, b"new")
    write_atomically(folder / "copy", b"new", like=path)
    assert os.getxattr(path, ACCESS_LIST) == os.getxattr(folder / "copy", ACCESS_LIST) == access_list
    assert os.getxattr(path, "user.licence") == b"LDC"


def test_a_copy_gains_no_readers_from_its_folder(folder):
    original = made(folder / "original", 0o640)
    let_read(folder, BEN, DEFAULT_LIST)
    write_atomically(folder / "copy", b"new", like=original)
    assert mode(folder / "copy") == 0o640
    assert ACCESS_LIST not in os.listxattr(folder / "copy")


def test_a_private_folder_is_made_or_narrowed(folder):
    (folder / "old").mkdir(0o755)
    for path in (folder / "old", folder / "new/deep"):
        make_private_folder(path)
        assert mode(path) == 0o700
    assert mode(folder) == 0o777


@needs_root
def test_someone_elses_folder_is_left_as_it_is(folder):
    os.chown(folder, ADA, TEAM)
    make_private_folder(folder)
    assert mode(folder) == 0o777


def test_the_folders_made_for_a_private_file_are_private(folder):
    write_atomically(folder / "a/b/secret", b"new", private=True)
    write_atomically(folder / "c/d/plain", b"new")
    assert [mode(folder / name) for name in (".", "a", "a/b", "c", "c/d")] == [0o777, 0o700, 0o700, 0o755, 0o755]


def test_a_pipe_is_not_replaced(folder):
    os.mkfifo(folder / "pipe")
    with pytest.raises(SpanmendError, match="device or a pipe"):
        write_atomically(folder / "pipe", b"new")
    assert (folder / "pipe").is_fifo()


def test_each_corrected_file_and_companion_is_as_closed_as_its_original(folder):
    made(folder / "a.txt", 0o400).write_text("Ada won")
    made(folder / "a.ann", 0o440).write_text("T1\tPER 0 3\tAda\n")
    (folder / "out").mkdir()
    made(folder / "out/a.txt", 0o644)
    write_corpus(read_corpus([folder / "a.ann"]), {0: []}, folder / "out")
    assert (mode(folder / "out/a.txt"), mode(folder / "out/a.ann")) == (0o400, 0o440)


@pytest.mark.parametrize(
    ("command", "workspace", "before", "after"),
    [
        (["impact", "--seeds", "1", "--jobs", "1"], "new", None, 0o700),
        (["impact", "--seeds", "1", "--jobs", "1"], ".", 0o777, 0o777),
        (["report"], ".spanmend", 0o755, 0o700),
    ],
)
def test_a_study_closes_a_workspace_and_no_other_folder(folder, command, workspace, before, after):
    if before:
        (folder / workspace).mkdir(before, exist_ok=True)
    versions = ROOT / "connector/sample", ROOT / "tests/detect/sample-corrected"
    run(*command, *versions, "--workspace", workspace, cwd=folder)
    assert (mode(folder / workspace), mode(folder / workspace / "impact")) == (after, 0o700)
