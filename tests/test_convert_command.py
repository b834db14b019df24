"""`boxtrail convert`, `boxtrail render`, and `boxtrail fill` with many objects."""

from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest

from annotations import LABEL, VISIBLE
from boxtrail import open_video
from boxtrail.document.locate import read_copy
from boxtrail.formats import FORMATS
from boxtrail.geometry import Size
from boxtrail.video.writing import BT_601, write_video

CLIP = "vidéo 猫.mp4"


@pytest.fixture(autouse=True)
def job(boxtrail):
    """A grey clip, and a MOT folder with an interrupted and a steady object."""
    write_video(Path(CLIP), [np.full((100, 200, 3), 90, np.uint8)] * 30, Size(200, 100))
    Path("job/gt").mkdir(parents=True)
    rows = [f"{frame + 1},1,{11 + frame},41,40,30,1,1,1" for frame in VISIBLE]
    rows += [f"{frame + 1},2,121,51,30,30,1,2,1" for frame in range(30)]
    Path("job/gt/gt.txt").write_text("\n".join(rows))
    Path("job/gt/labels.txt").write_text(f"{LABEL}\ndog\n", encoding="utf-8")


def tracks_of(path):
    with closing(read_copy(Path(path))) as project:
        return list(project.document.tracks.values())


@pytest.mark.parametrize("form", FORMATS)
def test_a_job_goes_through_each_format_and_back(boxtrail, form):
    assert (
        boxtrail("convert", "job", "-o", "a.boxtrail", "--video", CLIP, "--missing", "Absent")[0]
        == 0
    )
    status, said = boxtrail("convert", "a.boxtrail", "-o", "out é", "--format", form)
    assert (status, "Wrote 50 boxes of 2 objects to out é." in said) == (0, True)
    assert boxtrail("convert", "out é", "-o", "b.boxtrail", "--video", CLIP)[0] == 0
    for old, new in zip(tracks_of("a.boxtrail"), tracks_of("b.boxtrail"), strict=True):
        assert (new.label, new.marks) == (old.label, old.marks)
        assert np.allclose(new.entries.column("box"), old.entries.column("box"), atol=0.002)
    assert "Add --force" in boxtrail("convert", "a.boxtrail", "-o", "out é", "--format", form)[1]
    assert boxtrail("convert", "out é", "-o", "again", "--format", "mot")[0] == 0
    assert len(Path("again/gt/gt.txt").read_text().splitlines()) == 50


def test_an_object_that_may_still_be_there_ends_a_detection_export(boxtrail):
    Path("job/gt/gt.txt").write_text("1,1,5,5,9,9,1,1,1\n1,2,55,5,9,9,1,1,1\n2,2,55,5,9,9,1,1,1")
    arguments = "convert", "job", "--video", CLIP, "--missing", "unlabelled", "--format", "yolo"
    assert "frame 1: an object's track has ended" in boxtrail(*arguments, "-o", "a")[1]
    boxtrail(*arguments, "-o", "b", "--complete")
    assert [len(list(Path(name).glob("labels/*"))) for name in "ab"] == [1, 30]


def test_it_asks_only_where_the_answer_matters(boxtrail):
    status, said = boxtrail("convert", "job", "-o", "out.xml", "--format", "cvat")
    assert (status, said.endswith("Add --missing absent or unlabelled.")) == (1, True)
    assert boxtrail("convert", "job", "-o", "out.ann")[0] == 0
    assert sorted(file.name for file in Path("out").glob("*-*.ann*")) == [
        "1-a_b&_猫_.ann",
        "2-dog.ann",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.boxtrail", "Add --video"),
        ("-o out --format yolo", "size is needed"),
        ("-o out --format mot --images", "Add --video"),
        ("-o out.json", "Add --format"),
        ("-o out --format kitti", "no format 'kitti'"),
        ("-o job --format mot --force", "is an input"),
        ("-o . --format mot --force", "is an input"),
        ("-o job/gt/gt.txt --format mot --force", "is an input"),
        ("-o job/gt --format mot --force", "is an input"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(boxtrail, arguments, message):
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, said = boxtrail("convert", "job", "--missing", "absent", *arguments.split())
    assert (status, message in said) == (1, True), said
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_render_draws_each_box_on_its_own_frames(boxtrail):
    status, said = boxtrail("render", CLIP, "job", "-o", "out.mp4")
    assert (status, "30 frames with 50 boxes" in said) == (0, True)
    with open_video("out.mp4") as video:
        drawn = [
            abs(picture[69, 20 + f : 40 + f].astype(int) - 90).mean() > 30
            for f, picture in enumerate(video)
        ]
        assert (np.flatnonzero(drawn).tolist(), video.size, video.rate) == (VISIBLE, (200, 100), 25)
    assert "never replaced" in boxtrail("render", CLIP, "job", "-o", CLIP, "--force")[1]


def test_a_written_video_names_the_colour_standard_that_it_used():
    red = 220, 40, 30
    write_video(Path("red.mp4"), [np.full((720, 1280, 3), red, np.uint8)], Size(1280, 720))
    with av.open("red.mp4") as container:
        frame = next(container.decode(video=0))
    assert frame.colorspace == BT_601
    assert frame.to_ndarray()[0, 0] == pytest.approx(16 + np.dot(red, (0.257, 0.504, 0.098)), abs=1)


def test_fill_takes_every_track_of_a_mot_folder(boxtrail):
    arguments = "-o", "out.xml", "--format", "cvat", "--linear", "--report", "report.csv"
    assert boxtrail("fill", CLIP, "job", *arguments)[0] == 0
    assert boxtrail("convert", "out.xml", "-o", "a.boxtrail", "--video", CLIP)[0] == 0
    first, second = tracks_of("a.boxtrail")
    assert (first.keyframes, len(first.labels()), len(second.keyframes)) == (VISIBLE, 30, 30)
    assert len(Path("report.csv").read_text().splitlines()) == 11
