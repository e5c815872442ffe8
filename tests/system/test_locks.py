import pytest

from trimmrog.system.locks import is_held, locked


def test_a_lock_has_one_holder_until_it_is_released(tmp_path):
    path = tmp_path / "lock"
    assert not is_held(path)
    with locked(path):
        assert is_held(path)
        for wait in (0, 0.01):
            with pytest.raises(BlockingIOError), locked(path, wait):
                pass
    assert not is_held(path)


def test_a_lock_is_never_taken_through_a_symlink(tmp_path):
    (tmp_path / "lock").symlink_to("elsewhere")
    with pytest.raises(OSError), locked(tmp_path / "lock"):
        pass
    assert not (tmp_path / "elsewhere").exists()
