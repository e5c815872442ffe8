import os
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples" / "shop"
SHARDS = (".calls", ".deps", ".impact")
SOURCES = (".py", ".ts", ".go", ".mod")


def files_in(folder, suffixes):
    found = (path for path in folder.rglob("*") if path.suffix in suffixes)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in found}


def test_the_sample_shards_are_what_trimmrog_writes(repo):
    sources = files_in(EXAMPLE, SOURCES)
    repo.commit({name: text.encode() for name, text in sources.items()})
    repo.run("analyze")
    written = files_in(repo.root, SHARDS)
    if os.environ.get("UPDATE_EXAMPLES"):
        for name in files_in(EXAMPLE, SHARDS):
            (EXAMPLE / name).unlink()
        for name, text in written.items():
            (EXAMPLE / name).write_text(text, "utf-8")
    assert written == files_in(EXAMPLE, SHARDS)
    assert set(written) == {name + s for name in sources if name != "stock/go.mod" for s in SHARDS}
