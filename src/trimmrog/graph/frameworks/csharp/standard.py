""".NET's strings, environment and configuration."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.claims import GAP, Claim
from trimmrog.graph.frameworks.reading.terms import Term, Words
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

CONFIG = "dotnet configuration"
_HOSTS = (
    r"Microsoft.(AspNetCore.Builder|Extensions.Hosting).\w+(.\w+)*.Configuration"
    r"|dotnet routes.Configuration"
)
_SECTIONS = ("GetSection", "GetRequiredSection")

rules = Rules(
    marks="""GetEnvironmentVariable Configuration IConfiguration IConfigurationRoot
    IConfigurationSection ConfigurationManager ConfigurationBuilder"""
)
_ENVIRONMENT = rules.package("System", "Environment")
_TYPES = rules.package(
    "Microsoft.Extensions.Configuration",
    "IConfiguration IConfigurationRoot IConfigurationSection ConfigurationManager",
)
_BUILDER = rules.package("Microsoft.Extensions.Configuration", "ConfigurationBuilder")
rules.package("Microsoft.Extensions.Hosting", "Host IHostApplicationBuilder HostApplicationBuilder")
rules.kind(CONFIG, rf"{_TYPES}|{_HOSTS}|{_BUILDER}(.\w+)*.Build|{CONFIG}.({'|'.join(_SECTIONS)})")
rules.means("(System.)?Uri(.EscapeDataString)?")(strings.first_argument)
rules.means("string.Trim")(strings.receiver)


@rules.means("String.Format")
def _format(call: Term) -> Term:
    return strings.formatted(call, call.arg(0), 1, strings.BRACES)


@rules.call(f"{_ENVIRONMENT}.GetEnvironmentVariable")
def _variable(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), use.fallback)


@rules.call(rf"{CONFIG}.(this\[\]|GetValue|GetConnectionString|{'|'.join(_SECTIONS)})")
def _key(use: Use) -> Iterator[Claim]:
    """A section counts where it is handed on or bound whole."""
    call = use.call
    steps = call.chain()
    if call.word in _SECTIONS and use.continued().word in ("this[]", "GetValue", *_SECTIONS):
        return
    keys = [GAP] if steps[0].word == "IConfigurationSection" else []
    keys += [step.arg(0).text for step in steps[:-1] if step.word in _SECTIONS]
    keys += ["ConnectionStrings"] if call.word == "GetConnectionString" else []
    text, via = call.arg(0).spelled(as_url=False)
    yield from setting(
        use.at, Words(":".join([*keys, text]), via), call.arg(1) or use.fallback, "config"
    )
