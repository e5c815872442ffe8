from framework_support import services, settings


def test_requests_to_other_hosts_are_services(repo):
    source = """
        import aiohttp, httpx, requests
        from urllib.request import Request, urlopen
        class Bank:
            def __init__(self):
                self.web = httpx.Client(base_url="https://bank.example/v1")
            def pay(self): self.web.post("/charges")
        async def run(cache):
            requests.Session().request("PUT", "https://a.example/x")
            requests.get(url="https://b.example/y")
            urlopen(Request("https://c.example/z", data=b""))
            async with aiohttp.ClientSession("https://d.example") as web:
                await web.delete("/w")
            cache.get("https://e.example/")
        """
    assert services(repo, {"a.py": source}) == {
        "bank.example POST /v1/charges",
        "a.example PUT /x",
        "b.example GET /y",
        "c.example POST /z",
        "d.example DELETE /w",
    }


def test_the_environment_is_read_with_defaults(repo):
    source = """
        import os, environ as django_environ
        from os import environ
        from decouple import config
        print(os.environ["A"], environ.get("B", "b"), os.getenv("C", default=3), {}.get("NO"))
        os.environ["WRITTEN"] = "1"
        def flag(name): return os.getenv(name)
        flag("D")
        env = django_environ.Env(E=(bool, False))
        print(env("E"), env.int("F", 6), env.db(), config("G", default="g"))
        """
    found = settings(repo, {"a.py": source})
    assert found == {"A", "B=b", "C=3", "D", "E=false", "F=6", "DATABASE_URL", "G=g"}


def test_the_fields_of_pydantics_settings_are_variables(repo):
    source = """
        from pydantic import BaseModel, Field
        from pydantic_settings import BaseSettings, SettingsConfigDict
        class Settings(BaseSettings):
            model_config = SettingsConfigDict(env_prefix="shop_")
            port: int = 80
            key: str
            url: str = Field("/x", validation_alias="BASE")
        class Order(BaseModel):
            total: int = 0
        """
    assert settings(repo, {"a.py": source}) == {"SHOP_PORT=80", "SHOP_KEY", "BASE=/x"}
