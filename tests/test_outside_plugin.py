"""A package that ndse has never heard of adds a fitness through its entry point."""

import json
import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

INFO = "ndse_centred-1.0.dist-info"
PACKAGE = {
    "ndse_centred.py": """
class Centred:
    def __init__(self, *, centre=0.0):
        self.centre = centre

    def __call__(self, dataset):
        return abs(dataset.X.mean() - self.centre)

    def summary(self, dataset):
        return {"grand mean": dataset.X.mean()}
""",
    f"{INFO}/METADATA": "Metadata-Version: 2.1\nName: ndse-centred\nVersion: 1.0\n",
    f"{INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{INFO}/entry_points.txt": "[ndse.fitness]\ncentred = ndse_centred:Centred\n",
}


@pytest.fixture
def site(tmp_path):
    """Where pip has installed the package. The wheel is written here, since a build needs the network."""
    pytest.importorskip("pip")
    wheel = tmp_path / "ndse_centred-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in PACKAGE.items():
            archive.writestr(name, content)
        archive.writestr(f"{INFO}/RECORD", "".join(f"{name},,\n" for name in [*PACKAGE, f"{INFO}/RECORD"]))
    install = ["pip", "install", "--isolated", "--no-index", "--disable-pip-version-check", "--quiet"]
    subprocess.run([sys.executable, "-m", *install, "--target", tmp_path / "site", wheel], check=True)
    return tmp_path / "site"


def test_an_installed_fitness_is_listed_and_drives_a_run(site, tmp_path):
    def ndse(line):
        path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-m", "ndse", *line.split()]
        return subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": path}, text=True)

    assert "centred" in ndse("plugins")
    printed = ndse("generate --fitness centred --option centre=3 --rows 20 --columns 3 --budget 300 --out o")

    result = json.loads((tmp_path / "o" / "result.json").read_bytes())
    mean = pd.read_csv(tmp_path / "o" / "dataset.csv").iloc[:, :-1].to_numpy().mean()
    assert result["error"] == pytest.approx(abs(mean - 3))
    assert result["error"] < result["improvements"][0][1]
    assert result["summary"] == {"grand mean": pytest.approx(mean)}
    assert "grand mean" in printed
    assert "grand mean" in (tmp_path / "o" / "report.html").read_text(encoding="utf-8")
