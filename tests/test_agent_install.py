import pytest

import agent_install


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_without_npm_the_real_agents_are_skipped_except_in_ci(tmp_path, monkeypatch, ci, outcome):
    monkeypatch.setattr(agent_install, "CACHE", tmp_path / "agents")
    monkeypatch.setattr(agent_install, "USER_ENV", {"PATH": str(tmp_path), "CI": ci})
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="node, npm") as raised:
        agent_install.installed("pi")
    assert raised.type is outcome.Exception
