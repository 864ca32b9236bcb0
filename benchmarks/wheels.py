"""Whether every locked runtime package has a wheel for both kinds of bridge computer."""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def measure():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    figures = {}
    for processor in ("x86_64", "aarch64"):
        options = (
            "download --quiet --only-binary :all: "
            f"--platform manylinux_2_28_{processor} --platform manylinux2014_{processor}"
        )
        with tempfile.TemporaryDirectory() as folder:
            places = ["--dest", folder, "--constraint", ROOT / "requirements.lock"]
            pip = [sys.executable, "-m", "pip", *options.split(), *places, *needs]
            subprocess.run(pip, check=True)
            sizes = [wheel.stat().st_size for wheel in Path(folder).iterdir()]
        figures[processor] = f"{len(sizes)} wheels, {sum(sizes) / 1e6:.0f} MB"
    return figures
