"""What the installer makes of pip's output."""

import subprocess
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[1] / "scripts/venv.sh"
DEPENDENCIES = """\
  Installing build dependencies: started
Collecting click>=8.2 (from trimmrog==0.1.0)
Processing /wheels/rich-13.4.2-py3-none-any.whl (from trimmrog==0.1.0)
Processing ./wheels/mdurl-0.1.2-py3-none-any.whl (from markdown-it-py)
Installing collected packages: mdurl, rich, click, trimmrog
"""


def progress(output):
    command = ["sh", "-c", '. "$0"; show_progress', SHARED]
    return subprocess.run(command, input=output, capture_output=True, text=True)


@pytest.mark.parametrize(
    "first", ["Processing /my code/trimmrog", "Processing ./.", "Obtaining file:///trimmrog"]
)
def test_each_step_is_told_once(first):
    done = progress(f"{first}\n{DEPENDENCIES}succeeded\n")
    assert done.stderr == "  building trimmrog\n  fetching click\n  installing the packages\n"
    assert done.returncode == 0


def test_a_failure_of_pip_is_passed_on():
    assert progress(f"Processing .\n{DEPENDENCIES}").returncode == 1
