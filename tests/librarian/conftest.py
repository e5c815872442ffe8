import sys
from pathlib import Path

import pytest

from library_support import CODE, Library


@pytest.fixture
def library(repo, tmp_path, monkeypatch):
    program = tmp_path / "pi"
    source = Path(__file__).with_name("stand_in_agent.py").read_text()
    program.write_text(f"#!{sys.executable} -I\n{source}")
    program.chmod(0o755)
    monkeypatch.setenv("TRIMMROG_AGENT", "pi")
    monkeypatch.setenv("TRIMMROG_AGENT_PATH", str(program))
    monkeypatch.setenv("TRIMMROG_ALLOW_UNCONFINED", "true")
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "knowledge"))
    monkeypatch.setenv("STAND_IN_PLAN", str(tmp_path / "plan.json"))
    repo.commit(CODE)
    return Library(repo, tmp_path)
