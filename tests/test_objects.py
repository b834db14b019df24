"""Splitting, merging, swapping and thinning tracks, and their attributes."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations import LABEL, VISIBLE, box_on, document_of, interrupted
from boxtrail.document import edits, objects
from boxtrail.document.document import Attribute
from boxtrail.document.entry import Entry, Source
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box

POSE, KIND = Attribute("pose", True, "up"), Attribute("kind")
FAR = Box(150, 60, 20, 20)


def steady(number, first, last):
    track = edits.keyed({first: FAR, last: FAR}, number)
    return edits.take_results(
        track, dict.fromkeys(range(first, last), Entry(FAR, Source.TRACKED)), []
    )


@given(st.integers(1, 29))
def test_a_split_shares_the_boxes_out_and_a_merge_joins_them_again(frame):
    track = objects.set_value(
        edits.mark_occluded(interrupted(), range(5, 25), True), POSE, 3, "down"
    )
    first, second = objects.split(track, frame, 2)
    assert list(first.labels()) == [f for f in VISIBLE if f < frame]
    assert list(second.labels()) == [f for f in VISIBLE if f >= frame]
    assert first.is_outside(29)
    assert next(iter(second.entries)) == second.keyframes[0]
    assert (second.label, second.values(29)) == (LABEL, {"pose": "down"})
    for kept, other in ((first, second), (second, first)):
        merged, gone = objects.merge(kept, other)
        assert (merged.labels(), merged.occluded, gone.entries) == (
            track.labels(),
            track.occluded,
            {},
        )
        assert [f for f in range(30) if merged.is_outside(f)] == [*range(10, 20)]
        assert [merged.values(f) for f in VISIBLE] == [track.values(f) for f in VISIBLE]


def test_a_split_needs_boxes_on_both_sides():
    with pytest.raises(BoxtrailError, match="needs boxes before"):
        objects.split(interrupted(), 0, 2)


@given(st.integers(0, 29), st.integers(0, 20))
def test_a_swap_exchanges_boxes_and_absences_from_its_frame_on(frame, start):
    one, other = replace(interrupted(), attributes={"kind": "a"}), steady(2, start, 25)
    for new, own, taken in zip(
        objects.swap(one, other, frame), (one, other), (other, one), strict=True
    ):
        expected = {f: box for f, box in own.labels().items() if f < frame}
        assert new.labels() == expected | {
            f: box for f, box in taken.labels().items() if f >= frame
        }
        assert (new.id, new.label, new.attributes) == (own.id, own.label, own.attributes)
        assert not any(map(new.is_outside, new.labels()))
        assert {f for f in taken.keyframes if f >= frame} <= set(new.keyframes)


def test_a_merge_keeps_every_keyframe_or_is_refused():
    merged, _ = objects.merge(interrupted(), steady(2, 5, 15))
    assert merged.keyframes == [0, 5, 9, 15, 20, 29]
    assert (merged.labels()[7], merged.labels()[12]) == (box_on(7), FAR)
    with pytest.raises(BoxtrailError, match="both have a keyframe on frame 9"):
        objects.merge(interrupted(), steady(2, 9, 15))


def test_deleting_a_range_leaves_the_rest():
    erased = edits.erase(interrupted(), range(3, 7), 30)
    assert list(erased.labels()) == [0, 1, 2, 7, 8, 9, *range(20, 30)]


def test_thinning_keeps_every_box_and_the_ends_of_each_stretch():
    dense = edits.mark_outside(edits.keyed({frame: box_on(frame) for frame in VISIBLE}), 10, 30)
    thinned = edits.thin(dense, 4)
    assert (thinned.marks, thinned.labels()) == ([0, 4, 8, 9, 10, 20, 24, 28, 29], dense.labels())


def test_a_value_holds_for_the_track_or_until_its_next_change():
    track = interrupted()
    for attribute, frame, value in ((KIND, 25, "tabby"), (POSE, 22, "flat"), (POSE, 5, "down")):
        track = objects.set_value(track, attribute, frame, value)
    document = document_of(track, labels={LABEL: (POSE, KIND)})
    poses = [document.values(track, frame) for frame in (0, 5, 21, 22)]
    assert poses == [{"pose": pose, "kind": "tabby"} for pose in ("up", "down", "down", "flat")]
    document = objects.define(document, LABEL, [KIND])
    assert document.tracks[1].values(22) == {"kind": "tabby"}


def test_a_mistyped_label_leaves_no_class_behind():
    document = document_of(interrupted(), steady(2, 0, 5))
    for text in ("cra", " car\n"):
        document = objects.relabel(document, document.tracks[2], text)
    assert list(document.labels) == [LABEL, "car"]
