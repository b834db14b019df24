import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, blend, checked_box, iou
from boxtrail_app.window.canvas.gestures import WHOLE, Grip, View, dragged, grip_at
from strategies import SIZE, boxes

views = st.builds(View, st.floats(0.05, 64), st.floats(-900, 900), st.floats(-900, 900))
points = st.tuples(st.floats(-800, 800), st.floats(-800, 800))
grips = st.builds(Grip, st.integers(-1, 1), st.integers(-1, 1))


def test_iou_of_half_overlapping_boxes():
    assert iou(Box(0, 0, 2, 2), Box(1, 0, 2, 2)) == pytest.approx(1 / 3)
    assert iou(Box(0, 0, 2, 2), Box(3, 3, 2, 2)) == 0


@given(boxes, boxes)
def test_iou_is_symmetric_and_bounded(a, b):
    assert 0 <= iou(a, b) == iou(b, a) <= 1 + 1e-9
    assert iou(a, a) == pytest.approx(1)


@given(boxes, boxes)
def test_conversions_and_blends_meet_their_ends(a, b):
    assert Box.from_corners(a.right, a.y, a.x, a.bottom) == pytest.approx(a)
    assert Box.from_centre(*a.centre, a.w, a.h) == pytest.approx(a, abs=1e-9)
    assert (*blend(a, b, 0), *blend(a, b, 1)) == pytest.approx((*a, *b), abs=1e-9)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((5, 5, 0, 9), "empty"),
        ((5, 5, -9, -9), "empty"),
        ((640, 5, 9, 9), "off the 640×360 picture"),
        ((5, 5, 9, 1e9), "far larger"),
        ((5, 5, 9), "four numbers"),
        ((5, 5, 9, math.nan), "four numbers"),
    ],
)
def test_a_bad_box_is_refused_with_its_cause(box, cause):
    with pytest.raises(BoxtrailError, match=cause):
        checked_box(box, SIZE)


@given(views, boxes, points, st.floats(0.05, 64))
def test_the_view_maps_both_ways_and_zooms_about_its_anchor(view, box, anchor, zoom):
    assert view.to_picture(view.to_screen(box)[:2]) == pytest.approx(box[:2], abs=1e-6)
    zoomed = view.zoomed(zoom, anchor)
    assert zoomed.to_picture(anchor) == pytest.approx(view.to_picture(anchor), abs=1e-6)


@given(boxes)
def test_a_box_of_any_size_can_be_moved_and_resized(box):
    assert grip_at(box, box.centre) == WHOLE
    assert grip_at(box, (box.right, box.y)) == Grip(1, -1)
    assert grip_at(box, (box.x - 2, box.centre[1])) == Grip(-1, 0)
    assert grip_at(box, (box.right + 20, box.y)) is None


@given(boxes, grips, points)
def test_a_drag_stays_on_the_picture_and_moves_only_its_sides(box, grip, shift):
    result = dragged(box, grip, shift, SIZE)
    assert result == pytest.approx(result.clipped(SIZE), abs=1e-9)
    if grip.across and not grip.down:
        assert (result.y, result.h) == pytest.approx((box.y, box.h))
