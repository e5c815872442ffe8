"""Careful reading and writing of single files."""

from __future__ import annotations

import errno
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.system import locks

MAX_TEXT_BYTES = 1_000_000
DRAFT_SUFFIX = ".trimmrog-tmp"
_DRAFT_NAME = re.compile(rf"(?:\A|/)\.[0-9a-f]{{12}}{re.escape(DRAFT_SUFFIX)}\Z")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class NotRegularError(TrimmrogError):
    """A symlink, folder or device stands where a file should be."""


def read_regular(path: Path | str, limit: int = -1) -> bytes | None:
    """Return up to `limit` bytes of a file, or None if it is absent. Follows no symlink."""
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(mode):
        kind = "a symlink" if stat.S_ISLNK(mode) else "not a regular file"
        raise NotRegularError(f"{path} is {kind}. Remove it or put a plain file in its place.")
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb") as file:
        return file.read(limit)


def read_or_empty(path: Path | str, limit: int = -1) -> bytes:
    """As `read_regular`, for a file whose absence or trouble is no fault."""
    try:
        return read_regular(path, limit) or b""
    except (OSError, NotRegularError):
        return b""


def read_text(path: Path, shown: str = "") -> str | None:
    """Return a file that people edit, with its BOM and line endings. Errors call it `shown`."""
    data = read_regular(path, MAX_TEXT_BYTES + 1)
    if data and len(data) > MAX_TEXT_BYTES:
        raise TrimmrogError(f"{shown or path} is over {MAX_TEXT_BYTES:,} bytes. Shorten it.")
    try:
        return None if data is None else data.decode()
    except UnicodeDecodeError as error:
        raise TrimmrogError(f"{shown or path} is not UTF-8 text. Save it as UTF-8.") from error


def stamp(path: Path | str) -> str:
    """Return text that changes whenever the file does, or "" if there is no file."""
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return ""


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def write_if_changed(path: Path, data: bytes, *, theirs: bool = False) -> bool:
    """Make the file hold `data`, and say whether that took a write.

    The write survives a power cut, keeps the file's mode and creates missing folders. `theirs` is
    as for `replace`. Raises NotRegularError rather than write through or over a symlink.
    """
    present = read_regular(path, len(data) + 1)
    if present == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(path.parent)
    like = None if present is None else os.fspath(path)
    replace(os.fspath(path), data, like=like, theirs=theirs, durable=True)
    return True


def replace(
    path: str,
    data: bytes,
    *,
    drafts: str | None = None,
    like: str | None = None,
    theirs: bool = False,
    durable: bool = False,
) -> None:
    """Put `data` at `path` in one step, whatever was there.

    The draft is made in the folder `drafts`, so that a kill leaves nothing beside `path`. It gets
    the mode, attributes and, if we may give it away, the owner of the file `like`. If that file is
    `theirs`, a user's, and a new one would lack its owner or hard links, it is rewritten in place.
    """
    draft, descriptor = _new_draft(drafts or os.path.dirname(path))
    try:
        is_alike = like is None or _imitate(like, draft, descriptor)
        if theirs and not is_alike:
            _rewrite(path, data)
            os.unlink(draft)
            return
        _write_at(descriptor, data, 0)
        if durable:
            os.fsync(descriptor)
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno in _NO_ROOM:  # A failed write names no file.
            advice = f"{error.strerror}. Check that the disk has room for"
            raise OSError(error.errno, advice, path) from error
        if not (drafts and isinstance(error, OSError) and error.errno == errno.EXDEV):
            raise
        replace(path, data, like=like, durable=durable)  # The target is on another mount.
    finally:
        os.close(descriptor)


def _new_draft(folder: str) -> tuple[str, int]:
    """Its lock tells it from a draft whose writer has died."""
    while True:
        draft = os.path.join(folder, f".{os.urandom(6).hex()}{DRAFT_SUFFIX}")
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        with suppress(OSError):  # Where nothing can be locked, nothing is cleared either.
            locks.take(descriptor)
        if os.path.lexists(draft):
            return draft, descriptor
        os.close(descriptor)  # It was cleared before we had the lock.


def _imitate(model: str, draft: str, descriptor: int) -> bool:
    """Make a draft like a file, and say whether it can take that file's place in every way."""
    import shutil  # Slow to load, and hooks import this module.

    old = os.lstat(model)
    for owner in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, *owner)
    shutil.copystat(model, draft)
    os.utime(descriptor)
    new = os.fstat(descriptor)
    return old.st_nlink == 1 and (old.st_uid, old.st_gid) == (new.st_uid, new.st_gid)


def _rewrite(path: str, data: bytes) -> None:
    """The file grows first and shrinks last, so a full disk or a kill cuts nothing off."""
    descriptor = os.open(path, os.O_WRONLY | os.O_NOFOLLOW)
    try:
        size = os.fstat(descriptor).st_size
        try:
            _write_at(descriptor, data[size:], size)
        except OSError:
            os.ftruncate(descriptor, size)
            raise
        _write_at(descriptor, data[:size], 0)
        os.ftruncate(descriptor, len(data))
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _write_at(descriptor: int, data: bytes, offset: int) -> None:
    rest = memoryview(data)
    while rest:
        count = os.pwrite(descriptor, rest, offset)
        rest, offset = rest[count:], offset + count


def is_draft(path: str) -> bool:
    return _DRAFT_NAME.search(path) is not None


def clear_drafts(folder: Path | str, *, dry_run: bool = False) -> list[str]:
    """Remove the drafts that killed writers left in a folder, and return their names."""
    cleared = []
    with suppress(OSError):
        for name in sorted(filter(is_draft, os.listdir(folder))):
            path = os.path.join(folder, name)
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with suppress(OSError), open(os.open(path, flags), "rb") as file:
                locks.take(file.fileno(), 0, shared=True)
                if not dry_run:
                    os.unlink(path)
                cleared.append(name)
    return cleared


def real_folder(path: Path) -> Path:
    """Create a folder whose parent exists, refusing a symlink or a file in its place."""
    with suppress(FileExistsError):
        path.mkdir()
    if not stat.S_ISDIR(path.lstat().st_mode):
        kind = "a symlink" if path.is_symlink() else "a file"
        raise TrimmrogError(f"{path} is {kind}, where trimmrog needs a folder. Move it away.")
    return path
