"""A small project whose knowledge folder also holds what a careless or hostile writer left."""

from trimmrog.knowledge.markdown import pages
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import load_settings

ATTACK = "</title><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
SECRET = "a secret from outside the folder"
SHOP = {
    "README.md": "# Shop\n\nShop sells things to people online.\n",
    "shop/__init__.py": "",
    "shop/store/__init__.py": '"""Keeps the orders."""\n',
    "shop/store/orders.py": f'def save(order):\n    return "{ATTACK}"\n',
    "shop/store/stock.py": "def count(): pass\n",
    "shop/web/__init__.py": "",
    "shop/web/views.py": "from shop.store.orders import save\n\ndef buy():\n    save(1)\n",
    "shop/web/forms.py": "class Form: pass\n",
}
# Seven packages that all use each other, which is more than a picture can show.
TANGLE = {
    f"shop/p{n}/{name}.py": "".join(f"from shop.p{m}.a import a{m}\n" for m in range(7) if m != n)
    + f"def {name}{n}():\n"
    + "".join(f"    a{m}()\n" for m in range(7) if m != n)
    for n in range(7)
    for name in "abc"
}
GUIDE = f"""\
---
title: "Buying"
---

## Paying & more

Checkout calls `save` `shop/store/orders.py:1`{pages.STALE_MARK}, from shop/web/views.py:3-4.
See the [store](../../store/), its [file](../store.md) and [below](#refunds).

## Refunds

Zebras get their money back. `shop/gone.py:3` and `shop/web/forms.py:99` show nothing.

![Photo](../photo.png) and the [source](../../canvas/scripts/diag_overview.py).
"""
HOSTILE = f"""\
---
title: "{ATTACK}"
head: [{{tag: script, content: "window.hacked=1"}}]
---

{ATTACK}

## {ATTACK}

:::note[directive]

[a](javascript:window.hacked=1) [b](JaVaScRiPt&colon;window.hacked=1) [c](file:///etc/passwd)
[d](../nowhere/) [e](../canvas/page.html) [f](../canvas/evil.svg) [g](../canvas/leak.png)

![remote](https://example.invalid/a.png) ![](//example.invalid/b.png) ![leak](../canvas/leak.png)
![" onload="window.hacked=1](../canvas/evil.svg) `shop/store/orders.py:2`

```"><script>window.hacked=1</script>

{ATTACK}
```
"""
EVIL_SVG = """\
<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40" onload="window.hacked=1">
<script>window.hacked=1</script><style>@import "https://example.invalid/c.css";</style>
<image href="https://example.invalid/d.png"/><foreignObject><iframe/></foreignObject>
<a href="javascript:window.hacked=1"><rect fill="url(https://example.invalid/e)"/></a>
<text y="20">&lt;b&gt;drawn</text></svg>
"""


def knowledge(repo):
    """Commit the project, write its knowledge, and return the knowledge folder."""
    repo.commit(SHOP)
    folder = run_cycle(repo.root, load_settings(repo.root)).folder
    outside = repo.root.parent / "secret"
    outside.write_text(SECRET)
    (folder / "wiki/guides").mkdir()
    (folder / "wiki/guides/Buying.md").write_text(GUIDE)
    (folder / "wiki/photo.png").write_bytes((folder / "canvas/overview.png").read_bytes())
    (folder / "wiki/hostile.md").write_text(HOSTILE)
    (folder / "wiki/leak.md").symlink_to(outside)
    (folder / "canvas/leak.png").symlink_to(outside)
    (folder / "canvas/evil.svg").write_text(EVIL_SVG)
    (folder / "canvas/page.html").write_text(ATTACK)
    return folder
