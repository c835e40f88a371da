"""The code blocks of the manual."""

import re

from support import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    found = (re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8")) for page in pages)
    return [block for each in found for block in each]


def file_shown(name):
    [block] = [block for block in blocks("yaml") if block.startswith(f"# {name}\n")]
    return block
