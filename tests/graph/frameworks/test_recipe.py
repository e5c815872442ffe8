"""The manual's recipe for a new framework works as it is printed."""

import re
import sys
from pathlib import Path
from types import ModuleType

from framework_support import entries
from trimmrog.graph import frameworks

PAGE = (Path(__file__).parents[3] / "docs/contributing.md").read_text(encoding="utf-8")
APP = """
    from bottle import Bottle as Site
    import other
    site, shop, far = Site(), Site(), other.Bottle()
    @shop.route("/orders/<id>", method=["GET", "PUT"])
    def order(id): ...
    @far.get("/far")
    def elsewhere(): ...
    site.mount("/shop", shop)
"""


def test_a_framework_is_one_file_and_one_line(repo, monkeypatch):
    recipe = PAGE.partition("## Adding a framework")[2]
    module = ModuleType(f"{frameworks.__name__}.python.bottle")
    exec(re.search(r"```python\n(.*?)```", recipe, re.DOTALL)[1], vars(module))
    line = eval("{" + re.search(r"Its line is `(.*?)`", recipe)[1] + "}", vars(frameworks))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(frameworks, "FRAMEWORKS", frameworks.FRAMEWORKS | line)
    for name in ("_imports_of", "_imported_by"):  # Without their caches.
        monkeypatch.setattr(frameworks, name, getattr(frameworks, name).__wrapped__)
    found = entries(repo, {"app.py": APP})
    assert found == {"GET /shop/orders/{id} -> order", "PUT /shop/orders/{id} -> order"}
