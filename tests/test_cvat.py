"""A CVAT job comes here, is worked on, and goes back."""

from dataclasses import replace
from xml.etree.ElementTree import canonicalize, fromstring, parse, tostring

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations import SCENE, document_of, exported
from boxtrail.assist.plan import gaps
from boxtrail.document import edits, objects
from boxtrail.document.document import Attribute
from boxtrail.document.entry import Source
from boxtrail.errors import FormatError
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.keyed import needed_keys
from boxtrail.geometry import Box

JOB = """<annotations><version>1.1</version><meta><job><id>9</id><size>7</size>
<start_frame>4</start_frame><stop_frame>28</stop_frame><frame_filter>step=4</frame_filter>
<labels><label><name>car</name><color>#112233</color><type>any</type><attributes><attribute>
<name>parked</name><mutable>True</mutable><input_type>checkbox</input_type>
<default_value>false</default_value><values>false</values></attribute></attributes></label>
<label><name>road</name><attributes/></label></labels></job>
<original_size><width>200</width><height>100</height></original_size></meta>
<track id="0" label="car" source="file" group_id="3">
<box frame="4" outside="0" occluded="0" keyframe="1" xtl="0" ytl="0" xbr="20" ybr="10"
 z_order="2">
<attribute name="parked">true</attribute></box>
<box frame="16" outside="0" occluded="1" keyframe="1" xtl="30" ytl="0" xbr="50" ybr="10"
 z_order="2">
<attribute name="parked">false</attribute></box>
<box frame="20" outside="1" occluded="1" keyframe="1" xtl="30" ytl="0" xbr="50" ybr="10"
 z_order="2"/>
</track>
<track id="1" label="road"><polygon frame="4" keyframe="1" points="1,2;3,4;5,1"/></track>
<track id="2" label="car"><box frame="8" rotation="30" xtl="1" ytl="1" xbr="9" ybr="9"/></track>
</annotations>"""


@pytest.fixture
def job(tmp_path):
    (tmp_path / "job.xml").write_text(JOB)
    return tmp_path / "job.xml"


def same(one, other):
    return len({canonicalize(tostring(each), strip_text=True) for each in (one, other)}) == 1


@pytest.mark.parametrize(("length", "frames"), [(30, [4, 8, 12, 16, 20]), (7, [0, 1, 2, 3, 4])])
def test_a_job_goes_back_with_its_frames_labels_and_other_shapes(job, tmp_path, length, frames):
    """The video is the whole one, or just the job's frames."""
    scene = replace(SCENE, length=length)
    document = import_annotations(job, scene).document
    [car] = document.tracks.values()
    assert (list(car.entries), car.keyframes) == (frames, [frames[0], frames[3]])
    assert car.entries[frames[1]].source is Source.INTERPOLATED
    assert car.labels()[frames[1]] == (10, 0, 20, 10)
    assert next(gaps(car)).frames == range(frames[0] + 1, frames[3])

    added = replace(edits.keyed({frames[1]: Box(5, 5, 9, 9)}, 2), label="bike")
    document = objects.define(document.with_tracks([added]), "bike", [Attribute("make")])
    old, new = (
        fromstring(JOB),
        parse(exported(tmp_path / "back.xml", "cvat", document, scene)).getroot(),
    )
    tracks = {track.get("id"): track for track in new.iter("track")}
    assert all(same(tracks[track.get("id")], track) for track in old.findall("track")[1:])
    assert (len(tracks), tracks["0"].attrib) == (4, old.find("track").attrib)
    names = "frame", "keyframe", "outside", "occluded", "z_order"
    rows = [" ".join([*map(box.get, names), box[0].text]) for box in tracks["0"]]
    assert rows == [
        "4 1 0 0 2 true",
        "8 0 0 0 2 true",
        "12 0 0 0 2 true",
        "16 1 0 1 2 false",
        "20 1 1 1 2 false",
    ]
    assert [box.get("frame") for box in tracks["3"]] == ["8", "12"]
    labels = new.find(".//labels")
    assert [name.text for name in labels[2].iter("name")] == ["bike", "make"]
    labels.remove(labels[2])
    assert same(new.find("meta"), old.find("meta"))


def test_a_job_for_another_video_is_refused(job):
    with pytest.raises(FormatError, match=r"line 1: The job ends at frame 28"):
        import_annotations(job, replace(SCENE, length=20))
    with pytest.raises(FormatError, match="pictures of 200×100"):
        import_annotations(job, replace(SCENE, size=SCENE.size._replace(width=300)))


def test_a_gap_that_is_not_filled_gets_no_line_in_cvat_and_is_still_a_gap_here(tmp_path):
    track = edits.keyed({0: Box(0, 0, 9, 9), 29: Box(50, 0, 9, 9)})
    path = exported(tmp_path / "out.xml", "cvat", document_of(track))
    assert [(b.get("frame"), b.get("outside")) for b in parse(path).iter("box")] == [
        ("0", "0"),
        ("1", "1"),
        ("29", "0"),
    ]
    assert import_annotations(path, SCENE).document.tracks[1].entries == track.entries


@given(st.integers(0, 99), st.sampled_from([0.01, 0.1, 1]), st.integers(1, 200))
def test_lines_between_the_keyframes_written_stay_within_half_a_pixel(seed, noise, count):
    dice = np.random.default_rng(seed)
    corners, wanted = (
        dice.normal(0, noise, (count, 4)).cumsum(0).cumsum(0),
        dice.random(count) < 0.03,
    )
    keys = np.flatnonzero(needed_keys(corners.tolist(), wanted.tolist()))
    lines = np.transpose([np.interp(range(count), keys, side[keys]) for side in corners.T])
    assert abs(lines - corners).max() < 0.5
    assert set(np.flatnonzero(wanted)) <= set(keys)
    assert noise > 0.01 or len(keys) <= wanted.sum() + count // 8 + 2
