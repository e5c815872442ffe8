from click.shell_completion import ShellComplete

from trimmrog.cli.config import command


def test_tab_offers_the_settings_that_begin_so():
    offered = ShellComplete(command, {}, "config", "_COMPLETE").get_completions([], "lay")
    assert [item.value for item in offered] == ["layout"]
