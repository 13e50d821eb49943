import copy
import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import ndse
from ndse.report.suite import render_suite

PROBE = """<iframe src="report.html" width="400" height="700" id="frame"></iframe><script>
frame.onload = () => {
  const page = frame.contentDocument, root = page.documentElement, tooltip = page.getElementById("tooltip");
  const column = () => [...page.querySelectorAll(".sortable td:nth-child(3)")].map((td) => td.dataset.value);
  const heading = page.querySelectorAll(".sortable th")[2];
  page.querySelector("circle.made").dispatchEvent(new MouseEvent("mouseover", {bubbles: true}));
  const seen = {
    tooltip: [...tooltip.children].map((line) => line.textContent),
    shown: tooltip.offsetHeight > 0,
    chosen: page.querySelector("tr.chosen").cells[0].textContent,
    circles: page.querySelectorAll(".map circle").length,
    overflow: root.scrollWidth - root.clientWidth,
    requests: frame.contentWindow.performance.getEntriesByType("resource").length,
  };
  heading.click();
  seen.up = column().map(Number);
  heading.click();
  seen.down = column().map(Number);
  document.title = JSON.stringify(seen);
};</script>"""


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    return ndse.suite("4,trains", budget=5, out=tmp_path_factory.mktemp("twins")).manifest


def test_the_grid_shows_what_the_manifest_counts(tmp_path):
    coverage = ndse.fill(axes="mut_inf.max,cor.mean", count=2, budget=100, out=tmp_path).manifest["coverage"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count('<circle class="real"'), page.count('<circle class="made"')) == (298, 2)
    assert (page.count('<rect class="filled"'), page.count('<rect class="empty"')) == (2, 35)
    assert "63 of 100" in page and "65 of 100" in page
    assert page.count("<td>not tried</td>") == sum(not cell["tries"] for cell in coverage["unreached"])

    cells = np.array(re.findall(r'"filled" x="(.*?)" y="(.*?)" width="(.*?)" height="(.*?)"', page), dtype=float)
    for centre in np.array(re.findall(r'"made" .*? cx="(.*?)" cy="(.*?)"', page), dtype=float):
        assert ((cells[:, :2] <= centre + 0.2) & (centre - 0.2 <= cells[:, :2] + cells[:, 2:])).all(axis=1).any()


@pytest.mark.parametrize("features", ["leaves", "leaves,cor.mean", "core"])
def test_one_twin_with_any_number_of_features_has_a_map(tmp_path, features):
    ndse.suite("trains", features=features, budget=3, out=tmp_path)
    centres = re.findall(r'cx="(.*?)" cy="(.*?)"', (tmp_path / "report.html").read_text(encoding="utf-8"))
    assert len(centres) == 2 and all(0 < float(x) < 990 and 0 < float(y) < 560 for x, y in centres)


@pytest.mark.skipif(shutil.which("chromium") is None, reason="chromium is not on the PATH")
def test_a_browser_shows_tooltips_and_sorts_1000_datasets(twins, tmp_path):
    hostile = "</title><img src=x onerror=alert(1)>"
    errors = np.random.default_rng(0).lognormal(0, 4, 1000).tolist()
    manifest = copy.deepcopy(twins)
    manifest["datasets"][0]["source"]["name"] = hostile
    manifest["datasets"] = [
        manifest["datasets"][number % 2] | {"name": f"twin-{number}", "error": error}
        for number, error in enumerate(errors)
    ]
    page = render_suite(manifest)
    assert len(page) < 1_500_000
    (tmp_path / "report.html").write_text(page, encoding="utf-8")
    (tmp_path / "probe.html").write_text(PROBE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "probe.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", shown.stdout)[1]))
    assert seen["shown"] and seen["tooltip"][0] == seen["chosen"] == "twin-0"
    assert seen["tooltip"][1].startswith(f"twin of {hostile}, error")
    assert (seen["circles"], seen["overflow"], seen["requests"]) == (1002, 0, 0)
    assert seen["up"] == sorted(errors) and seen["down"] == sorted(errors, reverse=True)
