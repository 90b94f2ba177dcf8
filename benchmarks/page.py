"""Write measured tables into docs/performance.md, between its marker comments."""

import re


def cell(value):
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines)


def fill(page, blocks):
    """Return the page with each block between ``<!-- measured: NAME -->`` and ``<!-- end -->``."""
    for name, block in blocks.items():
        found = re.search(rf"<!-- measured: {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if found is None:
            raise ValueError(f"the page has no place for the table {name!r}")
        page = page[: found.start(1)] + block + "\n" + page[found.end(1) :]
    return page
