"""Real JupyterLab in a real browser: open a notebook, Run All, see the table and the figure."""

import json
import os
import re
import secrets
import shutil
import subprocess

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from swarmelm.batch.catalogue import notebook_path

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE_MS = 240_000  # a first run compiles the kernels


@pytest.fixture
def lab_url(tmp_path, processes):
    """Serve a copy of the Iris notebook, with its outputs cleared, and return its address."""
    notebook = nbformat.read(notebook_path("cpso/table8_iris"), as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    nbformat.write(notebook, tmp_path / "table8_iris.ipynb")

    private = {
        f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")
    }
    token = secrets.token_hex()
    settings = {"SWARMELM_QUICK": "1", "SWARMELM_OUT": str(tmp_path), "JUPYTER_TOKEN": token}
    processes.start(
        *("-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        cwd=tmp_path,
        env=os.environ | private | settings,
        stderr=subprocess.DEVNULL,
    )
    processes.wait_until(lambda: any(tmp_path.glob("RUNTIME/jpserver-*-open.html")))
    server = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
    return f"{server['url']}lab/tree/table8_iris.ipynb?token={token}"


@pytest.mark.skipif(BROWSER is None, reason="there is no chromium on PATH")
def test_run_all_shows_the_table_and_the_figure(lab_url, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1200, "height": 6000})  # all cells in view
        page.set_default_timeout(60_000)
        page.goto(lab_url)
        page.get_by_text("| Idle").wait_for()
        outputs = page.locator(".jp-OutputArea-output")
        expect(outputs).to_have_count(0)

        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        last_prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
        failure = outputs.filter(has_text="Traceback")
        last_prompt.filter(has_text=re.compile(r"\d")).or_(failure).first.wait_for(
            timeout=PATIENCE_MS
        )

        assert failure.all_inner_texts() == []
        expect(outputs.locator("table", has_text="GC-CPSO-H-ELM").first).to_be_visible()
        figure = outputs.locator("img").first
        expect(figure).to_be_visible()
        assert figure.evaluate("image => image.naturalWidth") > 200
    assert (tmp_path / "figures/cpso/table8_iris.csv").is_file()
