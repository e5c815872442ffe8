"""Environment variables in the tags of Go structs."""

import pytest

from framework_support import go, settings

CAARLOS = """
type Store struct { URL string `env:"URL,required"` }
type Config struct {
    Port int `env:"PORT" envDefault:"80"`
    Store Store `envPrefix:"DB_"`
    Plain string
}
type Unused struct { Name string `env:"NAME"` }
func main() { var c Config; %s }
"""
SETHVARGO = """
type Store struct { Hosts []string `env:"HOSTS, default=a,b"` }
type Config struct { Store *Store `env:", prefix=DB_"` }
func main() { var c Config; %s }
"""


@pytest.mark.parametrize(
    ("call", "prefix"),
    [
        ("env.Parse(&c)", ""),
        ("c, err := env.ParseAs[Config]()", ""),
        ('env.ParseWithOptions(&c, env.Options{Prefix: "APP_"})', "APP_"),
        ("env.ParseWithOptions(&c, env.Options{Prefix: os.Args[1]})", "{?}"),
    ],
)
def test_caarlos(repo, call, prefix):
    files = go("os github.com/caarlos0/env/v11", CAARLOS % call)
    assert settings(repo, files) == {f"{prefix}PORT=80", f"{prefix}DB_URL"}


def test_a_struct_of_another_package(repo):
    files = go(
        "example.com/shop/ui github.com/caarlos0/env/v11",
        "func main() { cfg, err := env.ParseAs[ui.Config]() }",
        **{"ui/config": 'package ui\ntype Config struct { Home string `env:"HOME"` }'},
    )
    assert settings(repo, files) == {"HOME"}


@pytest.mark.parametrize(
    ("lookuper", "prefix"),
    [
        ("envconfig.OsLookuper()", ""),
        ("envconfig.MultiLookuper(envconfig.MapLookuper(nil), PREFIXED)", "APP_"),
        ("mine()", "{?}"),
    ],
)
def test_sethvargo(repo, lookuper, prefix):
    given = lookuper.replace("PREFIXED", 'envconfig.PrefixLookuper("APP_", envconfig.OsLookuper())')
    call = f"envconfig.ProcessWith(nil, &envconfig.Config{{Target: &c, Lookuper: {given}}})"
    files = go("github.com/sethvargo/go-envconfig", SETHVARGO % call)
    assert settings(repo, files) == {f"{prefix}DB_HOSTS=a,b"}


def test_kelseyhightower(repo):
    code = """
type Store struct { URL string }
type Config struct {
    MaxUsers int `split_words:"true" default:"3"`
    Key string `envconfig:"api_key"`
    Skipped string `ignored:"true"`
    Store Store
    hidden string
}
func main() { var c Config; envconfig.Process("app", &c) }
"""
    assert settings(repo, go("github.com/kelseyhightower/envconfig", code)) == {
        "APP_MAX_USERS=3",
        "APP_API_KEY",
        "APP_STORE_URL",
    }
