from trimmrog.knowledge.check.run import open_findings
from trimmrog.knowledge.folder import find
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings

TOOL = {
    "tool/cli.py": """import click, other
@click.command()
@click.option("-n", "--runs", default=10, help="How | *often*")
@click.option("--api-secret", default="hunter2hunter2")
@click.option("--either", default=1 if other.x else other.y)
def run(runs): ...
""",
    "Cargo.toml": '[package]\nname = "run"\n',
    "src/main.rs": """use clap::Parser;
/// The tool.
#[derive(Parser)]
struct Cli {
    /// Only tell
    #[arg(long, short = 'x')]
    dry_run: bool,
}
fn main() {}
""",
    "tests/test_cli.py": 'import click\n@click.option("--of-a-test")\ndef helper(): ...\n',
}


def test_a_tools_options_are_listed_and_cited(repo):
    repo.commit(TOOL)
    done = run_cycle(repo.root, Settings())
    page = (done.folder / "wiki/entry-points.md").read_text()
    assert page.partition("## Command-line options")[2].strip().split("\n")[4:] == [
        "| `-x`, `--dry-run` |  | Only tell |  | `src/main.rs:7` |",
        r"| `-n`, `--runs` | `run` | How \| \*often\* | `10` | `tool/cli.py:3` |",
        "| `--api-secret` | `run` |  | not shown: it may be a secret | `tool/cli.py:4` |",
        "| `--either` | `run` |  |  | `tool/cli.py:5` |",
    ]
    assert open_findings(repo.root, Settings(), find(repo.root, Settings()), done.tip) == []
