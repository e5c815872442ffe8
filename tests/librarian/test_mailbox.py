"""The mailbox, with its real client and with what an agent could leave in it."""

import os
import subprocess
from contextlib import closing

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.agents.mailbox import CLIENT, MAX_QUESTION_BYTES, Mailbox


def echo(text):
    if text == "fail":
        raise TrimmrogError("The index is locked.")
    return f"<{text}>"


@pytest.fixture
def mailbox(tmp_path):
    (tmp_path / "kept").write_text("Mine.")
    with closing(Mailbox(tmp_path / "box", echo)) as mailbox:
        yield mailbox


@pytest.mark.parametrize(
    ("words", "given", "answer"),
    [
        (["a b", "🐸"], b"", "<a b\n🐸>"),
        ([], b"a\r\n\xff", "<a\r\n\ufffd>"),
        (["fail"], b"", "Error: The index is locked."),
        (["x" * (MAX_QUESTION_BYTES + 1)], b"", "Error: the questions are over 20,000 bytes."),
    ],
    ids=["arguments", "input", "failure", "long"],
)
def test_the_client_gets_its_answer(mailbox, tmp_path, words, given, answer):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*CLIENT, *words], env=mailbox.environment, **pipes) as client:
        client.stdin.write(given)
        client.stdin.close()
        while client.poll() is None:
            mailbox.serve()
        assert client.stdout.read().decode().startswith(answer)
    assert not list((tmp_path / "box").iterdir())


@pytest.mark.parametrize("plant", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("../kept")])
def test_only_a_plain_file_is_a_question(mailbox, tmp_path, plant):
    plant(tmp_path / "box/a.ask")
    (tmp_path / "box/b.ask").write_text("b")
    descriptors = len(os.listdir("/dev/fd"))
    for _ in range(3):
        mailbox.serve()
    assert [path.read_text() for path in tmp_path.glob("box/*.answer")] == ["<b>"]
    assert len(os.listdir("/dev/fd")) == descriptors


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_answer_is_not_written_through_a_link(mailbox, tmp_path, link):
    link(tmp_path / "kept", tmp_path / "box/a.answer")
    (tmp_path / "box/a.ask").write_text("a")
    mailbox.serve()
    assert (tmp_path / "box/a.answer").read_text() == "<a>"
    assert (tmp_path / "kept").read_text() == "Mine."


def test_a_folder_put_in_its_place_is_left_alone(mailbox, tmp_path):
    (tmp_path / "box").rmdir()
    (tmp_path / "box").symlink_to(tmp_path)
    (tmp_path / "a.ask").write_text("a")
    mailbox.serve()
    assert sorted(os.listdir(tmp_path)) == ["a.ask", "box", "kept"]
