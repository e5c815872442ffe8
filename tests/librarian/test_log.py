import csv
from contextlib import suppress
from dataclasses import replace

from trimmrog.librarian import log, running

ROW = log.Row(1_800_000_000, "commit", "a..b", "pi", 0.25, 900, 12.5, "done", ("boundary",), "abc")


def test_rows_come_back_as_written(tmp_path):
    rows = [ROW, replace(ROW, cost=None, flags=(), commit="", detail="-")]
    for row in rows:
        log.append(tmp_path, row)
    text = (tmp_path / "reflect.log").read_text()
    assert text.splitlines()[1:] == [
        "2027-01-15T08:00:00Z\tcommit\ta..b\tpi\t0.2500\t900\t12.5\tdone\tflags=boundary\tabc\t-",
        "2027-01-15T08:00:00Z\tcommit\ta..b\tpi\tunknown\t900\t12.5\tdone\t-\t-\t'-",
    ]
    assert log.recent(tmp_path, 5) == rows
    assert log.recent(tmp_path, 1) == rows[1:]
    assert log.as_text(rows) == text


def test_text_stays_text(tmp_path):
    log.append(tmp_path, replace(ROW, agent='"x', flags=(), detail="=A1\t\n\x1b[2J flags=boundary"))
    with (tmp_path / "reflect.log").open() as file:
        [row] = csv.DictReader(file, delimiter="\t")
    assert (row["agent"], row["detail"]) == ("'\"x", r"'=A1\t\n\x1b[2J flags =boundary")


def test_a_line_torn_anywhere_is_kept_and_not_parsed(tmp_path):
    whole = log.as_text([replace(ROW, detail="why")]).encode()
    for cut in range(1, len(whole)):
        (tmp_path / "reflect.log").write_bytes(whole[:cut])
        assert log.recent(tmp_path, 5) == []
        log.append(tmp_path, ROW)
        assert log.recent(tmp_path, 5) == [ROW]
        assert (tmp_path / "reflect.log").read_bytes().startswith(whole[:cut])


def test_a_log_saved_by_an_editor_reads_the_same(tmp_path):
    text = log.as_text([ROW, ROW]).replace("\n", "\r\n\r\n").rstrip()
    (tmp_path / "reflect.log").write_bytes(text.encode("utf-8-sig"))
    assert log.recent(tmp_path, 5) == [ROW] * 2
    log.append(tmp_path, ROW)
    assert log.recent(tmp_path, 5) == [ROW] * 3


def test_it_is_bounded_and_keeps_what_it_did_not_write(tmp_path):
    foreign = b"2025-01-01T00:00:00Z\tabc\t\xff\t0.1\n"
    full = log.as_text(replace(ROW, tokens=n) for n in range(log.MAX_ROWS))
    (tmp_path / "reflect.log").write_bytes(foreign + full.encode())
    log.append(tmp_path, ROW)
    assert [row.tokens for row in log.recent(tmp_path, 9999)] == [*range(1001, 2000), 900]
    assert (tmp_path / "reflect.log").read_bytes().startswith(foreign + log.HEADER.encode())


def test_an_interrupted_cycle_gets_a_row_only_if_it_wrote_none(repo):
    for writes in (True, False):
        with suppress(KeyboardInterrupt), running.Running(repo.root, "now", "a", "pi"):
            running.recover(repo.root)
            assert running.current(repo.root).trigger == "now"
            if writes:
                log.append(repo.root, ROW)
            raise KeyboardInterrupt
        assert running.current(repo.root) is None
    running.recover(repo.root)
    assert [row.stop for row in log.recent(repo.root, 5)] == ["done", "killed"]
