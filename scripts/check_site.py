"""The problems of a built site: dead links, images with no alternative text, shared titles."""

from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lxml import html


def find_problems(site: Path) -> list[str]:
    site = site.resolve()
    pages = {
        path: html.document_fromstring(path.read_bytes(), html.HTMLParser(encoding="utf-8"))
        for path in sorted(site.rglob("*.html"))
    }
    anchors = {path: {"", *page.xpath("//@id")} for path, page in pages.items()}
    titles = Counter(page.findtext(".//title") for page in pages.values())
    problems = [
        f"{count} pages have the title {title}" for title, count in titles.items() if count > 1
    ]
    for path, page in pages.items():
        name = path.relative_to(site)
        for link in map(urlsplit, dict.fromkeys(page.xpath("//@href | //@src"))):
            if link.scheme or link.netloc:
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not (target.is_relative_to(site) and target.is_file()):
                problems.append(f"{name}: {link.geturl()} is missing")
            elif target in pages and unquote(link.fragment) not in anchors[target]:
                problems.append(f"{name}: {link.geturl()} names no anchor on its page")
        for source in page.xpath("//img[not(normalize-space(@alt))]/@src"):
            problems.append(f"{name}: {source} has no alternative text")
    return problems
