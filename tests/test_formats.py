import errno
import os
from functools import partial
from pathlib import Path

import pytest

import annotations
from annotations import read_boxes
from boxtrail.document.document import Document
from boxtrail.document.edits import keyed
from boxtrail.document.entries import Entries
from boxtrail.document.entry import OUTSIDE, Entry, Source
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError, FormatError
from boxtrail.formats import FORMATS, format_for, rows
from boxtrail.formats.exporting import Export
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Box, Size
from strategies import SIZE

ALOV = FORMATS["alov"]
CLEAN = "1 11 1 1 1 1 21 11 21\n6 31.5 6 11.25 6 11.25 26 31.5 26\n"
video_of = partial(annotations.video_of, length=100, size=SIZE)
BOXES = {0: Box(0, 0, 10, 20), 5: Box(10.25, 5, 20.25, 20)}


def export_track(track, path, form, video):
    return Export(path, form, noting=False).write(Document().with_tracks([track]), Scene.of(video))


def read(tmp_path, text, form=ALOV, **video):
    path = tmp_path / "in.ann"
    path.write_bytes(text.encode())
    return read_boxes(path, video_of(**video), form.name)


def test_alov_counts_frames_and_pixels_from_1(tmp_path):
    export_track(keyed(BOXES), tmp_path / "out.ann", ALOV, video_of())
    assert (tmp_path / "out.ann").read_bytes() == CLEAN.encode()


def test_otb_has_a_row_for_every_frame(tmp_path):
    export_track(keyed({1: BOXES[5]}), tmp_path / "o.txt", FORMATS["otb"], video_of(length=3))
    nothing = "NaN,NaN,NaN,NaN\n"
    assert (tmp_path / "o.txt").read_text() == f"{nothing}11.25,6,20.25,20\n{nothing}"
    with pytest.raises(FormatError, match="3 rows for 4 frames"):
        read_boxes(tmp_path / "o.txt", video_of(length=4), "otb")


def test_anamorphic_video_is_exported_on_its_stored_grid(tmp_path):
    wide = keyed({frame: box.scaled(2, 1) for frame, box in BOXES.items()})
    export_track(wide, tmp_path / "out.ann", ALOV, video_of(stretch=(2, 1)))
    assert (tmp_path / "out.ann").read_text() == CLEAN
    assert read(tmp_path, CLEAN, stretch=(2, 1)) == wide.labels()


def test_the_real_alov_file_is_written_back_as_it_was(shared, tmp_path):
    real, video = shared / "formats/alov/01-Light_video00001.ann", video_of(size=Size(1280, 720))
    labels = read_boxes(real, video)
    assert list(labels) == list(range(0, 91, 5))
    assert labels[0] == pytest.approx((1011.9, 186.84, 67.3, 81.72))
    export_track(keyed(labels), tmp_path / "out.ann", ALOV, video)
    assert (tmp_path / "out.ann").read_text().split() == real.read_text().split()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t").replace("\n", "\n\n"),
        CLEAN.replace(" ", ","),
        CLEAN.replace(" ", ", ") + ",,,,,,,,\n",
        CLEAN.replace(" ", ";").replace(".", ","),
        CLEAN.replace(".", ","),
        "Clip 12, take 3 of the day\n\nframe x1 y1 x2 y2 x3 y3 x4 y4\n" + CLEAN,
        "# 1 2 3\n" + "".join(reversed(CLEAN.splitlines(True))) + CLEAN,
        '"1","11","1","1","1","1","21","11","21"\n'
        '"6","31,5","6","11,25","6","11,25","26","31,5","26"\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text):
    assert read(tmp_path, text) == BOXES


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0 11 1 1 1 1 21 11 21", "no frame 0"),
        ("2.5 11 1 1 1 1 21 11 21", "no frame 2.5"),
        ("101 11 1 1 1 1 21 11 21", "past the video's 100 frames"),
        ("1 12 1 1 1 1 21 12 21", "another box"),
        ("2 11 1 1 1 1 21 11", "9 numbers a row, not 8"),
        ("2 11 1 1 x 1 21 11 21", "'x' is not a number"),
        ("2 11 1 1 nan 1 21 11 21", "not a number"),
        ("2 5 5 5 5 5 5 5 5", "empty"),
        ("2 911 1 901 1 901 21 911 21", "off the 640×360 picture"),
        ("2 1,011 1 1 1 1 21 1,011 21", "thousands or decimals"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, row, cause):
    with pytest.raises(FormatError, match=f"in.ann, line 3: .*{cause}"):
        read(tmp_path, CLEAN + row)


def test_an_empty_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(FormatError, match="no rows"):
        read(tmp_path, "\n")
    monkeypatch.setattr(rows, "MAX_BYTES", 10)
    with pytest.raises(FormatError, match="too large"):
        read(tmp_path, CLEAN)


def test_an_export_says_what_it_left_out(tmp_path):
    box = BOXES[0]
    entries = {
        0: Entry(box),
        1: Entry(box, Source.TRACKED, absent=True),
        2: Entry(box, Source.TRACKED),
        5: OUTSIDE,
    }
    track = Track(1, "object", Entries.of(entries), stale=(range(2, 3),))
    assert export_track(track, tmp_path / "a.ann", ALOV, video_of(length=8)) == (
        "Wrote 1 box to a.ann. Left out: frame 1 (lost); frame 2 (not repaired); "
        "frames 3–4 (no box); frames 5–7 (outside)."
    )


def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "out.ann"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BoxtrailError, match="No space left"):
        export_track(keyed(BOXES), path, ALOV, video_of())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_suffix_picks_the_format_only_where_it_can():
    assert format_for(Path("A.ANN")) is ALOV
    assert format_for(Path("a.txt"), "OTB") is FORMATS["otb"]
    with pytest.raises(FormatError, match="--format"):
        format_for(Path("a.txt"))
