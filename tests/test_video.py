import pickle
import random
import threading

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxtrail.errors import Cancelled, VideoError
from boxtrail.video import file, open_video
from boxtrail.video.cache import FrameCache
from boxtrail.video.prefetch import prefetched


@pytest.fixture(scope="module")
def cases(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    return folder, awkward.videos(folder) | awkward.folders(folder) | awkward.broken(folder)


@pytest.fixture(params=[0, file.CACHE_BYTES], ids=["uncached", "cached"])
def cache_cap(request, monkeypatch):
    monkeypatch.setattr(file, "CACHE_BYTES", request.param)


def orders(count):
    return [*random.Random(1).sample(range(count), count), *range(count), *reversed(range(count))]


@pytest.mark.usefixtures("cache_cap")
def test_every_awkward_video_has_its_expected_outcome(awkward, cases):
    folder, expected = cases
    assert len(expected) == 34
    for name, case in expected.items():
        if case["outcome"] == awkward.REFUSE:
            with pytest.raises(VideoError, match=name):
                open_video(folder / name)
            continue
        with open_video(folder / name) as video:
            assert (len(video), *video.size) == (case["frames"], case["width"], case["height"]), (
                name
            )
            assert bool(video.damage) == (case["outcome"] == awkward.DAMAGED), name
            for number in orders(len(video)):
                picture = video[number]
                assert picture.shape == (case["height"], case["width"], 3), name
                assert awkward.frame_number(picture) == number, name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.mp4", "is empty"),
        ("text.mp4", "is not a video"),
        ("truncated_no_index.mp4", "cut off before its index"),
        ("audio_only.mp4", "no picture"),
        ("missing.mp4", "No such file"),
    ],
)
def test_a_refusal_names_its_cause(cases, name, cause):
    with pytest.raises(VideoError, match=cause):
        open_video(cases[0] / name)


@pytest.mark.usefixtures("cache_cap")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cut.mkv", {}),
        ("cut.ts", {}),
        ("cut.mp4", {"muxer": {"movflags": "faststart"}}),
        ("cut.webm", {"codec": "libvpx-vp9"}),
    ],
)
def test_a_file_cut_anywhere_shows_no_wrong_frame(awkward, tmp_path, name, options):
    path = tmp_path / name
    awkward.video(path, **options)
    whole = path.read_bytes()
    for share in np.linspace(0.65, 0.9, 15):
        path.write_bytes(whole[: int(len(whole) * share) | 1])
        with open_video(path) as video:
            assert 0 < len(video) < awkward.FRAMES
            assert [awkward.frame_number(picture) for picture in video] == list(range(len(video)))
            assert video.damage


@pytest.mark.parametrize(("name", "codec"), [("a.mpg", "mpeg2video"), ("a.flv", "libx264")])
@pytest.mark.usefixtures("cache_cap")
def test_other_containers_are_frame_exact(awkward, tmp_path, name, codec):
    awkward.video(tmp_path / name, codec)
    with open_video(tmp_path / name) as video:
        assert len(video) == awkward.FRAMES
        assert all(awkward.frame_number(video[n]) == n for n in orders(len(video)))


def test_a_tag_that_is_not_utf_8_does_no_harm(awkward, tmp_path):
    awkward.video(path := tmp_path / "old.mkv")
    whole = path.read_bytes()
    assert b"Lavf" in whole
    path.write_bytes(whole.replace(b"Lavf", b"L\xe0vf"))
    with open_video(path) as video:
        assert awkward.frame_number(video[3]) == 3


def test_a_playlist_does_not_open_other_files(cases):
    playlist = cases[0] / "list.mp4"
    playlist.write_text("ffconcat version 1.0\nfile h264_b_frames.mp4\n")
    with av.open(str(playlist)) as container:
        assert container.streams.video
    with pytest.raises(VideoError, match="not a video"):
        open_video(playlist)


def test_anamorphic_video_reports_its_stretch(cases):
    assert open_video(cases[0] / "wide_pixels.mp4").stretch == pytest.approx((4 / 3, 1))


def test_a_picture_is_the_callers_own(awkward, tmp_path):
    awkward.video(tmp_path / "rgb.mov", "png", "rgb24")
    with open_video(tmp_path / "rgb.mov") as video:
        video[3][:] = 0
        assert awkward.frame_number(video[3]) == 3


def test_copies_read_by_themselves(awkward, cases):
    with open_video(cases[0] / "open_gop.mp4") as video:
        for copy in (video.reopen(), pickle.loads(pickle.dumps(video))):
            assert (awkward.frame_number(copy[40]), awkward.frame_number(video[-1])) == (40, 59)
        with pytest.raises(IndexError, match="frames 0 to 59"):
            video[60]


def test_opening_can_be_cancelled(cases):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        open_video(cases[0] / "no_timestamps.h264", cancel)


def test_prefetching_keeps_the_order_and_ends_its_thread(awkward, cases):
    threads = threading.active_count()
    frames = prefetched(open_video(cases[0] / "h264_b_frames.mp4"), [5, 4, 50, 0, 1, 2, 3])
    for expected in (5, 4, 50):
        number, picture = next(frames)
        assert number == awkward.frame_number(picture) == expected
    frames.close()
    assert threading.active_count() == threads


def test_bad_images_in_a_folder_are_named(tmp_path):
    with pytest.raises(VideoError, match="holds no images"):
        open_video(tmp_path)
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((8, 8, 3), np.uint8))
    cv2.imwrite(str(tmp_path / "2.png"), np.zeros((8, 9, 3), np.uint8))
    (tmp_path / "3.png").write_bytes(b"")
    video = open_video(tmp_path)
    with pytest.raises(VideoError, match=r"2\.png is 9×8"):
        video[1]
    with pytest.raises(VideoError, match=r"3\.png is not a readable image"):
        video[2]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 40))))
def test_the_cache_stays_under_its_cap(puts):
    cache = FrameCache(100)
    for number, size in puts:
        cache.put(number, f"frame {number}", size)
        assert cache.get(number) == f"frame {number}"
        assert cache.used <= 100
