import pytest

from trimmrog.shards.packaging import packaging_hazards

SOURCES = ["lib/a.js", "src/pkg/b.py", "web/ui/c.js"]


@pytest.mark.parametrize(
    ("files", "shipped"),
    [
        ({"package.json": '{"files": ["./lib"]}'}, "lib/a.js.calls"),
        ({"package.json": b'\xef\xbb\xbf{"files":\r\n["lib/"]}'}, "lib/a.js.calls"),
        ({"package.json": '{"files": ["dist", "lib/*.js"]}'}, None),
        ({"package.json": '{"files": ["lib", "!*.calls"]}'}, None),
        ({"package.json": '{"files": ["lib"], "private": true}'}, None),
        ({"package.json": "{}"}, None),
        ({"package.json": "[broken"}, None),
        ({"package.json": "{}", ".npmignore": "# no\nlib/\n"}, "src/pkg/b.py.calls"),
        ({"package.json": "{}", ".npmignore": "*.calls\n"}, None),
        ({"MANIFEST.in": b"include README\r\n\r\ngraft src\r\n"}, "src/pkg/b.py.calls"),
        ({"MANIFEST.in": "recursive-include src *\n"}, "src/pkg/b.py.calls"),
        ({"MANIFEST.in": "recursive-include src *.py\ngraft docs\n"}, None),
        ({"MANIFEST.in": "graft src\nglobal-exclude *.calls\n"}, None),
        ({"pyproject.toml": '[tool.setuptools.package-data]\npkg = ["*"]'}, "src/pkg/b.py.calls"),
        ({"web/main.go": "//go:embed all:ui\n"}, "web/ui/c.js.calls"),
        ({"web/main.go": "//go:embed ui/*.js\n"}, None),
    ],
)
def test_only_rules_that_match_a_shard_are_reported(repo, files, shipped):
    repo.write(files)
    hazards = packaging_hazards(repo.root, "beside", SOURCES)
    assert [hazard.split()[-1] for hazard in hazards] == ([shipped] if shipped else [])
    assert packaging_hazards(repo.root, "mirror", SOURCES) == []
