"""The parsers that are our own, on mangled and swollen input, under caps on CPU time and memory."""

import os
import random
import resource
import subprocess
import sys

import pytest

from test_fuzz import mangled
from trimmrog.graph import languages
from trimmrog.graph.facts.language import Malformed
from trimmrog.knowledge.markdown import outline
from trimmrog.lessons.capture.rules import find_rules
from trimmrog.system.workers import heavy_work

CPU_SECONDS = 60
"""Many times what any sample needs. It ends a parser whose time explodes."""
MEMORY_BYTES = 2 << 30
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
SWOLLEN_ROUNDS, REPEATS = ROUNDS // 10, 4000

SAMPLES = {
    "a.jinja": (
        '{% extends "base.html" %}{# no #}{% block a %}{% for o in all %}<a href="/o/{{ o.id }}">'
        "{{ o.total|money:'x' }}</a>{% url 'show' o %}{% include \"row.html\" %}{% endfor %}"
    ),
    "a.erb": '<%# no %><% items.each do |i| %><%= link_to i.name, i %><a href="/x"><% end -%>',
    "a.blade.php": (
        "@extends('base') {{-- no --}} @foreach($a as $b) {{ route('x', $b) }} {!! f() !!}"
        " <x-alert :a=\"$b\"/> @endforeach @php g(); @endphp @include('row', ['a' => 1])"
    ),
    "a.cshtml": (
        '@page "/a"\n@model M\n@* no *@ @foreach (var a in Model.All) { <a asp-page="/B">@a.Name'
        '</a> @(f(1)) } @{ var s = "}"; } <partial name="_Row"/> @functions { int F() => 1; }'
    ),
    "a.thymeleaf": (
        '<p th:text="${a.name}" th:replace="~{row :: r(${a})}"><a th:href="@{/o/{id}(id=${a.id})}">'
    ),
    "a.sql": (
        "CREATE TABLE IF NOT EXISTS \"a\" (id int UNIQUE, b text DEFAULT '(' REFERENCES b(id));"
        " -- no\n/* no */ ALTER TABLE a ADD COLUMN c int, DROP b; DO $$ x; $$; DROP TABLE c;"
    ),
    "a.prisma": (
        '/// Doc\nmodel A {\n  id Int @id\n  b B? @relation(fields: [id])\n  @@map("a")\n}\n'
        "enum E {\n  X\n}\n"
    ),
    "a.proto": (
        'package p; import "b.proto"; /* no */ message A { message B { int32 c = 1; } }\n'
        'service S { rpc Get(A) returns (stream A) { option (google.api.http) = { get: "/a" }; } }'
    ),
    "outline": outline.section("A", "a", "Why?", ["a.py:b", "GET /c"], "planned") * 2,
    "message": 'No! Never use `x`.\n\nRules:\n- "a" b\n```\nd\n```\nThe log says:\n  e',
}


def read(name, data):
    if name == "outline":
        assert len(outline.read(outline.with_states(data, {"a": "failed"}))) == len(
            outline.read(data)
        )
    elif name == "message":
        list(find_rules(data.decode(errors="replace")))
    elif b"\0" not in data:  # The index passes over such a file.
        languages.extract(name, languages.normalized(name, data))


def fuzz(name):
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    dice, sample = random.Random(os.environ.get("FUZZ_SEED", "1")), SAMPLES[name].encode()
    read(name, sample)
    for number in range(ROUNDS + SWOLLEN_ROUNDS):
        data = mangled(dice, sample)
        if number >= ROUNDS:
            at = dice.randrange(len(data))
            data = data[:at] + data[at : at + dice.randint(1, 12)] * REPEATS + data[at:]
        print(number, repr(data[:400]), flush=True)
        try:
            read(name, data)
        except Malformed:
            continue


@pytest.mark.parametrize("name", SAMPLES)
def test_a_parser_survives(name):
    done = subprocess.run([sys.executable, __file__, name], capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout.splitlines()[-1:], done.stderr[-2000:])


if __name__ == "__main__":
    with heavy_work():
        fuzz(sys.argv[1])
