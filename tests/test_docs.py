"""The manual's commands and examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from annotations import write_boxes
from boxtrail.demo import FRAMES, SIZE, true_box
from boxtrail.video.writing import write_video
from boxtrail_app import window

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
LENGTH, QUICK = 8, ["--pairs", "16", "--steps", "4"]
PLACEHOLDER = re.compile(r"\b(VIDEO|IN|OUT|TRACKER)\b|^eval CLIPS")
OWN_TASKS = "", "test", "lint", "bundle", "test-packaging"


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[name].read_text(encoding="utf-8"), re.S)


def lines_of(name):
    text = "".join(blocks(name, "sh")).replace("\\\n", "").replace("$ablation", "none")
    return [line.partition("#")[0].strip() for line in text.splitlines()]


def commands_of(name):
    matches = (re.fullmatch(r"(?:boxtrail|\./run)\b ?(.*)", line) for line in lines_of(name))
    return [match[1] for match in matches if match and match[1] not in OWN_TASKS]


@pytest.fixture(scope="module")
def examples(frames, tmp_path_factory):
    """All the files that the manual's examples name."""
    root, truth = tmp_path_factory.mktemp("examples"), {f: true_box(f) for f in range(LENGTH)}
    rows = "".join(f"{x + 1},{y + 1},{w},{h}\n" for x, y, w, h in truth.values())
    places = "OTB100/fish CLIPS/train/a CLIPS/train-mot/b ours theirs job imagedata++"
    for place in (*places.split(), "alov300++_rectangleAnnotation_full"):
        (root / place).mkdir(parents=True)
    write_video(root / "clip.mp4", frames[:LENGTH], SIZE)
    for place in places.split()[:3]:
        shutil.copy(root / "clip.mp4", root / place / "video.mp4")
        (root / place / "groundtruth.txt").write_text(rows)
    for copy in ("reef.mp4", "imagedata++/a.mp4"):
        shutil.copy(root / "clip.mp4", root / copy)
    for keys in ("keys.ann", "alov300++_rectangleAnnotation_full/a.ann"):
        write_boxes(root / keys, {0: truth[0], LENGTH - 1: truth[0]._replace(y=30)})
    for results in ("ours", "theirs"):
        (root / results / "fish.txt").write_text(rows)
    box = '<box frame="0" xtl="62" ytl="242" xbr="158" ybr="298"/>'
    (root / "job/annotations.xml").write_text(f"<annotations><track>{box}</track></annotations>")
    shutil.make_archive(root / "job", "zip", root / "job")
    return root


@pytest.mark.parametrize("name", [name for name in PAGES if commands_of(name)])
def test_a_pages_commands_run(name, examples, boxtrail, launch, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)

    def show(path):
        user = launch(path)
        user.wait(lambda: not user.window.opener.busy)
        return 0 if user.window.workspace or "Nothing is left" in user.notice else user.notice

    monkeypatch.setattr(window, "launch", show)
    for command in commands_of(name):
        words = shlex.split(command.replace("CLIPS...", "CLIPS"))
        if PLACEHOLDER.search(command):
            status, said = boxtrail(*words[: words[0].islower()], "--help")
            assert all(word in said for word in words if word.startswith("-")), command
        else:
            status, said = boxtrail(*words, *QUICK * (words[0] == "train"))
        assert status == 0, f"{command}: {said}"


def test_the_scripts_that_the_manual_names_take_its_options():
    for line in (line for name in PAGES for line in lines_of(name)):
        if script := re.search(r"python ((?:benchmarks|packaging)/\w+\.py)(.*)", line):
            sources = [ROOT / script[1], ROOT / "benchmarks/beside_csrt.py"]
            text = "".join(source.read_text(encoding="utf-8") for source in sources)
            assert all(f'"{option}"' in text for option in re.findall(r"--[\w-]+", script[2])), line


@pytest.mark.usefixtures("weights")
def test_the_python_examples_run(demo_original, tmp_path, monkeypatch, capsys):
    shutil.copy(demo_original, tmp_path / "clip.mp4")
    monkeypatch.chdir(tmp_path)
    exec("".join(block for name in PAGES for block in blocks(name, "python")), {})
    lines = capsys.readouterr().out.splitlines()
    assert lines[FRAMES - 2].startswith(f"{FRAMES - 1} Box(x=8")
    assert [line.split()[-2] for line in lines[-61:]] == ["drawn", *["tracked"] * 59, "drawn"]


def test_links_lead_to_files_and_headings():
    for page in PAGES.values():
        for file, part in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if part else []
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not part or part in anchors, f"{page.name}: {file}#{part}"
