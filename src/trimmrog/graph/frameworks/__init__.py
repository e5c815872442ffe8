"""The known frameworks. Each is a module with `rules`, which loads once a repository uses it.

A rule is triggered by a qualified name, asks for values, and makes claims; see `rules.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple


class Framework(NamedTuple):
    """When a module's rules apply. With neither `imports` nor `files`, always."""

    families: str
    """Those of the languages whose files it reads."""
    imports: str = ""
    """Outside modules, any of which some file must import, whole or in part."""
    files: str = ""
    """Or a pattern for the end of some source file's path."""
    hints: bool = False
    """It tells the resolver of types, wherever its language is read; see `hints.py`."""


_RAILS = Framework(
    "ruby",
    "rails active_record active_model active_job active_support action_controller",
    r"(?:config/(?:application|routes)|db/schema|app/\w+/application_\w+)\.rb",
)
_LARAVEL = Framework("php", "Illuminate")
_SPRING = Framework("jvm", "org.springframework")
FRAMEWORKS = {
    # Python
    "python.strings": Framework("python"),
    "python.pytest": Framework("python", "pytest pytest_asyncio", hints=True),
    "python.queries": Framework("python", hints=True),
    "python.django_module": Framework("python", hints=True),
    "python.django.urls": Framework("python", "django"),
    "python.django.reversing": Framework("python", "django"),
    "python.django.models": Framework("python", "django"),
    "python.django.settings": Framework("python", "django"),
    "python.django.signals": Framework("python", "django"),
    "python.django.commands": Framework("python", "django"),
    "python.django.rest": Framework("python", "rest_framework"),
    "python.flask": Framework(
        "python", "flask quart apiflask flask_restful flask_restx flask_smorest"
    ),
    "python.fastapi": Framework("python", "fastapi starlette"),
    "python.depends": Framework("python", "fastapi"),
    "python.http": Framework("python", "requests httpx aiohttp requests_oauthlib"),
    "python.urllib": Framework("python"),
    "python.testing": Framework("python", "django flask quart webtest fastapi starlette"),
    "python.sqlalchemy": Framework("python", "sqlalchemy flask_sqlalchemy sqlmodel"),
    "python.click": Framework("python", "click rich_click asyncclick cloup flask"),
    "python.typer": Framework("python", "typer"),
    "python.argparse": Framework("python"),
    "python.celery": Framework("python", "celery"),
    "python.rq": Framework("python", "rq django_rq"),
    "python.queues": Framework("python", "huey dramatiq"),
    "python.environment": Framework("python"),
    "python.configuration": Framework("python", "environ environs decouple starlette.config"),
    "python.pydantic": Framework("python", "pydantic pydantic_settings"),
    # JavaScript and TypeScript
    "javascript.strings": Framework("javascript"),
    "javascript.fetch": Framework("javascript"),
    "javascript.environment": Framework("javascript"),
    "javascript.node_config": Framework("javascript", "config"),
    "javascript.express": Framework("javascript", "express @koa/router koa-router"),
    "javascript.fastify": Framework("javascript", "fastify fastify-plugin @fastify"),
    "javascript.hono": Framework("javascript", "hono @hono"),
    "javascript.trpc": Framework("javascript", "@trpc trpc-nuxt"),
    "javascript.nestjs": Framework("javascript", "@nestjs"),
    "javascript.injection": Framework("javascript", "@nestjs @angular/core"),
    "javascript.injected": Framework("javascript", "@angular/core", hints=True),
    "javascript.nextjs": Framework("javascript", "next", r"next\.config\.\w+"),
    "javascript.sveltekit": Framework("javascript", files=r"\+(?:page|server)[^/]*"),
    "javascript.nuxt": Framework("javascript", files=r"nuxt\.config\.\w+"),
    "javascript.axios": Framework("javascript", "axios redaxios @nestjs/axios"),
    "javascript.http_clients": Framework(
        "javascript", "ky ky-universal got ofetch superagent @angular/common/http openapi-fetch"
    ),
    "javascript.data_hooks": Framework("javascript", "swr @reduxjs/toolkit/query"),
    "javascript.generated": Framework(
        "javascript", files=r"(?:(?:sdk|services)\.gen|core/OpenAPI|\w*[aA]pi|http-client)\.ts"
    ),
    "javascript.testing": Framework(
        "javascript", "supertest chai-http @playwright playwright", r"cypress/.*|.*\.cy\.\w+"
    ),
    "javascript.events": Framework("javascript", "events node:events eventemitter2 eventemitter3"),
    "javascript.prisma": Framework("javascript", "@prisma", r".*\.(?i:prisma)"),
    "javascript.typeorm": Framework("javascript", "typeorm"),
    "javascript.sequelize": Framework("javascript", "sequelize sequelize-typescript @sequelize"),
    "javascript.mongoose": Framework("javascript", "mongoose @nestjs/mongoose @typegoose"),
    "javascript.drizzle": Framework("javascript", "drizzle-orm"),
    "javascript.queries": Framework("javascript", hints=True),
    "javascript.commander": Framework("javascript", "commander @commander-js"),
    "javascript.yargs": Framework("javascript", "yargs"),
    # Java and Kotlin
    "jvm.standard": Framework("jvm"),
    "jvm.queries": Framework("jvm", hints=True),
    "jvm.spring.mappings": _SPRING,
    "jvm.spring.functional": _SPRING,
    "jvm.spring.clients": _SPRING,
    "jvm.spring.beans": _SPRING,
    "jvm.spring.work": _SPRING,
    "jvm.spring.settings": _SPRING,
    "jvm.spring.data": Framework("jvm", "org.springframework.data"),
    "jvm.jpa": Framework("jvm", "jakarta.persistence javax.persistence"),
    "jvm.rest_assured": Framework("jvm", "io.restassured"),
    "jvm.ktor": Framework("jvm", "io.ktor"),
    # C#, where a project's settings may stand in for every using
    "csharp.standard": Framework("c#"),
    "csharp.http": Framework("c#"),
    "csharp.services": Framework("c#"),
    "csharp.aspnet.guards": Framework("c#"),
    "csharp.aspnet.minimal": Framework("c#"),
    "csharp.aspnet.controllers": Framework(
        "c#", "Microsoft.AspNetCore.Mvc", r"Controllers/\w+\.cs"
    ),
    "csharp.aspnet.pages": Framework("c#", files=r".*\.cshtml\.cs"),
    "csharp.ef.models": Framework("c#", "Microsoft.EntityFrameworkCore", r"\w*DbContext\.cs"),
    # Go
    "go.environment": Framework("go"),
    "go.strings": Framework("go"),
    "go.http": Framework("go", "net/http"),
    "go.gin": Framework("go", "github.com/gin-gonic/gin"),
    "go.echo": Framework("go", "github.com/labstack/echo"),
    "go.chi": Framework("go", "github.com/go-chi/chi"),
    "go.gorilla": Framework("go", "github.com/gorilla/mux"),
    "go.fiber": Framework("go", "github.com/gofiber/fiber"),
    "go.httprouter": Framework("go", "github.com/julienschmidt/httprouter"),
    "go.gorm": Framework("go", "gorm.io/gorm github.com/jinzhu/gorm"),
    "go.cobra": Framework("go", "github.com/spf13/cobra"),
    "go.flags": Framework("go", "flag github.com/spf13/pflag github.com/spf13/cobra"),
    "go.bubbletea": Framework("go", "github.com/charmbracelet/bubbletea charm.land/bubbletea"),
    "go.env_tags": Framework(
        "go",
        "github.com/caarlos0/env github.com/sethvargo/go-envconfig"
        " github.com/kelseyhightower/envconfig",
    ),
    "go.viper": Framework("go", "github.com/spf13/viper"),
    # Rust
    "rust.strings": Framework("rust"),
    "rust.environment": Framework("rust"),
    "rust.clap": Framework("rust", "clap structopt"),
    "rust.axum": Framework("rust", "axum"),
    "rust.actix": Framework("rust", "actix_web"),
    "rust.requests": Framework("rust", "reqwest axum axum_test http hyper actix_web"),
    # Ruby
    "ruby.strings": Framework("ruby"),
    "ruby.environment": Framework("ruby"),
    "ruby.clients": Framework("ruby"),
    "ruby.rake": Framework("ruby", "rake", r"[Rr]akefile|[^/]*\.rake"),
    "ruby.jobs": _RAILS._replace(imports=f"{_RAILS.imports} sidekiq"),
    "ruby.rails.routes": _RAILS,
    "ruby.rails.requests": _RAILS,
    "ruby.rails.callbacks": _RAILS,
    "ruby.rails.models": _RAILS,
    "ruby.rails.schema": _RAILS,
    # PHP
    "php.standard": Framework("php"),
    "php.laravel.routes": _LARAVEL,
    "php.laravel.requests": _LARAVEL,
    "php.laravel.models": _LARAVEL,
    "php.laravel.container": _LARAVEL,
    "php.laravel.work": _LARAVEL,
    "php.symfony": Framework("php", "Symfony Sensio"),
    "php.doctrine": Framework("php", "Doctrine"),
    # Schemas
    "schemas.queries": Framework("python javascript jvm c# go rust ruby php swift c"),
    "schemas.sql": Framework("sql"),
    "schemas.prisma": Framework("prisma"),
    "schemas.rpcs": Framework("go python jvm c# javascript", files=r".*\.(?i:proto)"),
    # Templates
    "templates.links": Framework("jinja thymeleaf ruby php c#"),
    "templates.jinja": Framework("jinja"),
    "templates.django": Framework("python", "django"),
    "templates.environments": Framework(
        "python", "jinja2 flask quart starlette fastapi aiohttp_jinja2"
    ),
    "templates.rails": _RAILS,
    "templates.rails_helpers": _RAILS,
    "templates.laravel": _LARAVEL,
    "templates.thymeleaf": Framework("thymeleaf"),
    "templates.spring": _SPRING,
    "templates.aspnet": Framework("c#", files=r".*\.cshtml"),
}
ALWAYS = frozenset(name for name, row in FRAMEWORKS.items() if not (row.imports or row.files))
_MARKERS = {
    name: re.compile(rf"(?:^|/)(?:{row.files})$") for name, row in FRAMEWORKS.items() if row.files
}


def signs_in(path: str, family: str, outside: Iterable[str]) -> list[str]:
    """The frameworks that a file shows to be in use, given the outside modules that it imports."""
    found = {name for module in outside for name in _imported_by(family, module)}
    return sorted(found.union(name for name, marker in _MARKERS.items() if marker.search(path)))


@cache
def _imported_by(family: str, module: str) -> list[str]:
    tops = (pair for pair in _imports_of(family) if module.startswith(pair[0]))
    return [name for top, name in tops if not re.match(r"[\w-]", module[len(top) :])]


@cache
def _imports_of(family: str) -> list[tuple[str, str]]:
    rows = [(name, row) for name, row in FRAMEWORKS.items() if family in row.families.split()]
    return [(top, name) for name, row in rows for top in row.imports.split()]
