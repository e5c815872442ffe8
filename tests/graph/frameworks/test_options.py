"""The options of the command line, in each library that declares them."""

import pytest

from framework_support import go
from graph_support import graph_of

ARGPARSE = """
    import argparse, other
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("-n", "--runs", default=10, help="How " "often")
    parser.add_argument("--sum", default=1 + 2)
    parser.add_argument("--product", default=60 * 60)
    parser.add_argument("--negative", default=-1)
    parser.add_argument("--either", default=1 if other.x else other.y)
    parser.add_argument_group("more").add_argument("--quiet")
    other.parser.add_argument("--no")
    """
CLICK = """
    import click
    @click.command()
    @click.option("-n", "--runs", "count", default=10, help="How often")
    @click.option("--color/--no-color")
    def run(count, color): ...
    """
TYPER = """
    import typer
    from typing import Annotated
    app = typer.Typer()
    @app.command()
    def run(
        file: str,
        runs: int = typer.Option(10, "-n", "--runs", help="How often"),
        dry_run: Annotated[bool, typer.Option(help="Only tell")] = False,
        name: Annotated[str, typer.Option("--who")] = "",
    ): ...
    """
COMMANDER = """
    import { Command, Option } from "commander"
    new Command()
      .option("-n, --runs <count>", "How often", parseInt, 10)
      .option("--parsed <x>", "Parsed", parseInt)
      .addOption(new Option("--size <s>", "Size").default("big"))
    """
YARGS = """
    import yargs from "yargs"
    yargs(process.argv)
      .option("n", { alias: "runs", describe: "How often", default: 10 })
      .options({ quiet: { type: "boolean" } })
      .command("go", "Go", (inner) => inner.option("fast", { desc: "Hurry" }))
    """
GO = """
    var name = flag.String("name", "you", "Who")
    var root = &cobra.Command{Use: "run"}
    func init() {
        var runs int
        root.Flags().IntVarP(&runs, "runs", "n", 10, "How often")
        root.PersistentFlags().CountP("verbose", "v", "Say more")
        flag.Int("size", 1<<20, "Size")
        flag.Int("wait", 5*60, "Wait")
    }
    """
CLAP = """
    use clap::{Arg, Command, Parser};
    #[derive(Parser)]
    struct Cli {
        #[arg(short, long)]
        dry_run: bool,
        #[arg(long = "who", default_value = "you")]
        name: String,
        #[arg(value_name = "FILE")]
        file: String,
    }
    #[derive(Parser)]
    #[command(rename_all = "snake_case")]
    struct Other {
        #[arg(long)]
        not_known: bool,
    }
    fn build() -> Command {
        Command::new("run")
            .arg(Arg::new("file").help("A file"))
            .arg(Arg::new("runs").long("runs").short('n').default_value("10").help("How \\
                often"))
    }
    """
CARGO = '[package]\nname = "run"\n'


@pytest.mark.parametrize(
    ("files", "others"),
    [
        (
            {"cli.py": ARGPARSE},
            {"--sum", "--product", "--negative", "--either", "--either=1", "--quiet"},
        ),
        ({"cli.py": CLICK}, {"--color --no-color"}),
        ({"cli.py": TYPER}, {"--dry-run: Only tell", "--who"}),
        ({"cli.js": COMMANDER}, {"--parsed: Parsed", "--size=big: Size"}),
        ({"cli.js": YARGS}, {"--quiet", "--fast: Hurry"}),
        (
            go("flag github.com/spf13/cobra", GO),
            {"-name=you: Who", "-v --verbose: Say more", "-size: Size", "-wait: Wait"},
        ),
        ({"Cargo.toml": CARGO, "src/main.rs": CLAP}, {"-d --dry-run", "--who=you"}),
    ],
    ids=["argparse", "click", "typer", "commander", "yargs", "go", "clap"],
)
def test_flags_with_their_help_and_plain_defaults(repo, files, others):
    with graph_of(repo, files) as graph:
        found = {
            " ".join(each.flags)
            + f"={each.default}" * bool(each.default)
            + f": {each.help}" * bool(each.help)
            for each in graph.options()
        }
    assert found == {"-n --runs=10: How often", *others}
