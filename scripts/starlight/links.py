"""Follow every link, anchor and picture in a built site. Exits 1 if one leads nowhere."""

import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids: set[str] = set()
        self.links: list[str] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.ids.add(value)
            elif value and name in ("href", "src"):
                self.links.append(value)
            elif value and name in ("popovertarget", "data-excerpt"):
                self.links.append(f"#{value}")


def main(root: Path, base: str = "/") -> int:
    pages = {path: Page(path) for path in sorted(root.rglob("*.html"))}
    followed = dead = 0
    for path, page in pages.items():
        for link in page.links:
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            # An address from the host's root that is not under `base` stays outside the site.
            start = root if url.path.startswith(base) else path.parent
            target = (start / unquote(url.path).removeprefix(base)).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            ids = pages[target].ids if target in pages else set()
            is_there = target.is_relative_to(root) and target.is_file()
            followed += 1
            if not is_there or (url.fragment and unquote(url.fragment) not in ids):
                dead += 1
                print(f"{path.relative_to(root)}: dead link {link!r}")
    print(f"{len(pages)} pages, {followed} links, {dead} dead")
    return 1 if dead or not pages else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
