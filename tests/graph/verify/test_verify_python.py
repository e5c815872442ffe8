"""What `verify` tells of changes to Python."""

import pytest

from verify_support import check, report


def test_uses_of_what_is_gone(repo):
    shop = """
        from enum import Enum
        «LIMIT→MOST» = 3
        def «pay→charge»(order): ...
        class Colour(Enum):
            RED = 1
            «BLUE→NAVY» = 2
        class Order:
            def __init__(self):
                self.«total→amount» = 0
            def «save→store»(self): ...
            def close(self):
                self.save()  # broken
                return pay(self)  # broken
    """
    user = """
        import shop
        from shop import Colour, Order
        from shop import pay as settle  # broken
        def run(order: Order):
            settle(order)  # broken
            print(shop.LIMIT)  # broken
            print(Colour.RED)
            print(Colour.BLUE)  # broken
            print(order.total)  # broken
            order.total = 1  # note
            order.close()
    """
    found = check(repo, {"shop.py": shop, "user.py": user})
    assert found.broken[0].told == "shop.py:12: Order.save is gone from shop.py"
    assert {each.causes for each in found.broken} == {("shop.py",)}


def test_a_use_that_the_change_adds(repo):
    new = {"new.py": "import shop\nshop.pay()  # broken\nshop.never_was()\n"}
    check(repo, {"shop.py": "def «pay→charge»(): ..."}, new)


def test_imports_of_a_file_that_is_gone(repo):
    user = """
        import lone  # broken
        from pkg import part  # broken
        from pkg import kept
        from pkg.part import f  # broken
        import json
        lone.g()  # broken
        try:
            import lone as optional
        except ImportError:
            pass
    """
    files = {"pkg/__init__.py": "", "pkg/part.py": "def f(): ...", "pkg/kept.py": ""}
    files |= {"lone.py": "def g(): ...", "json.py": "x = 1", "user.py": user}
    check(repo, files, dict.fromkeys(["pkg/part.py", "lone.py", "json.py"]))


def test_a_package_that_became_a_requirement(repo):
    files = {"six.py": "x = 1", "user.py": "import six  # note", "requirements.txt": "«→six»\n"}
    check(repo, files, {"six.py": None})


def test_a_file_that_git_now_ignores_is_not_gone(repo):
    repo.commit({"local.py": "x = 1", "user.py": "from local import x"})
    repo.git("rm", "-q", "--cached", "local.py")
    repo.write({".gitignore": "local.py\n"})
    assert report(repo) == ([], [], [])


def test_through_a_package_that_exports_it(repo):
    files = {
        "pkg/core.py": "def «f→g»(): ...\ndef h(): ...",
        "pkg/__init__.py": "from .core import f  # broken\n«from .core import h→»",
        "user.py": "from pkg import f  # broken\nfrom pkg import h  # broken\n",
    }
    found = check(repo, files)
    assert found.broken[-1].causes == ("pkg/__init__.py",)


def test_what_is_still_there_in_another_way(repo):
    shop = """
        import lib
        «def moved(): ...→from other import moved»
        «def outside(): ...→from lib import outside»
        «def zip(a): ...→»
        zip(1)
        class Base:
            «pass→def lifted(self): ...»
        class Order(Base):
            «def lifted(self): ...→pass»
        class Proxy:
            «def anything(self): ...→def __getattr__(self, name): ...»
        class Row(lib.Model):
            «def save(self): ...→»
            «def full_clean(self): super().full_clean()→»
            «def send_invoice(self): ...→»
            pass
    """
    user = """
        from shop import Order, Proxy, Row, moved, outside, never_there
        from lazy import late
        moved(), outside(), Order().lifted(), Proxy().anything()
        Row().save(), Row().full_clean()
        Row().send_invoice()  # note
    """
    lazy = "«late = 1→def __getattr__(name): ...»"
    check(
        repo, {"shop.py": shop, "user.py": user, "lazy.py": lazy, "other.py": "«→def moved(): ...»"}
    )


def test_a_base_whose_members_are_known(repo):
    shop = """
        from django.db import models
        class Order(models.Model):
            «total→amount» = models.IntegerField()
            «def send_invoice(self): ...→»
            «def line_count(self): ...→»
            «def clean(self): ...→»
            «def get_state_display(self): ...→»
        «→counted = Order.objects.annotate(line_count=1)»
    """
    user = """
        from shop import Order
        def f(order: Order):
            order.send_invoice()  # broken
            print(order.total)  # broken
            print(order.line_count)  # note
            order.get_state_display()  # note
    """
    check(repo, {"shop.py": shop, "user.py": user})


def test_a_base_that_is_dropped(repo):
    shop = "class Base:\n    def f(self): ...\nclass Order«(Base)→»: ..."
    check(repo, {"shop.py": shop, "user.py": "from shop import Order\nOrder().f()  # broken"})


def test_a_receiver_of_unknown_type_gives_a_note(repo):
    shop = "class Order:\n    def «send_invoice→bill»(self): ..."
    check(repo, {"shop.py": shop, "user.py": "def f(x):\n    x.send_invoice()  # note"})


@pytest.mark.parametrize(
    ("old", "new", "call", "reason"),
    [
        ("a", "a, b", "1", "needs b"),
        ("a, b", "a", "1, 2", "takes 1 argument, not 2"),
        ("a, b=0", "a, c=0", "1, b=2", "does not take b by name"),
        ("a, b=0", "a, *, b=0", "1, 2", "takes 1 positional argument, not 2"),
        ("a", "a, /", "a=1", "does not take a by name"),
        ("a", "a, *, b", "1", "needs b"),
        ("a, b", "b, c=0", "1, b=2", "gets b twice"),
        ("a, **more", "a", "1, b=2", "does not take b by name"),
        ("a", "a, b=0", "1", ""),
        ("a", "b", "1", ""),
        ("a, b", "*all", "1, 2", ""),
        ("a, b", "a, **more", "1, b=2", ""),
        ("a", "a, b", "*given", ""),
        ("a", "a, b", "**given", ""),
        ("a, b", "a, b, c", "1", ""),
    ],
)
def test_calls(repo, old, new, call, reason):
    user = f"from m import f\nf({call})" + "  # broken" * bool(reason)
    found = check(repo, {"m.py": f"def f(«{old}→{new}»): ...", "u.py": user})
    assert [each.reason for each in found.broken] == [f"f (m.py) {reason}"] * bool(reason)


def test_methods_and_constructors(repo):
    shop = """
        import lib
        class Base:
            def __init__(self, a«→, b»): ...
            def f(self, a«→, b»): ...
            @classmethod
            def of(cls«→, a»): ...
            @lib.inject
            def g(self«→, a»): ...
    """
    user = """
        from shop import Base
        class Plain(Base): ...
        class Own(Base):
            def __init__(self):
                super().__init__(1)  # broken
                Base.f(self, 1)  # broken
                Base.f(self, 1«→, 2»)
                Base.of()  # broken
                self.g()
        Own()
    """
    other = "import user\nuser.Plain(1)  # broken"
    check(repo, {"shop.py": shop, "user.py": user, "other.py": other})


def test_a_caller_that_was_only_half_updated(repo):
    user = "from m import f\nf(1«→, 2»)  # broken"
    check(repo, {"m.py": "def f(a«→, b, c»): ...", "u.py": user})


def test_a_call_that_is_meant_to_fail(repo):
    test = "import pytest, m\nwith pytest.raises(TypeError):\n    m.f(1)\n"
    check(repo, {"m.py": "def f(a«→, b»): ...", "test_m.py": test})


def test_fields_of_records(repo):
    shop = """
        from dataclasses import dataclass, field
        from typing import ClassVar, NamedTuple
        from pydantic import BaseModel, Field
        @dataclass
        class Base:
            a: int
            «→b: int»
        @dataclass
        class Order(Base):
            c: int = 0
        @dataclass(frozen=True)
        class Fine:
            a: int
            «→b: ClassVar[int]»
            «→c: int = field(init=False)»
            «→d: list = field(default_factory=list)»
        class Pair(NamedTuple):
            «a→z»: int = 0
        class Form(BaseModel):
            «old: int = 0→»
            «→a: int = Field(0)»
        class Strict(Form):
            «pass→b: int = Field(gt=0)»
    """
    user = """
        from shop import *
        Order(1)  # broken
        Order(1, 2)
        Fine(1)
        Pair(a=1)  # broken
        Form(old=1)
        Strict()  # broken
    """
    check(repo, {"shop.py": shop, "user.py": user})


def test_implementers(repo):
    base = """
        from abc import ABC, abstractmethod
        class Store(ABC):
            @abstractmethod
            def get(self): ...
            «→@abstractmethod»
            «→def put(self): ...»
    """
    user = """
        from base import Store
        class Half(Store):
            def get(self): ...
        class Disk(Half): ...  # broken
        class Memory(Half):
            def put(self): ...
        class Never(Store): ...
    """
    found = check(repo, {"base.py": base, "user.py": user})
    assert found.broken[0].reason == "Disk does not implement Store.put (base.py)"


def test_a_file_that_does_not_parse_says_so(repo):
    files = {"m.py": "«def f(a): ...→def f(a:  # note»", "u.py": "from m import f\nf(1)"}
    assert check(repo, files).notes[0].reason == "m.py does not parse"


def test_routes(repo):
    app = """
        from flask import Flask, url_for
        app = Flask(__name__)
        @app.get("/«orders→sales»")
        def orders(): ...
        @app.get("/cart")
        def «cart→basket»(): ...
        def link():
            url_for("orders")
            url_for("cart")  # broken
    """
    test = """
        from app import app
        def test_gone():
            app.test_client().get("/orders")  # broken
            app.test_client().get("/cart")
            app.test_client().get("/never")

        «→def test_that_it_is_gone():»
            «→assert app.test_client().get("/orders").status_code == 404»
    """
    check(repo, {"app.py": app, "test_app.py": test})


def test_templates_and_the_routes_that_they_name(repo):
    files = {
        "urls.py": """
            from django.urls import path
            import views
            urlpatterns = [path("cart/", views.cart, name="«cart→basket»")]
        """,
        "views.py": """
            from django.shortcuts import render
            def cart(request):
                render(request, "kept.html")
                render(request, "never.html")
                render(request, "plain.html")  # broken
                render(request, ["old.html", "kept.html"])
                return render(request, "old.html")  # broken
        """,
        "templates/kept.html": """
            {% include "old.html" %} # broken
            {% url "cart" %} # broken
        """,
        "templates/old.html": "{% block a %}{% endblock %}",
        "templates/plain.html": "<p>",
    }
    check(repo, files, dict.fromkeys(["templates/old.html", "templates/plain.html"]))


@pytest.mark.parametrize(
    ("code", "of_function", "of_method"),
    [
        ("setattr(thing, name, 1)", "broken", "note"),
        ("thing.__dict__.update(name)", "broken", "note"),
        ("thing.__dict__[name] = 1", "broken", "note"),
        ("return thing.__dict__[name] == 1", "broken", "broken"),
        (
            "pass\n        class Other:\n            def f(self): setattr(self, n, 1)",
            *["broken"] * 2,
        ),
        ("globals()[name] = 1", "note", "broken"),
        ("setattr(sys.modules[__name__], name, 1)", "note", "note"),
    ],
)
def test_setting_a_name_at_run_time_casts_doubt_only_where_it_may_land(
    repo, code, of_function, of_method
):
    shop = f"""
        import sys
        def «pay→charge»(): ...
        class Order:
            def «save→store»(self): ...
        def fill(thing, name):
            {code}
    """
    user = f"""
        import shop
        shop.pay()  # {of_function}
        shop.Order().save()  # {of_method}
    """
    check(repo, {"shop.py": shop, "user.py": user})
