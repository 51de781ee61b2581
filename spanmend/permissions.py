"""Who may read a file that we write: no one who could not read the file that it replaces or copies."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

OWNER_ONLY = 0o600
_ACCESS_LIST = "system.posix_acl_access"  # Linux keeps a file's ACL in this extended attribute


def pass_on_permissions(draft: int, *, replaced: Path | None, original: Path | None, private: bool) -> None:
    """Give an open file, so far its owner's alone, the permissions of the file that it copies, or else replaces.

    Only root may give a file away, and some file systems know no permissions. Whatever cannot be set leaves the
    draft readable by fewer people, never by more.
    """
    model = original or replaced
    if sys.platform == "win32" or model is None:  # on Windows the folder decides, and a mode says nothing of readers
        return
    wanted = model.stat()
    mode = wanted.st_mode & 0o777
    if replaced:
        mode &= replaced.stat().st_mode  # an older copy that the user has narrowed stays narrow
        _copy_attributes(replaced, draft)
    with suppress(OSError):
        os.fchown(draft, -1, wanted.st_gid)
    same_group = os.fstat(draft).st_gid == wanted.st_gid
    if private or not _copy_access_list(model, draft, same_group=same_group):
        mode &= stat.S_IRWXU
    elif not same_group:
        mode = _regardless_of_group(mode)
    with suppress(OSError):
        os.fchmod(draft, mode)
    if replaced and replaced.stat().st_uid == wanted.st_uid:
        with suppress(OSError):
            os.fchown(draft, wanted.st_uid, -1)


def _regardless_of_group(mode: int) -> int:
    """Under another group, people move between "group" and "others", so each keeps only what both were allowed."""
    allowed_to_both = (mode >> 3) & mode & stat.S_IRWXO
    return (mode & stat.S_IRWXU) | (allowed_to_both << 3) | allowed_to_both


def _copy_access_list(model: Path, draft: int, *, same_group: bool) -> bool:
    """Whether the draft now has the model's ACL, or like the model has none."""
    if sys.platform == "linux":
        try:
            if _ACCESS_LIST in _attribute_names(draft):
                os.removexattr(draft, _ACCESS_LIST)  # inherited from the folder, and it may name other people
            if _ACCESS_LIST in _attribute_names(model):
                if not same_group:
                    return False
                os.setxattr(draft, _ACCESS_LIST, os.getxattr(model, _ACCESS_LIST))
        except OSError:
            return False
    return True


def _copy_attributes(source: Path, draft: int) -> None:
    if sys.platform == "linux":
        for name in _attribute_names(source) - {_ACCESS_LIST}:
            with suppress(OSError):
                os.setxattr(draft, name, os.getxattr(source, name))


def _attribute_names(file: Path | int) -> set[str]:
    if sys.platform == "linux":
        with suppress(OSError):  # a file system without extended attributes
            return set(os.listxattr(file))
    return set()
