"""One self-contained HTML page from the results of finished notebooks."""

import base64
import re
from collections import defaultdict
from importlib import resources
from pathlib import Path

import jinja2
import mistune

from swarmelm.atomic import write_atomically
from swarmelm.batch.draft import figures_lock
from swarmelm.batch.manifest import Manifest, doubts, read_manifests
from swarmelm.papers.verdicts import VERDICTS

OWN_DATA = "beyond/your_data"
_PARTS = {
    "beyond/claims": "Verdicts",
    OWN_DATA: "A comparison on your data",
    "cpso": "The cooperative PSO paper",
    "fwa": "The fireworks paper",
    "beyond": "Beyond the papers",
}
_markdown = mistune.create_markdown(escape=True, plugins=["table"])


def _resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def readings() -> str:
    """Return, as Markdown, how the papers are read and what they misprint."""
    return resources.files("swarmelm.papers").joinpath("readings.md").read_text(encoding="utf-8")


def _html(markdown: str) -> str:
    # Entities come from export.markdown_text, and mistune would escape them a second time.
    html = re.sub("&amp;(amp|lt);", r"&\1;", str(_markdown(markdown)))
    for verdict in VERDICTS:
        html = html.replace(f">{verdict}</td>", f' class="{verdict.split()[0]}">{verdict}</td>')
    return html


def _items(manifest: Manifest, figures: Path) -> list[dict[str, str]]:
    items = []
    for item in sorted(manifest.items, key=lambda item: item["kind"] != "text"):
        body, name = "", item["name"]
        if item["kind"] == "table":
            body = _html((figures / f"{name}.md").read_text(encoding="utf-8"))
        elif item["kind"] == "figure":
            body = base64.b64encode((figures / f"{name}.png").read_bytes()).decode()
        items.append({**item, "caption": _html(item["text"]), "body": body})
    return items


def build_report(root: Path) -> Path:
    """Write ``root/report.html`` from ``root/figures``, computing nothing; return its path."""
    figures = root / "figures"
    read_manifests(figures)  # A folder with no results gets an error, and no lock file.
    with figures_lock(figures):
        write_atomically(root / "report.html", _page(figures))
    return root / "report.html"


def _page(figures: Path) -> str:
    manifests = read_manifests(figures)
    replication = set(manifests) != {OWN_DATA}
    parts = defaultdict(list)
    # Each paper's tables come before its figures, and a user's own data after the replication.
    for name, manifest in sorted(manifests.items(), key=lambda item: "/figure" in item[0]):
        key = name.partition("/")[0] if replication and name == OWN_DATA else name
        title = _PARTS.get(key) or _PARTS.get(name.partition("/")[0], _PARTS["beyond"])
        if manifest.items:
            parts[title].append((manifest, _items(manifest, figures)))
    environments = {str(m.environment): m.environment for m in manifests.values()}
    return jinja2.Template(_resource("page.html"), autoescape=True, trim_blocks=True).render(
        replication=replication,
        parts={title: parts[title] for title in _PARTS.values() if title in parts},
        readings=_html(readings().replace("## ", "### ")),
        environments=environments.values(),
        doubts=doubts(figures),
    )
