import errno
import os

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.repo.blocks import Block, remove_block, write_block
from trimmrog.system import files
from trimmrog.system.files import MAX_TEXT_BYTES, read_text
from trimmrog.text import printable

BLOCK = Block({"one", "two"}.__contains__)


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
        patch.setattr(os, "pwrite", full)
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
    assert write_block(path, BLOCK, ["one"]) == write_block(path, BLOCK, ["two"]) == []
    stamp = files.stamp(path)
    write_block(path, BLOCK, ["two"])
    assert files.stamp(path) == stamp
    data = path.read_bytes()
    assert data.startswith(original or b"")
    assert b"two" in data.splitlines() and b"one" not in data.splitlines()
    assert data.count(b"\r\n") == (data.count(b"\n") if b"\r" in (original or b"") else 0)
    assert remove_block(path, BLOCK) == []
    assert (path.read_bytes() if path.exists() else None) == original


def test_lines_added_after_a_block_survive(tmp_path):
    path = tmp_path / ".gitignore"
    path.write_bytes(b"a")
    write_block(path, BLOCK, ["one"])
    path.write_bytes(path.read_bytes() + b"b\n")
    write_block(path, BLOCK, ["two"])
    remove_block(path, BLOCK)
    assert path.read_bytes() == b"a\nb\n"


@pytest.mark.parametrize(
    ("data", "cause"), [(b"# trimmrog: begin\nmine\n", "end"), ("a\n".encode("utf-16"), "UTF-8")]
)
def test_a_file_that_cannot_take_a_block_is_left_alone(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(TrimmrogError, match=cause):
        write_block(tmp_path / "file", BLOCK, ["one"])
    assert (tmp_path / "file").read_bytes() == data


def test_control_characters_are_shown_not_obeyed():
    assert printable("é \x1b[2J\n\u2028\udcff") == r"é \x1b[2J\n\u2028\udcff"


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("rewritten", [False, True])
def test_a_persons_lines_leave_a_block_as_they_were_saved(tmp_path, end, rewritten):
    path = tmp_path / "file"
    path.write_bytes(b"a" + end)
    write_block(path, BLOCK, ["one"])
    theirs = b"  caf\xe9 \n\nb\rc\n".replace(b"\n", end)
    path.write_bytes(path.read_bytes().replace(b"one" + end, end + b"one " + end + theirs + end))
    said = write_block(path, BLOCK, ["two"]) if rewritten else []
    said += remove_block(path, BLOCK)
    assert len(said) == 1 and "`b`" in said[0]
    assert path.read_bytes() == b"a" + end + theirs


@pytest.mark.parametrize("new", [b"", b"ab", b"abcdefgh"])
@pytest.mark.parametrize("theirs", [False, True])
def test_only_a_users_file_is_written_through_its_hard_links(tmp_path, new, theirs):
    (tmp_path / "file").write_bytes(b"1234")
    os.link(tmp_path / "file", tmp_path / "twin")
    files.write_if_changed(tmp_path / "file", new, theirs=theirs)
    found = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert found == {"file": new, "twin": new if theirs else b"1234"}


def test_a_full_disk_leaves_a_hard_linked_file_whole(tmp_path, monkeypatch):
    def nearly_full(descriptor, data, offset, pwrite=os.pwrite):
        if offset >= 6:
            raise OSError(errno.ENOSPC, "No space left on device")
        return pwrite(descriptor, data[: 6 - offset], offset)

    (tmp_path / "file").write_bytes(b"1234")
    os.link(tmp_path / "file", tmp_path / "twin")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="room for"):
        patch.setattr(os, "pwrite", nearly_full)
        files.write_if_changed(tmp_path / "file", b"abcdefgh", theirs=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"1234"] * 2


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can make another's file.")
@pytest.mark.parametrize("may_chown", [False, True])
def test_a_write_keeps_the_owner(tmp_path, monkeypatch, may_chown):
    def refuse(*_):
        raise PermissionError

    (path := tmp_path / "file").write_bytes(b"old")
    os.chown(path, 1234, 5678)
    os.utime(path, (1, 1))
    if not may_chown:
        monkeypatch.setattr(os, "fchown", refuse)
    files.write_if_changed(path, b"new", theirs=True)
    assert (path.read_bytes(), path.stat().st_uid, path.stat().st_gid) == (b"new", 1234, 5678)
    assert path.stat().st_mtime > 1


def test_a_dead_writers_draft_is_cleared_and_a_live_ones_is_not(tmp_path, monkeypatch):
    def cleared_meanwhile(draft, path, rename=os.replace):
        assert files.clear_drafts(tmp_path) == []
        rename(draft, path)

    (tmp_path / ".0123456789ab.trimmrog-tmp").touch()
    (tmp_path / ".mine.trimmrog-tmp").touch()
    monkeypatch.setattr(os, "replace", cleared_meanwhile)
    files.write_if_changed(tmp_path / "file", b"x")
    assert sorted(os.listdir(tmp_path)) == [".mine.trimmrog-tmp", "file"]


def test_a_users_text_keeps_its_form_or_is_refused_by_name(tmp_path):
    path = tmp_path / "hooks.json"
    assert read_text(path) is None
    path.write_bytes(b"\xef\xbb\xbf{}\r\n")
    assert read_text(path) == "\ufeff{}\r\n"
    path.write_text("{}", encoding="utf-16")
    with pytest.raises(TrimmrogError, match=r"^hooks\.json is not UTF-8 text\. Save it as UTF-8"):
        read_text(path, path.name)
    path.write_bytes(b" " * (MAX_TEXT_BYTES + 1))
    with pytest.raises(TrimmrogError, match="is over 1,000,000 bytes"):
        read_text(path)
