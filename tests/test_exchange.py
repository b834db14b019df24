"""Exporting and importing again, in every format."""

import errno
import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations import LABEL, SCENE, VISIBLE, box_on, document_of, exported, interrupted, video_of
from boxtrail.document import edits
from boxtrail.document.document import Attribute
from boxtrail.document.entries import Entries
from boxtrail.document.entry import OUTSIDE, Entry, Source
from boxtrail.document.objects import mended
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError, Cancelled, FormatError
from boxtrail.formats import FORMATS
from boxtrail.formats.exporting import Export
from boxtrail.formats.format import Feature, Kind
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing, Unclear
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Box

every_format = pytest.mark.parametrize("form", FORMATS)
DETECTION = [name for name, form in FORMATS.items() if form.kind is Kind.DETECTION]
POSE, KIND = Attribute("pose", True, "up", ("up", "down")), Attribute("kind")


def close(boxes):
    return {frame: pytest.approx(box, abs=0.002) for frame, box in boxes.items()}


def forget_notes(folder):
    for notes in folder.rglob(".*.boxtrail.json"):
        notes.unlink()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@every_format
def test_a_whole_document_comes_back(tmp_path, form):
    described = replace(
        interrupted(3),
        occluded=(range(2, 5),),
        attributes={"kind": f"x\n{LABEL}"},
        changes={"pose": ((0, "up"), (22, "down"))},
    )
    other = edits.keyed({frame: Box(100, 50, 20, 20) for frame in range(30)}, 7)
    document = document_of(described, other, labels={LABEL: (POSE, KIND)})
    (folder := tmp_path / "猫 [é]").mkdir()
    back = import_annotations(exported(folder / "ünï 猫", form, document), SCENE).document
    assert (list(back.tracks), back.labels) == ([3, 7], document.labels)
    for old, new in zip(document.tracks.values(), back.tracks.values(), strict=True):
        assert new.labels() == close(old.labels())
        assert (new.label, new.marks, new.occluded) == (old.label, old.marks, old.occluded)
        assert all(back.values(new, f) == document.values(old, f) for f in old.labels())
        assert all(new.entries[f].source is entry.source for f, entry in old.entries.items())


@every_format
def test_an_absence_stays_one_with_nothing_but_the_format(tmp_path, form):
    path = exported(tmp_path / "out", form, document_of(interrupted(), complete=(range(30),)))
    forget_notes(tmp_path)
    tracks = import_annotations(path, SCENE, Answers(form, Missing.ABSENT)).document.tracks.values()
    boxes = {frame: box for track in tracks for frame, box in track.labels().items()}
    assert boxes == close({frame: box_on(frame) for frame in VISIBLE})
    assert all(map(next(iter(tracks)).is_outside, range(10, 20)))
    holds = FORMATS[form].holds
    assert Feature.LABELS not in holds or {track.label for track in tracks} == {LABEL}
    assert Feature.SOURCES not in holds or [t.keyframes for t in tracks] == [[0, 9, 20, 29]]


sizes = st.floats(1.5, 60)
entries = st.one_of(
    st.just(OUTSIDE),
    st.builds(
        Entry,
        st.builds(Box, st.floats(0, 130), st.floats(0, 35), sizes, sizes),
        st.sampled_from(Source),
    ),
)
some_entries = st.dictionaries(st.integers(0, 29), entries, min_size=3)


@pytest.mark.parametrize("form", sorted(FORMATS.keys() - DETECTION))
@settings(max_examples=25)
@given(st.lists(some_entries, min_size=1, max_size=3))
def test_any_tracks_survive_a_round_trip(form, drawn):
    tracks = [
        Track(n, f"l{n % 2}", Entries.of({**each, 0: Entry(box_on(0))}))
        for n, each in enumerate(drawn, 1)
    ]
    document = document_of(*map(mended, tracks))
    with tempfile.TemporaryDirectory() as folder:
        back = import_annotations(exported(Path(folder) / "out", form, document), SCENE).document
    for old, new in zip(document.tracks.values(), back.tracks.values(), strict=True):
        assert (new.id, new.label, new.marks) == (old.id, old.label, old.marks)
        assert new.labels() == close(old.labels())


@pytest.mark.parametrize("form", DETECTION)
@settings(max_examples=15)
@given(st.lists(some_entries, min_size=1, max_size=3))
def test_a_detection_frame_has_every_object_that_is_not_outside(form, drawn):
    tracks = [
        Track(n, "a", Entries.of({**each, 0: Entry(box_on(n))})) for n, each in enumerate(drawn, 1)
    ]
    tracks = list(map(mended, tracks))
    with tempfile.TemporaryDirectory() as folder:
        path = exported(Path(folder) / "out", form, document_of(*tracks))
        back = import_annotations(path, SCENE).document.tracks.values()
    whole = [f for f in range(30) if all(f in t.labels() or t.is_outside(f) for t in tracks)]
    for old, new in zip(tracks, back, strict=True):
        assert new.labels() == close({f: box for f, box in old.labels().items() if f in whole})


def test_detection_keeps_to_complete_frames_and_leaves_out_lost_ones(tmp_path):
    lost = edits.take_results(interrupted(), {5: Entry(box_on(5), Source.TRACKED, absent=True)}, [])
    document = document_of(
        lost, edits.keyed({3: Box(190, 90, 30, 30)}, 2), complete=(range(3, 12),)
    )
    report = Export(tmp_path / "out", FORMATS["yolo"]).write(document, SCENE)
    rows = {int(f.stem[-6:]): f.read_text().splitlines() for f in tmp_path.glob("out/labels/*")}
    assert {f: len(rows[f]) for f in sorted(rows)} == {
        3: 2,
        4: 1,
        6: 1,
        7: 1,
        8: 1,
        9: 1,
        10: 0,
        11: 0,
    }
    assert rows[3][1] == "1 0.975000 0.950000 0.050000 0.100000"
    assert "frames 0–2, 12–29: not marked as complete" in report
    assert "frame 5: an object is lost" in report
    assert "YOLO cannot hold object ids or the difference between drawn and machine" in report


@every_format
def test_every_nth_image_goes_with_its_own_box(tmp_path, form):
    path = exported(tmp_path / "out", form, document_of(interrupted()), images=True, every=4)
    shown = [round(cv2.imread(file).mean()) for file in sorted(path.rglob("*.[jp][pn]g"))]
    labelled = [frame for frame in VISIBLE if frame % 4 == 0]
    assert shown == (labelled if form in DETECTION else list(range(0, 30, 4)))
    [track] = import_annotations(path, SCENE).document.tracks.values()
    assert {frame: track.labels()[frame] for frame in labelled} == close(
        {f: box_on(f) for f in labelled}
    )
    assert track.labels().keys() <= set(VISIBLE)


@every_format
def test_anamorphic_boxes_and_images_are_on_the_stored_grid(tmp_path, form):
    video = video_of(stretch=(2.0, 1.0))
    export = Export(tmp_path / "out", FORMATS[form], images=True, noting=False)
    export.write(
        document_of(edits.keyed(dict.fromkeys(range(30), Box(20, 10, 40, 30)))),
        Scene.of(video),
        video,
    )
    assert cv2.imread(next(export.path.rglob("*.[jp][pn]g"))).shape == (100, 100, 3)
    for scene, box in (
        (Scene.of(video), (20, 10, 40, 30)),
        (replace(Scene.of(video), stretch=(1, 1)), (10, 10, 20, 30)),
    ):
        [track] = import_annotations(export.path, scene).document.tracks.values()
        assert track.labels()[29] == pytest.approx(box, abs=0.002)


def test_one_object_formats_get_a_file_a_track(tmp_path):
    folder = exported(tmp_path / "out.ann", "alov", document_of(interrupted(), interrupted(2)))
    assert sorted(file.name for file in folder.glob("*.ann")) == [
        "1-a_b&_猫_.ann",
        "2-a_b&_猫_.ann",
    ]
    [second] = import_annotations(folder / "2-a_b&_猫_.ann", SCENE).document.tracks.values()
    assert (second.id, second.label) == (2, LABEL)


def test_notes_do_not_count_for_a_file_that_has_changed(tmp_path):
    path = exported(tmp_path / "out.ann", "alov", document_of(interrupted()))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert import_annotations(path, SCENE).document.tracks[1].keyframes == [0, 9, 20, 29]
    path.write_text(path.read_text().replace("51 21", "55 21"))
    with pytest.raises(Unclear, match=r"frames 10–19.*--missing absent or unlabelled"):
        import_annotations(path, SCENE)
    imported = import_annotations(path, SCENE, Answers(missing=Missing.UNLABELLED))
    assert imported.document.tracks[1].marks == VISIBLE
    assert "has changed since its export" in imported.report("out.ann")


@pytest.mark.parametrize("form", ["alov", "cvat", "mot", "yolo"])
@pytest.mark.parametrize("mishap", ["cancelled", "full disk"])
def test_a_failed_or_cancelled_export_leaves_the_old_one(tmp_path, form, mishap):
    path = exported(tmp_path / "out", form, document_of(interrupted()))
    before = files_in(tmp_path)

    def progress(_):
        raise (
            Cancelled if mishap == "cancelled" else OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        )

    with pytest.raises(Cancelled if mishap == "cancelled" else BoxtrailError):
        Export(path, FORMATS[form]).write(
            document_of(edits.keyed({3: box_on(3)})), SCENE, None, progress
        )
    assert files_in(tmp_path) == before
    assert not list(tmp_path.glob(".boxtrail-*"))


def test_a_folder_is_replaced_whole_and_only_if_it_is_an_export(tmp_path):
    path = exported(tmp_path / "out", "yolo", document_of(interrupted()))
    exported(path, "yolo", document_of(edits.keyed({3: box_on(3)})))
    assert [file.name for file in path.glob("labels/*")] == ["clip_frame_000003.txt"]
    (path / "labels/mine.txt").write_text("mine")
    before = files_in(tmp_path)
    with pytest.raises(BoxtrailError, match=r"labels/mine\.txt, which is not from an export"):
        exported(path, "yolo", document_of(interrupted()))
    assert files_in(tmp_path) == before


def test_boxes_with_no_ids_are_linked_by_overlap(tmp_path):
    right = edits.keyed({frame: Box(150 - frame, 60, 30, 30) for frame in range(10)}, 2)
    left = edits.keyed({frame: Box(frame, 5, 30, 30) for frame in range(10)})
    path = exported(tmp_path / "out", "voc", document_of(left, right), noting=False)
    back = import_annotations(path, SCENE).document.tracks.values()
    assert [track.labels() for track in back] == [left.labels(), right.labels()]


def test_a_zip_imports_as_its_folder_does(tmp_path):
    folder = exported(tmp_path / "job", "cvat", document_of(interrupted()), images=True)
    archive = Path(shutil.make_archive(tmp_path / "job", "zip", folder))
    assert import_annotations(archive, SCENE) == import_annotations(folder, SCENE)
    archive.write_bytes(archive.read_bytes()[:999])
    with pytest.raises(FormatError, match="cannot be unpacked"):
        import_annotations(archive, SCENE)


def test_label_studios_own_frame_rate_is_matched_by_time(tmp_path):
    keys = [
        {"frame": f, "enabled": f < 13, "x": f, "y": 0, "width": 9, "height": 9} for f in (1, 13)
    ]
    value = {"labels": ["a"], "framesCount": 24, "duration": 1.0, "sequence": keys}
    (path := tmp_path / "in.json").write_text(json.dumps([{"video": "v.mp4", "box": [value]}]))
    [track] = import_annotations(path, replace(SCENE, rate=30.0)).document.tracks.values()
    assert (track.keyframes, list(track.labels()), track.is_outside(16)) == (
        [0, 15],
        [*range(16)],
        True,
    )
    with pytest.raises(FormatError, match="for 24 frames"):
        import_annotations(path, replace(SCENE, rate=10.0))
