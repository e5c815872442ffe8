import errno
import os

import pytest

from trimmrog.repo import files
from trimmrog.repo.blocks import remove_block, write_block
from trimmrog.repo.errors import TrimmrogError
from trimmrog.repo.text import printable


def test_a_write_keeps_the_mode_and_happens_only_on_change(tmp_path):
    path = tmp_path / "new" / "script"
    assert files.write_if_changed(path, b"one two")
    path.chmod(0o750)
    inode = path.stat().st_ino
    assert not files.write_if_changed(path, b"one two")
    assert path.stat().st_ino == inode
    assert files.write_if_changed(path, b"one")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"one", 0o750)
    assert os.listdir(path.parent) == ["script"]


def test_a_symlink_is_neither_followed_nor_replaced(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    with pytest.raises(TrimmrogError, match="symlink"):
        files.write_if_changed(tmp_path / "link", b"x")
    assert os.listdir(tmp_path) == ["link"]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "file").write_bytes(b"old")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "write", full)
        files.write_if_changed(tmp_path / "file", b"new")
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {"file": b"old"}


@pytest.mark.parametrize(
    "original",
    [None, b"", b"a\n", b"a", b"a\r\nb\r\n", b"a\r\nb", b"\xef\xbb\xbf", b"\xef\xbb\xbf\xe9\n\n\n"],
)
def test_a_block_comes_out_byte_for_byte(tmp_path, original):
    path = tmp_path / ".gitignore"
    if original is not None:
        path.write_bytes(original)
    assert write_block(path, ["one"])
    assert write_block(path, ["two"])
    assert not write_block(path, ["two"])
    data = path.read_bytes()
    assert data.startswith(original or b"")
    assert b"two" in data.splitlines() and b"one" not in data.splitlines()
    assert data.count(b"\r\n") == (data.count(b"\n") if b"\r" in (original or b"") else 0)
    assert remove_block(path)
    assert (path.read_bytes() if path.exists() else None) == original


def test_lines_added_after_a_block_survive(tmp_path):
    path = tmp_path / ".gitignore"
    path.write_bytes(b"a")
    write_block(path, ["one"])
    path.write_bytes(path.read_bytes() + b"b\n")
    write_block(path, ["two"])
    remove_block(path)
    assert path.read_bytes() == b"a\nb\n"


@pytest.mark.parametrize(
    ("data", "cause"), [(b"# trimmrog: begin\nmine\n", "end"), ("a\n".encode("utf-16"), "UTF-8")]
)
def test_a_file_that_cannot_take_a_block_is_left_alone(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(TrimmrogError, match=cause):
        write_block(tmp_path / "file", ["one"])
    assert (tmp_path / "file").read_bytes() == data


def test_control_characters_are_shown_not_obeyed():
    assert printable("é \x1b[2J\n\u2028\udcff") == r"é \x1b[2J\n\u2028\udcff"
