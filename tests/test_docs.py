import re
import shutil
from pathlib import Path

import pytest

from boxtrail.demo import FRAMES

ROOT = Path(__file__).parents[1]


@pytest.mark.usefixtures("weights")
def test_the_python_examples_run(demo_original, tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    shutil.copy(demo_original, tmp_path / "clip.mp4")
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    lines = capsys.readouterr().out.splitlines()
    assert lines[FRAMES - 2].startswith(f"{FRAMES - 1} Box(x=8")
    assert [line.split()[-2] for line in lines[-61:]] == ["drawn", *["tracked"] * 59, "drawn"]


def test_links_lead_to_files():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
