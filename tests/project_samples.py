"""One small file of each kind that the wiki reads besides code."""

from trimmrog.knowledge.markdown.writing import printable
from trimmrog.knowledge.wiki.about import read_metadata
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.knowledge.wiki.requirements import declared
from trimmrog.knowledge.wiki.running import running_page
from trimmrog.knowledge.wiki.variables import variables

PROJECT_FILES = {
    "composer.json": '{"description": "Sells",\n"require": {"php": "^8", "a/b": "1"},\n'
    '"require-dev": {"a/c": "2"},\n"scripts": {"dev": ["a", "b"]}}\n',
    "package.json": '{"engines": {"node": ">=20"},\n"scripts": {"lint": "eslint ."},\n'
    '"peerDependencies": {"react": "19"}}\n',
    "Cargo.toml": '[package]\nname = "shop"\nrust-version = "1.80"\n[dependencies]\n'
    'serde = {version = "1", optional = true}\n'
    "[target.'cfg(unix)'.dependencies]\nlibc = '1'\n",
    "pyproject.toml": '[project]\nrequires-python = ">=3.10"\ndependencies = ["PyYAML>=6"]\n'
    '[project.optional-dependencies]\nfast = ["uvloop"]\n[dependency-groups]\ndev = ["trio"]\n'
    '[tool.poe.tasks]\nunit = "pytest"\ncheck = ["unit"]\n'
    'fmt.sequence = [{cmd = "ruff format"}]\nall.sequence = [{ref = "check"}]\n',
    "requirements-dev.txt": "pytest>=8\nmypy\n",
    "go.mod": "module a.io/shop\ngo 1.22\nrequire (\n\ta.io/b v1.2\n)\n",
    "Gemfile": "ruby '3.3'\ngem 'rails'\ngroup :development, :test do\n  gem 'rspec'\nend\n",
    "a.gemspec": "Gem::Specification.new do |s|\n  s.summary = 'Sells'\n"
    "  s.add_development_dependency 'rake'\nend\n",
    "pom.xml": '<project xmlns="urn:a">\n<artifactId>shop</artifactId>\n'
    "<description>Sells</description>\n<properties><java.version>21</java.version></properties>\n"
    "<!-- <dependency><artifactId>old</artifactId></dependency> -->\n<dependencies><dependency>\n"
    "<artifactId>junit</artifactId><scope>test</scope></dependency></dependencies></project>\n",
    "build.gradle": "sourceCompatibility = '17'\ndependencies {\n  implementation 'a:b:3'\n"
    "  testImplementation 'a:c:3'\n}\n",
    "shop.csproj": "<Project><PropertyGroup>\n<TargetFramework>net8.0</TargetFramework>\n"
    "<Description>Sells</Description></PropertyGroup>\n"
    '<PackageReference Include="A.B" Version="2" />\n</Project>\n',
    "justfile": "build:\n  cargo build\nship: build\n  scp a b\n",
    "Makefile": "tasks:\n\tuv run manage.py run_huey\n",
    ".nvmrc": "22\n",
    "README.md": "# Shop\n## Usage\n```sh\nshop --fast\n```\n## Installation\n### Fedora\n"
    "```sh\nshop$ dnf install shop\n```\n### Mac\n```sh\nbrew install shop\n```\n",
    "CONTRIBUTING.rst": "Hacking\n=======\n\nThen::\n\n    uv run poe check  # all\n\nDone.\n",
    ".github/workflows/ci.yml": """\
on:
  push: {tags: [v*]}
jobs:
  ship:
    needs: unit
    if: github.ref_type == 'tag'
    strategy: {matrix: {os: [a, b], include: [{os: c}]}}
    steps:
      - uses: actions/checkout@v4
      - name: "Pre\\u200dpare"
        run: |
          if true; then
            rm -r out
          fi
      - uses: docker/build-push-action@v6
        with: {push: false, secrets: hunter2}
""",
    "Dockerfile": "FROM node AS assets\nFROM debian AS app\nCOPY --from=assets a b\n"
    'COPY bin/start /run-it\nENV MODE="a B=hunter2" \\\n  LEVEL=2\nEXPOSE 80\nCMD ["/run-it"]\n'
    'FROM app AS plus\nEXPOSE 81\nFROM app AS tool\nENTRYPOINT ["tool"]\n',
    "bin/start": '#!/bin/sh\n# $NOTE\nPORT="${PORT:-80}"\nOWN=1\nmkdir -p data\nshop migrate $OWN\n'
    'if [ "$JOBS" ]; then\n  shop work\nfi\n',
    "uwsgi.ini": "[uwsgi]\nif-env = time_out\nendif =\n",
    ".env.example": 'KEY="a\nINSIDE=hunter2"\n# Why\nexport HOST=hunter2\n',
}


def report(source):
    """All that is read from such files, as text."""
    files = ProjectFiles(source)
    found = (*declared(files), *variables(files), read_metadata(source))
    return "\n".join((running_page(files), *(printable(str(each)) for each in found)))
