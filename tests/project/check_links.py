"""Print `path:line: message` for each relative link of the given pages that leads nowhere."""

import re
import sys
from pathlib import Path


def prose_lines(page):
    fence = None
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        mark = re.match(r"\s*(`{3,})", line)
        if mark and (fence is None or mark[1] == fence):
            fence = None if fence else mark[1]
        elif not fence:
            yield number, line


def anchors(page):
    headings = (line.lstrip("#") for _, line in prose_lines(page) if line.startswith("#"))
    return {re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-") for text in headings}


def faults(page):
    for number, line in prose_lines(page):
        for name, anchor in re.findall(
            r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", line)
        ):
            linked = page.parent / name if name else page
            if not linked.exists():
                yield f"{page}:{number}: {name} does not exist"
            elif anchor and anchor not in anchors(linked):
                yield f"{page}:{number}: {linked.name} has no heading #{anchor}"


if __name__ == "__main__":
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    print(*found, sep="\n")
    sys.exit(bool(found))
